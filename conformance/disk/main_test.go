// Package disk holds every Edit to one promise on real file systems: the old file
// or the new one, never a mix, and no litter.
package disk

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"testing"
)

const roleVariable = "SAFECFG_DISK_ROLE"

// TestMain runs the tests again in a mount namespace of their own, so that no
// mount outlives them. The binary also serves as another writer.
func TestMain(m *testing.M) {
	var err error
	switch os.Getenv(roleVariable) {
	case "tests":
		m.Run()
	case "writer":
		err = write(os.Args[1], os.Args[2], os.Args[3:])
	default:
		cmd := self(context.Background(), "tests", os.Args[1:]...)
		cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
		cmd.SysProcAttr.Unshareflags = syscall.CLONE_NEWNS
		if err = cmd.Run(); errors.Is(err, syscall.EPERM) {
			err = fmt.Errorf("%w; run the tests with conformance/run", err)
		}
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func self(ctx context.Context, role string, args ...string) *exec.Cmd {
	// Another user could not reach the binary through Go's private build directory.
	cmd := exec.CommandContext(ctx, "/proc/self/exe", args...)
	cmd.Env = append(os.Environ(), roleVariable+"="+role)
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	return cmd
}

// writer returns a process that makes one Edit for each value, and prints a line
// after each. A last value of "..." starts the list again, for ever.
func writer(t *testing.T, f format, path string, values ...string) *exec.Cmd {
	return self(t.Context(), "writer", append([]string{f.name, path}, values...)...)
}

func write(formatName, path string, values []string) error {
	for _, f := range formats() {
		for i := 0; f.name == formatName && i < len(values); i++ {
			if values[i] == "..." {
				i = 0
			}
			if err := f.set(context.Background(), path, values[i]); err != nil {
				return err
			}
			fmt.Println(values[i])
		}
	}
	return nil
}
