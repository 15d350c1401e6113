package cpuset

import (
	"math/bits"
	"slices"
)

// String returns s as the kernel and Kubernetes print it, such as "0-3,8". The
// empty set is "".
//
// Do not paste the result into YAML, where Puppet reads a bare 0,20 as 16. Give
// the Set itself to the encoder, or to [Quote].
func (s Set) String() string {
	return string(s.appendList(make([]byte, 0, 1024)))
}

func (s Set) appendList(dst []byte) []byte {
	numbers := 0
	for i := range s.words() {
		_, ends := s.ranges(i)
		numbers += bits.OnesCount64(ends)
	}
	start := len(dst)
	dst = slices.Grow(dst, numbers*len(",65535"))
	for i := range s.words() {
		for firsts, ends := s.ranges(i); ends != 0; ends &= ends - 1 {
			bit := uint(bits.TrailingZeros64(ends))
			if len(dst) > start {
				dst = append(dst, "-,"[firsts>>bit&1])
			}
			dst = appendCPU(dst, uint(i)*wordBits+bit)
		}
	}
	return dst
}

// ranges returns the CPUs of word i that begin a range, and those at either end of one.
func (s Set) ranges(i int) (firsts, ends uint64) {
	w := s.word(i)
	firsts = w &^ (w<<1 | s.word(i-1)>>(wordBits-1))
	return firsts, firsts | w&^(w>>1|s.word(i+1)<<(wordBits-1))
}

// appendCPU is faster than strconv for knowing how short CPU numbers are.
func appendCPU(dst []byte, cpu uint) []byte {
	digit := func(n uint) byte { return '0' + byte(n%10) }
	switch {
	case cpu < 10:
		return append(dst, digit(cpu))
	case cpu < 100:
		return append(dst, digit(cpu/10), digit(cpu))
	case cpu < 1000:
		return append(dst, digit(cpu/100), digit(cpu/10), digit(cpu))
	case cpu >= 10000:
		dst = append(dst, digit(cpu/10000))
	}
	return append(dst, digit(cpu/1000), digit(cpu/100), digit(cpu/10), digit(cpu))
}
