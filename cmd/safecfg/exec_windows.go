package main

import "os/exec"

func start(child *exec.Cmd) error { return child.Start() }

// removeLater has nothing to do here, where a kubeconfig goes when its command ends.
func removeLater(*exec.Cmd) error { return nil }
