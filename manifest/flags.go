package manifest

import (
	"errors"
	"slices"

	"github.com/safecfg/safecfg/controlplane"
	"github.com/safecfg/safecfg/internal/cmdline"
	"github.com/safecfg/safecfg/internal/reference"
	"github.com/safecfg/safecfg/internal/release"
	"github.com/safecfg/safecfg/internal/yamledit"
	"github.com/safecfg/safecfg/manifest/internal/podyaml"
)

// A flagList edits the flags in a container's command and args.
type flagList struct {
	container *yamledit.Node
	words     []*yamledit.Node // by their numbers, of which 0 is none
	byName    map[string][]cmdline.Arg
	order     podyaml.Order
	end       cmdline.Arg // the first that is trailing
}

func (p *pod) readFlags() *flagList {
	const room = 8 // for new flags
	line := words(p.container)[p.start:]
	l := &flagList{container: p.container, words: append([]*yamledit.Node{nil}, line...), byName: make(map[string][]cmdline.Arg, len(line)+room)}
	args := cmdline.Parse(release.Program(p.program), release.ParseVersion(p.command.Release()), wordTexts(line))
	names := make([]string, 0, len(args))
	for i, a := range args {
		if a.Trailing && !l.end.Trailing {
			l.end = a
		}
		if l.byName[a.Name] != nil {
			l.byName[a.Name] = append(l.byName[a.Name], a)
		} else if a.Name != "" {
			l.byName[a.Name], names = args[i:i+1:i+1], append(names, a.Name)
		}
	}
	if p.program != "" && podyaml.SortsFlags(release.ParseVersion(p.tag())) {
		l.order = podyaml.OrderOf(names)
	}
	return l
}

// last returns the first word of a flag's last occurrence, or nil.
func (l *flagList) last(name string) *yamledit.Node {
	if args := l.byName[name]; len(args) > 0 {
		return l.words[args[len(args)-1].Word]
	}
	return nil
}

// write makes one change. It sets the words that stay too, which mends their quoting.
func (l *flagList) write(change controlplane.Change[string]) error {
	name, old, overridden := change.Name, l.byName[change.Name], 0
	if slices.EqualFunc(change.Old, change.New, reference.Same) {
		overridden = max(0, len(old)-len(change.New)) // and those stay as they are
	}
	l.byName[name], old = slices.Clip(old[:overridden]), old[overridden:]
	if l.end.Name == name {
		l.end = cmdline.Arg{}
	}
	for i, a := range cmdline.Rewrite(old, name, change.New, 0) {
		var err error
		if i < len(old) {
			err = l.replace(old[i], a)
		} else {
			a.Word, l.words = len(l.words), append(l.words, nil)
			l.words[a.Word], err = l.insert(name, yamledit.String(a.Text))
		}
		if err != nil {
			return err
		}
		if a.Name != "" {
			l.byName[name] = append(l.byName[name], a)
		}
	}
	return nil
}

// replace turns an occurrence into another, which has no more words, or into the zero Arg.
func (l *flagList) replace(old, now cmdline.Arg) error {
	var errs []error
	for i := range old.Words() {
		if word, texts := l.words[old.Word+i], now.Words(); i < len(texts) {
			errs = append(errs, word.Set(yamledit.String(texts[i])))
		} else {
			errs = append(errs, podyaml.RemoveTidily(word))
		}
	}
	return errors.Join(errs...)
}

// insert adds an occurrence after the flag's others, or else where kubeadm would put it.
func (l *flagList) insert(name string, text yamledit.Value) (*yamledit.Node, error) {
	if others := l.byName[name]; len(others) > 0 {
		last := others[len(others)-1]
		word := l.words[last.Word+len(last.Words())-1]
		return word.Parent().Insert(text, word.Next())
	}
	before := l.words[l.end.Word]
	if successor, ok := l.order.Insert(name, func(name string) bool { return len(l.byName[name]) > 0 }); ok {
		before = l.words[l.byName[successor][0].Word]
	}
	switch command := l.container.Get("command"); {
	case before != nil:
		return before.Parent().Insert(text, before)
	case l.container.Get("args").Len() == 0 && command.Len() > 0:
		return command.Append(text)
	}
	return podyaml.InsertItem(l.container, []string{"args"}, text, nil)
}
