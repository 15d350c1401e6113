// Package schema reads, edits and checks a Kubernetes document by the fields that
// its kind has in a release.
//
// The fields are data: conformance/upstream/schemagen writes schemas.txt from each
// release's API types. A kind with no schema is read and edited all the same, and
// has no findings. The rules on values are in packages rules and component, and package
// componentconfig describes the paths.
package schema
