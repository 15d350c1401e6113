package componentconfig_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/safecfg/safecfg/componentconfig"
	"github.com/safecfg/safecfg/cpuset"
)

func TestSetCPUSaysWhenTheStateMustGo(t *testing.T) {
	const static = "cpuManagerPolicy: static\nreservedSystemCPUs: 0,1\n"
	const strict = static + "cpuManagerPolicyOptions: {strict-cpu-reservation: 'true'}\n"
	cpu := func(policy, reserved string, options ...string) componentconfig.CPU {
		c := componentconfig.CPU{Policy: policy, Reserved: cpuset.MustParse(reserved), Options: map[string]string{}}
		for _, option := range options {
			c.Options[option] = "true"
		}
		return c
	}
	for _, tt := range []struct {
		before string
		cpu    componentconfig.CPU
		stale  bool
	}{
		{"", cpu("static", "0"), true},
		{"", cpu("", "0"), false},
		{static, cpu("", ""), true},
		{static, cpu("static", "0"), false},
		{static, cpu("static", "0-2"), true},
		{static, cpu("static", "0-1", "full-pcpus-only"), false},
		{static, cpu("static", "0-1", "strict-cpu-reservation"), true},
		{strict, cpu("static", "0", "strict-cpu-reservation"), true},
	} {
		f := parse(t, kubelet+tt.before)
		if err := f.SetCPU(tt.cpu); err != nil {
			t.Fatal(err)
		}
		if got := summary(f.Warnings()); strings.Contains(got, "cpu-manager-state") != tt.stale {
			t.Errorf("from %q to %v: got the warnings %q", tt.before, tt.cpu, got)
		}
		text := textOf(t, f)
		again := parse(t, text)
		got, err := again.CPU()
		if err := errors.Join(err, again.SetCPU(got)); err != nil || got.Reserved != tt.cpu.Reserved || got.Policy != tt.cpu.Policy || textOf(t, again) != text {
			t.Errorf("set %v and read %v, %v from\n%s", tt.cpu, got, err, text)
		}
	}
}

func TestFlagsBeatTheFile(t *testing.T) {
	for _, tt := range []struct {
		text  string
		flags map[string]string
		want  string
	}{
		{"cpuManagerPolicy: static", map[string]string{"--reserved_cpus": "0"}, ""},
		{"cpuManagerPolicy: static", map[string]string{"kube-reserved": "memory=1Gi, cpu=1"}, ""},
		{"", map[string]string{"cpu-manager-policy": "static"}, "invalid-value --cpu-manager-policy"},
		{"", map[string]string{"max-pods": "many"}, "invalid-value --max-pods"},
		{"", map[string]string{"max-pods": "1e2", "kube-reserved": "cpu", "anonymous-auth": "no"}, "invalid-value --anonymous-auth, invalid-value --kube-reserved, invalid-value --max-pods"},
		{"maxPods: 8\nauthentication: {anonymous: {enabled: false}}", map[string]string{"max-pods": "010", "anonymous-auth": "0"}, ""},
		{"kubeReservedCgroup: /kube", map[string]string{"reserved-cpus": "0"}, "invalid-value --reserved-cpus"},
		{"reservedSystemCPUs: '1'", map[string]string{"reserved-cpus": "0"}, "?overridden reservedSystemCPUs"},
		{"reservedSystemCPUs: '0'", map[string]string{"reserved-cpus": "0"}, ""},
		{"logging: {options: {text: {splitStream: true}}}", nil, "invalid-value logging.options.text.splitStream"},
		{"logging: {options: {text: {splitStream: true}}}", map[string]string{"feature-gates": "LoggingAlphaOptions=true"}, ""},
	} {
		f := parse(t, kubelet+tt.text)
		if err := f.AssumeFlags(tt.flags); err != nil {
			t.Fatal(err)
		}
		if got := summary(f.Check()); got != tt.want {
			t.Errorf("%q with %v: got %q, want %q", tt.text, tt.flags, got, tt.want)
		}
	}

	f := parse(t, kubelet)
	err := errors.Join(f.AssumeFlags(map[string]string{"reserved-cpus": "0"}), f.Set("reservedSystemCPUs", "1"))
	if _, refusal := f.Bytes(); err != nil || !errors.Is(refusal, componentconfig.ErrOverridden) {
		t.Errorf("an edit that a flag makes void gave %v, %v", err, refusal)
	}
}

func TestADropInIsJudgedWithItsFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "10-cpu.conf")
	if err := os.WriteFile(path, []byte(kubelet+"cpuManagerPolicy: static\nimageGCLowThresholdPercent: 90\nmaxPods: null\nfeatureGates: {NodeSwap: null}\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	dropIn, err := componentconfig.Load(path)
	if err != nil || len(dropIn.Check()) > 0 {
		t.Fatalf("alone: %v, %v", err, dropIn.Check())
	}
	for text, faults := range map[string]int{"reservedSystemCPUs: '0'\nimageGCHighThresholdPercent: 95\nmaxPods: -1": 0, "": 2} {
		merged, err := componentconfig.Merge(parse(t, kubelet+text), dropIn)
		if err != nil || len(merged.Check()) != faults {
			t.Errorf("with %q: %v, %v", text, err, merged.Check())
		}
	}
}
