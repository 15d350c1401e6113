package node

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/atomicfile"
	"github.com/safecfg/safecfg/internal/problem"
)

// A Node names the files of one node, and says how to change them.
type Node struct {
	// Root is the directory that holds the node's etc/kubernetes: on the node
	// itself, "/". It is required.
	Root string

	// KubeadmConfig is the kubeadm configuration, under Root or anywhere else. By
	// default it is kubeadm.yaml or kubeadm-config.yaml in /etc/kubernetes, if the
	// node has one of them.
	KubeadmConfig string

	// DryRun makes Edit give the same result or refusal, and leave every file as it
	// was. It neither waits nor calls Verify.
	DryRun bool

	// Diff makes Edit give each file's unified diff, with credentials redacted.
	Diff bool

	// Wait makes Edit wait, after the write, until the new process of each program
	// that restarts passes its manifest's readiness probe. The old process, which
	// answers for a while, does not count. It needs Linux, and the node's network.
	Wait bool

	// Verify, if not nil, is called after that. It must return when its context
	// ends. The changed files are locked meanwhile, and can be read.
	Verify func(context.Context, Result) error

	// Timeout is how long Wait and Verify have together; 0 means five minutes.
	Timeout time.Duration
}

// Edit calls edit once, verifies every file that it changed and the node as a
// whole, and then writes them all. It writes nothing if edit fails or changes
// nothing. If Wait or Verify fails, or ctx ends during them, the old bytes come back
// and the error matches [ErrRolledBack] and its cause.
//
// Changes of one node take turns, and each file is locked as its own package's Edit
// does. A wait for a lock ends after 30 seconds, with [safecfg.ErrLocked].
func (n Node) Edit(ctx context.Context, edit func(*Change) error) (Result, error) {
	l, err := n.layout()
	switch {
	case err != nil:
		return Result{}, err
	case edit == nil:
		return Result{}, problem.New(safecfg.ErrInvalidValue, "", "the edit function is nil", "give one, or use Check to read the node")
	case n.DryRun:
		ctx = atomicfile.DryRun(ctx)
	}
	// The record has a batch of its own, as it must be on the disk before the files.
	recordCtx, recordBatch := atomicfile.Begin(ctx)
	defer recordBatch.Release()
	if err := recordBatch.Lock(ctx, recordOptions(), l.path(pendingPath)); err != nil {
		return Result{}, err
	}
	c := &Change{layout: l, replaced: map[string]replacement{}}
	c.ctx, c.batch = atomicfile.Begin(ctx)
	defer c.release()

	if err := c.recover(); err != nil {
		return Result{}, err
	}
	if err := edit(c); err != nil {
		return Result{}, err
	}
	result, err := c.finish(n.Diff)
	if err != nil {
		return Result{}, err
	}
	r := c.record()
	if len(r.Files) == 0 {
		return result, c.removePending()
	}
	verify, err := n.verification(ctx, c, result)
	if err == nil {
		err = writeRecord(recordCtx, l.path(pendingPath), r)
	}
	if err == nil {
		err = recordBatch.Commit(ctx)
	}
	if err == nil {
		err = c.commit(r, verify)
	}
	if err != nil {
		return Result{}, err
	}
	return result, nil
}

func recordOptions() atomicfile.Options {
	return atomicfile.Options{MaxSize: maxRecordSize, CreateMode: 0o600}
}

func writeRecord(ctx context.Context, path string, r *record) error {
	return atomicfile.Update(ctx, path, recordOptions(), func(string, []byte, fs.FileInfo) ([]byte, error) { return json.Marshal(r) })
}

// verification returns the check to run after the write, or nil. It is called before,
// when the old processes can still be told from the new.
func (n Node) verification(ctx context.Context, c *Change, result Result) (verify func() error, err error) {
	var restarts []restart
	if n.Wait {
		restarts, err = c.watch(result.Restarts)
	}
	if err != nil || restarts == nil && n.Verify == nil {
		return nil, err
	}
	return func() error {
		ctx, cancel := context.WithTimeout(ctx, cmp.Or(n.Timeout, 5*time.Minute))
		defer cancel()
		for _, r := range restarts {
			if err := r.wait(ctx); err != nil {
				return err
			}
		}
		if n.Verify == nil {
			return nil
		}
		if err := n.Verify(ctx, result); err != nil {
			return err
		}
		return ctx.Err()
	}, nil
}

// commit writes the files, whose record r is pending, and takes them back unless
// all goes well.
func (c *Change) commit(r *record, verify func() error) (err error) {
	if atomicfile.IsDryRun(c.ctx) {
		return c.batch.Commit(c.ctx)
	}
	completed := false
	defer func() { // so also if verify panics
		if !completed {
			err = c.rollBack(r, err)
		}
	}()
	if err := c.batch.Commit(c.ctx); err != nil {
		return err
	}
	if verify != nil {
		// The way back is written first, as a change that goes wrong may fill the disk.
		if err := cmp.Or(c.stageRollBack(r), c.batch.Prepare(c.ctx)); err != nil {
			return err
		}
		switch err := verify(); {
		case errors.Is(err, context.Canceled):
			return problem.Caused(problem.New(ErrRolledBack, "", "the change was interrupted, and is taken back", "make it again if it is still wanted"), err)
		case err != nil:
			return problem.Caused(problem.New(ErrRolledBack, "", "the change was taken back, as its check failed: "+err.Error(),
				"read the program's log, then correct the change or give it more time"), err)
		}
	}
	if err := os.Rename(c.path(pendingPath), c.path(lastPath)); err != nil {
		return err
	}
	completed = true
	return atomicfile.SyncDirectory(filepath.Dir(c.path(lastPath)))
}
