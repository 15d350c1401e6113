package cpuset

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
)

// groupDigits is how many hexadecimal digits stand between the commas of a mask.
const groupDigits = 8

// ParseMask reads a hexadecimal CPU mask, in which bit n stands for CPU n: as
// /proc/irq and RPS have it ("00000001,00000003"), or as taskset does
// ("0x100000003").
//
// A list is not taken for a mask: every group after a comma must have all eight
// digits, so "0,20" is refused.
func ParseMask(s string) (Set, error) {
	const remedy = "write hexadecimal digits, with eight after each comma, or read the text as a CPU list"
	mask := unwrap(s)
	text := strings.TrimPrefix(strings.ToLower(mask), "0x")
	for i, group := range strings.Split(text, ",") {
		switch {
		case group == "" || strings.Trim(group, "0123456789abcdef") != "":
			return Set{}, invalid("group "+excerpt(group)+" of CPU mask "+excerpt(mask)+" is not a hexadecimal number", remedy)
		case i > 0 && len(group) != groupDigits, len(group) > groupDigits && len(group) < len(text):
			return Set{}, invalid("group "+excerpt(group)+" of CPU mask "+excerpt(mask)+" is not eight digits long", remedy)
		}
	}
	text = strings.TrimLeft(strings.ReplaceAll(text, ",", ""), "0")
	if len(text)*4 > MaxCPU+1 {
		return Set{}, pastLimit("CPU mask " + excerpt(mask))
	}
	const wordDigits = wordBits / 4
	padding := strings.Repeat("0", wordDigits-len(text)%wordDigits)
	b, _ := hex.DecodeString(padding + text) // every digit has been checked
	slices.Reverse(b)
	return bitmap(b).freeze(), nil
}

// Mask returns s as a hexadecimal mask in groups of 32 bits, which the kernel and
// taskset both read: "1" for CPU 0, "1,00000001" for CPUs 0 and 32, and "0" for
// the empty set.
func (s Set) Mask() string {
	var groups []string
	for i := s.words() - 1; i >= 0; i-- {
		groups = append(groups, fmt.Sprintf("%08x,%08x", s.word(i)>>32, uint32(s.word(i))))
	}
	return cmp.Or(strings.TrimLeft(strings.Join(groups, ","), "0,"), "0")
}
