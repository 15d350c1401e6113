package node

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/componentconfig"
	"github.com/safecfg/safecfg/controlplane"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/manifest"
)

// The rules between a flag and the configuration file that it names.

// get returns a field of a file, or the zero value. A field of another type is the
// file's own check to report.
func get[T any](f *componentconfig.File, path string) (value T) {
	_ = f.Get(path, &value)
	return value
}

// describeReader tells f the release and the flags of the program that reads it.
func (s *state) describeReader(f *componentconfig.File) {
	reader := s.pod(controlplane.APIServer)
	if f.Kind() == componentconfig.Scheduler {
		reader = s.pod(controlplane.Scheduler)
	}
	flags := map[string]string{"feature-gates": strings.Join(reader.items("feature-gates"), ",")}
	if f.Kind() == componentconfig.Kubelet {
		flags = s.kubeletCommandLine()
	}
	// Where these fail, the newest rules apply, to the file alone.
	_, _ = f.SetRelease(cmp.Or(reader.Release(), s.cluster.Version)), f.AssumeFlags(flags)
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
		for _, a := range get[[]authorizer](f, "authorizers") {
			names = append(names, a.Webhook.ConnectionInfo.KubeConfigFile)
		}
	}
	for _, name := range names {
		if name != "" {
			s.requireInPod(p, flag, name)
		}
	}
}

type authorizer struct {
	Webhook struct {
		ConnectionInfo struct {
			KubeConfigFile string `json:"kubeConfigFile"`
		} `json:"connectionInfo"`
	} `json:"webhook"`
}

type admissionPlugin struct {
	Name          string         `json:"name"`
	Path          string         `json:"path"`
	Configuration map[string]any `json:"configuration"`
}

// admits reports whether an admission plugin that takes a configuration is on.
func (p pod) admits(plugin string) bool {
	byDefault := []string{"PodSecurity", "ResourceQuota", "MutatingAdmissionWebhook", "ValidatingAdmissionWebhook"}
	return slices.Contains(append(byDefault, p.items("enable-admission-plugins")...), plugin) && !slices.Contains(p.items("disable-admission-plugins"), plugin)
}

// checkRedirectedFlags judges a flag that now names another file as an edit from the one to
// the other, which neither the manifest's rules nor the files' own can see.
func (s *state) checkRedirectedFlags() (found problem.List) {
	for _, flag := range []string{"encryption-provider-config", "authentication-config", "authorization-config"} {
		p, old := s.pod(controlplane.APIServer), s.other.pod(controlplane.APIServer)
		if p.fileIn(flag).HostPath == old.fileIn(flag).HostPath {
			continue
		}
		before, after := parse(s.other, s.fileOf(old, flag), componentconfig.Parse), parse(s, s.fileOf(p, flag), componentconfig.Parse)
		if modes := old.items("authorization-mode"); flag == "authorization-config" && len(modes) > 0 {
			text := "apiVersion: apiserver.config.k8s.io/v1\nkind: AuthorizationConfiguration\nauthorizers:\n"
			for _, mode := range modes {
				text += fmt.Sprintf("- {type: %q, name: %q}\n", mode, strings.ToLower(mode))
			}
			before, _ = componentconfig.Parse([]byte(text)) // what the flag amounted to
		}
		if before != nil && after != nil {
			found.Add(in(s.fileOf(p, flag), replacing(before, after))...)
		}
	}
	return slices.DeleteFunc(found, func(p safecfg.Problem) bool {
		return p.Code != controlplane.ErrOpenAccess && p.Code != controlplane.ErrLockOut && p.Code != controlplane.ErrStrandedData
	})
}

func (s *state) checkAuthentication(p pod, flag string, f *componentconfig.File) {
	type authenticator struct {
		Issuer struct {
			URL string `json:"url"`
		} `json:"issuer"`
	}
	own, _ := p.Flag("service-account-issuer")
	for _, a := range get[[]authenticator](f, "jwt") {
		if slices.Contains(own, a.Issuer.URL) {
			s.report(p.problem(flag, ErrDisagreement, "an issuer in the file is also in --service-account-issuer, so kube-apiserver would exit",
				"take that issuer out of the file"))
		}
	}

	type condition struct {
		Path string `json:"path"`
	}
	anonymous := get[*struct {
		Enabled    bool        `json:"enabled"`
		Conditions []condition `json:"conditions"`
	}](f, "anonymous")
	if anonymous == nil {
		return
	}
	if p.flag("anonymous-auth") != "" {
		s.report(p.problem("anonymous-auth", ErrDisagreement, "the authentication configuration sets anonymous too, so kube-apiserver would exit",
			"say it in the file alone"))
	}
	for _, probe := range p.file.Probes() {
		admitted := anonymous.Enabled && (len(anonymous.Conditions) == 0 || slices.Contains(anonymous.Conditions, condition{probe.URL.Path}))
		if !admitted && len(probe.Header["Authorization"]) == 0 {
			s.report(p.problem(flag, manifest.ErrProbeDenied, "the file turns anonymous requests for "+probe.URL.Path+" away, so the pod's probe would fail",
				"enable anonymous, with a condition for each path that is probed"))
		}
	}
}

// checkAdmission returns the files that hold the configurations of plugins that are on.
func (s *state) checkAdmission(p pod, f *componentconfig.File) (files []string) {
	plugins := get[[]admissionPlugin](f, "plugins")
	for _, name := range []string{"EventRateLimit", "ImagePolicyWebhook"} {
		configured := slices.ContainsFunc(plugins, func(plugin admissionPlugin) bool { return plugin.Name == name })
		if !configured && p.admits(name) {
			s.report(p.problem("enable-admission-plugins", ErrDisagreement,
				"the admission configuration has nothing for "+name+", so kube-apiserver would exit", "add the plugin to that file"))
		}
	}
	for _, plugin := range plugins {
		if plugin.Configuration == nil && p.admits(plugin.Name) {
			files = append(files, plugin.Path)
		}
	}
	return files
}
