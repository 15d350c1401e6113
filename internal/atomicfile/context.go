package atomicfile

import (
	"context"
	"fmt"
	"io/fs"
)

type contextKey int

const (
	batchKey contextKey = iota
	dryRunKey
	abandonKey
)

// DryRun returns a context in which [Update] and [Batch.Commit] take every step but
// the last: they are refused for the same reasons, and leave all files as they were.
func DryRun(ctx context.Context) context.Context { return context.WithValue(ctx, dryRunKey, true) }

// IsDryRun reports whether ctx comes from [DryRun].
func IsDryRun(ctx context.Context) bool { return ctx.Value(dryRunKey) != nil }

// Abandonable returns a context at whose end an [Update] outside a batch gives up its
// locks and returns, while its edit runs on. It is for a program that will then exit.
func Abandonable(ctx context.Context) context.Context {
	return context.WithValue(ctx, abandonKey, true)
}

func untilStopped(ctx context.Context, path string, edit Edit) Edit {
	return func(resolved string, data []byte, info fs.FileInfo) ([]byte, error) {
		var err error
		done := make(chan struct{})
		go func() {
			data, err = edit(resolved, data, info)
			close(done)
		}()
		select {
		case <-done:
			return data, err
		case <-ctx.Done():
			return nil, stopped(ctx, path)
		}
	}
}

func stopped(ctx context.Context, path string) error {
	if err := ctx.Err(); err != nil {
		return fmt.Errorf("%s: left as it was: %w", path, err)
	}
	return nil
}
