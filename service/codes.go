package service

import (
	"cmp"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/problem"
)

// The codes of this package. What the server would refuse has the code
// [safecfg.ErrInvalidValue].
const (
	// ErrNeedsRecreate says that no update can turn the live Service into the
	// desired one. Deleting it and creating it again will, at the cost of its
	// addresses, its node ports and all that others set on it.
	ErrNeedsRecreate safecfg.Code = "needs-recreate"

	ErrFailsOpen      safecfg.Code = "allow-list-fails-open" // clients outside an allow-list could reach the Service
	ErrWidensAccess   safecfg.Code = "widens-access"         // more clients would get in, and the caller did not ask for that
	ErrConflict       safecfg.Code = "owner-conflict"        // another owner asks for a different value
	ErrAccessUnstated safecfg.Code = "access-unstated"       // a LoadBalancer does not say who may connect
	ErrRecord         safecfg.Code = "ownership-record"      // the record is damaged, or from a later release
)

// The codes that are only ever warnings.
const (
	ErrAllowListUnused safecfg.Code = "allow-list-unused"        // an internal Service was built without its allow-list
	ErrSingleStack     safecfg.Code = "narrowed-to-single-stack" // an IP family without a range was left out, or closed
	ErrSettingUnused   safecfg.Code = "setting-unused"           // a setting does not apply to the type
	ErrServerVersion   safecfg.Code = "server-version"           // only some releases accept the value
)

// Paths, as a manifest spells them.
const (
	rangesField = "spec.loadBalancerSourceRanges"
	policyField = "spec.ipFamilyPolicy"
)

func annotationPath(key string) string { return keyOf("metadata.annotations", key) }

// problemsOf restates the server's errors.
func problemsOf(code safecfg.Code, errs ...*field.Error) (problems problem.List) {
	for _, err := range errs {
		detail, remedy, _ := strings.Cut(err.Detail, "; ")
		cause, fallback := field.Error{Type: err.Type, BadValue: err.BadValue, Detail: detail}, "correct the value"
		if _, isList := err.BadValue.([]metav1.OwnerReference); isList {
			cause.BadValue = field.OmitValueType{} // which would be printed as Go, with addresses
		}
		if err.Type == field.ErrorTypeDuplicate {
			fallback = "change or remove one of the two"
		}
		path := strings.Replace(err.Field, "spec.LoadBalancerSourceRanges", rangesField, 1)
		problems.Add(problem.New(code, path, cause.ErrorBody(), cmp.Or(remedy, fallback)))
	}
	return problems
}
