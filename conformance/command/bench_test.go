package command_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/safecfg/safecfg/conformance/internal/rig"
)

// tmpfs returns a directory in memory, where a sync costs nothing.
func tmpfs(b *testing.B) string {
	dir, err := os.MkdirTemp("/dev/shm", "safecfg")
	must(b, err)
	b.Cleanup(func() { must(b, os.RemoveAll(dir)) })
	return dir
}

// BenchmarkCommand times whole processes, each of which changes one value.
func BenchmarkCommand(b *testing.B) {
	safecfg, yq, kubectl := rig.BuildCommand(b), rig.Program(b, "yq", ""), rig.Program(b, "kubectl", "")
	path := filepath.Join(tmpfs(b), "file.yaml")
	contender := func(name string, input []byte, want string, program string, args ...string) {
		b.Run(name, func(b *testing.B) {
			var out []byte
			var cmd *exec.Cmd
			for b.Loop() {
				err := os.WriteFile(path, input, 0o600)
				if cmd = exec.Command(program, args...); err == nil {
					out, err = cmd.Output()
				}
				must(b, err)
			}
			usage := cmd.ProcessState.SysUsage().(*syscall.Rusage)
			b.Logf("CPU %v, memory %d MiB", cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime(), usage.Maxrss>>10)
			if now, _ := os.ReadFile(path); !bytes.Contains(append(now, out...), []byte(want)) {
				b.Fatalf("%q is not in the result", want)
			}
		})
	}

	pod, flag := sample(b, "kube-apiserver.yaml"), "--profiling=false"
	contender("add-a-flag/safecfg", pod, flag, safecfg, "manifest", "set", path, "profiling=false")
	contender("add-a-flag/yq", pod, flag, yq, "-i", `.spec.containers[0].command += "`+flag+`"`, path)
	contender("add-a-flag/kubectl", pod, flag, kubectl, "patch", "--local", "-f", path, "-o", "yaml", "--type", "json",
		"-p", `[{"op": "add", "path": "/spec/containers/0/command/-", "value": "`+flag+`"}]`)

	var hieradata []byte
	for i := range 10_000 {
		hieradata = fmt.Appendf(hieradata, "profile::class%d::key: value%[1]d\n", i)
	}
	contender("hiera-10000-keys/safecfg", hieradata, "changed", safecfg, "hiera", "set", path, "profile::class5000::key=changed")
	contender("hiera-10000-keys/yq", hieradata, "changed", yq, "-i", `."profile::class5000::key" = "changed"`, path)

	for i := 10_000; len(hieradata) < 10<<20; i++ {
		hieradata = fmt.Appendf(hieradata, "profile::class%d::key: value%[1]d\n", i)
	}
	contender("hiera-10-MiB-diff/safecfg", hieradata, "changed", safecfg, "hiera", "set", path, "profile::class5000::key=changed", "--diff")
	contender("hiera-10-MiB-diff/yq", hieradata, "changed", yq, "-i", `."profile::class5000::key" = "changed"`, path)

	config := []byte("apiVersion: v1\nkind: Config\nusers:\n- {name: u, user: {token: made-up}}\n" +
		"clusters:\n- {name: c, cluster: {server: 'https://192.0.2.2'}}\ncontexts:\n")
	for i := range 1000 {
		config = fmt.Appendf(config, "- name: c%d\n  context:\n    cluster: c\n    user: u\n", i)
	}
	contender("kubeconfig-1000-contexts/safecfg", config, "infra", safecfg, "kubeconfig", "set-context", path, "c500", "--namespace", "infra")
	contender("kubeconfig-1000-contexts/yq", config, "infra", yq, "-i", `.contexts[500].context.namespace = "infra"`, path)
	contender("kubeconfig-1000-contexts/kubectl", config, "infra", kubectl, "--kubeconfig", path, "config", "set-context", "c500", "--namespace", "infra")
}

// BenchmarkCheck has no peer. It runs beside itself on one core.
func BenchmarkCheck(b *testing.B) {
	safecfg := rig.BuildCommand(b)
	names := []string{"kube-apiserver.yaml", "kubeadm.yaml", "admin.conf", "node.yaml"}
	for _, files := range []int{1000, 10_000} {
		dir := tmpfs(b)
		for i := range files {
			name := names[i%len(names)]
			data := bytes.ReplaceAll(sample(b, name), []byte("0,20"), []byte(`"0,20"`))
			must(b, os.WriteFile(filepath.Join(dir, fmt.Sprint(i, name)), data, 0o600))
		}
		for _, contender := range [][2]string{{"safecfg", ""}, {"one-core", "1"}} {
			b.Run(fmt.Sprintf("%d-files/%s", files, contender[0]), func(b *testing.B) {
				b.Setenv("GOMAXPROCS", contender[1])
				for b.Loop() {
					if out := run(b, safecfg, "check", dir); !bytes.Contains(out, fmt.Appendf(nil, "checked %d files", files)) {
						b.Fatalf("%s", out)
					}
				}
			})
		}
	}
}

func run(tb testing.TB, program string, args ...string) []byte {
	tb.Helper()
	out, err := exec.Command(program, args...).CombinedOutput()
	if err != nil {
		tb.Fatalf("%s: %v\n%s", program, err, out)
	}
	return out
}

func sample(tb testing.TB, name string) []byte {
	tb.Helper()
	data, err := os.ReadFile(filepath.Join("..", "..", "cmd", "safecfg", "testdata", "node", name))
	must(tb, err)
	return data
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}
