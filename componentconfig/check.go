package componentconfig

import (
	"fmt"
	"runtime"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/configfile"
	"github.com/safecfg/safecfg/internal/schema/component"
	"github.com/safecfg/safecfg/internal/yamledit"
)

func (f *File) check(file *configfile.File) []safecfg.Problem {
	found := component.Check(file.Doc.Root(), f.options)
	found.Add(file.Doc.Duplicates(safecfg.Error)...)
	found.Add(file.Doc.ExtraDocuments("only the first document is read", "move this one to a file of its own")...)
	if keys := exposedKeys(file); len(keys) > 0 {
		found.Warn(exposure(file, keys[0]))
	}
	return found
}

func (f *File) guard(file *configfile.File) []safecfg.Problem {
	before := file.Original()
	found := component.Guard(before.Doc.Root(), file.Doc.Root(), f.options, f.options)
	old := map[string]bool{}
	for _, key := range exposedKeys(before) {
		old[key.Text()] = true
	}
	for _, key := range exposedKeys(file) {
		if !old[key.Text()] {
			return append(found, exposure(file, key))
		}
	}
	return found
}

// exposedKeys returns the encryption keys in a file that everyone may read. On
// Windows a mode says nothing.
func exposedKeys(file *configfile.File) []*yamledit.Node {
	if file.Info == nil || file.Info.Mode()&0o004 == 0 || runtime.GOOS == "windows" {
		return nil
	}
	var secrets []*yamledit.Node
	for _, list := range keyLists(file.Doc.Root()) {
		for key := range list.Items() {
			if secret := key.Get("secret"); secret != nil {
				secrets = append(secrets, secret)
			}
		}
	}
	return secrets
}

func exposure(file *configfile.File, key *yamledit.Node) safecfg.Problem {
	return key.Problem(ErrExposed, fmt.Sprintf("the file's mode %04o lets everyone read this key", file.Info.Mode().Perm()), "chmod 600 the file")
}
