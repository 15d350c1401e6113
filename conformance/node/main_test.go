// Package node_test changes nodes that the real kubeadm made, under the real etcd,
// kube-apiserver and Ansible, and on file systems that fail.
package node_test

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/safecfg/safecfg/conformance/internal/rig"
)

const (
	roleVariable = "SAFECFG_NODE_ROLE"

	address, another = "192.0.2.2", "192.0.2.22"
	apiServer        = "/etc/kubernetes/manifests/kube-apiserver.yaml"
	kubeadmYAML      = "/etc/kubernetes/kubeadm.yaml"
)

func init() { runtime.LockOSThread() } // a writer makes all its calls on the thread that is traced

// TestMain runs the tests again with a network, mounts and a host name of their own,
// as a control plane's ports are fixed. The binary also serves as a writer.
func TestMain(m *testing.M) {
	var err error
	switch os.Getenv(roleVariable) {
	case "tests":
		script := fmt.Sprintf("hostname controller-0; ip link set lo up; ip addr add %s/32 dev lo; ip addr add %s/32 dev lo", address, another)
		if err = exec.Command("sh", "-ec", script).Run(); err == nil {
			m.Run()
		}
	case "writer":
		err = write(context.Background(), os.Args[1], os.Args[2])
	default:
		cmd := self("tests", os.Args[1:]...)
		cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
		cmd.SysProcAttr.Unshareflags = syscall.CLONE_NEWNS | syscall.CLONE_NEWNET | syscall.CLONE_NEWUTS
		err = cmd.Run()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func self(role string, args ...string) *exec.Cmd {
	cmd := exec.Command("/proc/self/exe", args...)
	cmd.Env = append(os.Environ(), roleVariable+"="+role)
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	return cmd
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func run(tb testing.TB, program string, args ...string) string {
	tb.Helper()
	out, err := exec.Command(program, args...).CombinedOutput()
	if err != nil {
		tb.Fatalf("%s %q: %v\n%s", program, args, err, out)
	}
	return string(out)
}

func mount(tb testing.TB, kind, dir, options string) string {
	tb.Helper()
	must(tb, os.MkdirAll(dir, 0o755))
	must(tb, syscall.Mount(kind, dir, kind, 0, options))
	tb.Cleanup(func() { must(tb, syscall.Unmount(dir, syscall.MNT_DETACH)) })
	return dir
}

func configuration(version, address, cluster string) string {
	return fmt.Sprintf(`apiVersion: kubeadm.k8s.io/v1beta4
kind: InitConfiguration
localAPIEndpoint:
  advertiseAddress: %s
nodeRegistration:
  name: controller-0
  criSocket: unix:///tmp/no-cri.sock
---
apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
kubernetesVersion: v%s
networking:
  serviceSubnet: 10.96.0.0/12
  podSubnet: 10.244.0.0/16
%s`, address, version, cluster)
}

// newNode returns the root, on a tmpfs, in which kubeadm has run the phases.
func newNode(tb testing.TB, version, config string, phases ...string) string {
	root := mount(tb, "tmpfs", tb.TempDir(), "")
	mount(tb, "proc", root+"/proc", "")
	for _, dir := range []string{"/tmp", "/etc/kubernetes"} {
		must(tb, os.MkdirAll(root+dir, 0o755))
	}
	must(tb, os.WriteFile(root+kubeadmYAML, []byte(config), 0o600))
	for _, phase := range phases {
		run(tb, rig.Program(tb, "kubeadm", version), append(strings.Fields("init phase "+phase), "--rootfs", root, "--config", kubeadmYAML)...)
	}
	return root
}

func wholeNode(tb testing.TB, version string) string {
	return newNode(tb, version, configuration(version, address, ""), "certs all", "kubeconfig all", "control-plane all", "etcd local")
}

// files returns every file below dir, by its path from there.
func files(tb testing.TB, dir string) map[string]string {
	tb.Helper()
	files := map[string]string{}
	must(tb, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(filepath.Join(dir, name))
		files[name] = string(data)
		return err
	}))
	return files
}
