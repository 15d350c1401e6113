package controlplane

import (
	"cmp"
	"slices"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/names"
	"github.com/safecfg/safecfg/internal/ordered"
	"github.com/safecfg/safecfg/internal/release"
)

// An arg is one occurrence of a flag, or a word that is none.
type arg struct {
	word int    // its number
	text string // of that word

	name     string // canonical; empty for a word that is no flag
	spelling string // the dashes and the name, as written
	value    string // as written
	split    bool   // the value is the next word
	unended  bool   // the flag is last, and lacks its value

	prev, next *arg
}

// swallows reports whether a's value is a word that was likely meant as a flag.
func (a *arg) swallows() bool { return a.split && strings.HasPrefix(a.value, "--") }

// A line is a program's arguments, read as the program reads them.
type line struct {
	ring  arg  // before the first and after the last
	end   *arg // a word after which a new flag would not be one, or nil
	words int  // how many have been numbered
	sorts bool
	flags *ordered.Index[*arg]
}

// usesPflag reports whether the program reads its flags as Kubernetes programs do.
func (c *Command) usesPflag() bool { return c.program() != "" && c.program() != release.Etcd }

func (c *Command) readLine(words []string) *line {
	l := &line{words: len(words), sorts: c.base.Origin != nil && c.base.Origin.Sorted}
	l.ring.prev, l.ring.next = &l.ring, &l.ring
	args := make([]arg, len(words))
	for i := 0; i < len(words); i++ {
		a := &args[i]
		*a = arg{word: i, text: words[i], prev: l.ring.prev, next: &l.ring}
		a.prev.next, l.ring.prev = a, a
		if l.end != nil {
			continue
		}
		if c.readFlag(a, words[i+1:]); a.split {
			i++
		}
		if a.text == "--" || a.unended {
			l.end = a
		}
	}
	l.reindex()
	return l
}

// readFlag fills in a, if its text is a flag. The words in rest follow it.
func (c *Command) readFlag(a *arg, rest []string) {
	spelling, value, hasValue := strings.Cut(a.text, "=")
	if level, ok := strings.CutPrefix(a.text, "-v"); ok && level != "" && c.usesPflag() && strings.Trim(level, "0123456789") == "" {
		spelling, value, hasValue = "-v", level, true
	}
	name := strings.TrimPrefix(strings.TrimPrefix(spelling, "-"), "-")
	if dashes := len(spelling) - len(name); dashes == 0 || !names.IsFlag(c.program().Canonical(name)) || dashes == 1 && c.usesPflag() && name != "v" {
		return
	}
	a.name, a.spelling, a.value = c.program().Canonical(name), spelling, value
	switch {
	case hasValue:
	case !c.takesValue(a.name, rest):
		a.value = "true"
	case len(rest) == 0:
		a.unended = true
	default:
		a.value, a.split = rest[0], true
	}
}

// takesValue reports whether the word after a flag without = is its value.
func (c *Command) takesValue(name string, rest []string) bool {
	if kind := c.kind(name); kind != release.Unknown {
		return kind != release.Bool && kind != release.Optional
	}
	return len(rest) > 0 && !strings.HasPrefix(rest[0], "-")
}

func (l *line) all(yield func(*arg) bool) {
	for a := l.ring.next; a != &l.ring; a = a.next {
		if !yield(a) {
			return
		}
	}
}

// withValues yields the occurrences of all flags that have a value.
func (l *line) withValues(yield func(*arg) bool) {
	for a := range l.all {
		if a.name != "" && !a.unended && !yield(a) {
			return
		}
	}
}

func (l *line) reindex() {
	flags := slices.AppendSeq(make([]*arg, 0, l.words), l.all)
	flags = slices.DeleteFunc(flags, func(a *arg) bool { return a.name == "" })
	l.flags = ordered.NewIndex(flags, func(a *arg) string { return a.name }, l.sorts)
}

func (l *line) args() []string {
	words := []string{}
	for a := range l.all {
		if words = append(words, a.text); a.split {
			words = append(words, a.value)
		}
	}
	return words
}

func (c *Command) record(op safecfg.Op, word int, text string) {
	c.pending.Words = append(c.pending.Words, WordChange{Op: op, Word: word, Text: text, After: -1, Before: -1})
}

// addArg adds an occurrence after the flag's others.
func (c *Command) addArg(name, value string) {
	l := c.line
	a := &arg{word: l.words, text: "--" + name + "=" + value, name: name, spelling: "--" + name, value: value, next: &l.ring}
	change := WordChange{Op: safecfg.Added, Word: a.word, Text: a.text, After: -1, Before: -1}
	if last := l.flags.Last(name); last != nil {
		if a.next, change.After = last.next, last.word; last.split {
			change.After++
		}
	} else if next := cmp.Or(l.flags.Successor(name), l.end); next != nil {
		a.next, change.Before = next, next.word
	}
	a.prev = a.next.prev
	save(c, &l.words)
	c.link(a.prev, a)
	c.link(a, a.next)
	l.words++
	l.flags.Add(name, a)
	c.pending.Words = append(c.pending.Words, change)
}

func (c *Command) link(first, second *arg) {
	save(c, &first.next)
	save(c, &second.prev)
	first.next, second.prev = second, first
}

// setArg gives an occurrence a value, in the form that it has.
func (c *Command) setArg(a *arg, value string) {
	c.willChange(a)
	if a.value = value; a.split && !strings.HasPrefix(value, "-") { // which could be taken for a flag
		c.record(safecfg.Modified, a.word+1, value)
		return
	}
	if a.split {
		c.record(safecfg.Removed, a.word+1, "")
	}
	a.text, a.split, a.unended = a.spelling+"="+value, false, false
	c.record(safecfg.Modified, a.word, a.text)
}

// keepArg reports an occurrence that stays, so that a file can mend its quoting.
func (c *Command) keepArg(a *arg) {
	if c.record(safecfg.Modified, a.word, a.text); a.split {
		c.record(safecfg.Modified, a.word+1, a.value)
	}
}

func (c *Command) removeArg(a *arg) {
	c.willChange(a)
	c.link(a.prev, a.next)
	c.line.flags.Remove(a.name, a)
	if c.record(safecfg.Removed, a.word, ""); a.split {
		c.record(safecfg.Removed, a.word+1, "")
	}
}

func (c *Command) willChange(a *arg) {
	if save(c, a); a.unended {
		save(c, &c.line.end)
		c.line.end = nil
	}
}
