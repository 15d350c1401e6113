package node_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/componentconfig"
	"github.com/safecfg/safecfg/controlplane"
	"github.com/safecfg/safecfg/node"
)

func TestAFailedCheckBringsTheOldBytesBack(t *testing.T) {
	errDown := errors.New("down")
	for name, tt := range map[string]struct {
		verify func(ctx context.Context, cancel func()) error
		want   error
	}{
		"it fails":            {func(context.Context, func()) error { return errDown }, errDown},
		"it passes too late":  {func(ctx context.Context, _ func()) error { <-ctx.Done(); return nil }, context.DeadlineExceeded},
		"the caller gives up": {func(_ context.Context, cancel func()) error { cancel(); return nil }, context.Canceled},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			original := f.files()
			f.edit(setTTL)
			before := f.files()
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			n := f.Node
			n.Timeout = 50 * time.Millisecond
			n.Verify = func(ctx context.Context, _ node.Result) error {
				err := tt.verify(ctx, cancel)
				if errors.Is(tt.want, errDown) && (len(f.check()) > 0 || !strings.Contains(f.read(apiServer), policy)) {
					t.Error("Verify does not see a sound, changed node")
				}
				return err
			}
			if _, err := n.Edit(ctx, everything); !errors.Is(err, node.ErrRolledBack) || !errors.Is(err, tt.want) {
				t.Errorf("got %v, want %v", err, tt.want)
			}
			f.wantFiles(before)
			f.edit((*node.Change).Undo) // the change before is still the last
			f.wantFiles(original)
		})
	}
}

func TestAPanicLeavesTheNodeAsItWas(t *testing.T) {
	f := newFixture(t)
	before := f.files()
	f.Verify = func(context.Context, node.Result) error { panic("boom") }
	for _, edit := range []func(*node.Change) error{everything, all(everything, func(*node.Change) error { panic("boom") })} {
		func() {
			defer func() {
				if got := recover(); got != "boom" {
					t.Errorf("recovered %v", got)
				}
			}()
			f.edit(edit)
		}()
		f.wantFiles(before)
	}
}

// interrupt leaves the node as a process would that died before it wrote the manifest.
func (f *fixture) interrupt(edit func(*node.Change) error) {
	pod := f.read(apiServer)
	f.edit(edit)
	f.write(apiServer, pod)
	must(f.t, os.Rename(f.path(last), f.path(pending)))
}

func TestEveryNextCallTakesBackAnInterruptedChange(t *testing.T) {
	for name, next := range map[string]func(f *fixture) []safecfg.Problem{
		"Check": (*fixture).check,
		"Undo":  func(f *fixture) []safecfg.Problem { return f.edit((*node.Change).Undo).Warnings },
		"Sync":  func(f *fixture) []safecfg.Problem { return f.edit((*node.Change).Sync).Warnings },
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			before := f.files()
			f.interrupt(everything)
			half := f.files()
			for _, f.DryRun = range []bool{true, false} {
				f.wantFiles(half)
				if warnings := next(f); len(warnings) == 0 || warnings[0].Code != node.ErrRolledBack {
					t.Error(warnings)
				}
			}
			f.wantFiles(before)
		})
	}
}

func TestAnInterruptedUndoIsTakenBackToo(t *testing.T) {
	f := newFixture(t)
	f.edit(everything)
	changed := f.files()
	f.interrupt((*node.Change).Undo)
	f.check()
	f.wantFiles(changed)
}

func TestALaterEditIsNeverLost(t *testing.T) {
	for name, first := range map[string]func(f *fixture){
		"by Undo":     func(f *fixture) { f.edit(everything) },
		"by recovery": func(f *fixture) { f.interrupt(everything) },
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			want := maps.Clone(f.files())
			first(f)
			want[hieradata] = "edited: true\n"
			f.write(hieradata, want[hieradata])
			if err := f.refuse((*node.Change).Undo, node.ErrEditedSince); !strings.Contains(err.Error(), f.path(hieradata)) {
				t.Error(err)
			}
			f.edit(all((*node.Change).Undo, allow(node.ErrEditedSince)))
			f.wantFiles(want)
		})
	}
}

func TestBytesAreJudgedAsAnEditIs(t *testing.T) {
	const keys = pki + "encryption.yaml"
	encrypt := func(name string) func(*node.Change) error {
		return func(c *node.Change) error {
			config, err := c.Config(keys, componentconfig.Encryption)
			if name == "first" {
				return errors.Join(err, config.Encrypt(componentconfig.Secretbox, name, nil, "secrets"))
			}
			return errors.Join(err, config.RotateKey(name, nil))
		}
	}
	f := newFixture(t)
	f.edit(all(encrypt("first"), setFlag(controlplane.APIServer, "encryption-provider-config", keys)))
	_ = f.refuse((*node.Change).Undo, controlplane.ErrStrandedData)
	oneKey := f.read(keys)
	f.edit(encrypt("second"))
	_ = f.refuse((*node.Change).Undo, controlplane.ErrStrandedData)
	f.write(pki+"other.yaml", oneKey)
	redirect := setFlag(controlplane.APIServer, "encryption-provider-config", pki+"other.yaml")
	_ = f.refuse(redirect, controlplane.ErrStrandedData)
	f.DryRun = true
	if warnings := f.edit(all(allow(controlplane.ErrStrandedData), redirect)).Warnings; !strings.Contains(fmt.Sprint(warnings), "key second") {
		t.Errorf("the lost key is not named in %v", warnings)
	}
	f.write(pki+"other.yaml", f.read(keys))
	if warnings := f.edit(redirect).Warnings; len(warnings) > 0 {
		t.Errorf("a copy of the file gives %v", warnings)
	}
	_ = f.refuse(func(c *node.Change) error {
		config, err := c.Kubeadm()
		return errors.Join(err, config.APIServer().SetFlag("encryption-provider-config", pki+"other.yaml"))
	}, controlplane.ErrOtherFile)
	f.DryRun = false
	_ = f.refuse(func(c *node.Change) error { return c.WriteFile(keys, []byte(oneKey), 0o600) }, controlplane.ErrStrandedData)
	if f.edit(all(allow(controlplane.ErrStrandedData), (*node.Change).Undo)); f.read(keys) != oneKey {
		t.Error("the keys did not come back")
	}
}
