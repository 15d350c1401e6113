package node

import (
	"bytes"
	"context"
	"encoding/csv"
	"fmt"
	"path"
	"slices"
	"strings"

	"k8s.io/client-go/util/keyutil"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/controlplane"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/kubeconfig"
	"github.com/safecfg/safecfg/manifest"
)

// Check returns the problems of each of the node's files, and those between them:
//
//   - A file that a flag names exists, is valid, and agrees with the flags.
//   - Certificates match their keys, are in date, and cover the addresses in use.
//   - The programs and kubeadm agree on ranges, ports and addresses.
//   - The kubelet's reserved CPUs are online, if the root has a sys to tell.
//
// First, unless DryRun is set, it takes back a change whose process died. It does
// not wait for a change that is running, so Verify may call it.
func (n Node) Check(ctx context.Context) ([]safecfg.Problem, error) {
	l, err := n.layout()
	if err != nil {
		return nil, err
	}
	// A worker has only the kubelet's configuration, and a new node only kubeadm's.
	if _, err := l.present(); err != nil && !exists(l.path(kubeletConfig)) && !slices.Contains(l.usualKubeadmConfigs(), l.kubeadm) {
		return nil, err
	}
	var found problem.List
	if found.Add(n.takeBackInterrupted(ctx, l)...); ctx.Err() != nil {
		return nil, ctx.Err()
	}
	s := l.read(nil)
	for _, p := range s.pods() {
		s.report(in(p.path, p.Check())...)
	}
	if s.config != nil {
		s.report(in(l.kubeadm, s.config.Check())...)
	}
	if dir := l.path(manifestsDir); exists(dir) {
		duplicates, err := manifest.CheckFolder(dir)
		s.report(append(duplicates, problem.Of(err)...)...)
	}
	return append(found, s.check()...), nil
}

// check finds the problems that no single file shows.
func (s *state) check() problem.List {
	for _, p := range s.pods() {
		s.checkFiles(p)
	}
	s.checkPlannedFiles()
	if !s.sameFiles {
		s.checkCredentials()
	}
	served := s.servingCertificates()
	s.checkCoverage(served)
	s.checkAddress(served)
	s.checkEtcdServers()
	s.checkRanges()
	s.checkPorts()
	s.checkKubeadm()
	s.checkKubelet()
	return s.found
}

// checkFiles looks at what the pod mounts and its flags name. That a mount covers
// each flag is the manifest's own rule.
func (s *state) checkFiles(p pod) {
	named := map[string]bool{}
	for _, f := range p.files {
		named[f.HostPath] = true
		// A configuration is judged with its reader's other flags and mounts.
		settled := slices.Contains(s.settled, f) && kindOf(p.Program(), f.Flag) == "" && !strings.HasSuffix(f.Flag, "webhook-config-file")
		if f.Read && f.HostPath != "" && !settled && s.require(p, f.Flag, f.HostPath) {
			s.checkContent(p, f.Flag, s.path(f.HostPath))
		}
	}
	for _, m := range p.Mounts() {
		required := m.Type == controlplane.PathFile || m.Type == controlplane.PathDirectory
		if required && !named[m.HostPath] && !s.exists(s.path(m.HostPath)) {
			s.report(problemIn(p.path, "volumes["+m.Name+"]", ErrMissingFile,
				m.HostPath+" does not exist, so the kubelet would not start the pod", "make it, or remove the mount"))
		}
	}
}

// require reports whether the node has a file that a flag leads to.
func (s *state) require(p pod, flag, name string) bool {
	found := s.exists(s.path(name))
	if !found {
		s.report(p.problem(flag, ErrMissingFile, fmt.Sprintf("%s does not exist, so %s would not start", name, p.Program()),
			"write the file first, or in the same change"))
	}
	return found
}

