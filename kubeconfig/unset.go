package kubeconfig

import (
	"fmt"
	"strings"
)

// A Field is an optional part of a cluster, a user or a context.
type Field string

// The fields that [File.Unset] removes.
const (
	FieldNamespace Field = "context.namespace"

	FieldCA            Field = "cluster.certificate-authority" // embedded or in a file
	FieldInsecure      Field = "cluster.insecure-skip-tls-verify"
	FieldTLSServerName Field = "cluster.tls-server-name"
	FieldProxyURL      Field = "cluster.proxy-url"

	FieldCertificate  Field = "user.client-certificate" // with its key, embedded or in files
	FieldToken        Field = "user.token"              // or the token file
	FieldPassword     Field = "user.password"           // with its username
	FieldExec         Field = "user.exec"
	FieldAuthProvider Field = "user.auth-provider"
)

// keys returns the keys that make up the field, or none if it is not a constant above.
func (field Field) keys() []string {
	switch _, key, _ := strings.Cut(string(field), "."); field {
	case FieldCA:
		return []string{key, key + "-data"}
	case FieldCertificate:
		return []string{key, key + "-data", "client-key", "client-key-data"}
	case FieldToken:
		return []string{key, "tokenFile"}
	case FieldPassword:
		return []string{key, "username"}
	case FieldNamespace, FieldInsecure, FieldTLSServerName, FieldProxyURL, FieldExec, FieldAuthProvider:
		return []string{key}
	}
	return nil
}

// Unset removes a field from the entry of that name. The field says whether that
// is a cluster, a user or a context.
func (f *File) Unset(name string, field Field) error {
	if field.keys() == nil {
		return invalid(fmt.Sprintf("%q is not a field that can be unset", field), "use one of the Field constants")
	}
	k, _, _ := strings.Cut(string(field), ".")
	return f.transact(func(t *transaction) {
		t.try(f.checkExists(ref{kind(k), name}))
		t.set(ref{kind(k), name}, patch{drops: field.keys()})
	})
}
