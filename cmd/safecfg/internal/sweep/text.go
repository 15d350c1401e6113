package sweep

import "strings"

// A text is a string that remembers where in the file each of its bytes came
// from, however often it is unquoted, substituted and parsed again.
type text struct {
	s  string
	at []int32
}

// span is s as it stands in the file from offset on.
func span(s string, offset int32) text {
	t := text{s, make([]int32, len(s))}
	for i := range t.at {
		t.at[i] = offset + int32(i)
	}
	return t
}

// placed is s standing in for what is at offset.
func placed(s string, offset int32) text {
	t := text{s, make([]int32, len(s))}
	for i := range t.at {
		t.at[i] = offset
	}
	return t
}

// slice keeps within bounds, as the parser's offsets can pass the end.
func (t text) slice(from, to int) text {
	to = min(to, len(t.s))
	from = min(from, to)
	return text{t.s[from:to], t.at[from:to]}
}

func (t text) from(i int) text { return t.slice(i, len(t.s)) }

// offset returns where the i'th byte came from, or the last if t is shorter.
func (t text) offset(i int) int32 {
	if len(t.at) == 0 {
		return 0
	}
	return t.at[min(i, len(t.at)-1)]
}

type builder struct {
	s  []byte
	at []int32
}

func (b *builder) add(t text) { b.s, b.at = append(b.s, t.s...), append(b.at, t.at...) }
func (b *builder) text() text { return text{string(b.s), b.at} }

func join(words []text) text {
	var b builder
	for i, w := range words {
		if i > 0 {
			b.add(placed(" ", w.offset(0)))
		}
		b.add(w)
	}
	return b.text()
}

// A value that only running the file would tell is written as its variable's name
// between these two bytes. The shell's parser takes that for part of a word.
const unknownStart, unknownEnd = "\x01", "\x02"

func unknown(name string) string { return unknownStart + name + unknownEnd }

// unknownName returns the name in s, if s is one unknown value and nothing else.
func unknownName(s string) (string, bool) {
	if !strings.HasPrefix(s, unknownStart) || strings.Index(s, unknownEnd) != len(s)-1 {
		return "", false
	}
	return s[1 : len(s)-1], true
}

func isUnknown(s string) bool {
	_, ok := unknownName(s)
	return ok
}
