package atomicfile

import (
	"context"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"
)

func appendToAll(ctx context.Context, text string, paths ...string) error {
	ctx, b := Begin(ctx)
	defer b.Release()
	if err := b.Lock(ctx, kubeconfig(), paths...); err != nil {
		return err
	}
	for _, path := range paths {
		if err := Update(ctx, path, kubeconfig(), appending(text)); err != nil {
			return err
		}
	}
	return b.Commit(ctx)
}

func TestBatchesInOppositeOrdersDoNotDeadlock(t *testing.T) {
	const writers = 16
	paths := []string{newFile(t, ""), newFile(t, "")}
	done := make(chan error)
	for i := range writers {
		go func() { done <- appendToAll(t.Context(), "x", paths[i%2], paths[1-i%2]) }()
	}
	for range writers {
		if err := <-done; err != nil {
			t.Error(err)
		}
	}
	for _, path := range paths {
		wantAlone(t, path, strings.Repeat("x", writers))
	}
}

func TestABatchWritesNothingBeforeCommit(t *testing.T) {
	edited, removed := newFile(t, "old"), newFile(t, "old")
	ctx, b := Begin(t.Context())
	must(t, Update(ctx, edited, kubeconfig(), appending("new")))
	must(t, Update(ctx, removed, kubeconfig(), func(string, []byte, fs.FileInfo) ([]byte, error) { return nil, ErrRemove }))
	must(t, b.Prepare(ctx))
	wantContent(t, edited, "old")
	wantContent(t, removed, "old")
	must(t, b.Commit(ctx))
	b.Release()
	wantAlone(t, edited, "oldnew")
	wantDirectory(t, filepath.Dir(removed))
}

func TestADryRunLeavesNoTrace(t *testing.T) {
	path := newFile(t, "old")
	must(t, Update(DryRun(t.Context()), path, kubeconfig(), appending("new")))
	must(t, Update(DryRun(t.Context()), filepath.Join(filepath.Dir(path), "a/b"), kubeconfig(), appending("new")))
	wantAlone(t, path, "old")
}
