package rig

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

// FreePort returns a TCP port that is the test's own until it ends.
//
// Asking the kernel for a port and closing it would race with the other test
// packages in the namespace. So ports come from below the ephemeral range, and
// each is claimed by holding an abstract socket named for it.
func FreePort(tb testing.TB) int {
	tb.Helper()
	var err error
	for port := 20000; port < 30000; port++ {
		var claim net.Listener
		if claim, err = net.Listen("unix", fmt.Sprintf("@safecfg-port-%d", port)); err == nil {
			tb.Cleanup(func() { _ = claim.Close() })
			return port
		}
	}
	tb.Fatalf("no free port: %v", err)
	return 0
}

func freeURL(tb testing.TB, scheme string) (url string, port int) {
	tb.Helper()
	port = FreePort(tb)
	return fmt.Sprintf("%s://127.0.0.1:%d", scheme, port), port
}

// startDaemon runs a server until the test ends, and returns once it is ready.
func startDaemon(tb testing.TB, name, version string, args []string, ready func() bool) {
	tb.Helper()
	log, err := os.Create(filepath.Join(tb.TempDir(), name+".log"))
	if err != nil {
		tb.Fatal(err)
	}
	defer log.Close() //nolint:errcheck // only the child writes to it
	cmd := exec.Command(Program(tb, name, version), args...)
	cmd.Stdout, cmd.Stderr = log, log
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} // a test that times out runs no cleanup
	if err := cmd.Start(); err != nil {
		tb.Fatal(err)
	}
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait()
		close(exited)
	}()
	tb.Cleanup(func() {
		_ = cmd.Process.Kill()
		<-exited
	})

	deadline := time.After(3 * time.Minute)
	for !ready() {
		select {
		case <-exited:
			tb.Fatalf("%s ended with %v:\n%s", name, cmd.ProcessState, tail(log.Name()))
		case <-deadline:
			tb.Fatalf("%s did not become ready:\n%s", name, tail(log.Name()))
		case <-time.After(100 * time.Millisecond):
		}
	}
}

func tail(path string) string {
	data, err := os.ReadFile(path)
	if err != nil {
		return err.Error()
	}
	return string(data[max(0, len(data)-4096):])
}

func answersOK(client *http.Client, url string) bool {
	resp, err := client.Get(url)
	if err != nil {
		return false
	}
	return resp.Body.Close() == nil && resp.StatusCode == http.StatusOK
}
