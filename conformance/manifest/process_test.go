package manifest

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"maps"
	"math/big"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/safecfg/safecfg/conformance/internal/rig"
)

const pki = "/etc/kubernetes/pki/"

// commandLine returns the pod's arguments as the kubelet would pass them. Each path
// goes through a directory in which only the pod's mounts exist.
func (n *node) commandLine(t *testing.T, text string) []string {
	var pod corev1.Pod
	rig.Must(t, yaml.Unmarshal([]byte(text), &pod))
	container, inside := pod.Spec.Containers[0], t.TempDir()
	for _, mount := range container.VolumeMounts {
		i := slices.IndexFunc(pod.Spec.Volumes, func(v corev1.Volume) bool { return v.Name == mount.Name })
		host := pod.Spec.Volumes[i].HostPath
		if *host.Type == corev1.HostPathDirectoryOrCreate {
			rig.Must(t, os.MkdirAll(n.root+host.Path, 0o700))
		}
		rig.Must(t, os.MkdirAll(filepath.Dir(inside+mount.MountPath), 0o755))
		rig.Must(t, os.Symlink(n.root+host.Path, inside+mount.MountPath))
	}
	args := container.Command[1:]
	for i, arg := range args {
		args[i] = strings.Replace(arg, "=/", "="+inside+"/", 1)
	}
	return args
}

// start runs a program for as long as the test lasts. It returns the first status other
// than 500 and 503 that a request to url gets as the user, or else the output with
// which the program exited. While RBAC starts, the status 403 counts for nothing either.
func (n *node) start(t *testing.T, program string, args []string, url string, user ...tls.Certificate) (status int, output string) {
	var log bytes.Buffer
	cmd := exec.Command(program, args...)
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = &log, &log, &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	rig.Must(t, cmd.Start())
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait()
		close(exited)
	}()
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		<-exited
	})
	for deadline := time.Now().Add(3 * time.Minute); time.Now().Before(deadline); {
		select {
		case <-exited:
			return 0, log.String()
		case <-time.After(100 * time.Millisecond):
		}
		if status := get(t, url, nil, user...); status != 0 && status != http.StatusForbidden && status < http.StatusInternalServerError {
			return status, ""
		}
	}
	t.Fatalf("%s neither became ready nor exited", program)
	return 0, ""
}

func get(t *testing.T, url string, header http.Header, user ...tls.Certificate) int {
	return request(t, http.MethodGet, url, "", header, user...)
}

// request returns the status of the answer, or 0 if there is none. Like the kubelet's
// probes, it does not verify the server.
func request(t *testing.T, method, url, body string, header http.Header, user ...tls.Certificate) int {
	config := &tls.Config{InsecureSkipVerify: true, Certificates: user}
	client := http.Client{Timeout: 30 * time.Second, Transport: &http.Transport{TLSClientConfig: config, DisableKeepAlives: true}}
	req, err := http.NewRequest(method, url, strings.NewReader(body))
	rig.Must(t, err)
	maps.Copy(req.Header, header)
	resp, err := client.Do(req)
	if err != nil {
		return 0
	}
	rig.Must(t, resp.Body.Close())
	return resp.StatusCode
}

// user returns a client certificate from one of the node's authorities, such as ca.
func (n *node) user(authority, name string, groups ...string) tls.Certificate {
	ca, err := tls.LoadX509KeyPair(n.root+pki+authority+".crt", n.root+pki+authority+".key")
	rig.Must(n.t, err)
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	rig.Must(n.t, err)
	der, err := x509.CreateCertificate(rand.Reader, &x509.Certificate{
		SerialNumber: big.NewInt(1), Subject: pkix.Name{CommonName: name, Organization: groups},
		NotBefore: ca.Leaf.NotBefore, NotAfter: ca.Leaf.NotAfter, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth},
	}, ca.Leaf, key.Public(), ca.PrivateKey)
	rig.Must(n.t, err)
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key}
}
