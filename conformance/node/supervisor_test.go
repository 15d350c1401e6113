package node_test

import (
	"bytes"
	"crypto/tls"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/safecfg/safecfg/conformance/internal/rig"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"
)

// supervise stands where the kubelet would, which cannot be started on a shared
// machine. It runs the real program of a manifest, and another once that has changed.
// Like the kubelet it takes a while to notice. It returns the count of its starts.
func supervise(t *testing.T, root, name, program string) *atomic.Int32 {
	const delay = 1500 * time.Millisecond
	starts, done := new(atomic.Int32), make(chan struct{})
	path := root + "/etc/kubernetes/manifests/" + name + ".yaml"
	log, err := os.Create(root + "/tmp/" + name + ".log")
	must(t, err)
	go func() {
		defer close(done)
		for t.Context().Err() == nil {
			var pod corev1.Pod
			text, err := os.ReadFile(path)
			if err != nil || yaml.UnmarshalStrict(text, &pod) != nil {
				t.Errorf("%s is no pod: %v", path, err)
				return
			}
			cmd := exec.Command(program)
			for _, arg := range pod.Spec.Containers[0].Command[1:] {
				cmd.Args = append(cmd.Args, hostPaths.ReplaceAllString(arg, "="+root+"$1"))
			}
			cmd.Stdout, cmd.Stderr, cmd.Env = log, log, []string{"HOME=" + root}
			cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
			if err := cmd.Start(); err != nil {
				t.Error(err)
				return
			}
			starts.Add(1)
			for now := text; bytes.Equal(now, text) && t.Context().Err() == nil; now, _ = os.ReadFile(path) {
				time.Sleep(20 * time.Millisecond)
			}
			if t.Context().Err() == nil {
				time.Sleep(delay)
			}
			_, _ = cmd.Process.Kill(), cmd.Wait()
		}
	}()
	t.Cleanup(func() {
		<-done
		if data, _ := os.ReadFile(log.Name()); t.Failed() {
			t.Logf("%s:\n%s", name, data[max(0, len(data)-2000):])
		}
		must(t, log.Close())
	})
	return starts
}

var hostPaths = regexp.MustCompile("=(/etc/kubernetes|/var/lib/etcd)")

// startControlPlane returns the count of the API server's starts, once it is ready.
func startControlPlane(t *testing.T, root, version, etcd string) *atomic.Int32 {
	supervise(t, root, "etcd", rig.Program(t, "etcd", etcd))
	starts := supervise(t, root, "kube-apiserver", rig.Program(t, "kube-apiserver", version))
	waitUntilReady(t)
	return starts
}

func isReady() bool {
	transport := &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}, DisableKeepAlives: true}
	response, err := (&http.Client{Transport: transport, Timeout: 10 * time.Second}).Get("https://" + address + ":6443/readyz")
	return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
}

func waitUntilReady(t *testing.T) {
	t.Helper()
	eventually(t, "the API server to be ready", isReady)
}
