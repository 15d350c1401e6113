// Package limits_test tries every package, and the command, past each limit and
// at growing sizes below them.
package limits_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/conformance/internal/rig"
	"github.com/safecfg/safecfg/cpuset"
	"github.com/safecfg/safecfg/hiera"
	"github.com/safecfg/safecfg/kubeconfig"
	"github.com/safecfg/safecfg/manifest"
	"github.com/safecfg/safecfg/manifest/kubeadm"
	"github.com/safecfg/safecfg/service"
)

// lines repeats a format for each number below n.
func lines(n int, format string) string {
	var out strings.Builder
	for i := range n {
		out.WriteString(strings.ReplaceAll(format, "@", fmt.Sprint(i)))
	}
	return out.String()
}

func bomb(format string) string {
	text := "a0: &a0 {x: y}\n"
	for i := 1; i < 60; i++ {
		text += fmt.Sprintf("a%d: &a%[1]d "+format+"\n", i, i-1)
	}
	return text
}

// cost returns the bytes that do allocates and the time that it takes.
func cost(do func()) (uint64, time.Duration) {
	var before, after runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&before)
	start := time.Now()
	do()
	elapsed := time.Since(start)
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc, elapsed
}

func errorOf[T any](_ T, err error) error { return err }

// entrances returns the errors of a package's three ways to read a file.
func entrances[F any](parse func([]byte) (F, error), load func(string) (F, error),
	edit func(context.Context, string, func(F) error) ([]safecfg.Change, error),
) func(string, []byte) []error {
	return func(path string, data []byte) []error {
		return []error{errorOf(parse(data)), errorOf(load(path)), errorOf(edit(context.Background(), path, func(F) error { return nil }))}
	}
}

// capped runs the command with 256 MiB of data and five seconds of CPU.
func capped(t *testing.T, program string, args ...string) {
	t.Helper()
	cmd := exec.Command("prlimit", append([]string{"--data=268435456", "--cpu=5", program}, args...)...)
	if out, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != 1 || !strings.Contains(string(out), "[limit]") {
		t.Errorf("safecfg %s: %v\n%.500s", args, cmd.ProcessState, out)
	}
}

func TestPastALimitComesARefusal(t *testing.T) {
	program := rig.BuildCommand(t)
	path := filepath.Join(t.TempDir(), "file.yaml")
	readers := map[string]func(string, []byte) []error{
		"hiera":      entrances(hiera.Parse, hiera.Load, hiera.Edit),
		"kubeconfig": entrances(kubeconfig.Parse, kubeconfig.Load, kubeconfig.Edit),
		"manifest":   entrances(manifest.Parse, manifest.Load, manifest.Edit),
		"kubeadm":    entrances(kubeadm.Parse, kubeadm.Load, kubeadm.Edit),
		"service":    func(_ string, data []byte) []error { return []error{errorOf(service.CheckFile(data))} },
	}
	for name, text := range map[string]string{
		"size":           strings.Repeat("\n", 128<<20+1),
		"values":         strings.Repeat("- 1\n", 5<<20),
		"201 levels":     "a: " + strings.Repeat("[", 200) + strings.Repeat("]", 200),
		"endless levels": strings.Repeat("- ", 1<<20),
		"alias bomb":     bomb("[*a%d, *a%[2]d]"),
		"merge bomb":     bomb("{<<: [*a%d, *a%[2]d]}"),
		"text bomb":      "a: &a " + strings.Repeat("x", 1<<20) + "\nb:\n" + strings.Repeat("- *a\n", 200),
		"alias cycle":    "a: &a [*a]",
	} {
		data := []byte(text)
		if err := os.WriteFile(path, data, 0o600); err != nil {
			t.Fatal(err)
		}
		for reader, read := range readers {
			var errs []error
			if allocated, _ := cost(func() { errs = read(path, data) }); allocated > 128<<20 {
				t.Errorf("%s, %s: %d MiB allocated", name, reader, allocated>>20)
			}
			for _, err := range errs {
				if !errors.Is(err, safecfg.ErrLimit) {
					t.Errorf("%s, %s: got %v", name, reader, err)
				}
			}
		}
		capped(t, program, "check", path)
		capped(t, program, "hiera", "set", path, "a=b")
		capped(t, program, "manifest", "set", path, "v=2")
		capped(t, program, "kubeconfig", "use", path, "a")
		capped(t, program, "exec", "--kubeconfig", path, "--", "true")
	}

	if _, err := manifest.Parse(make([]byte, 10<<20+1)); !errors.Is(err, safecfg.ErrLimit) {
		t.Errorf("a manifest past 10 MiB: got %v", err)
	}
	for _, list := range []string{"65536", "0-2000000000", "0-9223372036854775807"} {
		if _, err := cpuset.Parse(list); !errors.Is(err, safecfg.ErrLimit) {
			t.Errorf("%s: got %v", list, err)
		}
		capped(t, program, "cpuset", list)
	}
}
