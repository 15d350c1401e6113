// Package release knows what each release of Kubernetes and etcd accepts, and
// [Check] says what would stop one of their programs from starting.
//
// Names, types, defaults and bounds are data. conformance/release generates the
// tables in data/ from the real programs, all but the kubelet's, and each is read on
// first use. Only the rules that relate several values, and the grammars, are code.
//
// The data is complete for Kubernetes 1.31 to 1.37 and etcd 3.5 to 3.7. Of
// Kubernetes 1.18 to 1.30, and of the kubelet, it has only the flags and their types.
// A release that is unknown or newer than the data is judged by the newest rules: a
// near miss of a known name is an error there, and any other unknown name a warning.
package release
