package rig

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Kubernetes is the version of kube-apiserver and kubectl, and the newest of
// kubeadm.
const Kubernetes = "1.34.3"

// KubeadmVersions returns every installed version of kubeadm, oldest first.
func KubeadmVersions() []string {
	return []string{"1.18.8", "1.21.2", "1.25.3", "1.30.3", Kubernetes}
}

// Program returns the path of kubeadm, kubectl, kube-apiserver (or another part
// of Kubernetes), oc, helm, yq, etcd, ruby or python3. The version is a directory
// that conformance/install makes, or "" for the usual one.
func Program(tb testing.TB, name, version string) string {
	tb.Helper()
	path, err := locate(name, version)
	if err != nil {
		tb.Fatalf("%s: %v; run the tests with conformance/run", name, err)
	}
	return path
}

func locate(name, version string) (string, error) {
	if err := checkIsolated(); err != nil {
		return "", err
	}
	root, directory := os.Getenv("SAFECFG_TOOLS"), Kubernetes
	switch name {
	case "etcd", "ruby", "python3":
		if version == "" { // Debian's own: one found on PATH may lack Puppet or PyYAML
			root, directory = "/", "usr"
		}
	case "oc", "helm", "yq":
		directory = name
	}
	return exec.LookPath(filepath.Join(root, cmp.Or(version, directory), "bin", name))
}

// checkIsolated fails unless this process has left the network namespace in
// which conformance/run was started.
func checkIsolated() error {
	own, err := os.Readlink("/proc/self/ns/net")
	if err != nil {
		return fmt.Errorf("cannot tell the network namespace: %w", err)
	}
	if host := os.Getenv("SAFECFG_HOST_NETNS"); host == "" || host == own {
		return errors.New("refusing to run outside a private network namespace")
	}
	return nil
}
