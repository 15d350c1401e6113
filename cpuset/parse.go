package cpuset

import (
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/problem"
)

// Parse reads a CPU list in any spelling that has one meaning:
//
//	0-3,8      the kernel's and Kubernetes' list; extra commas do not count
//	0 1 4-5    systemd's
//	0-10:2     taskset's: every second CPU
//	0-15:2/4   the kernel's: the first two of every four
//	0-7,^3     Nova's and libvirt's: all but CPU 3; tuned also writes !3
//	domain,2-7 the kernel's isolcpus, whose flags do not count
//	"0-1"      any of these inside one pair of quotes
//
// The empty string is the empty set.
//
// What programs disagree on gives [ErrAmbiguous]: 010 and 0x10, the machine's N
// and all, and a CPU listed after it was excluded, as in ^3,0-7. A mask is never
// taken for a list; use [ParseMask].
func Parse(s string) (Set, error) {
	listed, excluded := newBitmap(), bitmap(nil)
	list := unwrap(s)
	text := strings.ReplaceAll(withoutFlags(list), " - ", "-")
	for i := 0; i < len(text); i++ {
		if isSeparator(text[i]) {
			continue
		}
		start, excludes := i, text[i] == '^' || text[i] == '!'
		if excludes {
			i++
		}
		p, end, f := scanSpan(text, i)
		switch {
		case f != nil:
			return Set{}, f.problem(text[start:], list)
		case excludes:
			excluded = excluded.with(p)
		case excluded != nil && excluded.meets(p):
			f = &fault{ErrAmbiguous, "lists a CPU that an earlier part excludes, which Nova drops and libvirt keeps", "put the exclusion last, or remove it"}
			return Set{}, f.problem(text[start:], list)
		default:
			listed = listed.with(p)
		}
		i = end
	}
	switch {
	case excluded == nil:
		return listed.freeze(), nil
	case len(listed) == 0:
		return Set{}, problem.New(ErrAmbiguous, "", "CPU list "+excerpt(list)+" only excludes, so what is left depends on the machine",
			"first list the CPUs to exclude from, as in 0-7,^3")
	}
	return listed.freeze().Difference(excluded.freeze()), nil
}

// MustParse is [Parse] for constants and tests: it panics on an error.
func MustParse(s string) Set {
	set, err := Parse(s)
	if err != nil {
		panic(err)
	}
	return set
}

// unwrap removes the space and one pair of quotes from around s, and the NUL with
// which some kernels end a sysfs file.
func unwrap(s string) string {
	s = strings.TrimSpace(strings.TrimRight(strings.TrimSpace(s), "\x00"))
	if n := len(s); n >= 2 && (s[0] == '"' || s[0] == '\'') && s[n-1] == s[0] {
		return strings.TrimSpace(s[1 : n-1])
	}
	return s
}

func isSeparator(c byte) bool { return c == ',' || c == ' ' || c == '\t' || c == '\r' || c == '\n' }

// firstPart returns text up to its first separator.
func firstPart(text string) string {
	for i := range len(text) {
		if isSeparator(text[i]) {
			return text[:i]
		}
	}
	return text
}

// withoutFlags returns the CPUs in a value of isolcpus.
func withoutFlags(list string) string {
	for {
		flag, rest, _ := strings.Cut(list, ",")
		if rest == "" || flag != "nohz" && flag != "domain" && flag != "managed_irq" {
			return list
		}
		list = rest
	}
}

// scanSpan reads the part at text[i:], which is first, first-last, first-last:period
// or first-last:used/period.
func scanSpan(text string, i int) (p span, end int, f *fault) {
	has := func(mark byte) bool { return end < len(text) && text[end] == mark }
	p.first, end = scanNumber(text, i)
	p.last = p.first
	highest := p.first
	if has('-') {
		p.last, end = scanNumber(text, end+1)
		if has(':') {
			p.used = 1
			if p.period, end = scanNumber(text, end+1); has('/') {
				p.used = p.period
				p.period, end = scanNumber(text, end+1)
			}
			f = p.checkStep()
		}
		if p.last < p.first {
			f = &fault{safecfg.ErrInvalidValue, "runs backwards", "put the lower CPU first"}
		}
		highest = max(p.first, p.last, p.used, p.period)
	}
	if highest > MaxCPU || end < len(text) && !isSeparator(text[end]) {
		f = malformed(firstPart(text[i:]))
	}
	return p, end, f
}

func (p span) checkStep() *fault {
	switch {
	case p.period == 0:
		return &fault{safecfg.ErrInvalidValue, "has a step of zero", "use a step of 1 or more"}
	case p.used > p.period:
		return &fault{safecfg.ErrInvalidValue, "takes more CPUs than a group has", "write the count before the group size, as in 0-15:2/4"}
	}
	return nil
}

// scanNumber reads the digits at text[i:]. It gives more than MaxCPU if there are
// none or too many, or if they have a leading zero.
func scanNumber(text string, i int) (n, end int) {
	for end = i; uint(end) < uint(len(text)) && isDigit(text[end]); end++ { // unsigned, to spare a bounds check
		n = n*10 + int(text[end]-'0')
	}
	if digits := end - i; digits != 1 && (digits < 1 || digits > len("65535") || text[i] == '0') {
		n = MaxCPU + 1
	}
	return n, end
}

// malformed says why a part could not be read, going by its first bad number.
func malformed(part string) *fault {
	var word string
	for _, mark := range []string{"-", ":", "/", ","} { // no part has a comma
		word, part, _ = strings.Cut(part, mark)
		if n, end := scanNumber(word, 0); n > MaxCPU || end < len(word) {
			break
		}
	}
	switch n, end := scanNumber(word, 0); {
	case len(word) > 1 && word[0] == '0' && isDigit(word[1]):
		return &fault{ErrAmbiguous, "has a leading zero, so it may be decimal, octal or part of a mask", "drop the zero, or read the text as a mask"}
	case n > MaxCPU && end > 0:
		return &fault{safecfg.ErrLimit, "is past the limit", limitRemedy}
	case strings.HasPrefix(word, "0x"):
		return &fault{ErrAmbiguous, "is hexadecimal, so it may be one CPU or a mask", "write it in decimal, or read the text as a mask"}
	case word == "N" || strings.EqualFold(word, "all"):
		return &fault{ErrAmbiguous, "depends on the machine", "write the CPU numbers"}
	}
	return &fault{safecfg.ErrInvalidValue, "is not a CPU or a range", "write numbers and ranges with commas between them, as in 0-3,8"}
}

func isDigit(c byte) bool { return c-'0' <= 9 }

// A fault is what is wrong with one part of a list.
type fault struct {
	code          safecfg.Code
	cause, remedy string
}

// problem blames the first part of rest, which is the end of list.
func (f *fault) problem(rest, list string) error {
	subject := "CPU list " + excerpt(list)
	if part := firstPart(rest); part != list {
		subject = "part " + excerpt(part) + " of " + subject
	}
	return problem.New(f.code, "", subject+" "+f.cause, f.remedy)
}
