package cpuset_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	sigs "sigs.k8s.io/yaml"

	"github.com/safecfg/safecfg/conformance/internal/rig"
	"github.com/safecfg/safecfg/cpuset"
)

type Profile struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Reserved          cpuset.Set  `json:"reserved"`
	Isolated          cpuset.List `json:"isolated,omitempty"`
}

func (p *Profile) DeepCopyObject() runtime.Object {
	out := &Profile{TypeMeta: p.TypeMeta, ObjectMeta: *p.DeepCopy(), Isolated: p.Isolated}
	p.Reserved.DeepCopyInto(&out.Reserved)
	return out
}

type ProfileList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata"`
	Items           []Profile `json:"items"`
}

func (l *ProfileList) DeepCopyObject() runtime.Object {
	return &ProfileList{TypeMeta: l.TypeMeta, ListMeta: l.ListMeta, Items: slices.Clone(l.Items)}
}

const profileDefinition = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: profiles.example.com}
spec:
  group: example.com
  names: {kind: Profile, plural: profiles}
  scope: Cluster
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            reserved: {type: string}
            isolated:
              type: string
              pattern: '` + cpuset.ListPattern + `'
              x-kubernetes-validations: [{rule: self == oldSelf}]
`

func TestCustomResource(t *testing.T) {
	version := schema.GroupVersion{Group: "example.com", Version: "v1"}
	scheme := runtime.NewScheme()
	scheme.AddKnownTypes(version, &Profile{}, &ProfileList{})
	metav1.AddToGroupVersion(scheme, version)
	c, err := client.New(rig.StartAPIServer(t).Config, client.Options{Scheme: scheme})
	if err != nil {
		t.Fatal(err)
	}
	var definition unstructured.Unstructured
	if err := sigs.Unmarshal([]byte(profileDefinition), &definition); err != nil {
		t.Fatal(err)
	}
	if err := c.Create(t.Context(), &definition); err != nil {
		t.Fatal(err)
	}

	// The server takes a moment to serve a new kind.
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(100 * time.Millisecond) {
		if err := c.List(t.Context(), &ProfileList{}); err == nil {
			break
		} else if time.Now().After(deadline) {
			t.Fatal(err)
		}
	}
	t.Run("a List is not rewritten", func(t *testing.T) { listField(t, c) })
	t.Run("a Set comes to rest", func(t *testing.T) { setField(t, c) })
}

func listField(t *testing.T, c client.Client) {
	apply := func(name, list string) error {
		p := &Profile{ObjectMeta: metav1.ObjectMeta{Name: name}}
		manifest := fmt.Appendf(nil, `{apiVersion: example.com/v1, kind: Profile, metadata: {name: %s}, reserved: "", isolated: %q}`, name, list)
		return c.Patch(t.Context(), p, client.RawPatch(types.ApplyPatchType, manifest), client.FieldOwner("author"))
	}
	if err := errors.Join(apply("good", "0,20"), apply("backwards", "3-1")); err != nil {
		t.Fatal(err)
	}
	for _, list := range []string{"0 1", "010", "0-3,", "x"} {
		if err := apply("refused", list); !apierrors.IsInvalid(err) {
			t.Errorf("the pattern lets %q through: %v", list, err)
		}
	}

	var all ProfileList
	if err := c.List(t.Context(), &all); err != nil || len(all.Items) != 2 {
		t.Fatalf("listed %d, %v", len(all.Items), err)
	}
	for _, p := range all.Items {
		if _, err := p.Isolated.Parse(); (err == nil) != (p.Name == "good") {
			t.Errorf("parsing %s: %v", p.Isolated, err)
		}
		p.Finalizers = []string{"example.com/cleanup"}
		if err := c.Update(t.Context(), &p); err != nil || p.Generation != 1 {
			t.Errorf("adding a finalizer to %s: generation %d, %v", p.Name, p.Generation, err)
		}
	}
	if err := apply("good", "0,20"); err != nil {
		t.Errorf("applying again: %v", err)
	}
}

func setField(t *testing.T, c client.Client) {
	reconcile := func(list string) (controllerutil.OperationResult, error) {
		p := &Profile{ObjectMeta: metav1.ObjectMeta{Name: "worker"}}
		return controllerutil.CreateOrUpdate(t.Context(), c, p, func() error { return p.Reserved.Set(list) })
	}
	for _, step := range []struct {
		list string
		want controllerutil.OperationResult
	}{
		{"3", controllerutil.OperationResultCreated},
		{"3", controllerutil.OperationResultNone},
		{"0,20", controllerutil.OperationResultUpdated},
		{"20 0", controllerutil.OperationResultNone},
	} {
		if got, err := reconcile(step.list); err != nil || got != step.want {
			t.Errorf("reconciling to %s: %s, %v; want %s", step.list, got, err, step.want)
		}
	}

	want := Profile{Reserved: cpuset.MustParse("0,20")}
	var got Profile
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&want)
	if err == nil {
		err = runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &got)
	}
	if err != nil || got.Reserved != want.Reserved {
		t.Errorf("by way of unstructured: %v, %v", got.Reserved, err)
	}
}
