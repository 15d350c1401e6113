package cpuset

import "strconv"

// String returns s as the kernel and Kubernetes print it, such as "0-3,8". The
// empty set is "".
//
// Do not paste the result into YAML, where Puppet reads a bare 0,20 as 16. Give
// the Set itself to the encoder, or to [Quote].
func (s Set) String() string {
	return string(s.appendList(make([]byte, 0, 1024)))
}

func (s Set) appendList(dst []byte) []byte {
	start := len(dst)
	for cpu := range s.All() {
		switch {
		case len(dst) == start:
		case !s.Contains(cpu - 1):
			dst = append(dst, ',')
		case !s.Contains(cpu + 1):
			dst = append(dst, '-')
		default:
			continue // inside a range
		}
		dst = strconv.AppendInt(dst, int64(cpu), 10)
	}
	return dst
}
