package cpuset

import "encoding/binary"

// A span is the CPUs from first to last. If it has a period, it takes only the first
// used in each.
type span struct{ first, last, used, period int }

// word returns the span's bits in word i, which it must touch. Going by words keeps
// a short text such as 0-65535:2 from costing a step for each CPU.
func (p span) word(i int) uint64 {
	cpu := max(p.first, i*wordBits)
	w := lowBits(p.last - cpu + 1)
	if p.period > 0 {
		pattern, phase := lowBits(p.used), (cpu-p.first)%p.period
		for n := p.period; n < wordBits; n *= 2 {
			pattern |= pattern << n
		}
		w &= lowBits(max(p.used-phase, 0)) | pattern<<(p.period-phase)
	}
	return w << (cpu % wordBits)
}

// with returns b with the CPUs of p added.
func (b bitmap) with(p span) bitmap {
	for len(b)*8 <= p.last {
		b = binary.LittleEndian.AppendUint64(b, 0)
	}
	if first := uint(p.first); p.period == 0 && first/8 == uint(p.last)/8 { // most parts of a long list
		b[first/8] |= byte(lowBits(p.last-p.first+1)) << (first % 8)
		return b
	}
	for i := p.first / wordBits; i <= p.last/wordBits; i++ {
		binary.LittleEndian.PutUint64(b[i*wordBytes:], b.word(i)|p.word(i))
	}
	return b
}

func (b bitmap) meets(p span) bool {
	for i := p.first / wordBits; i <= p.last/wordBits && i*wordBytes < len(b); i++ {
		if b.word(i)&p.word(i) != 0 {
			return true
		}
	}
	return false
}
