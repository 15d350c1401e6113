package node

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/atomicfile"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// Programs built on different releases change the same node, and must agree on
// what they keep. This is version 1 of that agreement:
//
//   - Whoever changes the node holds the lock of pendingPath throughout.
//   - A record is at pendingPath before the first file is replaced. While it is
//     there, the change has not happened: the next holder takes it back.
//   - Renaming the record to lastPath completes the change.
//
// A reader ignores fields that it does not know, and refuses another version.
const (
	pendingPath = "/var/lib/safecfg/pending.json"
	lastPath    = "/var/lib/safecfg/last.json"

	recordVersion = 1
	maxFileSize   = yamledit.MaxSize
	maxRecordSize = 4 * maxFileSize
)

// A record holds what it takes to take a change back.
type record struct {
	Version int     `json:"version"`
	Undo    bool    `json:"undo,omitempty"` // the change was an undo, which cannot be undone
	Files   []entry `json:"files"`
}

// An entry is one file of a record.
type entry struct {
	// Path has slashes and no links. It starts from the node's root, which may be
	// mounted elsewhere next time, unless the file is outside and Path absolute.
	Path string `json:"path"`

	Before      *content         `json:"before"`                // nil if the change created the file
	After       string           `json:"after"`                 // its SHA-256 in hex; empty if the change removed it
	KubectlLock bool             `json:"kubectlLock,omitempty"` // a writer takes kubectl's lock too
	Changes     []safecfg.Change `json:"changes,omitempty"`     // redacted
}

// A content is a file as it was. An Owner or Group of -1 is unknown.
type content struct {
	Data  []byte      `json:"data"`
	Mode  fs.FileMode `json:"mode"` // the nine permission bits
	Owner int         `json:"owner"`
	Group int         `json:"group"`
}

func newEntry(root string, w *atomicfile.Write, changes []safecfg.Change) entry {
	e := entry{Path: filepath.ToSlash(w.Path), KubectlLock: w.KubectlLock, Changes: changes}
	if rel, ok := below(root, w.Path); ok {
		e.Path = rel
	}
	if w.OldInfo != nil {
		p := atomicfile.PermissionsOf(w.OldInfo)
		e.Before = &content{w.Old, p.Mode.Perm(), p.Owner, p.Group}
	}
	if !w.Remove {
		e.After = digest(w.New)
	}
	return e
}

// below returns path as seen from root, with slashes, if it is inside root.
func below(root, path string) (string, bool) {
	rel, err := filepath.Rel(root, path)
	return filepath.ToSlash(rel), err == nil && filepath.IsLocal(rel)
}

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// readRecord returns the record at path, or nil if there is none.
func readRecord(path string) (*record, error) {
	data, _, err := atomicfile.Read(path, maxRecordSize)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	r := new(record)
	err = json.Unmarshal(data, r)
	p := problemIn(path, "", ErrRecord, "this record of a change is damaged", "check the node's files yourself, then move the record away")
	switch {
	case r.Version > recordVersion:
		p.Message = fmt.Sprintf("this record of a change has version %d, and this release reads version %d", r.Version, recordVersion)
		p.Remedy = "use the release of safecfg that wrote it"
	case err == nil && r.Version == recordVersion && r.complete():
		return r, nil
	}
	return nil, p
}

// complete reports whether every file has a name, and a state on one side at least.
func (r *record) complete() bool {
	for _, e := range r.Files {
		if e.Path == "" || e.Before == nil && e.After == "" {
			return false
		}
	}
	return len(r.Files) > 0
}
