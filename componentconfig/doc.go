// Package componentconfig makes, edits and checks the configuration files of the
// kubelet, kube-proxy and the scheduler, and those that the API server's flags name.
//
//	changes, err := componentconfig.Edit(ctx, "/var/lib/kubelet/config.yaml", func(f *componentconfig.File) error {
//		return f.Set("evictionHard.memory.available", "500Mi")
//	})
//
// An edit changes only its own bytes. It is refused if the file's reader would
// refuse the result or lose a setting in it: for an unknown field, a wrong type, or
// a value against the reader's own rules. Those of the newest known release apply,
// unless [File.SetRelease] names another. CEL expressions are not compiled, and the
// files that a configuration names are not opened.
//
// An edit that lets more people in, locks someone out or makes stored data
// unreadable is refused until [File.Allow] is given its code.
//
// # Paths
//
// A path is written as problems and changes print it. The empty path is the whole file.
//
//	authentication.anonymous.enabled
//	rules[0].level                      an item by its index
//	plugins[PodSecurity].path           an item by its name, which Set adds if need be
//	clusterDNS[+]                       a new last item
//	evictionHard["memory.available"]    any key, or any name
//
// The brackets may be left out around an index, and around the key of a map of scalars.
//
// # Values
//
// A value is whatever encoding/json can write, by its JSON tags. So it may be one of
// upstream's own structs, such as a KubeletConfiguration or an audit Policy, whose
// zero fields count as unset. A [time.Duration], a [cpuset.Set] and the types of
// net/netip are written as the field needs. A [File] stands for its content.
package componentconfig
