package service_test

import (
	"encoding/json"
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/yaml"

	"github.com/safecfg/safecfg/service"
)

// Clusters hold what the files in testdata do. If a test of one fails, change the
// code and not the file.
func fixture(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(string(data))
}

func TestTheFirstOwnerAdoptsAVersion1RecordWhole(t *testing.T) {
	live := &corev1.Service{} // as the first release's Mutate left it
	if err := yaml.UnmarshalStrict([]byte(fixture(t, "service-v1.json")), live); err != nil {
		t.Fatal(err)
	}
	same, bare := live.DeepCopy(), svc(t, spec("type: LoadBalancer, ports: [{name: https, port: 443}]"))
	delete(same.Labels, "theirs")
	const dropped = `- metadata.labels[app]: web
		- metadata.labels[tier]: <redacted>
		- metadata.annotations[example.com/note]: <redacted>
		- metadata.finalizers: example.com/cleanup
		- metadata.ownerReferences: example.com/v1 App web (0b5c6f0e-6c2f-4f5b-9d55-3f1f4f0a7c11)
		- spec.selector: app=web
		~ spec.ports: http 80/TCP to 80, https 443/TCP to 443 -> https 443/TCP to 443
		- spec.publishNotReadyAddresses: true`

	first := &service.Mutator{Owner: "first"}
	expectChanges(t, first, live.DeepCopy(), bare, dropped)

	// In two steps, the first changes only the record, and a second owner adopts nothing.
	expectChanges(t, first, live, same, "")
	expectChanges(t, &service.Mutator{Owner: "second"}, live, bare, "")
	expectChanges(t, first, live, bare, dropped)
}

func TestEveryMemberOfAVersion1RecordIsRead(t *testing.T) {
	live := svc(t, `metadata: {labels: {app: a, tier: b}, annotations: {example.com/note: c}, finalizers: [example.com/cleanup],
		ownerReferences: [{apiVersion: v1, kind: K, name: o, uid: 0b5c6f0e-6c2f-4f5b-9d55-3f1f4f0a7c11}]}, `+spec(liveLB+listed+"loadBalancerClass: c"))
	live.Annotations[service.RecordAnnotation] = fixture(t, "record-v1.json")
	if _, err := mutate(t, live, svc(t, spec(wantLB))); !errors.Is(err, service.ErrWidensAccess) {
		t.Errorf("dropping the class, which takes a new Service, gave %v", err)
	}
	_, err := mutate(t, live, svc(t, spec(port+"type: NodePort")))
	if n := len(live.Labels) + len(live.Annotations) + len(live.Finalizers) + len(live.OwnerReferences); err != nil || n != 1 {
		t.Errorf("%v, and left %v", err, live.ObjectMeta)
	}
}

func TestADesiredServiceOfTheFirstReleaseAdoptsTheLivePorts(t *testing.T) {
	record := owning(`"access":"everyone"`, "")
	expectChanges(t, new(service.Mutator), svc(t, record+spec("ports: [{name: web, port: 80}, {name: old, port: 81}]")), svc(t, record+spec(web)),
		"~ spec.ports: web 80/TCP to 80, old 81/TCP to 81 -> web 80/TCP to 80")
}

func TestAVersion1RecordFromAManifestIsNotAdopted(t *testing.T) {
	live := svc(t, owning(`"annotations":["a"]`, "a: b")+spec(port))
	applied, _ := json.Marshal(live)
	live.Annotations[corev1.LastAppliedConfigAnnotation] = string(applied)
	expectChanges(t, new(service.Mutator), live, svc(t, spec(port)), "")
}

