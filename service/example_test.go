package service_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/netip"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/safecfg/safecfg/service"
)

func Example() {
	svc, _, err := service.LoadBalancer{
		Meta:     service.Meta{Name: "api", Namespace: "prod"},
		Selector: map[string]string{"app": "api"},
		Ports:    []service.ExposedPort{{Port: 6443}},
		Access:   service.Only(netip.MustParsePrefix("192.0.2.0/24")),
	}.Build()
	if err != nil {
		log.Fatal(err)
	}
	manifest, err := service.Marshal(svc)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(string(manifest))
	// Output:
	// apiVersion: v1
	// kind: Service
	// metadata:
	//   name: api
	//   namespace: prod
	// spec:
	//   ipFamilies:
	//   - IPv4
	//   ipFamilyPolicy: SingleStack
	//   loadBalancerSourceRanges:
	//   - "192.0.2.0/24"
	//   ports:
	//   - port: 6443
	//     targetPort: 6443
	//   selector:
	//     app: api
	//   type: LoadBalancer
}

// An allow-list never covers node ports. If the load balancer can route to pods
// directly, close them.
func ExampleLoadBalancer_noNodePorts() {
	svc, _, err := service.LoadBalancer{
		Meta:        service.Meta{Name: "api"},
		Ports:       []service.ExposedPort{{Port: 6443}},
		Access:      service.Only(netip.MustParsePrefix("192.0.2.0/24")),
		NoNodePorts: true,
	}.Build()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(*svc.Spec.AllocateLoadBalancerNodePorts)
	// Output: false
}

func ExampleDynamic() {
	for _, kind := range []corev1.ServiceType{"LoadBalancer", "ClusterIP", "NodePort"} {
		svc, warnings, err := service.Dynamic{
			Type:   kind,
			Meta:   service.Meta{Name: "api"},
			Ports:  []service.ExposedPort{{Port: 6443}},
			Access: service.Only(netip.MustParsePrefix("192.0.2.0/24")),
		}.Build()
		if errors.Is(err, service.ErrFailsOpen) {
			fmt.Println(kind, "cannot enforce the list")
		} else if err == nil {
			fmt.Println(kind, svc.Spec.LoadBalancerSourceRanges, "warnings:", len(warnings))
		}
	}
	// Output:
	// LoadBalancer [192.0.2.0/24] warnings: 0
	// ClusterIP [] warnings: 1
	// NodePort cannot enforce the list
}

func ExampleParseRanges() {
	_, err := service.ParseRanges("10.0.0.0/8", "192.0.2.1")
	fmt.Println(err)
	// Output: spec.loadBalancerSourceRanges[1]: "192.0.2.1" is an address, not a range; write 192.0.2.1/32 [invalid-value]
}

func ExampleValidate() {
	svc := &corev1.Service{}
	svc.Name = "api"
	svc.Spec.Ports = []corev1.ServicePort{{Port: 6443}}
	svc.Spec.LoadBalancerSourceRanges = []string{"192.0.2.0/24"}
	fmt.Println(service.Validate(svc).ToAggregate())
	// Output: spec.LoadBalancerSourceRanges: Forbidden: may only be used when `type` is 'LoadBalancer'; remove it, or change the type
}

func ExampleMutator() {
	const internal = "networking.gke.io/load-balancer-type"
	settings := service.LoadBalancer{
		Meta:   service.Meta{Name: "api", Annotations: map[string]string{internal: "Internal"}},
		Ports:  []service.ExposedPort{{Port: 6443}},
		Access: service.Everyone(),
	}
	live, _, _ := settings.Build()
	settings.Meta.Annotations = nil
	desired, _, _ := settings.Build()

	_, err := service.Mutate(live, desired)
	fmt.Println(errors.Is(err, service.ErrWidensAccess))

	mutator := service.Mutator{Validator: service.Validator{Release: "1.37"}}
	mutator.Allow(service.ErrWidensAccess)
	changes, err := mutator.Mutate(live, desired)
	warnings := mutator.Warnings()
	fmt.Println(changes, len(warnings), err)
	// Output:
	// true
	// [- metadata.annotations[networking.gke.io/load-balancer-type]: Internal (widens access)] 1 <nil>
}

func ExampleMutate() {
	live := &corev1.Service{} // as read from the cluster
	live.Name = "api"
	live.Spec.Type = corev1.ServiceTypeNodePort
	live.Spec.ClusterIP = "10.96.0.5"
	live.Spec.Ports = []corev1.ServicePort{{Port: 6443, NodePort: 31000}}

	desired, err := service.NodePort{
		Meta:  service.Meta{Name: "api"},
		Ports: []service.ExposedPort{{Name: "https", Port: 6443}},
	}.Build()
	if err != nil {
		log.Fatal(err)
	}
	for range 2 {
		changes, err := service.Mutate(live, desired)
		fmt.Println(changes, err)
	}
	// Output:
	// [~ spec.ports: 6443:31000/TCP to 6443 -> https 6443:31000/TCP to 6443] <nil>
	// [] <nil>
}

// printer stands where client-go's CoreV1().Services(namespace) would.
type printer struct{}

func (printer) Patch(_ context.Context, name string, kind types.PatchType, _ []byte, options metav1.PatchOptions) (*corev1.Service, error) {
	fmt.Println(name, kind, options.FieldManager)
	return &corev1.Service{}, nil
}

func ExampleMarshal_serverSideApply() {
	var services printer
	apply := func(ctx context.Context, desired *corev1.Service) (*corev1.Service, error) {
		manifest, err := service.Marshal(desired)
		if err != nil {
			return nil, err
		}
		return services.Patch(ctx, desired.Name, types.ApplyPatchType, manifest, metav1.PatchOptions{FieldManager: "operator"})
	}

	desired, err := service.ClusterIP{Meta: service.Meta{Name: "api"}, Ports: []service.Port{{Port: 6443}}}.Build()
	if err == nil {
		_, err = apply(context.Background(), desired)
	}
	if err != nil {
		log.Fatal(err)
	}
	// Output: api application/apply-patch+yaml operator
}
