package cpuset

import (
	"fmt"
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
	var buf scratch
	listed, excluded := buf.bitmap(), bitmap(nil)
	list := unwrap(s)
	for i := skipSeparators(list, skipFlags(list)); i < len(list); {
		// Nearly every part is a CPU or a range that a comma ends, and needs no scanner.
		first, end := digits(list, i)
		last, plain := first, isCPU(list[i:end], first)
		if dash := end; dash < len(list) && list[dash] == '-' {
			last, end = digits(list, dash+1)
			plain = plain && isCPU(list[dash+1:end], last) && first <= last
		}
		if plain && excluded == nil && (end == len(list) || list[end] == ',') {
			listed = listed.reach(last)
			listed.addRange(first, last)
			i = skipSeparators(list, end+1)
			continue
		}

		sc := scanner{list: list, start: i, pos: i}
		exclude := sc.accept("^") || sc.accept("!")
		p := sc.span()
		if !exclude && excluded != nil && sc.err == nil && p.meets(excluded) {
			sc.fail(ErrAmbiguous, "lists a CPU that an earlier part excludes, which Nova drops and libvirt keeps",
				"put the exclusion last, or remove it")
		}
		sc.endPart()
		switch {
		case sc.err != nil:
			return Set{}, sc.err
		case exclude:
			excluded = excluded.reach(p.last)
			p.mark(excluded)
		default:
			listed = listed.reach(p.last)
			p.mark(listed)
		}
		i = sc.pos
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

// digits reads the decimal number at s[i:]. One that is too big stays too big; it
// does not wrap around.
func digits(s string, i int) (n, end int) {
	for ; i < len(s) && s[i]-'0' <= 9; i++ {
		n = min(n*10+int(s[i]-'0'), 10*MaxCPU)
	}
	return n, i
}

// isCPU reports whether text, which digits read as n, is a valid CPU number.
func isCPU(text string, n int) bool {
	return len(text) == 1 || len(text) > 1 && text[0] != '0' && n <= MaxCPU
}

const separators = ", \t\r\n"

func skipSeparators(s string, i int) int {
	for i < len(s) && s[i] <= ',' && strings.IndexByte(separators, s[i]) >= 0 {
		i++
	}
	return i
}

// skipFlags returns where the CPUs begin in a value of isolcpus.
func skipFlags(s string) (i int) {
	for i < len(s) && s[i] >= 'a' {
		flag, rest, _ := strings.Cut(s[i:], ",")
		if rest == "" || flag != "nohz" && flag != "domain" && flag != "managed_irq" {
			break
		}
		i = len(s) - len(rest)
	}
	return i
}

// A scanner reads one part of a list, and keeps the first fault that it finds.
type scanner struct {
	list       string
	start, pos int
	err        error
}

const listRemedy = "write numbers and ranges with commas between them, as in 0-3,8"

func (sc *scanner) span() span {
	p := span{first: sc.number(), used: 1, period: 1}
	p.last = p.first
	if !sc.accept("-") && !sc.accept(" - ") {
		return p
	}
	p.last = sc.number()
	if sc.accept(":") {
		p.period = sc.number()
		if sc.accept("/") {
			p.used, p.period = p.period, sc.number()
		}
	}
	switch {
	case p.last < p.first:
		sc.fail(safecfg.ErrInvalidValue, "runs backwards", "put the lower CPU first")
	case p.period == 0:
		sc.fail(safecfg.ErrInvalidValue, "has a step of zero", "use a step of 1 or more")
	case p.used > p.period:
		sc.fail(safecfg.ErrInvalidValue, "takes more CPUs than a group has", "write the count before the group size, as in 0-15:2/4")
	}
	return p
}

func (sc *scanner) accept(token string) bool {
	ok := strings.HasPrefix(sc.list[sc.pos:], token)
	if ok {
		sc.pos += len(token)
	}
	return ok
}

func (sc *scanner) number() int {
	n, end := digits(sc.list, sc.pos)
	if !isCPU(sc.list[sc.pos:end], n) {
		sc.failNumber(sc.list[sc.pos:end])
	}
	sc.pos = end
	return n
}

func (sc *scanner) failNumber(text string) {
	word := sc.list[sc.pos:]
	if i := strings.IndexAny(word, separators+"-:/"); i >= 0 {
		word = word[:i]
	}
	switch {
	case strings.HasPrefix(text, "0"):
		sc.fail(ErrAmbiguous, "has a leading zero, so it may be decimal, octal or part of a mask",
			"drop the zero, or read the text as a mask")
	case text != "":
		sc.fail(safecfg.ErrLimit, "is past the limit", fmt.Sprintf("use CPU numbers up to %d", MaxCPU))
	case word == "N" || strings.EqualFold(word, "all"):
		sc.fail(ErrAmbiguous, "depends on the machine", "write the CPU numbers")
	default:
		sc.fail(safecfg.ErrInvalidValue, "is not a CPU or a range", listRemedy)
	}
}

// endPart moves past the separator that must follow a part.
func (sc *scanner) endPart() {
	end := sc.pos
	sc.pos = skipSeparators(sc.list, end)
	switch {
	case sc.pos > end || end == len(sc.list):
	case end > 0 && strings.HasPrefix(sc.list[end-1:], "0x"):
		sc.fail(ErrAmbiguous, "is hexadecimal, so it may be one CPU or a mask", "write it in decimal, or read the text as a mask")
	default:
		sc.fail(safecfg.ErrInvalidValue, "is not a CPU or a range", listRemedy)
	}
}

func (sc *scanner) fail(code safecfg.Code, cause, remedy string) {
	if sc.err != nil {
		return
	}
	end := len(sc.list)
	if i := strings.IndexAny(sc.list[sc.pos:], separators); i >= 0 {
		end = sc.pos + i
	}
	subject := "CPU list " + excerpt(sc.list)
	if part := sc.list[sc.start:end]; part != sc.list {
		subject = "part " + excerpt(part) + " of " + subject
	}
	sc.err = problem.New(code, "", subject+" "+cause, remedy)
}
