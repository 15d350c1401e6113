package node_test

import (
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/safecfg/safecfg/controlplane"
	"github.com/safecfg/safecfg/node"
)

// serve answers every request at address with one status.
func serve(t *testing.T, address string, status int) *httptest.Server {
	listener, err := net.Listen("tcp", address)
	must(t, err)
	handler := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) })
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: handler}}
	server.StartTLS()
	t.Cleanup(server.Close)
	return server
}

func TestOnlyANewProcessThatPassesItsProbeCounts(t *testing.T) {
	for name, tt := range map[string]struct {
		status   int  // of the new process; 0 if the old one stays
		lingerer bool // a process with the old arguments that does not listen
		want     string
	}{
		"a new one that is ready":     {status: http.StatusOK},
		"a new one that is not":       {status: http.StatusInternalServerError, want: "answers 500"},
		"the old one":                 {want: "old process still listens"},
		"an old one that starts late": {status: http.StatusOK, lingerer: true, want: "old process is still running"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f, first := newFixture(t), serve(t, "127.0.0.1:0", http.StatusOK)
			address := first.Listener.Addr().String()
			_, port, _ := net.SplitHostPort(address)
			f.replace(scheduler, "10259", port)
			f.addFlag(scheduler, "secure-port="+port)
			if tt.lingerer {
				linger(t, f)
			}
			before, done := f.files(), make(chan error, 1)
			if f.Wait, f.Timeout = true, time.Minute; tt.want != "" {
				f.Timeout = 3 * time.Second
			}
			go func() { _, err := f.Edit(t.Context(), setFlag(controlplane.Scheduler, "v", "2")); done <- err }()
			for f.read(scheduler) == before[scheduler] && len(done) == 0 {
				time.Sleep(time.Millisecond)
			}
			if tt.status != 0 {
				first.Close()
				serve(t, address, tt.status)
			}
			err := <-done
			if tt.want == "" {
				must(t, err)
				return
			}
			if !errors.Is(err, node.ErrRolledBack) || !strings.Contains(err.Error(), tt.want) {
				t.Errorf("got %v, want %q", err, tt.want)
			}
			f.wantFiles(before)
		})
	}
}

// linger starts a process that has the scheduler's arguments, and does nothing.
func linger(t *testing.T, f *fixture) {
	var args []string
	for line := range strings.Lines(f.read(scheduler)) {
		if flag, ok := strings.CutPrefix(strings.TrimSpace(line), "- --"); ok {
			args = append(args, "--"+flag)
		}
	}
	cmd := exec.CommandContext(t.Context(), "/proc/self/exe", args...)
	cmd.Env = []string{"NODE_TEST_LINGER=1"}
	must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
}

func TestMain(m *testing.M) {
	if os.Getenv("NODE_TEST_LINGER") != "" {
		time.Sleep(time.Minute)
		return
	}
	m.Run()
}