// requireInPod is require for a path that the file in a flag names in its turn. It
// returns the node's name for it, or "" if the program would not find it.
func (s *state) requireInPod(p pod, flag, name string) string {
	if !path.IsAbs(name) {
		name = path.Join(path.Dir(p.flag(flag)), name)
	}
	onNode := p.HostPath(name)
	switch {
	case onNode == "" && !strings.HasPrefix(name, "/etc/ssl/"): // where the image has its own
		s.report(p.problem(flag, controlplane.ErrNotMounted, "the file names "+name+", which no host path is mounted at", "mount it too"))
	case onNode != "" && s.require(p, flag, onNode):
		return onNode
	}
	return ""
}

func (s *state) checkContent(p pod, flag, file string) {
	switch kind := kindOf(p.Program(), flag); {
	case kind != "":
		s.checkConfig(p, flag, file, kind)
	case hasSuffix(flag, "kubeconfig", "webhook-config-file"):
		s.checkKubeconfig(file, func(name string) string { return s.requireInPod(p, flag, name) })
	case hasSuffix(flag, "cert-file", "certfile", "ca-file", "cafile", "-certificate", "certificate-authority"):
		s.checkDates(file)
	case flag == "service-account-key-file":
		checkKey(s, file, "key", keyutil.ParsePublicKeysPEM)
	case hasSuffix(flag, "key-file", "keyfile", "client-key"):
		checkKey(s, file, "private key", keyutil.ParsePrivateKeyPEM)
	case flag == "token-auth-file":
		s.checkTokens(file)
	default:
		s.bytes(file)
	}
}

func hasSuffix(text string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(text, suffix) })
}

// checkKubeconfig checks a kubeconfig. locate gives the node's name for a path in it, or "".
func (s *state) checkKubeconfig(file string, locate func(string) string) {
	f := parse(s, file, kubeconfig.Parse)
	if f == nil {
		return
	}
	// It would look for its files here, and not where its reader does. A webhook may
	// need no credentials.
	skipped := []safecfg.Code{kubeconfig.ErrUnreadable, kubeconfig.ErrLocalFile, kubeconfig.ErrPlugin, kubeconfig.ErrAnonymous}
	s.report(in(file, slices.DeleteFunc(f.Check(), func(p safecfg.Problem) bool { return slices.Contains(skipped, p.Code) }))...)
	config, err := f.Config()
	if err != nil || config.Contexts[config.CurrentContext] == nil {
		return
	}
	var certificates []string
	current := config.Contexts[config.CurrentContext]
	if cluster := config.Clusters[current.Cluster]; cluster != nil {
		certificates = append(certificates, cluster.CertificateAuthority)
	}
	if user := config.AuthInfos[current.AuthInfo]; user != nil {
		certificates = append(certificates, user.ClientCertificate)
	}
	for _, name := range certificates {
		if path.IsAbs(name) && locate(name) != "" {
			s.checkDates(s.path(locate(name)))
		}
	}
}

func (s *state) checkTokens(file string) {
	data, _ := s.bytes(file)
	reader := csv.NewReader(bytes.NewReader(data))
	reader.FieldsPerRecord = -1
	if rows, err := reader.ReadAll(); err != nil || slices.ContainsFunc(rows, func(row []string) bool { return len(row) < 3 }) {
		s.report(problemIn(file, "", safecfg.ErrSyntax, "the file is not CSV of three columns or more, so kube-apiserver would exit",
			"make each line TOKEN,USER,UID"))
	}
}

// checkKubeadm compares the manifests with what kubeadm would make of them.
func (s *state) checkKubeadm() {
	for _, p := range s.pods() {
		changes, _ := s.config.UpgradeChanges(p.File) // none, if the configuration has nothing on this pod
		for _, change := range changes {
			s.warn(problemIn(p.path, change.Path, ErrLostOnUpgrade, "kubeadm's configuration differs here, and an upgrade goes by that",
				"make the same edit there, or sync the node to drop it"))
		}
	}
	if configured, server := s.configured, s.server.identity; configured.Address.IsValid() && configured.Address == server.Address && configured.Port != server.Port {
		s.report(problemIn(s.kubeadm, "localAPIEndpoint.bindPort", ErrDisagreement,
			fmt.Sprintf("the port is %d here, and kube-apiserver listens on %d", configured.Port, server.Port), "set both in one change"))
	}
}
