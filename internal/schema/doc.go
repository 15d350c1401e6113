// Package schema reads, edits and checks a Kubernetes document by the fields that
// its kind has in a release.
//
// The fields are data: conformance/upstream/schemagen writes schemas.txt from each
// release's API types. A kind with no schema is read and edited all the same, and
// has no findings. The rules on values are in package component.
//
// # Paths
//
// A path is written as problems and changes print it. The empty path is the whole
// document.
//
//	authentication.anonymous.enabled
//	rules[0].level                      an item by its index
//	plugins[PodSecurity].path           an item by its name, which Set adds if need be
//	clusterDNS[+]                       a new last item
//	evictionHard["memory.available"]    any key, or any name
//
// The brackets may be left out around an index, and around the key of a map of
// scalars: rules.0.level, evictionHard.memory.available.
package schema
