package node_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/sys/unix"

	"github.com/safecfg/safecfg/conformance/internal/rig"
	"github.com/safecfg/safecfg/kubeconfig"
	"github.com/safecfg/safecfg/node"
)

var errDown = errors.New("down")

// write makes one of the calls that are interrupted. The change edits three files,
// one of them under kubectl's lock, and makes a fourth.
func write(ctx context.Context, root, call string) error {
	n := node.Node{Root: root}
	edit := func(c *node.Change) error {
		admin, err := c.Kubeconfig("/etc/kubernetes/admin.conf")
		return errors.Join(err, admin.SetContext("kubernetes-admin@kubernetes", kubeconfig.Context{Namespace: "infra"}), authenticate("anonymous.enabled", true)(c))
	}
	switch call {
	case "undo":
		edit = (*node.Change).Undo
	case "nothing":
		edit = func(*node.Change) error { return nil }
	case "roll back":
		n.Verify = func(context.Context, node.Result) error { return errDown }
	}
	if _, err := n.Edit(ctx, edit); !errors.Is(err, errDown) {
		return err
	}
	return nil
}

// killAt runs a writer, and kills it as it begins its nth call that may change the
// disk. It reports false if the writer ended first.
func killAt(t *testing.T, n int, root, call string) bool {
	runtime.LockOSThread() // a tracer is one thread
	defer runtime.UnlockOSThread()
	cmd := self("writer", root, call)
	cmd.Stderr, cmd.SysProcAttr.Ptrace = os.Stderr, true
	must(t, cmd.Start())
	defer func() { _, _ = cmd.Process.Kill(), cmd.Wait() }()
	changing := []int{unix.SYS_WRITE, unix.SYS_RENAMEAT, unix.SYS_RENAMEAT2, unix.SYS_UNLINKAT, unix.SYS_LINKAT, unix.SYS_MKDIRAT, unix.SYS_FCHMOD, unix.SYS_FSYNC}
	pid, entering := cmd.Process.Pid, false
	for {
		var status unix.WaitStatus
		_, err := unix.Wait4(pid, &status, 0, nil)
		if must(t, err); !status.Stopped() {
			if status.ExitStatus() != 0 {
				t.Fatalf("the writer ended with status %d", status.ExitStatus())
			}
			return false
		}
		signal := 0
		switch status.StopSignal() {
		case unix.SIGTRAP: // it has just started
			must(t, unix.PtraceSetOptions(pid, unix.PTRACE_O_TRACESYSGOOD))
		case unix.SIGTRAP | 0x80:
			state, _ := os.ReadFile(fmt.Sprintf("/proc/%d/syscall", pid))
			number, _ := strconv.Atoi(strings.SplitN(string(state), " ", 2)[0])
			if entering = !entering; entering && slices.Contains(changing, number) {
				if n--; n == 0 {
					return true
				}
			}
		default:
			signal = int(status.StopSignal())
		}
		must(t, unix.PtraceSyscall(pid, signal))
	}
}

// A template is a node, with the files under its /etc before and after the change.
type template struct {
	root     string
	old, new map[string]string
}

func newTemplate(t *testing.T) template {
	tpl := template{root: wholeNode(t, rig.Kubernetes)}
	root := tpl.copy(t, mount(t, "tmpfs", t.TempDir(), ""))
	tpl.old = files(t, root+"/etc")
	must(t, write(t.Context(), root, "change"))
	tpl.new = files(t, root+"/etc")
	return tpl
}

func (tpl template) copy(t *testing.T, root string) string {
	must(t, errors.Join(os.RemoveAll(root+"/etc"), os.RemoveAll(root+"/var")))
	run(t, "cp", "-a", tpl.root+"/etc", root)
	return root
}

// state says how the files are. Any litter makes them mixed.
func (tpl template) state(t *testing.T, root string) string {
	switch now := files(t, root+"/etc"); {
	case maps.Equal(now, tpl.old):
		return "old"
	case maps.Equal(now, tpl.new):
		return "new"
	}
	return "mixed"
}

