package apiserver

import (
	"cmp"
	"strings"
	"unicode"

	corev1 "k8s.io/api/core/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

func (r *review) checkMeta() {
	meta := r.svc.ObjectMeta
	r.checkLabels(meta.Labels, metaPath.Child("labels"))
	meta.Labels = nil
	meta.ManagedFields = nil // the server rewrites them
	if r.old == nil {
		r.checkNewMeta(&meta)
	} else {
		r.checkUpdatedMeta(&meta, r.old.ObjectMeta)
	}

	for i, name := range meta.Finalizers {
		builtIn := name == string(corev1.FinalizerKubernetes) || name == metav1.FinalizerOrphanDependents || name == metav1.FinalizerDeleteDependents
		if !builtIn && !strings.Contains(name, "/") {
			r.add(field.Invalid(metaPath.Child("finalizers").Index(i), name, "is not one of Kubernetes' own finalizers; put a domain before it, as in example.com/cleanup"))
		}
	}

	mode, hasMode := r.svc.Annotations[corev1.AnnotationTopologyMode]
	hints, hasHints := r.svc.Annotations[corev1.DeprecatedAnnotationTopologyAwareHints]
	if hasMode && hasHints && mode != hints {
		r.add(field.Invalid(annotationsPath.Key(corev1.AnnotationTopologyMode), mode,
			"differs from the annotation "+corev1.DeprecatedAnnotationTopologyAwareHints+"; remove that one, which is deprecated"))
	}
}

func (r *review) checkNewMeta(meta *metav1.ObjectMeta) {
	if meta.Name == "" && meta.GenerateName != "" {
		const suffix = "xxxxx" // stands for the server's random one
		meta.Name = meta.GenerateName[:min(len(meta.GenerateName), validation.DNS1035LabelMaxLength-len(suffix))] + suffix
	}
	// An object without a namespace gets that of the request.
	r.addSorted(apivalidation.ValidateObjectMeta(meta, meta.Namespace != "", apivalidation.NameIsDNSLabel, metaPath))
	for _, name := range [][2]string{{"generateName", meta.GenerateName}, {"name", meta.Name}} {
		if strings.IndexFunc(name[1], unicode.IsDigit) == 0 {
			r.addVarying(true, field.Invalid(metaPath.Child(name[0]), name[1], "begins with a digit, which Kubernetes before 1.36 refuses; begin it with a letter"))
		}
	}
}

func (r *review) checkUpdatedMeta(meta *metav1.ObjectMeta, old metav1.ObjectMeta) {
	// The server takes these from the request's address or the stored object.
	meta.Namespace = cmp.Or(meta.Namespace, old.Namespace)
	old.Namespace = cmp.Or(old.Namespace, meta.Namespace)
	meta.UID = cmp.Or(meta.UID, old.UID)
	old.UID = cmp.Or(old.UID, meta.UID)
	meta.ResourceVersion = "current"
	meta.Generation, meta.CreationTimestamp = old.Generation, old.CreationTimestamp
	meta.DeletionTimestamp = cmp.Or(old.DeletionTimestamp, meta.DeletionTimestamp)
	meta.DeletionGracePeriodSeconds = cmp.Or(meta.DeletionGracePeriodSeconds, old.DeletionGracePeriodSeconds)

	r.addSorted(apivalidation.ValidateObjectMetaUpdate(meta, &old, metaPath))
	r.add(apivalidation.ValidateFinalizers(meta.Finalizers, metaPath.Child("finalizers"))...)
}

// checkLabels is apimachinery's, but names a wrong value by its key: it may be a secret.
func (r *review) checkLabels(labels map[string]string, path *field.Path) {
	var errs field.ErrorList
	for key, value := range labels {
		errs = append(errs, metavalidation.ValidateLabelName(key, path)...)
		for _, message := range validation.IsValidLabelValue(value) {
			errs = append(errs, field.Invalid(path, key, "the value of this label is wrong: "+message))
		}
	}
	r.addSorted(errs)
}
