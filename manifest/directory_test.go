package manifest_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/safecfg/safecfg/manifest"
)

func TestSecondFileWithTheSamePod(t *testing.T) {
	for _, tc := range []struct {
		rule, directory, name, text string
		refused                     bool
	}{
		{"a backup", "manifests", "etcd.yaml.backup", sample(t, etcd), true},
		{"under any name", "kubelet.d", "a", sample(t, etcd, "\n", "\r\n"), true},
		{"in kops's directory", "static-manifests", "etcd.yaml~", sample(t, etcd), true},
		{"hidden by a dot", "manifests", ".etcd.yaml.swp", sample(t, etcd), false},
		{"in a subdirectory", "manifests", "old/etcd.yaml", sample(t, etcd), false},
		{"in another namespace", "manifests", "other.yaml", sample(t, etcd, "kube-system", "other"), false},
		{"another pod", "manifests", "kube-apiserver.yaml", sample(t, apiServer), false},
		{"no pod", "manifests", "README", "{", false},
		{"outside a static-pod directory", "backups", "etcd.yaml.backup", sample(t, etcd), false},
	} {
		t.Run(tc.rule, func(t *testing.T) {
			dir := filepath.Join(t.TempDir(), tc.directory)
			must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, tc.name)), 0o700))
			t.Chdir(dir)
			must(t, os.WriteFile(tc.name, []byte(tc.text), 0o600))
			must(t, os.WriteFile("etcd.yaml", []byte("# live\n"+"kind: Pod\nmetadata: {name: etcd, namespace: kube-system}\nspec: {containers: [{command: [etcd]}]}\n"), 0o600))

			_, err := manifest.Edit(t.Context(), "etcd.yaml", set("snapshot-count", "1"))
			if !tc.refused {
				must(t, err)
			} else if wantCode(t, err, manifest.ErrDuplicatePod); !strings.HasPrefix(err.Error(), tc.name+":") {
				t.Errorf("%v does not name %s", err, tc.name)
			}
			if problems, err := manifest.CheckFolder(dir); err != nil || (len(problems) == 1) != tc.refused {
				t.Errorf("CheckFolder = %v, %v", problems, err)
			}
		})
	}
}

func TestEditThroughALinkSeesTheDirectory(t *testing.T) {
	dir, backup := filepath.Join(t.TempDir(), "manifests"), sample(t, etcd)
	link := filepath.Join(filepath.Dir(dir), "link")
	must(t, os.Mkdir(dir, 0o700))
	must(t, os.WriteFile(filepath.Join(dir, "etcd.yaml"), []byte(backup), 0o600))
	if err := os.Symlink(filepath.Join(dir, "etcd.yaml"), link); err != nil {
		t.Skip(err)
	}
	_, err := manifest.Edit(t.Context(), link, func(f *manifest.File) error {
		entries, err := os.ReadDir(dir)
		for _, entry := range entries {
			if entry.Name() != "etcd.yaml" && !strings.HasPrefix(entry.Name(), ".") {
				t.Errorf("the kubelet would load %s", entry.Name())
			}
		}
		must(t, err)
		return f.SetFlag("snapshot-count", "1")
	})
	must(t, err)
	must(t, os.WriteFile(filepath.Join(dir, "etcd.bak"), []byte(backup), 0o600))
	_, err = manifest.Edit(t.Context(), link, set("snapshot-count", "2"))
	wantCode(t, err, manifest.ErrDuplicatePod)
	_, err = manifest.Edit(t.Context(), link, func(f *manifest.File) error {
		f.Allow(manifest.ErrDuplicatePod)
		if len(f.Warnings()) != 1 {
			t.Errorf("got the warnings %v", f.Warnings())
		}
		return nil
	})
	must(t, err)
}

func TestCheckFolderParsesNoFileTwice(t *testing.T) {
	dir, text := filepath.Join(t.TempDir(), "manifests"), sample(t, apiServer)
	must(t, os.Mkdir(dir, 0o700))
	for _, name := range []string{"a.yaml", "b.yaml"} {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	allocations := func(parsed ...*manifest.File) float64 {
		return testing.AllocsPerRun(1, func() {
			if problems, err := manifest.CheckFolder(dir, parsed...); err != nil || len(problems) != 1 || problems[0].File != filepath.Join(dir, "b.yaml") {
				t.Errorf("got %v, %v", problems, err)
			}
		})
	}
	if with, without := allocations(parse(t, text), nil), allocations(); with > without/2 {
		t.Errorf("%v allocations with the parsed file, and %v without", with, without)
	}
}
