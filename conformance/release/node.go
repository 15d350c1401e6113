package main

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"time"

	"sigs.k8s.io/yaml"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/safecfg/safecfg/internal/release"
)

// programs are in the order in which they need each other.
var programs = []release.Program{release.Etcd, release.APIServer, release.ControllerManager, release.Scheduler}

// A node is the files that kubeadm writes for a control plane, and the real
// programs of one release.
type node struct {
	binDir, etcdPath string
	root             string // stands for / in the paths of flags
	versions         map[release.Program]release.Version
	stock            map[release.Program][]string // the flags that kubeadm writes, without dashes in front

	judged map[release.Program][]edit // in earlier runs

	admin, anonymous *http.Client
	etcd, apiServer  *process // those that run for the program under test
}

// files are what flags can point to, beside what kubeadm writes.
var files = map[string]string{
	"audit.yaml":     "{apiVersion: audit.k8s.io/v1, kind: Policy, rules: [{level: None}]}",
	"admission.yaml": "{apiVersion: apiserver.config.k8s.io/v1, kind: AdmissionConfiguration, plugins: []}",
	"authn.yaml":     "{apiVersion: apiserver.config.k8s.io/v1beta1, kind: AuthenticationConfiguration, jwt: []}",
	"authz.yaml": "{apiVersion: apiserver.config.k8s.io/v1beta1, kind: AuthorizationConfiguration, " +
		"authorizers: [{type: Node, name: node}, {type: RBAC, name: rbac}]}",
	"encryption.yaml": "{apiVersion: apiserver.config.k8s.io/v1, kind: EncryptionConfiguration, " +
		"resources: [{resources: [secrets], providers: [{identity: {}}]}]}",
	"webhook.conf": "{apiVersion: v1, kind: Config, current-context: a, contexts: [{name: a, context: {cluster: a}}], " +
		"clusters: [{name: a, cluster: {server: 'https://127.0.0.1:1'}}]}",
	"scheduler.yaml": "{apiVersion: kubescheduler.config.k8s.io/v1, kind: KubeSchedulerConfiguration, " +
		"clientConnection: {kubeconfig: ../etc/kubernetes/scheduler.conf}}",
	"labels.yaml": "{}",
	"abac.jsonl":  "",
}

const kubeadmConfig = `apiVersion: kubeadm.k8s.io/v1beta4
kind: InitConfiguration
localAPIEndpoint: {advertiseAddress: ` + nodeAddress + `}
nodeRegistration: {name: ` + nodeName + `, criSocket: "unix:///tmp/no-cri.sock"}
---
apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
kubernetesVersion: %s
networking: {serviceSubnet: 10.96.0.0/12, podSubnet: 10.244.0.0/16}
`

// newNode lays out a node. Call [isolate] first. An empty etcdPath means the etcd
// in binDir.
func newNode(binDir, etcdPath string) (*node, error) {
	n := &node{binDir: binDir, etcdPath: cmp.Or(etcdPath, filepath.Join(binDir, "etcd")), root: "/run/node"}
	kubernetes, kubeadmErr := output(n.path("kubeadm"), "version", "-o", "short")
	etcd, etcdErr := output(n.etcdPath, "--version")
	if err := errors.Join(kubeadmErr, etcdErr); err != nil {
		return nil, err
	}
	kubernetes = strings.TrimSpace(kubernetes)
	n.versions = map[release.Program]release.Version{}
	for _, p := range programs {
		n.versions[p] = release.ParseVersion(kubernetes)
	}
	n.versions[release.Etcd] = release.ParseVersion(regexp.MustCompile(`3\.\d+\.\d+`).FindString(etcd))
	if err := n.runKubeadm(kubernetes); err != nil {
		return nil, err
	}
	for name, text := range files {
		if err := os.WriteFile(n.root+"/etc/kubernetes/"+name, []byte("# Not JSON.\n"+text), 0o600); err != nil {
			return nil, err
		}
	}
	return n, errors.Join(n.readStock(), n.makeClients())
}

func (n *node) path(p release.Program) string {
	if p == release.Etcd {
		return n.etcdPath
	}
	return filepath.Join(n.binDir, string(p))
}

func (n *node) runKubeadm(version string) error {
	for _, dir := range []string{"proc", "tmp", "etc"} {
		if err := os.MkdirAll(filepath.Join(n.root, dir), 0o700); err != nil {
			return err
		}
	}
	if err := errors.Join(
		syscall.Mount("proc", n.root+"/proc", "proc", 0, ""),
		os.WriteFile(n.root+"/kubeadm.yaml", fmt.Appendf(nil, kubeadmConfig, version), 0o600),
	); err != nil {
		return err
	}
	for _, phase := range []string{"certs all", "kubeconfig all", "control-plane all", "etcd local"} {
		if _, err := output(n.path("kubeadm"), strings.Fields("init phase "+phase+" --config /kubeadm.yaml --rootfs "+n.root)...); err != nil {
			return err
		}
	}
	return syscall.Unmount(n.root+"/proc", 0)
}

func (n *node) readStock() error {
	n.stock = map[release.Program][]string{}
	for _, p := range programs {
		text, err := os.ReadFile(n.root + "/etc/kubernetes/manifests/" + string(p) + ".yaml")
		if err != nil {
			return err
		}
		var pod corev1.Pod
		if err := yaml.Unmarshal(text, &pod); err != nil {
			return err
		}
		for _, arg := range pod.Spec.Containers[0].Command[1:] {
			n.stock[p] = append(n.stock[p], strings.TrimPrefix(arg, "--"))
		}
	}
	return nil
}

func (n *node) makeClients() error {
	config, err := clientcmd.BuildConfigFromFlags("", n.root+"/etc/kubernetes/super-admin.conf")
	if err != nil {
		return err
	}
	certificate, err := tls.X509KeyPair(config.CertData, config.KeyData)
	client := func(certificates ...tls.Certificate) *http.Client {
		// As the kubelet's probes, these take any certificate: an edit may change it.
		config := &tls.Config{Certificates: certificates, InsecureSkipVerify: true} //nolint:gosec // the server is ours
		return &http.Client{Timeout: time.Minute, Transport: &http.Transport{TLSClientConfig: config}}
	}
	n.admin, n.anonymous = client(certificate), client()
	return err
}

// request returns the body of an answer with the status 200.
func request(client *http.Client, method, url string) (string, error) {
	req, err := http.NewRequest(method, url, nil)
	if err != nil {
		return "", err
	}
	resp, err := client.Do(req)
	if err != nil {
		return "", err
	}
	defer resp.Body.Close() //nolint:errcheck // only read
	body, err := io.ReadAll(resp.Body)
	if resp.StatusCode != http.StatusOK {
		return "", fmt.Errorf("%s %s: %s", method, url, resp.Status)
	}
	return string(body), err
}

// start runs a program with flags that are written without dashes in front.
func (n *node) start(p release.Program, flags []string) (*process, error) {
	paths := strings.NewReplacer("/etc/kubernetes", n.root+"/etc/kubernetes", "/var/", n.root+"/var/")
	args := make([]string, len(flags))
	for i, flag := range flags {
		args[i] = "--" + paths.Replace(flag)
	}
	return startProcess(n.path(p), args, n.root+"/tmp", n.root+"/"+string(p)+".log")
}

// close stops the servers.
func (n *node) close() {
	n.apiServer.stop()
	n.etcd.stop()
	n.apiServer, n.etcd = nil, nil
}
