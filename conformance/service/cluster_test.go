// Package service_test holds the service package to a real kube-apiserver.
package service_test

import (
	"encoding/json"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/conformance/internal/rig"
	"github.com/safecfg/safecfg/service"
)

const older, newest = "1.34.3", "1.37.2"

func TestMain(m *testing.M) {
	log.SetLogger(logr.Discard()) // or controller-runtime complains that it has none
	m.Run()
}

type cluster struct {
	client.Client
	*rig.APIServer
	mutator service.Mutator // with which reconcile works
	writes  atomic.Int64    // requests other than GET
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func startCluster(tb testing.TB, version string, flags ...string) *cluster {
	tb.Helper()
	c := &cluster{APIServer: rig.StartAPIServerOf(tb, version, flags...)}
	config := rest.CopyConfig(c.Config)
	config.WarningHandler = rest.NoWarnings{}
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return roundTripper(func(r *http.Request) (*http.Response, error) {
			if r.Method != http.MethodGet {
				c.writes.Add(1)
			}
			return next.RoundTrip(r)
		})
	})
	var err error
	c.Client, err = client.New(config, client.Options{})
	must(tb, err)
	return c
}

// startClusterWith starts a server that gives out cluster IPs from the ranges.
func startClusterWith(tb testing.TB, version string, ranges ...string) *cluster {
	tb.Helper()
	address := "192.0.2.1"
	if strings.Contains(ranges[0], ":") {
		address = "2001:db8::1" // it must be of the primary family
	}
	return startCluster(tb, version, "--service-cluster-ip-range="+strings.Join(ranges, ","), "--advertise-address="+address)
}

// reconcile does what an operator would, and returns the stored Service.
func (c *cluster) reconcile(tb testing.TB, desired *corev1.Service) (live *corev1.Service, changes []safecfg.Change, err error) {
	live = &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: desired.Name, Namespace: desired.Namespace}}
	_, err = controllerutil.CreateOrUpdate(tb.Context(), c, live, func() (err error) {
		changes, err = c.mutator.Mutate(live, desired)
		return err
	})
	return live, changes, err
}

// remove deletes the Service if there is one, whatever its finalizers.
func (c *cluster) remove(tb testing.TB, svc *corev1.Service) {
	tb.Helper()
	svc = svc.DeepCopy()
	must(tb, client.IgnoreNotFound(c.Delete(tb.Context(), svc)))
	must(tb, client.IgnoreNotFound(c.Patch(tb.Context(), svc, client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"finalizers":null}}`)))))
}

// isTaken reports whether the server holds a cluster IP for an earlier Service,
// which cannot be known offline. Its repair loop can take back one that is just being freed.
func isTaken(err error) bool {
	return err != nil && strings.Contains(err.Error(), "provided IP is already allocated") && !strings.Contains(err.Error(), "10.96.0.1:")
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func show(svc *corev1.Service) string {
	svc = svc.DeepCopy()
	svc.ManagedFields = nil
	data, _ := json.Marshal(svc)
	return string(data[:min(len(data), 1500)])
}