func TestAKillAtEveryStep(t *testing.T) {
	tpl := newTemplate(t)
	// halfWritten leaves what a kill does after the first files, and before the manifest.
	halfWritten := func(t *testing.T, root string) {
		must(t, write(t.Context(), root, "change"))
		must(t, os.Rename(root+"/var/lib/safecfg/last.json", root+"/var/lib/safecfg/pending.json"))
		must(t, os.WriteFile(root+apiServer, []byte(tpl.old[strings.TrimPrefix(apiServer, "/etc/")]), 0o600))
	}
	for call, tt := range map[string]struct {
		before func(*testing.T, string)
		want   []string // the states after the next call, as the kill comes later
	}{
		"change":    {func(*testing.T, string) {}, []string{"old", "new"}},
		"roll back": {func(*testing.T, string) {}, []string{"old"}},
		"undo":      {func(t *testing.T, root string) { must(t, write(t.Context(), root, "change")) }, []string{"new", "old"}},
		"nothing":   {halfWritten, []string{"old"}},
	} {
		t.Run(call, func(t *testing.T) {
			root := mount(t, "tmpfs", t.TempDir(), "")
			var states []string
			for step := 1; ; step++ {
				if tt.before(t, tpl.copy(t, root)); !killAt(t, step, root, call) {
					break
				}
				if pod, _ := os.ReadFile(root + apiServer); strings.Contains(string(pod), authentication) {
					if _, err := os.Stat(root + authentication); err != nil {
						t.Errorf("at step %d the manifest names a file that is not there", step)
					}
				}
				if step%2 == 0 {
					must(t, write(t.Context(), root, "nothing"))
				} else {
					_, err := node.Node{Root: root}.Check(t.Context())
					must(t, err)
				}
				states = append(states, tpl.state(t, root))
			}
			t.Logf("killed at %d steps", len(states))
			if got := slices.Compact(slices.Clone(states)); !slices.Equal(got, tt.want) || len(states) < 20 {
				t.Errorf("got the states %v", states)
			}
		})
	}
}

func TestAFullDisk(t *testing.T) {
	tpl := newTemplate(t)
	for _, resource := range []string{"size", "nr_inodes"} {
		t.Run(resource, func(t *testing.T) {
			root := mount(t, "tmpfs", t.TempDir(), "size=8m,nr_inodes=1000")
			for spare := uint64(0); ; spare++ {
				leave(t, tpl.copy(t, root), resource, spare)
				err := write(t.Context(), root, "change")
				state := tpl.state(t, root)
				if err == nil && state == "new" && spare > 4 {
					t.Logf("refused with 0 to %d to spare", spare-1)
					return
				}
				if !errors.Is(err, syscall.ENOSPC) || state != "old" {
					t.Fatalf("with %d to spare the files are %s: %v", spare, state, err)
				}
				leave(t, root, resource, 500)
			}
		})
	}
	t.Run("during the check", func(t *testing.T) {
		root := tpl.copy(t, mount(t, "tmpfs", t.TempDir(), "size=8m,nr_inodes=1000"))
		n := node.Node{Root: root, Verify: func(context.Context, node.Result) error {
			leave(t, root, "size", 0)
			leave(t, root, "nr_inodes", 0)
			return errDown
		}}
		if _, err := n.Edit(t.Context(), setFlag("v", "2")); !errors.Is(err, errDown) || tpl.state(t, root) != "old" {
			t.Errorf("the files are %s: %v", tpl.state(t, root), err)
		}
	})
}

// leave makes a tmpfs so small that it has only so many pages or inodes to spare.
func leave(t *testing.T, root, resource string, spare uint64) {
	var stat unix.Statfs_t
	must(t, unix.Statfs(root, &stat))
	limit := stat.Files - stat.Ffree + spare
	if resource == "size" {
		limit = (stat.Blocks - stat.Bfree + spare) * uint64(stat.Bsize)
	}
	must(t, unix.Mount("", root, "", unix.MS_REMOUNT, fmt.Sprint(resource, "=", limit)))
}

func TestSixteenProcessesLoseNoEdit(t *testing.T) {
	root, program := wholeNode(t, rig.Kubernetes), rig.BuildCommand(t)
	var commands []*exec.Cmd
	var want []string
	for i := range 16 {
		want = append(want, fmt.Sprintf("WRITER_%02d", i))
		commands = append(commands, exec.Command(program, "node", "set", "--root", root, "--env", want[i]+"=x"))
		commands[i].Stderr = os.Stderr
		must(t, commands[i].Start())
	}
	for _, cmd := range commands {
		must(t, cmd.Wait())
	}
	for _, name := range []string{apiServer, kubeadmYAML} {
		data, err := os.ReadFile(root + name)
		must(t, err)
		got := slices.DeleteFunc(strings.Fields(string(data)), func(word string) bool { return !strings.HasPrefix(word, "WRITER_") })
		if diff := cmp.Diff(want, slices.Sorted(slices.Values(got))); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}