// Owners built from different releases compare these keys and digests.
func TestVersion2IsWrittenAsItWas(t *testing.T) {
	desired, _, err := service.LoadBalancer{
		Meta: service.Meta{
			Name: "a", Labels: map[string]string{"app": "a"}, Annotations: map[string]string{"example.com/note": "n"},
			OwnerReferences: []metav1.OwnerReference{{APIVersion: "example.com/v1", Kind: "App", Name: "web", UID: "u", Controller: ptr.To(true)}},
		},
		Selector: map[string]string{"app": "a", "tier": "b"}, PublishNotReadyAddresses: true,
		Ports:      []service.ExposedPort{{Port: 80, NodePort: 30080, AppProtocol: "http"}},
		Families:   service.Families{Policy: "PreferDualStack", Order: []corev1.IPFamily{"IPv4"}},
		Routing:    service.Routing{ClientIPAffinity: time.Minute, InternalTrafficPolicy: "Local", TrafficDistribution: "PreferClose"},
		ClusterIPs: addrs("10.96.0.5"), ExternalIPs: addrs("192.0.2.9"), ExternalTrafficPolicy: "Local",
		Access: only("10.0.0.0/8", "192.0.2.0/24").EnforcedElsewhere(), NoNodePorts: true, Class: "c",
		LoadBalancerIP: addrs("192.0.2.5")[0], HealthCheckNodePort: 30081,
	}.Build()
	if err != nil {
		t.Fatal(err)
	}
	desired.Finalizers = []string{"example.com/cleanup"}
	live := &corev1.Service{}
	if _, err := (&service.Mutator{Owner: "example.com/operator", Absent: service.Absent{Labels: []string{"old"}}}).Mutate(live, desired); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(fixture(t, "record-v2.json"), live.Annotations[service.RecordAnnotation]); diff != "" {
		t.Error(diff)
	}
}

func TestWhatALaterReleaseRecordedIsKept(t *testing.T) {
	for _, record := range []string{`{"version":1,"later":[1]}`, `{"version":2,"later":[1],"owners":{"b":{"fields":"later[a]=1"}}}`} {
		live := svc(t, "metadata: {annotations: {safecfg/owned: '"+record+"'}}, "+spec(port))
		expectChanges(t, new(service.Mutator), live, svc(t, spec(port)), "")
		if got := live.Annotations[service.RecordAnnotation]; strings.Count(got, "later") != strings.Count(record, "later") || !strings.Contains(got, `"version":2`) {
			t.Errorf("%s became %s", record, got)
		}
	}
}

var damagedRecords = []string{
	``, `null`, `{"version":1,"labels":["a"`, `{"labels":["a"]}`, `{"version":1,"labels":["a"],"spec":7}`, `{"version":2,"owners":["a"]}`,
}

func TestADamagedRecordRemovesNothing(t *testing.T) {
	for _, record := range damagedRecords {
		var mu service.Mutator
		live := svc(t, "metadata: {labels: {a: b}, annotations: {safecfg/owned: '"+record+"'}}, "+spec(port))
		if _, err := mu.Mutate(live, svc(t, spec(port))); err != nil || live.Labels["a"] != "b" || len(mu.Warnings()) != 1 || mu.Warnings()[0].Code != service.ErrRecord {
			t.Errorf("%s: %v, %v, labels %v", record, err, mu.Warnings(), live.Labels)
		}
	}
}

// Whatever the live record says, Mutate fails or comes to rest.
func FuzzRecord(f *testing.F) {
	for _, record := range append(damagedRecords, fixture(f, "record-v1.json"), fixture(f, "record-v2.json")) {
		f.Add(record)
	}
	f.Fuzz(func(t *testing.T, record string) {
		live := svc(t, "metadata: {labels: {app: a}}, "+spec(liveLB+listed))
		live.Annotations = map[string]string{service.RecordAnnotation: record}
		mu := &service.Mutator{Owner: "a"}
		mu.Allow(service.ErrConflict)
		if _, err := mutateWith(t, mu, live, svc(t, spec(wantLB))); err == nil && len(live.Spec.LoadBalancerSourceRanges) == 0 {
			t.Error("the allow-list is gone")
		}
	})
}
