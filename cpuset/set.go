package cpuset

import (
	"fmt"
	"iter"
	"math/bits"
	"slices"

	k8scpuset "k8s.io/utils/cpuset"
)

// MaxCPU is the highest CPU number that a [Set] can hold.
const MaxCPU = 65535

// A Set is a set of CPU numbers. It is immutable, so it can be shared between
// goroutines, and comparable, so it works with == and as a map key. The zero Set
// is empty.
//
// +kubebuilder:validation:Type=string
type Set struct {
	frozen
}

// frozen holds the bytes of a bitmap whose last word is not zero, so that each
// set has one form.
//
// The field is exported because apimachinery's equality.Semantic.DeepEqual, which
// controller-runtime runs on custom resources, panics on an unexported one. The
// method Set.Mask hides it from other packages.
type frozen struct {
	Mask string
}

// New returns the set of the given CPUs, which may repeat and come in any order.
// It fails on a number below zero or above [MaxCPU].
func New(cpus ...int) (Set, error) {
	b := newBitmap()
	for _, cpu := range cpus {
		switch {
		case cpu < 0:
			return Set{}, invalid(fmt.Sprintf("CPU %d is negative", cpu), "number CPUs from 0")
		case cpu > MaxCPU:
			return Set{}, pastLimit(fmt.Sprintf("CPU %d", cpu))
		}
		b = b.with(span{first: cpu, last: cpu})
	}
	return b.freeze(), nil
}

// FromKubernetes converts a set of package k8s.io/utils/cpuset. It fails as [New]
// does.
func FromKubernetes(cpus k8scpuset.CPUSet) (Set, error) { return New(cpus.List()...) }

// Kubernetes converts s to a set of package k8s.io/utils/cpuset.
func (s Set) Kubernetes() k8scpuset.CPUSet { return k8scpuset.New(s.List()...) }

// Size returns the number of CPUs in s.
func (s Set) Size() int {
	n := 0
	for i := range s.words() {
		n += bits.OnesCount64(s.word(i))
	}
	return n
}

// IsEmpty reports whether s holds no CPU.
func (s Set) IsEmpty() bool { return s == Set{} }

// Contains reports whether cpu is in s.
func (s Set) Contains(cpu int) bool {
	return cpu >= 0 && cpu/8 < len(s.frozen.Mask) && s.frozen.Mask[cpu/8]>>(cpu%8)&1 != 0
}

// Equal reports whether s and other hold the same CPUs, as == does.
func (s Set) Equal(other Set) bool { return s == other }

// IsSubsetOf reports whether every CPU of s is in other.
func (s Set) IsSubsetOf(other Set) bool { return s.Difference(other).IsEmpty() }

func (s Set) overlaps(other Set) bool { return !s.Intersection(other).IsEmpty() }

// Union returns the CPUs that are in s or in any of the others.
func (s Set) Union(others ...Set) Set {
	for _, other := range others {
		s = s.combine(other, func(a, b uint64) uint64 { return a | b })
	}
	return s
}

// Intersection returns the CPUs that are in both s and other.
func (s Set) Intersection(other Set) Set {
	return s.combine(other, func(a, b uint64) uint64 { return a & b })
}

// Difference returns the CPUs of s that are not in other.
func (s Set) Difference(other Set) Set {
	return s.combine(other, func(a, b uint64) uint64 { return a &^ b })
}

// All iterates over the CPUs of s in ascending order.
func (s Set) All() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := range s.words() {
			for w := s.word(i); w != 0; w &= w - 1 {
				if !yield(i*wordBits + bits.TrailingZeros64(w)) {
					return
				}
			}
		}
	}
}

// List returns the CPUs of s in ascending order.
func (s Set) List() []int { return slices.AppendSeq(make([]int, 0, s.Size()), s.All()) }

// DeepCopyInto copies s to out. It is for the code that controller-gen and
// deepcopy-gen write; elsewhere, assign the value.
func (s Set) DeepCopyInto(out *Set) { *out = s }

// DeepCopy returns s. Like [Set.DeepCopyInto], it is for generated code.
func (s Set) DeepCopy() Set { return s }
