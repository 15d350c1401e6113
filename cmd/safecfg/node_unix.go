//go:build unix

package main

import (
	"os/exec"
	"syscall"
)

// cancelAsGroup makes the end of cmd's context kill all that it has started too.
func cancelAsGroup(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
