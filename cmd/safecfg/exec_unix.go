//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// start gives child its extra files under high numbers. The low ones are for the
// files that this process was given, and for a script's own redirections.
func start(child *exec.Cmd) error {
	const lowest = 100
	for _, file := range child.ExtraFiles {
		fd, err := unix.FcntlInt(file.Fd(), unix.F_DUPFD, lowest)
		if err != nil {
			return child.Start() // the limit on files is too low
		}
		defer unix.Close(fd) //nolint:errcheck // a duplicate
	}
	child.ExtraFiles = nil
	return child.Start()
}

// removeLater is for a child that has left a job running with its kubeconfig. It
// leaves a process behind, which removes the kubeconfig when the job has ended.
func removeLater(child *exec.Cmd) error {
	for _, variable := range child.Env {
		path, ok := strings.CutPrefix(variable, "KUBECONFIG=")
		if !ok || mustExist(path) != nil {
			continue
		}
		self, err := os.Executable()
		if err != nil {
			return err
		}
		remover := exec.Command(self, "kubeconfig", removeCopyVerb, filepath.Dir(path))
		remover.Dir, remover.SysProcAttr = "/", &syscall.SysProcAttr{Setsid: true}
		return remover.Start()
	}
	return nil
}
