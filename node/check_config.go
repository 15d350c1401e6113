package node

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/componentconfig"
	"github.com/safecfg/safecfg/controlplane"
	"github.com/safecfg/safecfg/manifest"
)

// The rules between a flag and the configuration file that it names.

// get returns a field of a file, or the zero value. A field of another type is the
// file's own check to report.
func get[T any](f *componentconfig.File, path string) (value T) {
	_ = f.Get(path, &value)
	return value
}

// getEach returns a field of each item of a list.
func getEach(f *componentconfig.File, list, field string) (values []string) {
	for i := range get[[]any](f, list) {
		values = append(values, get[string](f, fmt.Sprintf("%s[%d].%s", list, i, field)))
	}
	return values
}

// configFlags name the API server's configurations.
var configFlags = map[string]componentconfig.Kind{
	"admission-control-config-file": componentconfig.Admission,
	"audit-policy-file":             componentconfig.AuditPolicy,
	"authentication-config":         componentconfig.Authentication,
	"authorization-config":          componentconfig.Authorization,
	"encryption-provider-config":    componentconfig.Encryption,
}

// kindOf returns the kind of the configuration that a flag names, or "".
func kindOf(program controlplane.Program, flag string) componentconfig.Kind {
	if flag == "config" && program == controlplane.Scheduler {
		return componentconfig.Scheduler
	}
	return configFlags[flag]
}

// describeReader tells f the release and the flags of the program that reads it.
func (s *state) describeReader(f *componentconfig.File) {
	reader := s.server
	if s.isNew() {
		reader = s.plannedServer()
	}
	if f.Kind() == componentconfig.Scheduler {
		reader = s.scheduler
	}
	flags := map[string]string{"feature-gates": strings.Join(reader.items("feature-gates"), ",")}
	if f.Kind() == componentconfig.Kubelet {
		clear(flags)
		for name, flag := range s.kubeletFlags() {
			flags[name] = flag.value
		}
	}
	// Where these fail, the newest rules apply, to the file alone.
	_, _ = f.SetRelease(cmp.Or(reader.Release(), s.cluster.Version)), f.AssumeFlags(flags)
}

// isNew reports whether kubeadm has yet to run on the node.
func (s *state) isNew() bool { return len(s.pods()) == 0 && !exists(s.path(kubeletConfig)) }

// plannedServer returns the API server as kubeadm will start it.
func (s *state) plannedServer() pod {
	return newPod(s.kubeadm, &manifest.File{Command: s.config.APIServer().Command})
}

// checkPlannedFiles looks at the configurations that the API server of a new node will read.
func (s *state) checkPlannedFiles() {
	if !s.isNew() {
		return
	}
	p := s.plannedServer()
	for _, f := range p.files {
		switch kind, file := configFlags[f.Flag], s.path(f.HostPath); {
		case kind == "" || f.HostPath == "":
		case s.exists(file):
			s.checkConfig(p, f.Flag, file, kind)
		default:
			s.warn(p.problem(f.Flag, ErrMissingFile, f.HostPath+" does not exist, so kube-apiserver would not start", "write the file before kubeadm runs"))
		}
	}
}

func (s *state) checkConfig(p pod, flag, file string, kind componentconfig.Kind) {
	f := parse(s, file, componentconfig.Parse)
	if f == nil {
		return
	}
	if f.Kind() != kind {
		s.report(p.problem(flag, safecfg.ErrWrongType, fmt.Sprintf("the file's kind is %s, and %s needs %s here", f.Kind(), p.Program(), kind),
			"name the file that this flag is for"))
		return
	}
	s.describeReader(f)
	s.report(in(file, f.Check())...)

	var names []string // the files that this one names in its turn
	switch kind {
	case componentconfig.Authentication:
		s.checkAuthentication(p, flag, f)
	case componentconfig.Admission:
		names = s.checkAdmission(p, f)
	case componentconfig.Scheduler:
		names = []string{get[string](f, "clientConnection.kubeconfig")}
	case componentconfig.Authorization:
		names = getEach(f, "authorizers", "webhook.connectionInfo.kubeConfigFile")
	}
	for _, name := range names {
		if name != "" {
			s.requireInPod(p, flag, name)
		}
	}
}

// admits reports whether an admission plugin that takes a configuration is on.
func (p pod) admits(plugin string) bool {
	byDefault := []string{"PodSecurity", "ResourceQuota", "MutatingAdmissionWebhook", "ValidatingAdmissionWebhook"}
	return slices.Contains(append(byDefault, p.items("enable-admission-plugins")...), plugin) && !slices.Contains(p.items("disable-admission-plugins"), plugin)
}

func (s *state) checkAuthentication(p pod, flag string, f *componentconfig.File) {
	own, _ := p.Flag("service-account-issuer")
	if slices.ContainsFunc(getEach(f, "jwt", "issuer.url"), func(issuer string) bool { return slices.Contains(own, issuer) }) {
		s.report(p.problem(flag, ErrDisagreement, "an issuer in the file is also in --service-account-issuer, so kube-apiserver would exit",
			"take that issuer out of the file"))
	}
	if get[any](f, "anonymous") == nil {
		return
	}
	if p.flag("anonymous-auth") != "" {
		s.report(p.problem("anonymous-auth", ErrDisagreement, "the authentication configuration sets anonymous too, so kube-apiserver would exit",
			"say it in the file alone"))
	}
	paths := getEach(f, "anonymous.conditions", "path")
	for _, probe := range p.Probes() {
		admitted := get[bool](f, "anonymous.enabled") && (paths == nil || slices.Contains(paths, probe.URL.Path))
		if !admitted && len(probe.Header["Authorization"]) == 0 {
			s.report(p.problem(flag, manifest.ErrProbeDenied, "the file turns anonymous requests for "+probe.URL.Path+" away, so the pod's probe would fail",
				"enable anonymous, with a condition for each path that is probed"))
		}
	}
}

// checkAdmission returns the files that hold the configurations of plugins that are on.
func (s *state) checkAdmission(p pod, f *componentconfig.File) (files []string) {
	plugins := getEach(f, "plugins", "name")
	for _, name := range []string{"EventRateLimit", "ImagePolicyWebhook"} {
		if p.admits(name) && !slices.Contains(plugins, name) {
			s.report(p.problem("enable-admission-plugins", ErrDisagreement,
				"the admission configuration has nothing for "+name+", so kube-apiserver would exit", "add the plugin to that file"))
		}
	}
	for i, file := range getEach(f, "plugins", "path") {
		if p.admits(plugins[i]) && get[any](f, fmt.Sprintf("plugins[%d].configuration", i)) == nil {
			files = append(files, file)
		}
	}
	return files
}
