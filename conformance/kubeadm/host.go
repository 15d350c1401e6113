// Package kubeadm holds package manifest/kubeadm to the real kubeadm.
package kubeadm

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// A Host is a root directory in which one kubeadm works.
type Host struct {
	Kubeadm string // the program's path
	Root    string
}

// Run runs kubeadm under the host's root, with no network, and returns its output.
func (h Host) Run(args ...string) (string, error) { return h.run("-mun", args) }

// RunOnline is like Run, but kubeadm can reach the servers that the test started.
func (h Host) RunOnline(args ...string) (string, error) { return h.run("-mu", args) }

func (h Host) run(namespaces string, args []string) (string, error) {
	const script = `mkdir -p "$0/proc" "$0/tmp"; mount -t proc proc "$0/proc"; hostname controller-0; exec "$@" --rootfs "$0"`
	var stderr strings.Builder
	cmd := exec.Command("unshare", append([]string{namespaces, "sh", "-ec", script, h.Root, h.Kubeadm}, args...)...)
	cmd.Env, cmd.Stderr = []string{"PATH=" + os.Getenv("PATH")}, &stderr // it copies proxy variables into pods
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("kubeadm %v: %w\n%s", args, err, &stderr)
	}
	return string(out), err
}

// WithConfig is like Run, with config as the file of --config.
func (h Host) WithConfig(config string, args ...string) error {
	if err := os.WriteFile(filepath.Join(h.Root, "kubeadm.yaml"), []byte(config), 0o600); err != nil {
		return err
	}
	_, err := h.Run(append(args, "--config", "/kubeadm.yaml")...)
	return err
}

// Generate returns the manifest that kubeadm makes for a program from config.
func (h Host) Generate(program, config string) (string, error) {
	phase := []string{"init", "phase", "control-plane", strings.TrimPrefix(program, "kube-")}
	if program == "etcd" {
		phase = []string{"init", "phase", "etcd", "local"}
	}
	if err := h.WithConfig(config, phase...); err != nil {
		return "", err
	}
	return h.Manifest(program)
}

// Manifest returns the manifest that kubeadm last wrote for a program.
func (h Host) Manifest(program string) (string, error) {
	data, err := os.ReadFile(filepath.Join(h.Root, "etc/kubernetes/manifests", program+".yaml"))
	return string(data), err
}
