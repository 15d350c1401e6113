package hiera

import "github.com/safecfg/safecfg/hiera/internal/rules"

// Delete removes the entries and list items at the keys, where there are any. Each
// key is as for [File.Get], and means what it did before the call: l.0 and l.1 are
// the first two items.
func (f *File) Delete(keys ...string) error {
	return f.edit(func() error {
		var removals []func() error
		for _, key := range keys {
			segments, err := f.parseTarget(key)
			if err != nil {
				return err
			}
			last := segments[len(segments)-1]
			parent, missing := rules.Descend(f.root(), segments[:len(segments)-1])
			n := last.In(parent)
			removals = append(removals, func() error {
				switch {
				case len(missing) > 0 || !n.InFile() || !parent.InFile():
					return nil
				case last.Number:
					return n.Remove()
				}
				return parent.Delete(last.Name)
			})
		}
		for _, remove := range removals {
			if err := remove(); err != nil {
				return err
			}
		}
		return nil
	})
}
