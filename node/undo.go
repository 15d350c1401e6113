package node

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/atomicfile"
	"github.com/safecfg/safecfg/internal/problem"
)

// Undo brings back, byte for byte, the files as they were before the node's last
// change. If that change was interrupted, Edit has done so already. With nothing to
// undo, as after an Undo, the error is [safecfg.ErrNotFound].
//
// It is judged as any change is, so undoing encryption must be allowed. A file
// that has been edited since is [ErrEditedSince]; if that is allowed, the file stays
// as it is and the others come back.
func (c *Change) Undo() error {
	if err := c.ready(); err != nil || c.interrupted {
		return err
	}
	r, err := readRecord(c.path(lastPath))
	if err == nil && (r == nil || r.Undo) {
		err = problemIn(c.root, "", safecfg.ErrNotFound, "there is no change to undo", "only the last change of a node is kept, until it is undone")
	}
	if err == nil {
		c.undo = true
		err = c.restore(r, true)
	}
	return c.fail(err)
}

// takeBackInterrupted takes back a change whose process died, if there is one, and returns what
// came of that.
func (n Node) takeBackInterrupted(ctx context.Context, l layout) []safecfg.Problem {
	pending := l.path(pendingPath)
	if !n.DryRun {
		l.removeAbandoned()
	}
	if _, err := os.Stat(pending); err != nil || atomicfile.Held(pending) {
		return nil
	}
	result, err := Node{Root: n.Root, KubeadmConfig: n.KubeadmConfig, DryRun: n.DryRun}.Edit(ctx, func(*Change) error { return nil })
	return append(result.Warnings, problem.Of(err)...)
}

func (l layout) removeAbandoned() {
	for _, dir := range []string{kubernetesDir, manifestsDir, path.Dir(kubeletConfig), path.Dir(pendingPath)} {
		atomicfile.RemoveAbandoned(l.path(dir))
	}
}

// recover takes back a change whose process died.
func (c *Change) recover() error {
	if !atomicfile.IsDryRun(c.ctx) {
		c.removeAbandoned()
	}
	r, err := readRecord(c.path(pendingPath))
	if r == nil {
		return err
	}
	c.interrupted = true
	if err := c.restore(r, false); err != nil {
		return err
	}
	if len(r.Files) == 1 {
		c.problems = nil // one file is whole, whoever edited it last
	}
	if len(c.files) > 0 {
		c.problems.Warn(problemIn(c.root, "", ErrRolledBack, "an earlier change was interrupted, and is taken back", "make it again if it is still wanted"))
	}
	if len(c.problems.Only(safecfg.Error)) > 0 || atomicfile.IsDryRun(c.ctx) {
		return nil // what was restored is written with this change, or not at all
	}
	if err := c.batch.Commit(c.ctx); err != nil {
		return err
	}
	c.recovered = len(c.files)
	return c.removePending()
}

// rollBack takes back the change that has just failed with cause.
func (c *Change) rollBack(r *record, cause error) error {
	err := c.stageRollBack(r)
	if err == nil {
		err = c.batch.Commit(c.ctx)
	}
	if err != nil {
		return fmt.Errorf("the change failed, and the next call must finish taking it back: %w", err)
	}
	if err := errors.Join(c.problems.Err(), c.removePending()); err != nil {
		return errors.Join(cause, err)
	}
	return cause
}

// stageRollBack stages the way back, once, and no longer lets the caller's context stop it.
func (c *Change) stageRollBack(r *record) error {
	if len(c.batch.Writes()) > 0 {
		return nil
	}
	c.ctx, c.problems = context.WithoutCancel(c.ctx), nil
	return c.restore(r, false)
}

// removePending removes the pending record, once no file is left as its change made it.
func (c *Change) removePending() error {
	pending := c.path(pendingPath)
	if atomicfile.IsDryRun(c.ctx) || !exists(pending) {
		return nil
	}
	return cmp.Or(os.Remove(pending), atomicfile.SyncDirectory(filepath.Dir(pending)))
}

// restore stages each file of r as it was before, unless it has been edited since.
func (c *Change) restore(r *record, judged bool) error {
	// A manifest follows the files that it needs, and precedes the removal of others.
	rank := func(e entry) int {
		switch {
		case e.Before == nil:
			return 2
		case c.program(c.locate(e)) != "":
			return 1
		}
		return 0
	}
	for _, e := range slices.SortedStableFunc(slices.Values(r.Files), func(a, b entry) int { return rank(a) - rank(b) }) {
		if err := c.restoreFile(e, judged); err != nil {
			return err
		}
	}
	return nil
}

func (l layout) locate(e entry) string {
	if file := filepath.FromSlash(e.Path); path.IsAbs(e.Path) || filepath.IsAbs(file) {
		return file
	}
	return l.path(e.Path)
}

func (c *Change) restoreFile(e entry, judged bool) error {
	file, missing := c.locate(e), false
	options := atomicfile.Options{MaxSize: maxFileSize, CreateMode: 0o600, KubectlLock: e.KubectlLock}
	options.Permissions = func(p *atomicfile.Permissions) {
		if missing {
			*p = atomicfile.Permissions{Mode: e.Before.Mode.Perm(), Owner: e.Before.Owner, Group: e.Before.Group}
		}
	}
	return atomicfile.Update(c.ctx, file, options, func(resolved string, data []byte, info fs.FileInfo) ([]byte, error) {
		missing = info == nil
		switch {
		case missing && e.Before == nil, !missing && e.Before != nil && bytes.Equal(data, e.Before.Data):
			return data, nil
		case missing != (e.After == "") || !missing && digest(data) != e.After:
			c.problems.Add(problemIn(file, "", ErrEditedSince, "the file has been edited since the change that is to be taken back",
				"allow "+string(ErrEditedSince)+" to leave this file as it is and take back the others, then check that they agree"))
			return data, nil
		}
		c.files = append(c.files, File{Path: file, Changes: reversed(e.Changes)})
		if e.Before == nil {
			return nil, atomicfile.ErrRemove
		}
		if judged {
			c.noteReplacement(resolved, replacement{file, data})
		}
		return e.Before.Data, nil
	})
}

func reversed(changes []safecfg.Change) []safecfg.Change {
	back := make([]safecfg.Change, len(changes))
	for i, change := range changes {
		back[i] = safecfg.Change{Path: change.Path, Op: safecfg.Modified, Old: change.New, New: change.Old}
		switch change.Op {
		case safecfg.Added:
			back[i].Op = safecfg.Removed
		case safecfg.Removed:
			back[i].Op = safecfg.Added
		}
	}
	return back
}

// record returns what it takes to take back the staged files.
func (c *Change) record() *record {
	changes := map[string][]safecfg.Change{}
	for _, f := range c.files[c.recovered:] {
		resolved := atomicfile.Resolve(f.Path)
		changes[resolved] = append(changes[resolved], f.Changes...)
	}
	r := &record{Version: recordVersion, Undo: c.undo}
	for _, w := range c.batch.Writes() {
		r.Files = append(r.Files, newEntry(c.root, w, changes[w.Path]))
	}
	return r
}
