package componentconfig_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/componentconfig"
)

var bytesB = bytes.Repeat([]byte("b"), 32)

func TestRotation(t *testing.T) {
	const head = encryption + "resources:\n- resources: [secrets]\n  providers:\n"
	const a, b = "      - name: a\n        secret: " + secretA + "\n", "      - name: b\n        secret: " + secretB + "\n"
	const provider, identity = "  - aescbc:\n      keys:\n", "  - identity: {} # for old data\n"
	text := head + identity + provider + a
	for _, step := range []struct {
		name string
		edit func(*componentconfig.File) error
		want string
	}{
		{"a new key is only read", func(f *componentconfig.File) error { return f.AddKey("b", bytesB) }, head + identity + provider + a + b},
		{"adding it again does nothing", func(f *componentconfig.File) error { return f.AddKey("b", nil) }, head + identity + provider + a + b},
		{"the key in use comes first", func(f *componentconfig.File) error { return f.UseKey("b") }, head + provider + b + a + identity},
		{"rotating to it again does nothing", func(f *componentconfig.File) error { return f.RotateKey("b", bytesB) }, head + provider + b + a + identity},
		{"repeating an earlier rotation does nothing", func(f *componentconfig.File) error { return f.RotateKey("a", nil) }, head + provider + b + a + identity},
		{"the old key goes when allowed", func(f *componentconfig.File) error {
			f.Allow(componentconfig.ErrStrandedData)
			return f.RemoveKey("a")
		}, head + provider + b + identity},
	} {
		f := parse(t, text)
		if err := step.edit(f); err != nil {
			t.Fatalf("%s: %v", step.name, err)
		}
		if text = textOf(t, f); text != step.want {
			t.Fatalf("%s: got\n%s", step.name, text)
		}
	}
}

func TestKeyVerbsRefuse(t *testing.T) {
	local := encryption + "resources:" + entry("events", plain) + entry("secrets", keyA)
	remote := encryption + "resources:" + entry("secrets", "{kms: {apiVersion: v2, name: k, endpoint: 'unix:///k'}}", keyA)
	for name, tt := range map[string]struct {
		text string
		edit func(*componentconfig.File) error
		code safecfg.Code
	}{
		"a name that is taken":     {local, func(f *componentconfig.File) error { return f.RotateKey("a", bytesB) }, safecfg.ErrDuplicateKey},
		"a name taken, to Encrypt": {local, func(f *componentconfig.File) error { return f.Encrypt(componentconfig.AESCBC, "a", bytesB, "secrets") }, safecfg.ErrDuplicateKey},
		"a short key":              {local, func(f *componentconfig.File) error { return f.AddKey("b", bytesB[:5]) }, safecfg.ErrInvalidValue},
		"a key that is missing":    {local, func(f *componentconfig.File) error { return f.UseKey("b") }, safecfg.ErrNotFound},
		"the only key":             {local, func(f *componentconfig.File) error { return f.RemoveKey("a") }, componentconfig.ErrStrandedData},
		"a key above a KMS":        {remote, func(f *componentconfig.File) error { return f.RotateKey("b", nil) }, safecfg.ErrInvalidValue},
		"another kind":             {kubelet, func(f *componentconfig.File) error { return f.RotateKey("b", nil) }, safecfg.ErrWrongType},
		"a file with no keys":      {encryption, func(f *componentconfig.File) error { return f.AddKey("b", nil) }, safecfg.ErrNotFound},
		"an exempt resource":       {local, func(f *componentconfig.File) error { return f.Encrypt(componentconfig.AESCBC, "b", nil, "events") }, safecfg.ErrInvalidValue},
	} {
		f := parse(t, tt.text)
		err := tt.edit(f)
		if err == nil {
			_, err = f.Bytes()
		} else if got := textOf(t, f); got != tt.text {
			t.Errorf("%s: the failed call left\n%s", name, got)
		}
		if !errors.Is(err, tt.code) {
			t.Errorf("%s: got %v, want %s", name, err, tt.code)
		}
	}
}

func TestOnlyTheOwnerCanReadANewKey(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a mode says nothing here")
	}
	path := filepath.Join(t.TempDir(), "encryption.yaml")
	encrypt := func(f *componentconfig.File) error { return f.Encrypt(componentconfig.Secretbox, "a", nil, "secrets") }
	for run := range 2 {
		changes, err := componentconfig.EditOrCreate(t.Context(), path, componentconfig.Encryption, encrypt)
		if err != nil || (len(changes) > 0) != (run == 0) {
			t.Fatalf("run %d: %v, %v", run, changes, err)
		}
	}
	if info, err := os.Stat(path); err != nil || info.Mode() != 0o600 {
		t.Fatalf("got %v, %v", info, err)
	}
	if err := os.Chmod(path, 0o644); err != nil {
		t.Fatal(err)
	}
	_, err := componentconfig.Edit(t.Context(), path, func(f *componentconfig.File) error {
		if got := summary(f.Check()); !strings.HasPrefix(got, "?exposed-credentials") {
			t.Errorf("Check gave %q", got)
		}
		return f.RotateKey("b", nil)
	})
	if !errors.Is(err, componentconfig.ErrExposed) {
		t.Errorf("a key for a file that everyone reads gave %v", err)
	}
}

func TestJudgingAChangeIsLinearInTheEntries(t *testing.T) {
	allocations := func(entries int) float64 {
		text := encryption + "resources:"
		for i := range entries {
			text += entry("secrets, r"+strconv.Itoa(i), keyA)
		}
		return testing.AllocsPerRun(1, func() {
			f := parse(t, text)
			if err := f.RotateKey("b", bytesB); err != nil || textOf(t, f) == text {
				t.Fatal(err)
			}
		})
	}
	if small, large := allocations(50), allocations(500); large > 12*small {
		t.Errorf("ten times the entries took %.0f allocations, against %.0f", large, small)
	}
}

func TestOneNameIsOneKey(t *testing.T) {
	f := parse(t, encryption+"resources:"+entry("secrets", keyA))
	if err := f.Encrypt(componentconfig.AESCBC, "a", nil, "configmaps"); err != nil || strings.Count(textOf(t, f), secretA) != 2 {
		t.Errorf("got %v\n%s", err, textOf(t, f))
	}
}
