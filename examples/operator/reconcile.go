package main

import (
	"context"
	"errors"
	"fmt"
	"io"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/safecfg/safecfg/service"
)

// A controlPlane is the custom resource that the operator serves.
type controlPlane struct {
	Namespace    string
	Publishing   string   // "LoadBalancer", "NodePort" or "Route"
	AllowedCIDRs []string // nil admits everyone
	Release      string   // of Kubernetes, as in 1.34
	ExtraArgs    []string // the tenant's, for the API server
}

// services is the part of client-go's CoreV1().Services(namespace) that we use.
type services interface {
	Get(context.Context, string, metav1.GetOptions) (*corev1.Service, error)
	Create(context.Context, *corev1.Service, metav1.CreateOptions) (*corev1.Service, error)
	Update(context.Context, *corev1.Service, metav1.UpdateOptions) (*corev1.Service, error)
}

// reconcile makes the API server's Service follow cp, and logs what that took.
func reconcile(ctx context.Context, client services, cp controlPlane, log io.Writer) error {
	desired, err := desiredService(cp, log)
	if err != nil {
		return err
	}

	// With controller-runtime, call Mutate from CreateOrUpdate's callback instead.
	live, err := client.Get(ctx, desired.Name, metav1.GetOptions{})
	missing := apierrors.IsNotFound(err)
	if missing {
		live = &corev1.Service{}
	} else if err != nil {
		return err
	}
	changes, err := service.Mutate(live, desired)
	switch {
	case errors.Is(err, service.ErrNeedsRecreate):
		// A new Service has a new address, so leave that decision to a person.
		return fmt.Errorf("not replacing the live Service: %w", err)
	case err != nil:
		return err
	case len(changes) == 0:
		fmt.Fprintln(log, "no change")
		return nil
	case missing:
		_, err = client.Create(ctx, live, metav1.CreateOptions{})
	default:
		_, err = client.Update(ctx, live, metav1.UpdateOptions{})
	}
	if err != nil {
		return err
	}
	for _, change := range changes {
		fmt.Fprintln(log, change)
	}
	return nil
}

func desiredService(cp controlPlane, log io.Writer) (*corev1.Service, error) {
	kind := corev1.ServiceType(cp.Publishing)
	if cp.Publishing == "Route" {
		kind = corev1.ServiceTypeClusterIP // a router stands in front of it
	}
	access := service.Everyone()
	if cp.AllowedCIDRs != nil {
		ranges, err := service.ParseRanges(cp.AllowedCIDRs...)
		if err != nil {
			return nil, err
		}
		access = service.Only(ranges...)
	}

	desired, warnings, err := service.Dynamic{
		Type:     kind,
		Meta:     service.Meta{Name: "kube-apiserver", Namespace: cp.Namespace},
		Selector: map[string]string{"app": "kube-apiserver"},
		Ports:    []service.ExposedPort{{Name: "https", Port: 6443}},
		Families: service.Families{Policy: corev1.IPFamilyPolicyPreferDualStack},
		Access:   access,
	}.Build()
	for _, warning := range warnings {
		fmt.Fprintln(log, "warning:", warning)
	}
	return desired, err
}
