// Package componentconfig holds the library's package of that name to a starting
// kube-apiserver. Module conformance/upstream holds it to the other validators.
package componentconfig
