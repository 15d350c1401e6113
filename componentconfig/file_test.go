package componentconfig_test

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/componentconfig"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/internal/schema"
)

func textOf(t testing.TB, f *componentconfig.File) string {
	t.Helper()
	data, err := f.Bytes()
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestANewFileSuitsItsRelease(t *testing.T) {
	for release, want := range map[string]string{"1.33": "/v1beta1\n", "v1.34.3": "/v1\n"} {
		f, err := componentconfig.New(componentconfig.Authentication)
		if err != nil || f.SetRelease(release) != nil || !strings.Contains(textOf(t, f), want) {
			t.Errorf("%s: got %v, %s", release, err, textOf(t, f))
		}
	}
	if f, _ := componentconfig.New(componentconfig.Admission); textOf(t, f) != admission {
		t.Errorf("not the stable API version:\n%s", textOf(t, f))
	}
	for _, kind := range []componentconfig.Kind{"", "Pod", "a\nb"} {
		if _, err := componentconfig.New(kind); err == nil {
			t.Errorf("made a %q", kind)
		}
	}
	f, _ := componentconfig.New(componentconfig.AuditPolicy)
	if _, err := f.Bytes(); !errors.Is(err, safecfg.ErrInvalidValue) {
		t.Errorf("a policy with no rules gave %v", err)
	}
}

func TestCreatingAndSaving(t *testing.T) {
	path := filepath.Join(t.TempDir(), "config.json")
	set := func(f *componentconfig.File) error { return f.Set("logging.format", "json") }
	if _, err := componentconfig.Edit(t.Context(), path, set); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("Edit of a missing file gave %v", err)
	}
	_, err := componentconfig.EditOrCreate(t.Context(), path, componentconfig.Kubelet, set)
	if data, _ := os.ReadFile(path); err != nil || !json.Valid(data) {
		t.Errorf("got %v, %s", err, data)
	}
	if _, err := parse(t, proxy).Save(t.Context(), path); !errors.Is(err, safecfg.ErrWrongType) {
		t.Errorf("saving another kind gave %v", err)
	}
	open := parse(t, kubelet+"readOnlyPort: 10255\n")
	if _, err := open.Save(t.Context(), path); !errors.Is(err, componentconfig.ErrOpenAccess) {
		t.Errorf("saving an open port gave %v", err)
	}
	open.Allow(componentconfig.ErrOpenAccess)
	if changes, err := open.Save(t.Context(), path); err != nil || len(changes) != 2 {
		t.Errorf("when allowed: %v, %v", changes, err)
	}
	if data, _ := os.ReadFile(path); !json.Valid(data) {
		t.Errorf("the file is no longer JSON: %s", data)
	}
}

func TestParseRefuses(t *testing.T) {
	for text, code := range map[string]safecfg.Code{
		"":                             safecfg.ErrWrongType,
		"apiVersion: v1\nkind: Policy": safecfg.ErrWrongType,
		kubelet + "---\napiVersion: kubeadm.k8s.io/v1beta4\nkind: InitConfiguration": safecfg.ErrWrongType,
		kubelet + "a: [":                       safecfg.ErrSyntax,
		kubelet + strings.Repeat("#\n", 1<<19): safecfg.ErrLimit,
	} {
		if _, err := componentconfig.Parse([]byte(text)); !errors.Is(err, code) {
			t.Errorf("%.80q: got %v, want %s", text, err, code)
		}
	}
}

func TestNoMethodOfAZeroFilePanicsOrSucceeds(t *testing.T) {
	for _, f := range []*componentconfig.File{nil, {}} {
		for i := range reflect.TypeOf(f).NumMethod() {
			method := reflect.ValueOf(f).Method(i)
			var args []reflect.Value
			for j := range method.Type().NumIn() {
				if !method.Type().IsVariadic() || j < method.Type().NumIn()-1 {
					args = append(args, reflect.Zero(method.Type().In(j)))
				}
			}
			for _, result := range method.Call(args) {
				if err, _ := result.Interface().(error); result.Type() == reflect.TypeFor[error]() && !errors.Is(err, safecfg.ErrInvalidValue) {
					t.Errorf("%s gave %v", reflect.TypeOf(f).Method(i).Name, err)
				}
			}
		}
	}
}

// A failed edit changes nothing, setting what was read changes nothing, and a result
// has an error only if the file had one.
func FuzzEdit(f *testing.F) {
	for _, row := range verdicts(f) {
		f.Add(row.Text, "rules[+].level", "None")
		f.Add(row.Text, "resources.0.providers", "[{identity: {}}]")
	}
	f.Add(kubelet+"kubeReserved: &r {cpu: '1'}\nsystemReserved: {<<: *r}\n", "systemReserved.cpu", "2")
	f.Add(scheduler, `profiles[0].pluginConfig["NodeAffinity"].args`, "{addedAffinity: {}}")
	f.Fuzz(func(t *testing.T, text, path, value string) {
		file, err := componentconfig.Parse([]byte(text))
		if err != nil {
			return
		}
		wasValid := problem.List(file.Check()).Err() == nil
		var read any
		if wasValid && file.Get(path, &read) == nil && file.Set(path, read) == nil && len(file.Changes()) > 0 {
			t.Fatalf("setting what was read made the changes %v", file.Changes())
		}
		if err := file.Set(path, schema.Text(value)); err != nil && file.Delete(path) != nil && textOf(t, file) != text {
			t.Fatalf("%v, but the file changed", err)
		}
		file.Diff()
		if data, err := file.Bytes(); err == nil && wasValid {
			if err := problem.List(parse(t, string(data)).Check()).Err(); err != nil {
				t.Fatalf("Bytes gave a file with %v", err)
			}
		}
	})
}

func TestAFileIsAValue(t *testing.T) {
	f := parse(t, admission)
	var got struct{ Defaults struct{ Enforce string } }
	const path = "plugins[PodSecurity].configuration"
	if err := errors.Join(f.Set(path, parse(t, podSecurity+"defaults: {enforce: baseline}")), f.Get(path, &got)); err != nil || got.Defaults.Enforce != "baseline" {
		t.Errorf("got %v, %v", got, err)
	}
	refused := parse(t, podSecurity+"defaults: {enforce: baseline}")
	if err := errors.Join(refused.Set("defaults", nil), f.Set(path, refused)); !errors.Is(err, componentconfig.ErrOpenAccess) {
		t.Errorf("a File that cannot be written gave %v", err)
	}
	if err := f.Set(path+".kind", nil); err != nil || strings.Contains(f.Diff(), "null") {
		t.Fatal(err)
	}
	if problems := f.Check(); len(problems) != 1 || problems[0].Message != "the kind is missing" {
		t.Errorf("got %v", problems)
	}
}
