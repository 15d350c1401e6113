// Package configfile gives every kind of file the same verbs: Parse, Load, Edit,
// Replace, Bytes, Check, Changes, Diff, Allow and Warnings. A public package
// describes its kind of file in a [Format], wraps a [File], and adds the verbs of
// its own subject.
package configfile

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io/fs"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/atomicfile"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// A Format describes one kind of file.
type Format struct {
	Dialect yamledit.Dialect

	// MaxSize is the size of the largest file; 0 means [yamledit.MaxSize].
	MaxSize int64

	// CreateMode is the mode of a file that Edit creates. If it is 0, a missing
	// file is an error.
	CreateMode fs.FileMode

	// Permissions may change the mode, owner and group that Edit is about to give
	// a changed file. It may be nil.
	Permissions func(*File, *atomicfile.Permissions)

	// KubectlLock makes Edit take kubectl's lock as well.
	KubectlLock bool

	// Embedded returns the keys that lead to a string which is the file proper, or
	// nil if that is the document itself. Only Bytes deals with the rest. It may be nil.
	Embedded func(*yamledit.Doc) []string

	// Accept refuses a document that is not of this kind at all. It may be nil.
	Accept func(*yamledit.Doc) error

	// Check finds a file's faults.
	Check func(*File) []safecfg.Problem

	// Verify finds the errors that an edit can bring in. Bytes runs it after
	// every change, so it may leave out Check's warnings and its slow rules.
	// If it is nil, Check serves.
	Verify func(*File) []safecfg.Problem

	// Guard compares the file with its [File.Original], and finds what is wrong in
	// neither alone: a door opened, data stranded. It may be nil.
	Guard func(*File) []safecfg.Problem

	Redaction Redaction
}

func (format Format) maxSize() int64 { return cmp.Or(format.MaxSize, yamledit.MaxSize) }

func (format Format) checkSize(name string, data []byte) error {
	if int64(len(data)) <= format.maxSize() {
		return nil
	}
	return problem.InFile(name, safecfg.ErrLimit, fmt.Sprintf("the file is past its limit of %d MiB", format.maxSize()>>20), "make it smaller")
}

// A File is a parsed file and the edits made to it. A nil File stands for the
// zero value of a public one: its verbs fail as [File.Ready] does, or do nothing.
type File struct {
	// Doc is the file as it now is. Replace puts another here, so keep no node
	// across a call of that.
	Doc *yamledit.Doc

	// Path is the file as the caller named it, and Resolved the same with links
	// followed, which only Edit sets. Info is nil unless it was read from disk.
	Path, Resolved string
	Info           fs.FileInfo

	format   Format
	base     *yamledit.Doc // what was read, with any edits from before a Replace
	allowed  []safecfg.Code
	envelope envelope // zero unless the file is embedded
}

// Ready returns an error if f is nil.
func (f *File) Ready() error {
	if f == nil {
		return notRead()
	}
	return nil
}

func notRead() safecfg.Problem {
	return problem.New(safecfg.ErrInvalidValue, "", "the File is nil or was never read", "get one from Parse, Load or Edit")
}

// Parse reads a file from memory.
func Parse(format Format, data []byte) (*File, error) { return open(format, "", data, nil) }

// Load reads the file at path.
func Load(format Format, path string) (*File, error) {
	data, info, err := atomicfile.Read(path, format.maxSize())
	if err != nil {
		return nil, err
	}
	return open(format, path, data, info)
}

func open(format Format, path string, data []byte, info fs.FileInfo) (*File, error) {
	if err := format.checkSize(path, data); err != nil {
		return nil, err
	}
	doc, err := yamledit.Parse(path, data, format.Dialect)
	var outer envelope
	if err == nil && format.Embedded != nil {
		if keys := format.Embedded(doc); keys != nil {
			outer, data = openEnvelope(doc, keys)
			doc, err = yamledit.Parse(path, data, format.Dialect)
		}
	}
	if err == nil && format.Accept != nil {
		err = format.Accept(doc)
	}
	if err != nil {
		return nil, err
	}
	return &File{Doc: doc, Path: path, Info: info, format: format, base: doc, envelope: outer}, nil
}

// Edit locks and reads the file at path, calls edit, and replaces the file with
// the verified result. It writes nothing if edit fails or changes nothing.
func Edit(ctx context.Context, format Format, path string, edit func(*File) error) ([]safecfg.Change, error) {
	var changes []safecfg.Change
	options := atomicfile.Options{MaxSize: format.maxSize(), CreateMode: format.CreateMode, KubectlLock: format.KubectlLock}
	var f *File
	if format.Permissions != nil {
		options.Permissions = func(p *atomicfile.Permissions) { format.Permissions(f, p) }
	}
	err := atomicfile.Update(ctx, path, options, func(resolved string, data []byte, info fs.FileInfo) (_ []byte, err error) {
		if f, err = open(format, path, data, info); err != nil {
			return nil, err
		}
		f.Resolved = resolved
		if err := edit(f); err != nil {
			return nil, err
		}
		out, err := f.Bytes()
		if err == nil && !bytes.Equal(out, data) {
			changes = f.Changes()
		}
		return out, err
	})
	if err != nil {
		return nil, err
	}
	return changes, nil
}

// NilEdit returns the error for a public Edit that is given no function.
func NilEdit(path string) error {
	return problem.InFile(path, safecfg.ErrInvalidValue, "the edit function is nil", "give one, or use Load to read the file")
}

// Replace makes f a copy of other, edits included. If adjust is not nil, it may
// edit the copy first, or refuse it.
func (f *File) Replace(other *File, adjust func(next *File) error) error {
	if f == nil || other == nil {
		return notRead()
	}
	data, err := other.Doc.Bytes()
	if err != nil {
		return err
	}
	next, err := open(f.format, f.Path, other.envelope.unpad(data), f.Info)
	if err != nil {
		return err
	}
	if next.Resolved, next.allowed = f.Resolved, f.allowed; adjust != nil {
		if err := adjust(next); err != nil {
			return err
		}
	}
	f.Doc = next.Doc
	return nil
}

func (f *File) touched() bool { return f != nil && (f.Doc != f.base || f.Doc.Edited()) }

// with returns f as it would be if it held doc.
func (f *File) with(doc *yamledit.Doc) *File {
	view := *f
	view.Doc, view.base = doc, doc
	return &view
}

// Original returns the file as it was read. That costs a second tree.
func (f *File) Original() *File { return f.with(f.base.Original()) }
