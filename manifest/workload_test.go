package manifest_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/controlplane"
	"github.com/safecfg/safecfg/manifest"
)

// workload returns an object of a kind with one container, given by its fields in flow style.
func workload(kind, container string) string {
	return "{apiVersion: apps/v1, kind: " + kind + ", metadata: {name: w}, spec: {template: {spec: {containers: [{" + container + "}]}}}}\n"
}

func tenant(t *testing.T, program manifest.Program) *manifest.File {
	t.Helper()
	f := parse(t, sample(t, "tenant.yaml"))
	must(t, f.Select(manifest.Container{Program: program}))
	return f
}

func TestWorkloadsAreFound(t *testing.T) {
	const member = "name: c, image: 'r/etcd:3.6.5', args: [--data-dir=/d]"
	for text, want := range map[string][]manifest.Container{
		sample(t, "tenant.yaml"): {
			{Program: manifest.APIServer, Namespace: "hosted", Workload: "tenant", Name: "kube-apiserver"},
			{Program: manifest.Scheduler, Namespace: "hosted", Workload: "tenant", Name: "kube-scheduler"},
		},
		"kind: List\nitems:\n- " + workload("StatefulSet", member):                                         {{Program: manifest.Etcd, Workload: "w", Name: "c"}},
		workload("Deployment", "name: c, image: r/etcd-manager") + "---\n" + workload("DaemonSet", member): {{Program: manifest.Etcd, Workload: "w", Name: "c"}},
	} {
		if diff := cmp.Diff(want, parse(t, text).Containers()); diff != "" {
			t.Error(diff)
		}
	}
}

func TestOneOfSeveralContainersMustBeChosen(t *testing.T) {
	f := parse(t, sample(t, "tenant.yaml"))
	if problems := f.Check(); len(problems) > 0 {
		t.Error(problems)
	}
	for _, err := range []error{f.SetFlag("v", "1"), f.SetEnv("A", "b"), f.SetAnnotation("a", "b"), f.Select(manifest.Container{Workload: "tenant"})} {
		wantCode(t, err, manifest.ErrAmbiguousCommand)
	}
	wantCode(t, f.Select(manifest.Container{Program: manifest.APIServer, Namespace: "other"}), safecfg.ErrNotFound)
}

func TestWorkloadEdits(t *testing.T) {
	const keys = "            - {name: keys, mountPath: /keys}\n        - name: kube-scheduler"
	for _, tc := range []struct {
		rule  string
		edit  edit
		pairs []string
	}{
		{"a Secret is a mount", func(f *manifest.File) error { return f.SetFileFlag("token-auth-file", "/keys/t") }, []string{"sa.key\n", "sa.key\n            - --token-auth-file=/keys/t\n"}},
		{"the address is an ordinary flag", set("advertise-address", home), []string{"$(POD_IP)", home}},
		{"the probes follow the port", set("secure-port", "7443"), []string{"6443", "7443"}},
		{"but keep the pod's own address", set("bind-address", "::"), []string{"RBAC\n", "RBAC\n            - '--bind-address=::'\n"}},
		{"a volume of the pod can be mounted", func(f *manifest.File) error { return f.SetMount(manifest.Mount{Name: "policy", MountPath: "/p"}) },
			[]string{keys, strings.Replace(keys, "\n", "\n            - mountPath: /p\n              name: policy\n", 1)}},
		{"what was read can be set", func(f *manifest.File) error {
			return errors.Join(f.SetMount(f.Mounts()[0]), f.SetEnv(f.Env()[0].Name, f.Env()[0].Value))
		}, nil},
	} {
		t.Run(tc.rule, func(t *testing.T) {
			f := tenant(t, manifest.APIServer)
			must(t, tc.edit(f))
			wantText(t, f, sample(t, "tenant.yaml", tc.pairs...))
		})
	}
}

func TestRefusedWorkloadEdits(t *testing.T) {
	for _, tc := range []struct {
		rule string
		edit edit
		want safecfg.Code
	}{
		{"no host path is invented", func(f *manifest.File) error { return f.SetFileFlag("token-auth-file", "/t") }, manifest.ErrNotMounted},
		{"nor a volume", func(f *manifest.File) error { return f.SetMount(manifest.Mount{Name: "a", MountPath: "/a"}) }, safecfg.ErrNotFound},
		{"a Secret cannot be written to", func(f *manifest.File) error {
			return f.SetAudit(manifest.Audit{PolicyFile: "/keys/p", LogPath: "/keys/log"})
		}, manifest.ErrNotMounted},
		{"the probes cannot reach loopback", set("bind-address", "127.0.0.1"), manifest.ErrAddressDrift},
		{"there is no identity", func(f *manifest.File) error { return f.SetIdentity(manifest.Identity{}) }, safecfg.ErrWrongType},
		{"a static pod is no replacement", func(f *manifest.File) error { return f.Replace(parse(t, sample(t, apiServer))) }, safecfg.ErrWrongType},
		{"a replacement opens no door", func(f *manifest.File) error {
			return f.Replace(parse(t, sample(t, "tenant.yaml", "Node,RBAC", "AlwaysAllow")))
		}, controlplane.ErrOpenAccess},
		{"under a new name either", func(f *manifest.File) error {
			return f.Replace(parse(t, sample(t, "tenant.yaml", "Node,RBAC", "AlwaysAllow", "- name: kube-apiserver", "- name: server")))
		}, controlplane.ErrOpenAccess},
	} {
		t.Run(tc.rule, func(t *testing.T) {
			f := tenant(t, manifest.APIServer)
			err := tc.edit(f)
			if err == nil {
				_, err = f.Bytes()
			}
			wantCode(t, err, tc.want)
		})
	}
}

func TestAStatefulSetsClaimHoldsEtcdsData(t *testing.T) {
	member := workload("StatefulSet", "name: c, image: 'r/etcd:3.6.5', args: [--data-dir=/d], volumeMounts: [{name: data, mountPath: /d}]")
	f := parse(t, replace(t, member, "spec: {template", "spec: {volumeClaimTemplates: [{metadata: {name: data}}], template"))
	if problems := f.Check(); len(problems) > 0 {
		t.Error(problems)
	}
	must(t, f.SetFlag("data-dir", "/d/new"))
	_, err := f.Bytes()
	wantCode(t, err, controlplane.ErrStrandedData)
}

func TestContainersOfOnePodShareItsVolumes(t *testing.T) {
	f := tenant(t, manifest.Scheduler)
	mount := manifest.Mount{Name: "certs", HostPath: "/etc/ssl/certs", ReadOnly: true}
	must(t, errors.Join(f.RemoveMount("none"), f.Select(manifest.Container{Program: manifest.APIServer}), f.SetMount(mount),
		f.Select(manifest.Container{Program: manifest.Scheduler}), f.SetMount(mount)))
	if data, err := f.Bytes(); err != nil || strings.Count(string(data), "hostPath") != 1 {
		t.Errorf("%v\n%s", err, data)
	}
}
