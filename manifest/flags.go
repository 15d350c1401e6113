package manifest

import (
	"cmp"
	"errors"
	"slices"

	"github.com/safecfg/safecfg/controlplane"
	"github.com/safecfg/safecfg/internal/cmdline"
	"github.com/safecfg/safecfg/internal/named"
	"github.com/safecfg/safecfg/internal/reference"
	"github.com/safecfg/safecfg/internal/release"
	"github.com/safecfg/safecfg/internal/yamledit"
	"github.com/safecfg/safecfg/manifest/internal/podyaml"
)

// A flagList edits the flags in a container's command and args.
type flagList struct {
	container *yamledit.Node
	words     []*yamledit.Node // by their numbers, of which 0 is none
	args      named.List[cmdline.Arg]
	order     named.Order[cmdline.Arg]
	end       cmdline.Arg // the first that is trailing
}

func (p *pod) readFlags() *flagList {
	line, nameOf := words(p.container)[p.start:], func(a cmdline.Arg) string { return a.Name }
	args := cmdline.Parse(release.Program(p.program), p.version, wordTexts(line))
	l := &flagList{container: p.container, words: append([]*yamledit.Node{nil}, line...), args: named.NewList(args, nameOf)}
	if i := slices.IndexFunc(args, func(a cmdline.Arg) bool { return a.Trailing }); i >= 0 {
		l.end = args[i]
	}
	if p.program != "" && podyaml.SortsFlags(release.ParseVersion(p.tag())) {
		l.order = named.OrderOf(&l.args, nameOf)
	}
	return l
}

// write makes one change. It sets the words that stay too, which mends their quoting.
func (l *flagList) write(change controlplane.Change[string]) error {
	name, old, args := change.Name, l.args.Named(change.Name), make([]cmdline.Arg, 0, len(change.New))
	if extra := len(old) - len(change.New); extra > 0 && slices.EqualFunc(change.Old, change.New, reference.Same) {
		args, old = old[:extra:extra], old[extra:] // which the last overrides
	}
	if l.end.Name == name {
		l.end = cmdline.Arg{}
	}
	for i, a := range cmdline.Rewrite(old, name, change.New, 0) {
		var err error
		if i < len(old) {
			err = l.replace(old[i], a)
		} else {
			a.Word, l.words = len(l.words), append(l.words, nil)
			l.words[a.Word], err = l.insert(a, args)
		}
		if err != nil {
			return err
		}
		if a.Name != "" {
			args = append(args, a)
		}
	}
	l.args.Set(name, args...)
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
func (l *flagList) insert(a cmdline.Arg, others []cmdline.Arg) (*yamledit.Node, error) {
	text := yamledit.String(a.Text)
	if len(others) > 0 {
		last := others[len(others)-1]
		word := l.words[last.Word+len(last.Words())-1]
		return word.Parent().Insert(text, word.Next())
	}
	switch before, command := l.words[cmp.Or(l.order.Insert(a.Name), l.end).Word], l.container.Get("command"); {
	case before != nil:
		return before.Parent().Insert(text, before)
	case l.container.Get("args").Len() == 0 && command.Len() > 0:
		return command.Append(text)
	}
	return podyaml.InsertItem(l.container, []string{"args"}, text, nil)
}
