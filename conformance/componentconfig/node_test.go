package componentconfig

import (
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/yaml"

	"github.com/safecfg/safecfg/componentconfig"
	"github.com/safecfg/safecfg/conformance/internal/rig"
	"github.com/safecfg/safecfg/controlplane"
	"github.com/safecfg/safecfg/manifest/kubeadm"
)

const (
	release = "1.37.2"
	address = "192.0.2.2"
	configs = "/etc/kubernetes/config/"
)

func must(t testing.TB, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// inOwnNetwork reports whether the test has a network namespace to itself, in which
// the node's address and ports are free. If not, it runs the test again in one.
func inOwnNetwork(t *testing.T) bool {
	rig.Program(t, "kubeadm", release)
	if os.Getenv("SAFECFG_OWN_NETWORK") != "" {
		return true
	}
	script := `ip link set lo up; ip link add eth0 type veth peer name eth1; ip link set eth0 up; ip link set eth1 up; ip addr add ` + address + `/24 dev eth0; exec "$@"`
	cmd := exec.Command("unshare", "-n", "sh", "-ec", script, "sh", os.Args[0], "-test.run=^"+t.Name()+"$", "-test.v", fmt.Sprint("-starts=", *starts))
	cmd.Env = append(os.Environ(), "SAFECFG_OWN_NETWORK=1")
	out, err := cmd.CombinedOutput()
	t.Logf("%s", out)
	must(t, err)
	return false
}

type object = map[string]any

// files are what the API server's flags name.
var files = []struct {
	flag string
	kind componentconfig.Kind
	fill func(*componentconfig.File) error
}{
	{"audit-policy-file", componentconfig.AuditPolicy, func(f *componentconfig.File) error {
		return errors.Join(
			f.Set("omitStages", []string{"RequestReceived"}),
			f.Set("rules[+]", object{"level": "Metadata", "resources": []object{{"group": "", "resources": []string{"secrets"}}}}),
			f.Set("rules[+]", object{"level": "None", "nonResourceURLs": []string{"/readyz*"}}))
	}},
	{"encryption-provider-config", componentconfig.Encryption, func(f *componentconfig.File) error {
		return f.Encrypt(componentconfig.Secretbox, "first", nil, "secrets")
	}},
	{"authentication-config", componentconfig.Authentication, func(f *componentconfig.File) error {
		return errors.Join(
			f.Set("anonymous", object{"enabled": true, "conditions": []object{{"path": "/livez"}, {"path": "/readyz"}}}),
			f.Set("jwt[0].issuer", object{"url": "https://127.0.0.1:9/dex", "audiences": []string{"kubernetes"}}),
			f.Set("jwt[0].claimMappings.username", object{"claim": "sub", "prefix": "dex:"}))
	}},
	{"authorization-config", componentconfig.Authorization, func(f *componentconfig.File) error {
		return errors.Join(f.Set("authorizers[node].type", "Node"), f.Set("authorizers[rbac].type", "RBAC"))
	}},
	{"admission-control-config-file", componentconfig.Admission, func(f *componentconfig.File) error {
		return f.Set("plugins[PodSecurity].configuration", object{
			"apiVersion": "pod-security.admission.config.k8s.io/v1", "kind": "PodSecurityConfiguration",
			"defaults":   object{"enforce": "baseline", "enforce-version": "v1.30"},
			"exemptions": object{"namespaces": []string{"kube-system"}},
		})
	}},
}

// A node is a root directory whose configuration the library alone has written,
// and from which kubeadm has made the certificates and the manifests. Its etcd runs.
type node struct {
	root   string
	client *http.Client // the administrator's
}

func (n node) file(flag string) string { return filepath.Join(n.root, configs, flag+".yaml") }

func newNode(t *testing.T) node {
	n := node{root: t.TempDir()}
	config, err := kubeadm.Cluster{Version: "v" + release}.Init(kubeadm.Node{Name: "cp-0", Address: netip.MustParseAddr(address), CRISocket: "unix:///tmp/no-cri.sock"})
	must(t, err, os.MkdirAll(n.root+configs, 0o700), os.MkdirAll(n.root+"/proc", 0o700))
	server := config.APIServer()
	must(t, server.SetAudit(controlplane.Audit{PolicyFile: configs + "audit-policy-file.yaml", LogPath: "/var/log/kubernetes/audit.log"}))
	for _, file := range files {
		_, err := componentconfig.EditOrCreate(t.Context(), n.file(file.flag), file.kind, file.fill)
		must(t, err, server.SetFileFlag(file.flag, configs+file.flag+".yaml"))
	}
	_, err = config.Save(t.Context(), n.root+"/kubeadm.yaml")
	must(t, err)
	for _, phase := range []string{"certs all", "kubeconfig super-admin", "etcd local", "control-plane apiserver"} {
		script := `mount -t proc proc "$0/proc"; exec "$1" init phase ` + phase + ` --config /kubeadm.yaml --rootfs "$0"`
		if out, err := exec.Command("unshare", "-m", "sh", "-ec", script, n.root, rig.Program(t, "kubeadm", release)).CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", phase, err, out)
		}
	}
	admin, err := clientcmd.BuildConfigFromFlags("", n.root+"/etc/kubernetes/super-admin.conf")
	must(t, err)
	n.client, err = rest.HTTPClientFor(admin)
	must(t, err)
	stop, err := n.start(t, "etcd", "http://127.0.0.1:2381/health")
	must(t, err)
	t.Cleanup(stop)
	return n
}

// start runs the command of a static pod, with its paths under the node's root,
// until the URL answers or the program ends.
func (n node) start(t *testing.T, program, url string) (stop func(), err error) {
	var pod corev1.Pod
	data, err := os.ReadFile(n.root + "/etc/kubernetes/manifests/" + program + ".yaml")
	must(t, err, yaml.Unmarshal(data, &pod))
	args := pod.Spec.Containers[0].Command[1:]
	for i := range args {
		args[i] = strings.Replace(args[i], "=/", "="+n.root+"/", 1)
	}
	path := filepath.Join(filepath.Dir(rig.Program(t, "kubeadm", release)), program)
	var log strings.Builder
	cmd := exec.Command(path, args...)
	cmd.Stderr, cmd.SysProcAttr = &log, &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	must(t, cmd.Start())
	exited := make(chan error, 1)
	go func() { exited <- cmd.Wait() }()
	stop = func() { _ = cmd.Process.Kill(); <-exited }
	for deadline := time.Now().Add(3 * time.Minute); time.Now().Before(deadline); {
		select {
		case err := <-exited:
			return func() {}, fmt.Errorf("%s ended with %w: %s", program, err, log.String()[max(0, log.Len()-400):])
		case <-time.After(100 * time.Millisecond):
		}
		if response, err := n.client.Get(url); err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK {
			return stop, nil
		}
	}
	stop()
	return func() {}, errors.New(program + " did not become ready")
}

const serverURL = "https://" + address + ":6443"

func (n node) startServer(t *testing.T) (stop func(), err error) {
	return n.start(t, "kube-apiserver", serverURL+"/readyz")
}
