package service

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/safecfg/safecfg/internal/lazy"
	"github.com/safecfg/safecfg/internal/problem"
)

var defaultOwner = sync.OnceValue(func() string {
	info, _ := debug.ReadBuildInfo()
	return programName(info, executable())
})

// executable is also the name that client-go gives the server for managedFields.
func executable() string { return filepath.Base(os.Args[0]) }

var versionInName = lazy.Regexp(`/v\d+(/|$)|[-_]v?\d+\.\d[^/]*$|\.exe$`)

// programName returns the path of the main package, less any version. A program
// that was built from a list of files has none, and is named by its module and file.
func programName(info *debug.BuildInfo, file string) string {
	name := file
	if info != nil && info.Path != "" && info.Path != "command-line-arguments" {
		name = info.Path
	} else if info != nil {
		if i := slices.IndexFunc(info.Deps, func(m *debug.Module) bool { return m.Version == "(devel)" }); i >= 0 {
			name = info.Deps[i].Path + "/" + file
		}
	}
	return versionInName().ReplaceAllString(name, "$1")
}

// hasOtherWriter reports whether Helm, kubectl or another program is known to have
// written the Service's ports.
func hasOtherWriter(svc *corev1.Service) bool {
	return svc.Labels["app.kubernetes.io/managed-by"] == "Helm" || svc.Annotations["meta.helm.sh/release-name"] != "" ||
		svc.Annotations[corev1.LastAppliedConfigAnnotation] != "" ||
		slices.ContainsFunc(svc.ManagedFields, func(e metav1.ManagedFieldsEntry) bool {
			isOther := e.Manager != executable() || e.Operation == metav1.ManagedFieldsOperationApply
			return isOther && e.Subresource == "" && e.FieldsV1 != nil && bytes.Contains(e.FieldsV1.Raw, []byte(`"f:ports"`))
		})
}

// removes reports whether a part that desired does not set is to go: we want it
// absent, or we set it earlier and no other owner wants it.
func (m *merge) removes(key string) bool {
	return m.wantsAbsent(key) || m.owned.sets(key) && !m.othersSet(key)
}

func (m *merge) wantsAbsent(key string) bool { return m.wanted.Fields.digest(key) == absent }

func (m *merge) otherOwners() []string { return slices.Sorted(maps.Keys(m.others)) }

func (m *merge) othersSet(key string) bool {
	for _, e := range m.others {
		if e.Fields.sets(key) {
			return true
		}
	}
	return false
}

// takeFromOthers returns a conflict for each part of which we want another value
// than its owner, or which next would change as a side effect. In case that is
// allowed, the part stops being that owner's.
func (m *merge) takeFromOthers(next *corev1.Service) (conflicts problem.List) {
	if len(m.others) == 0 {
		return nil
	}
	before, after := fieldsOf(&m.live, allowListOf(&m.live), ""), fieldsOf(next, allowListOf(next), "")
	shutsOut := before.digest(rangesKey) == after.digest(rangesKey) && admitsAnyone(&m.live) && !admitsAnyone(next)
	for _, owner := range m.otherOwners() {
		e := m.others[owner]
		e.Fields = slices.DeleteFunc(slices.Clone(e.Fields), func(field string) bool {
			key := field[:max(0, strings.LastIndexByte(field, '='))]
			theirs, ours := e.Fields.digest(key), m.wanted.Fields.digest(key)
			disturbed := before.digest(key) == theirs && after.digest(key) != theirs || theirs != absent && before.sets(key) && !after.sets(key)
			cause, path := "a different value", pathOf(key)
			if key == rangesKey && theirs != absent && shutsOut {
				cause, path = "dual-stack, as all its ranges are of the IP family that would be dropped", policyField
			} else if ours == theirs || ours == "" && !disturbed {
				return false
			}
			conflicts.Add(problem.New(ErrConflict, path, fmt.Sprintf("another owner, %q, asks for %s", owner, cause),
				"ask for the same or leave it to that owner; to take it over, allow "+string(ErrConflict)+" once"))
			return true
		})
		m.others[owner] = e
	}
	return conflicts
}
