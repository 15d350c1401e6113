package manifest

import (
	"cmp"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/names"
	"github.com/safecfg/safecfg/internal/yamledit"
	"github.com/safecfg/safecfg/manifest/internal/podyaml"
)

// Annotations returns the annotations of the pod.
func (f *File) Annotations() map[string]string {
	annotations := map[string]string{}
	for key, value := range f.current().root.Get("metadata", "annotations").Entries() {
		annotations[key.Text()] = value.Text()
	}
	return annotations
}

// SetAnnotation sets an annotation of the pod. Like any change, that restarts it.
func (f *File) SetAnnotation(key, value string) error {
	switch p := f.current(); {
	case p.root == nil:
		return p.noContainer
	case p.annotation(key).Equal(yamledit.String(value)):
		return nil
	case !names.IsQualified(strings.ToLower(key)):
		return p.root.Problem(safecfg.ErrInvalidValue, "the annotation's key is not one that the kubelet takes", qualifiedNameRemedy)
	}
	return f.editAnnotation(key, func() error { return f.pod.annotate(key, value) })
}

// RemoveAnnotation removes an annotation, if the pod has it.
func (f *File) RemoveAnnotation(key string) error {
	switch p := f.current(); {
	case p.root == nil:
		return p.noContainer
	case p.annotation(key) == nil:
		return nil
	}
	return f.editAnnotation(key, func() error { return podyaml.RemoveTidily(f.pod.annotation(key)) })
}

func (f *File) editAnnotation(key string, call func() error) error {
	if p := f.pod; p.isStatic() && (key == endpointAnnotation || key == etcdAnnotation) {
		if err := p.refuseIdentity(cmp.Or(p.annotation(key), p.root), "the annotation "+key); err != nil {
			return err
		}
	}
	if key == defaultContainer {
		defer f.read()
	}
	return f.file.Doc.Atomically(call)
}

func (p *pod) annotation(key string) *yamledit.Node {
	return p.root.Get("metadata", "annotations", key)
}

func (p *pod) annotate(key, value string) error {
	return p.root.PutPath([]string{"metadata", "annotations", key}, yamledit.String(value))
}

const qualifiedNameRemedy = "use up to 63 letters, digits and - _ . after an optional prefix such as example.com/"
