package service_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/conformance/internal/rig"
	"github.com/safecfg/safecfg/service"
)

const internalAnnotation = "service.beta.kubernetes.io/aws-load-balancer-internal"

func output(t *testing.T, stdin []byte, program string, args ...string) []byte {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(stdin), &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", filepath.Base(program), err, &stderr)
	}
	return out
}

func (c *cluster) get(t *testing.T) *corev1.Service {
	t.Helper()
	live := &corev1.Service{}
	must(t, c.Get(t.Context(), client.ObjectKey{Namespace: "default", Name: "kube-apiserver"}, live))
	return live
}

func portNames(svc *corev1.Service) (names []string) {
	for _, p := range svc.Spec.Ports {
		names = append(names, p.Name)
	}
	slices.Sort(names)
	return names
}

func TestSharing(t *testing.T) {
	c := startCluster(t, newest)
	t.Run("two programs and Helm come to rest", func(t *testing.T) { shareWithHelm(t, c) })
	t.Run("what an applied manifest set stays", func(t *testing.T) { shareWithKubectl(t, c) })
	t.Run("a server-side apply changes the type", func(t *testing.T) { applyEachType(t, c) })
	t.Run("any two owners come to rest or conflict", func(t *testing.T) { shareAnything(t, c) })
}

// Neither this program nor the other names an owner.
func shareWithHelm(t *testing.T, c *cluster) {
	helm := func() {
		output(t, nil, rig.Program(t, "helm", ""), "--kubeconfig", c.Kubeconfig, "upgrade", "--install", "shared", "testdata/chart")
	}
	controller := filepath.Join(t.TempDir(), "controller")
	output(t, nil, "go", "build", "-o", controller, "./testdata/controller")
	other := func(annotation string) {
		live := c.get(t)
		in, err := json.Marshal(live)
		must(t, err)
		if out := output(t, in, controller, annotation); len(out) > 0 {
			live = &corev1.Service{}
			must(t, json.Unmarshal(out, live))
			must(t, c.Update(t.Context(), live, client.FieldOwner("controller")))
		}
	}
	b := apiServer("LoadBalancer")
	b.Meta.Annotations = map[string]string{internalAnnotation: "true"}
	b.Meta.OwnerReferences = []metav1.OwnerReference{{APIVersion: "example.com/v1", Kind: "Cluster", Name: "a", UID: "u", Controller: new(true)}}
	both := func() {
		_, _, err := c.reconcile(t, build(t, b))
		must(t, err)
		other("example.com/scrape")
	}

	helm()
	defer c.remove(t, c.get(t))
	both()
	before := c.writes.Load()
	for range 100 {
		both()
	}
	helm()
	both()
	if writes := c.writes.Load() - before; writes != 0 {
		t.Errorf("%d writes", writes)
	}

	// An upgrade of the other program, under another file name, drops its old key.
	must(t, os.Rename(controller, controller+"-next"))
	controller += "-next"
	other("example.com/probe")
	live := c.get(t)
	got := fmt.Sprint(portNames(live), slices.Sorted(maps.Keys(live.Annotations)), live.Finalizers, len(live.OwnerReferences), live.Spec.LoadBalancerSourceRanges)
	want := "[http https metrics] [example.com/probe example.com/revision meta.helm.sh/release-name meta.helm.sh/release-namespace " +
		service.RecordAnnotation + " " + internalAnnotation + "] [example.com/monitor] 1 [192.0.2.0/24]"
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func shareWithKubectl(t *testing.T, c *cluster) {
	installed := apiServer("LoadBalancer")
	installed.Meta.Annotations, installed.Ports = map[string]string{internalAnnotation: "true"}, []service.ExposedPort{{Name: "http", Port: 80}}
	manifest, err := service.Marshal(build(t, installed))
	must(t, err)
	for _, verb := range [][]string{{"create"}, {"apply"}, {"apply", "--server-side"}} {
		kubectl := func() {
			output(t, manifest, rig.Program(t, "kubectl", ""), append(verb, "--kubeconfig", c.Kubeconfig, "-f", "-")...)
		}
		kubectl()
		_, _, err := c.reconcile(t, build(t, apiServer("LoadBalancer")))
		must(t, err)
		if verb[0] == "apply" {
			kubectl()
		}
		live, changes, err := c.reconcile(t, build(t, apiServer("LoadBalancer")))
		if err != nil || len(changes) > 0 || live.Annotations[internalAnnotation] != "true" || !slices.Equal(portNames(live), []string{"http", "https"}) {
			t.Errorf("after %v: %v, %v\n%s", verb, changes, err, show(live))
		}
		c.remove(t, live)
	}
}

func applyEachType(t *testing.T, c *cluster) {
	services := kubernetes.NewForConfigOrDie(c.Config).CoreV1().Services("default")
	apply := func(ctx context.Context, desired *corev1.Service) (*corev1.Service, error) {
		manifest, err := service.Marshal(desired)
		if err != nil {
			return nil, err
		}
		return services.Patch(ctx, desired.Name, types.ApplyPatchType, manifest, metav1.PatchOptions{FieldManager: "operator"})
	}
	for _, kind := range []corev1.ServiceType{"LoadBalancer", "ClusterIP", "LoadBalancer", "ClusterIP"} {
		b := apiServer(kind)
		b.ExternalTrafficPolicy, b.Class = "Local", "example.com/a"
		live, err := apply(t.Context(), build(t, b))
		must(t, err)
		again, err := apply(t.Context(), build(t, b))
		must(t, err)
		s, isLoadBalancer := live.Spec, kind == "LoadBalancer"
		if s.Type != kind || (len(s.LoadBalancerSourceRanges) > 0) != isLoadBalancer || (s.Ports[0].NodePort != 0) != isLoadBalancer ||
			(len(s.IPFamilies) == 1) != isLoadBalancer || again.ResourceVersion != live.ResourceVersion {
			t.Errorf("as %s the server stored %s", kind, show(again))
		}
	}
	c.remove(t, c.get(t))
}

// shareAnything gives two owners settings that overlap. Each turn is refused or
// accepted by the server, and the third round writes nothing.
func shareAnything(t *testing.T, c *cluster) {
	g := newGenerator()
	var shared int
	for range *cases / 2 {
		a, b := g.builder(), g.builder()
		for _, agree := range []func(){
			func() { b.Type, b.Host = a.Type, a.Host }, func() { b.Selector = nil }, func() { b.Access = service.Unmanaged() },
			func() { b.Ports = []service.ExposedPort{{Name: "other", Port: 9090}} }, func() { b.Meta.Labels = nil },
			func() { b.Routing, b.ExternalTrafficPolicy = a.Routing, "" }, func() { b.ClusterIPs, b.Families = nil, service.Families{} },
		} {
			if g.IntN(5) > 0 {
				agree()
			}
		}
		first, _, errA := a.Build()
		second, _, errB := b.Build()
		if errA != nil || errB != nil {
			continue
		}
		var refused bool
		for turn, desired := range slices.Repeat([]*corev1.Service{first, second}, 3) {
			c.mutator.Owner = fmt.Sprint(turn % 2)
			_, changes, err := c.reconcile(t, desired)
			if p := new(safecfg.Problem); err != nil && !errors.As(err, p) && !isTaken(err) || turn >= 4 && len(changes) > 0 {
				t.Errorf("turn %d: %v, %v\na: %s\nb: %s", turn, changes, err, show(first), show(second))
			}
			refused = refused || err != nil
		}
		if !refused {
			shared++
		}
		c.remove(t, first)
	}
	if t.Logf("%d pairs shared a Service", shared); shared < *cases/20 {
		t.Error("the generator is lopsided")
	}
}
