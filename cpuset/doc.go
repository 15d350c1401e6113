// Package cpuset holds sets of CPUs that reach their reader as they were meant.
//
// A CPU list looks like a number to a YAML reader: Puppet takes a bare 0,20 for
// 16, and the kubelet refuses a bare 3. A [Set] in a struct or a map comes out of
// every common encoder as text that no reader takes for anything else.
//
//	reserved, err := cpuset.Parse("0,20")
//	...
//	data, err := yaml.Marshal(map[string]cpuset.Set{"reserved": reserved})
//	// reserved: "0,20"
//
// yaml.v3, under both its import paths, and goccy/go-yaml write the list in
// quotes. yaml.v2, yaml v4 and sigs.k8s.io/yaml choose their own quoting, so they
// get a spelling that is safe without: 0-0,20. So do JSON and text. In a
// template, use [Quote].
//
// A Set is also a flag.Value. For a field of a custom resource use [List], which
// keeps the spelling that the resource's author chose.
//
// # Lists and masks
//
// [Parse] reads the lists of the kernel, Kubernetes, systemd, taskset, tuned, Nova
// and libvirt, and refuses one that they read differently. [ParseMask] and [Set.Mask]
// are for hexadecimal masks. Neither form is ever guessed from the other.
//
// # Whole cores
//
// The threads of one core are seldom neighbours, which is where lists such as
// 0,20 come from. A [Topology] finds them:
//
//	topology, err := cpuset.ReadTopology(os.DirFS("/sys"))
//	...
//	reserved, err := topology.Reserve(2) // 0-1,20-21
//	...
//	isolated, err := topology.Rest(reserved)
//
// [Topology.Check] finds the faults of a split that was made elsewhere.
package cpuset
