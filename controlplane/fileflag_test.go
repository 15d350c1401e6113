package controlplane_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/safecfg/safecfg/controlplane"
)

func TestFileFlagBringsTheMountItNeeds(t *testing.T) {
	for _, tc := range []struct{ rule, edit, flag, want, wantMounts string }{
		{"a file is mounted read-only", "file token-auth-file=/srv//t.csv", "token-auth-file", "/srv/t.csv", "{token-auth /srv/t.csv /srv/t.csv true File}"},
		{"a covered file needs none", "file token-auth-file=@t", "token-auth-file", pki + "t", ""},
		{"a longer name is not covered", "file token-auth-file=/etc/kubernetes/pki2", "token-auth-file", "/etc/kubernetes/pki2", "{token-auth /etc/kubernetes/pki2 /etc/kubernetes/pki2 true File}"},
		{"the mount follows the flag", "file token-auth-file=/a; file token-auth-file=/b", "token-auth-file", "/b", "{token-auth /b /b true File}"},
		{"and goes when it is not needed", "file token-auth-file=/a; file token-auth-file=@a", "token-auth-file", pki + "a", ""},
		{"but stays for another flag", "file token-auth-file=/a; set tls-sni-cert-key=@b,/a:b.example; no-file token-auth-file", "token-auth-file", "", "{token-auth /a /a true File}"},
		{"and if it is the caller's", "read-only own=/a; file token-auth-file=/a; no-file token-auth-file", "token-auth-file", "", "{own /a /a true }"},
		{"a mount at another path is used", "read-only dex=/opt/dex|/dex; file token-auth-file=/opt/dex/t", "token-auth-file", "/dex/t", "{dex /opt/dex /dex true }"},
		{"a taken name is left alone", "read-only token-auth=/other; file token-auth-file=/a", "token-auth-file", "/a", "{token-auth /other /other true } {token-auth-2 /a /a true File}"},
		{"a log gets its directory", "file audit-log-path=/var/log/k/a.log", "audit-log-path", "/var/log/k/a.log", "{audit-log /var/log/k /var/log/k false DirectoryOrCreate}"},
		{"standard output needs none", "file audit-log-path=/var/log/k/a.log; file audit-log-path=-", "audit-log-path", "-", ""},
		{"nor does its device", "file audit-log-path=/dev/stdout", "audit-log-path", "-", ""},
	} {
		t.Run(tc.rule, func(t *testing.T) {
			c := static(api, "")
			must(t, script(tc.edit)(c))
			values, _ := c.Flag(tc.flag)
			if mounts := fmt.Sprint(c.Mounts()[1:]); strings.Join(values, "") != tc.want || mounts != "["+tc.wantMounts+"]" {
				t.Errorf("got %q with %s", values, mounts)
			}
		})
	}
}

func TestNoHostPathIsInventedOutsideAStaticPod(t *testing.T) {
	hosted := container(api, "")
	hosted.Static, hosted.Mounts[0].HostPath = false, ""
	c := controlplane.FromContainer(hosted)
	must(t, script("file token-auth-file=/tokens/t; file kubelet-certificate-authority=/var/run/secrets/kubernetes.io/serviceaccount/ca.crt")(c))
	_, err := c.Args()
	wantCode(t, err, controlplane.ErrNotMounted)

	must(t, c.SetMount(controlplane.Mount{Name: "tokens", MountPath: "/tokens"}))
	if _, err := c.Args(); err != nil || len(c.Mounts()) != 2 {
		t.Errorf("got %v with %v", err, c.Mounts())
	}
}

func TestFiles(t *testing.T) {
	data := controlplane.Mount{Name: "data", HostPath: "/srv/etcd", MountPath: "/data"}
	c := controlplane.FromContainer(controlplane.Container{
		Program: etcd, WorkingDir: "/data", Mounts: []controlplane.Mount{data},
		Args: words("--cert-file=/old --cert-file=$(DIR)/a.crt --key-file=$(SECRET) --trusted-ca-file=/ca --name=/a"),
		Env:  []controlplane.Variable{{Name: "DIR", Value: "tls"}, {Name: "SECRET", Indirect: true}, {Name: "ETCD_DATA_DIR", Value: "/data"}},
	})
	want := []controlplane.FileFlag{
		{Flag: "cert-file", Path: "/data/tls/a.crt", HostPath: "/srv/etcd/tls/a.crt", Mount: data, Read: true},
		{Flag: "trusted-ca-file", Path: "/ca", Read: true},
		{Flag: "data-dir", Path: "/data", HostPath: "/srv/etcd", Mount: data},
	}
	if diff := cmp.Diff(want, c.Files()); diff != "" || c.HostPath("wal") != "/srv/etcd/wal" {
		t.Error(diff, c.HostPath("wal"))
	}
}
