package cpuset

import "encoding/binary"

const (
	wordBits  = 64
	wordBytes = wordBits / 8
)

// A bitmap is a Set under construction: little-endian words, in which bit n
// stands for CPU n.
type bitmap []byte

// newBitmap is inlined. So up to 4,096 CPUs live on the caller's stack, and the
// finished Set is the only allocation.
func newBitmap() bitmap { return make(bitmap, 0, 4096/8) }

func (b bitmap) word(i int) uint64 { return binary.LittleEndian.Uint64(b[i*wordBytes:]) }

func (b bitmap) freeze() Set {
	for len(b) > 0 && b.word(len(b)/wordBytes-1) == 0 {
		b = b[:len(b)-wordBytes]
	}
	return Set{frozen{string(b)}}
}

// combine returns the set that op makes of each pair of words.
func (s Set) combine(other Set, op func(a, b uint64) uint64) Set {
	b := newBitmap()
	for i := range max(s.words(), other.words()) {
		b = binary.LittleEndian.AppendUint64(b, op(s.word(i), other.word(i)))
	}
	return b.freeze()
}

func (s Set) words() int { return len(s.frozen.Mask) / wordBytes }

// word returns the bits of CPUs 64i to 64i+63, which are zero outside the set's words.
func (s Set) word(i int) uint64 {
	if i < 0 || i >= s.words() {
		return 0
	}
	return binary.LittleEndian.Uint64([]byte(s.frozen.Mask[i*wordBytes:][:wordBytes]))
}

// lowBits returns a word whose n lowest bits are set; n may exceed 64.
func lowBits(n int) uint64 { return 1<<uint(n) - 1 }
