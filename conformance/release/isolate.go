package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
)

const (
	nodeName    = "controller-0"
	nodeAddress = "192.0.2.2"

	isolatedVariable = "SAFECFG_RELEASE_ISOLATED"
)

// isolate starts this program again in namespaces of its own, and returns only
// there. The programs take fixed ports and write to fixed directories, so they get
// a network with nothing but loopback, and those directories empty and in memory.
func isolate() error {
	if os.Getenv(isolatedVariable) == "" {
		cmd := exec.Command("/proc/self/exe", os.Args[1:]...)
		cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
		cmd.Env = append(os.Environ(), isolatedVariable+"=1")
		cmd.SysProcAttr = &syscall.SysProcAttr{
			Unshareflags: syscall.CLONE_NEWNET | syscall.CLONE_NEWNS | syscall.CLONE_NEWUTS,
			Pdeathsig:    syscall.SIGKILL,
		}
		if err := cmd.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
			return fmt.Errorf("making namespaces, which needs root: %w", err)
		}
		os.Exit(cmd.ProcessState.ExitCode())
	}
	for _, args := range []string{"link set lo up", "addr add " + nodeAddress + "/32 dev lo"} {
		if _, err := output("ip", strings.Fields(args)...); err != nil {
			return err
		}
	}
	for _, dir := range []string{"/run", "/usr/libexec"} {
		if err := syscall.Mount("tmpfs", dir, "tmpfs", 0, ""); err != nil {
			return fmt.Errorf("mounting %s: %w", dir, err)
		}
	}
	return syscall.Sethostname([]byte(nodeName))
}

// output runs a program that must succeed, and returns what it prints.
func output(name string, args ...string) (string, error) {
	out, err := exec.Command(name, args...).CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%s %s: %w\n%s", name, strings.Join(args, " "), err, out)
	}
	return string(out), nil
}
