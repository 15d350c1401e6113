package atomicfile

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/safecfg/safecfg"
)

const (
	rounds = 5
	record = "0123456789abcdef\n"
)

// TestMain lets the test binary serve as another writer.
func TestMain(m *testing.M) {
	path := os.Getenv("ATOMICFILE_TEST_PATH")
	if path == "" {
		m.Run()
		return
	}
	for round := 0; round < rounds || os.Args[1] == "forever"; round++ {
		if err := Update(context.Background(), path, kubeconfig(), appending(record)); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		fmt.Println("done")
	}
}

func writer(t *testing.T, path, mode string) *exec.Cmd {
	t.Helper()
	self, err := os.Executable()
	must(t, err)
	cmd := exec.CommandContext(t.Context(), self, mode)
	cmd.Env = append(os.Environ(), "ATOMICFILE_TEST_PATH="+path)
	cmd.Stderr = os.Stderr
	return cmd
}

func briefly(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	t.Cleanup(cancel)
	return ctx
}

func TestNoEditIsLost(t *testing.T) {
	const writers = 16
	path := filepath.Join(t.TempDir(), "new", "config")
	var wg sync.WaitGroup
	start := func(work func() error) {
		wg.Add(1)
		go func() {
			defer wg.Done()
			if err := work(); err != nil {
				t.Error(err)
			}
		}()
	}
	for range writers {
		start(func() error { return Update(t.Context(), path, kubeconfig(), appending("")) })
		start(func() error { return Update(t.Context(), path, kubeconfig(), appending(record)) })
		start(writer(t, path, "rounds").Run)
	}
	wg.Wait()
	wantAlone(t, path, strings.Repeat(record, writers*(rounds+1)))
}

func TestAKilledWriterLeavesAWholeFileAndBlocksNobody(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	path := newFile(t, strings.Repeat(record, 10_000))
	size, stale := 0, 0
	for range 30 {
		cmd := writer(t, path, "forever")
		out, err := cmd.StdoutPipe()
		must(t, err)
		must(t, cmd.Start())
		_, err = bufio.NewReader(out).ReadString('\n')
		must(t, err)
		time.Sleep(time.Duration(random.IntN(5000)) * time.Microsecond)
		must(t, cmd.Process.Kill())
		_ = cmd.Wait()

		if exists(lockName(path)) {
			stale++
		}
		data, err := os.ReadFile(path)
		must(t, err)
		if len(data) <= size || strings.ReplaceAll(string(data), record, "") != "" {
			t.Fatalf("the file went from %d bytes to %d, or is torn", size, len(data))
		}
		size = len(data)
		must(t, Update(t.Context(), path, kubeconfig(), appending("")))
		wantDirectory(t, filepath.Dir(path), "config")
	}
	if stale == 0 {
		t.Error("no kill fell inside an edit")
	}
}

func TestADeadHoldersFilesAreRemoved(t *testing.T) {
	for name, leave := range map[string]func(path string) error{
		"a marked lock":    func(path string) error { return os.WriteFile(path+".lock", []byte("safecfg lock 1\nanything"), 0o600) },
		"a temporary file": func(path string) error { return os.WriteFile(tempName(path), []byte("half"), 0o600) },
		"linked locks whose marker a power cut lost": func(path string) error {
			return errors.Join(os.WriteFile(lockName(path), nil, 0o600), os.Link(lockName(path), path+".lock"))
		},
	} {
		t.Run(name, func(t *testing.T) {
			path := newFile(t, "old")
			must(t, leave(path))
			must(t, Update(t.Context(), path, kubeconfig(), appending("new")))
			wantAlone(t, path, "oldnew")

			must(t, errors.Join(leave(path), os.WriteFile(lockName(path), nil, 0o600)))
			RemoveAbandoned(filepath.Dir(path))
			wantAlone(t, path, "oldnew")
		})
	}
}

func TestAnothersLockIsNeverBroken(t *testing.T) {
	for name, content := range map[string]string{"kubectl's": "", "a later version's": "safecfg lock 10\n"} {
		t.Run(name, func(t *testing.T) {
			path := newFile(t, "old")
			must(t, os.WriteFile(path+".lock", []byte(content), 0o600))
			err := Update(briefly(t), path, kubeconfig(), appending("new"))
			wantError(t, err, safecfg.ErrLocked, path+".lock", "remove the lock")
			wantError(t, err, context.DeadlineExceeded)
			if p := (safecfg.Problem{}); !errors.As(err, &p) || p.File != path {
				t.Errorf("the error is not a Problem of the file: %#v", err)
			}
			wantContent(t, path, "old")
			wantDirectory(t, filepath.Dir(path), "config", "config.lock")
		})
	}
}

func TestTheFileIsReadOnlyOnceKubectlHasFinished(t *testing.T) {
	path := newFile(t, "old")
	must(t, os.WriteFile(path+".lock", nil, 0o600))
	kubectl := make(chan error)
	time.AfterFunc(20*time.Millisecond, func() {
		kubectl <- errors.Join(os.WriteFile(path, []byte("kubectl's"), 0o600), os.Remove(path+".lock"))
	})
	must(t, Update(t.Context(), path, kubeconfig(), appending(" and ours")))
	must(t, <-kubectl)
	wantAlone(t, path, "kubectl's and ours")
}

func TestTheWaitEndsWithoutADeadline(t *testing.T) {
	path := newFile(t, "")
	must(t, Update(t.Context(), path, kubeconfig(), during(func() {
		_, err := new(Batch).acquire(t.Context(), kubeconfig(), time.Millisecond, path)
		wantError(t, err, safecfg.ErrLocked, lockName(path))
	})))
}

func TestOnlyKubectlsLockIsVisible(t *testing.T) {
	path := newFile(t, "")
	dir := filepath.Dir(path)
	must(t, Update(t.Context(), path, Options{MaxSize: 9}, during(func() {
		wantDirectory(t, dir, ".config.safecfg.lock", "config")
	})))
	must(t, Update(t.Context(), path, kubeconfig(), during(func() {
		if RemoveAbandoned(dir); !Held(path) {
			t.Error("a living holder's lock was taken")
		}
		wantContent(t, path+".lock", marker)
		_, err := os.OpenFile(path+".lock", os.O_CREATE|os.O_EXCL, 0)
		wantError(t, err, fs.ErrExist)
	})))
}
