package manifest_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/manifest"
)

// These files were written by kubeadm.
const (
	apiServer = "1.34.3-ipv4/before.yaml"
	etcd      = "1.34.3-ipv4/etcd.yaml"
	scheduler = "1.34.3-ipv4/kube-scheduler.yaml"
)

var kubeadmDirectories = []string{"1.18.8-ipv4", "1.21.2-ipv6", "1.34.3-ipv4", "1.34.3-ipv6"}

// sample returns a file of testdata, with each old text in pairs replaced by the new.
func sample(tb testing.TB, name string, pairs ...string) string {
	tb.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	must(tb, err)
	return replace(tb, string(data), pairs...)
}

func replace(tb testing.TB, text string, pairs ...string) string {
	tb.Helper()
	for ; len(pairs) > 0; pairs = pairs[2:] {
		if !strings.Contains(text, pairs[0]) {
			tb.Fatalf("the sample lacks %q", pairs[0])
		}
		text = strings.ReplaceAll(text, pairs[0], pairs[1])
	}
	return text
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func parse(tb testing.TB, text string) *manifest.File {
	tb.Helper()
	f, err := manifest.Parse([]byte(text))
	must(tb, err)
	return f
}

func wantText(tb testing.TB, f *manifest.File, want string) {
	tb.Helper()
	got, err := f.Bytes()
	must(tb, err)
	if diff := cmp.Diff(want, string(got)); diff != "" {
		tb.Errorf("(-want +got)\n%s", diff)
	}
}

func wantCode(tb testing.TB, err error, want safecfg.Code) {
	tb.Helper()
	var p safecfg.Problem
	if !errors.Is(err, want) || !errors.As(err, &p) || p.Remedy == "" {
		tb.Fatalf("got %v, want a problem of code %s with a remedy", err, want)
	}
}

func oidcFor(directory string) manifest.OIDC {
	o := manifest.OIDC{IssuerURL: "https://198.51.100.165:30556/dex", ClientID: "stx-oidc-client-app", UsernameClaim: "email", GroupsClaim: "groups"}
	if strings.HasSuffix(directory, "ipv6") {
		o.IssuerURL = "https://[2001:db8:a103::165]:30556/dex"
	}
	return o
}

func setOIDCFlags(f *manifest.File, o manifest.OIDC) error {
	return errors.Join(
		f.SetFlag("oidc-username-claim", o.UsernameClaim), f.SetFlag("oidc-client-id", o.ClientID),
		f.SetFlag("oidc-issuer-url", o.IssuerURL), f.SetFlag("oidc-groups-claim", o.GroupsClaim),
	)
}

func TestPatchIsWhatKubeadmWrites(t *testing.T) {
	for _, directory := range kubeadmDirectories {
		t.Run(directory, func(t *testing.T) {
			f := parse(t, sample(t, directory+"/before.yaml"))
			must(t, setOIDCFlags(f, oidcFor(directory)))
			wantText(t, f, sample(t, directory+"/expected.yaml"))
		})
	}
}

func TestCommentsAndQuotesStay(t *testing.T) {
	f := parse(t, sample(t, "edited/before.yaml"))
	must(t, errors.Join(f.SetOIDC(oidcFor("ipv6")), f.SetFlag("event-ttl", "48h"), f.RemoveFlag("enable-bootstrap-token-auth")))
	wantText(t, f, sample(t, "edited/expected.yaml"))
}

func TestReplaceInstallsARegeneratedManifestAtTheOldAddress(t *testing.T) {
	for _, directory := range kubeadmDirectories {
		t.Run(directory, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "kube-apiserver.yaml")
			must(t, os.WriteFile(path, []byte(sample(t, directory+"/before.yaml")), 0o600))
			regenerated := parse(t, sample(t, directory+"/drifted.yaml"))
			for _, wantChanges := range []int{4, 0} {
				changes, err := manifest.Edit(t.Context(), path, func(f *manifest.File) error { return f.Replace(regenerated) })
				if err != nil || len(changes) != wantChanges {
					t.Fatalf("got %v, %v; want %d changes", changes, err, wantChanges)
				}
			}
			installed, err := manifest.Load(path)
			must(t, err)
			wantText(t, installed, sample(t, directory+"/expected.yaml"))
			wantText(t, regenerated, sample(t, directory+"/drifted.yaml"))
		})
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	for name, save := range map[string]func(string) string{
		"CRLF":   func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
		"BOM":    func(s string) string { return "\uFEFF---\n" + s },
		"no EOL": func(s string) string { return strings.TrimSuffix(s, "\n") },
		"JSON": func(s string) string {
			data, err := yaml.YAMLToJSON([]byte(s))
			must(t, err)
			return string(data)
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := parse(t, save(sample(t, apiServer)))
			must(t, f.SetAudit(manifest.Audit{PolicyFile: "/etc/kubernetes/audit-policy.yaml", LogPath: "/var/log/kubernetes/audit/audit.log", MaxAgeDays: 3}))
			wantText(t, f, save(sample(t, "1.34.3-ipv4/audit.yaml")))
		})
	}
}

func TestParseRefuses(t *testing.T) {
	for text, code := range map[string]safecfg.Code{
		"": safecfg.ErrWrongType, "kind: Service": safecfg.ErrWrongType, workload("Deployment", "image: nginx"): safecfg.ErrWrongType, "kind: [": safecfg.ErrSyntax,
		"kind: Pod\n#" + strings.Repeat("x", 10<<20): safecfg.ErrLimit,
	} {
		_, err := manifest.Parse([]byte(text))
		wantCode(t, err, code)
	}
}

func TestTheZeroFileFailsWithoutPanicking(t *testing.T) {
	f, zero := parse(t, sample(t, apiServer)), new(manifest.File)
	_, flagErr := zero.Flag("v")
	_, oidcErr := zero.OIDC()
	_, editErr := manifest.Edit(t.Context(), filepath.Join(t.TempDir(), "a"), nil)
	errs := []error{flagErr, oidcErr, editErr, zero.SetFlag("v", "1"), zero.SetEnv("A", ""), zero.Apply(nil)}
	if zero.Program() != "" {
		t.Error("the zero File has a program")
	}
	for _, zero := range []*manifest.File{nil, zero} { // a nil one has no Command to ask
		_, bytesErr := zero.Bytes()
		errs = append(errs, bytesErr, zero.Check()[0], zero.SetAnnotation("a", ""), zero.RemoveAnnotation("a"), zero.SetIdentity(manifest.Identity{}),
			zero.SetRelease("1.34"), zero.Select(manifest.Container{}), zero.Replace(f), zero.KeepIdentity(f), f.Replace(zero), f.KeepIdentity(zero))
		if zero.Changes() != nil || zero.Diff() != "" || zero.Mounts() != nil ||
			zero.Warnings() != nil || zero.Containers() != nil || zero.Probes() != nil || len(zero.Annotations()) > 0 {
			t.Error("the zero File has content")
		}
	}
	for _, err := range errs {
		wantCode(t, err, safecfg.ErrInvalidValue)
	}
}
