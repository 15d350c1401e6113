package service

import (
	"net/netip"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/safecfg/safecfg"
)

// Meta names a Service.
type Meta struct {
	Name            string
	Namespace       string
	Labels          map[string]string
	Annotations     map[string]string
	OwnerReferences []metav1.OwnerReference
}

// A Port is a port of a Service that has no node ports.
type Port struct {
	Name        string // needed if the Service has several ports
	Port        int32
	TargetPort  intstr.IntOrString // the pods' port; zero means the same as Port
	Protocol    corev1.Protocol    // empty means TCP
	AppProtocol string
}

// An ExposedPort is a [Port] that can also be open on every node.
type ExposedPort struct {
	Name        string
	Port        int32
	TargetPort  intstr.IntOrString
	Protocol    corev1.Protocol
	AppProtocol string
	NodePort    int32 // zero leaves the choice to the server
}

// Families chooses between IPv4 and IPv6. The zero value is the cluster's
// primary family alone.
type Families struct {
	Policy corev1.IPFamilyPolicy
	Order  []corev1.IPFamily // the primary first
}

// Routing says how a connection finds its pod. The zero value is the server's
// default.
type Routing struct {
	// ClientIPAffinity, if not zero, keeps each client with one pod until it has
	// been idle for this long: whole seconds, up to a day. Kubernetes' usual value
	// is three hours.
	ClientIPAffinity      time.Duration
	InternalTrafficPolicy corev1.ServiceInternalTrafficPolicy
	TrafficDistribution   string
}

// ClusterIP describes a Service with an address inside the cluster.
type ClusterIP struct {
	Meta                     Meta
	Selector                 map[string]string
	Ports                    []Port
	PublishNotReadyAddresses bool
	Families                 Families
	Routing                  Routing
	ClusterIPs               []netip.Addr // empty leaves the choice to the server
	ExternalIPs              []netip.Addr
	ExternalTrafficPolicy    corev1.ServiceExternalTrafficPolicy // only with ExternalIPs

	Validator Validator // the cluster
}

// Build returns the Service, or the reasons why the server would refuse it.
func (b ClusterIP) Build() (*corev1.Service, error) {
	return Dynamic{
		Type: corev1.ServiceTypeClusterIP, Meta: b.Meta, Selector: b.Selector, Ports: exposed(b.Ports),
		PublishNotReadyAddresses: b.PublishNotReadyAddresses, Families: b.Families, Routing: b.Routing,
		ClusterIPs: b.ClusterIPs, ExternalIPs: b.ExternalIPs, ExternalTrafficPolicy: b.ExternalTrafficPolicy,
		Validator: b.Validator,
	}.buildExactly()
}

// Headless describes a Service whose DNS name gives the addresses of its pods.
type Headless struct {
	Meta                     Meta
	Selector                 map[string]string
	Ports                    []Port // may be empty
	PublishNotReadyAddresses bool
	Families                 Families

	Validator Validator // the cluster
}

// Build returns the Service, or the reasons why the server would refuse it.
func (b Headless) Build() (*corev1.Service, error) {
	return Dynamic{
		Type: TypeHeadless, Meta: b.Meta, Selector: b.Selector, Ports: exposed(b.Ports),
		PublishNotReadyAddresses: b.PublishNotReadyAddresses, Families: b.Families, Validator: b.Validator,
	}.buildExactly()
}

// NodePort describes a Service that is also open on a port of every node.
type NodePort struct {
	Meta                     Meta
	Selector                 map[string]string
	Ports                    []ExposedPort
	PublishNotReadyAddresses bool
	Families                 Families
	Routing                  Routing
	ClusterIPs               []netip.Addr // empty leaves the choice to the server
	ExternalIPs              []netip.Addr
	ExternalTrafficPolicy    corev1.ServiceExternalTrafficPolicy

	Validator Validator // the cluster
}

// Build returns the Service, or the reasons why the server would refuse it.
func (b NodePort) Build() (*corev1.Service, error) {
	return Dynamic{
		Type: corev1.ServiceTypeNodePort, Meta: b.Meta, Selector: b.Selector, Ports: b.Ports,
		PublishNotReadyAddresses: b.PublishNotReadyAddresses, Families: b.Families, Routing: b.Routing,
		ClusterIPs: b.ClusterIPs, ExternalIPs: b.ExternalIPs, ExternalTrafficPolicy: b.ExternalTrafficPolicy,
		Validator: b.Validator,
	}.buildExactly()
}

// LoadBalancer describes a Service behind an external load balancer.
type LoadBalancer struct {
	Meta                     Meta
	Selector                 map[string]string
	Ports                    []ExposedPort
	PublishNotReadyAddresses bool
	Families                 Families
	Routing                  Routing
	ClusterIPs               []netip.Addr // empty leaves the choice to the server
	ExternalIPs              []netip.Addr
	ExternalTrafficPolicy    corev1.ServiceExternalTrafficPolicy

	// Access says who may connect to the load balancer. It must be set.
	Access Access

	// NoNodePorts closes the node ports, which Access never covers, except those
	// that Ports or another owner names. The load balancer must then route to pods
	// directly.
	NoNodePorts bool

	Class               string     // the implementation; empty means the cluster's default
	LoadBalancerIP      netip.Addr // most implementations prefer an annotation of their own
	HealthCheckNodePort int32      // only with the external traffic policy Local

	Validator Validator // the cluster
}

// Build returns the Service and any warnings, or the reasons why the server would
// refuse it or its allow-list would fail open.
func (b LoadBalancer) Build() (*corev1.Service, []safecfg.Problem, error) {
	d := Dynamic{
		Type: corev1.ServiceTypeLoadBalancer, Meta: b.Meta, Selector: b.Selector, Ports: b.Ports,
		PublishNotReadyAddresses: b.PublishNotReadyAddresses, Families: b.Families, Routing: b.Routing,
		ClusterIPs: b.ClusterIPs, ExternalIPs: b.ExternalIPs, ExternalTrafficPolicy: b.ExternalTrafficPolicy,
		Access: b.Access, NoNodePorts: b.NoNodePorts, Class: b.Class, LoadBalancerIP: b.LoadBalancerIP,
		HealthCheckNodePort: b.HealthCheckNodePort, Validator: b.Validator,
	}
	return d.finish(d.draft(), nil)
}

// ExternalName describes a Service that is a DNS alias.
type ExternalName struct {
	Meta  Meta
	Host  string // the name that the Service stands for
	Ports []Port // may be empty

	Validator Validator // the cluster
}

// Build returns the Service, or the reasons why the server would refuse it.
func (b ExternalName) Build() (*corev1.Service, error) {
	return Dynamic{
		Type: corev1.ServiceTypeExternalName, Meta: b.Meta, Host: b.Host, Ports: exposed(b.Ports), Validator: b.Validator,
	}.buildExactly()
}

func exposed(ports []Port) []ExposedPort {
	out := make([]ExposedPort, len(ports))
	for i, p := range ports {
		out[i] = ExposedPort{Name: p.Name, Port: p.Port, TargetPort: p.TargetPort, Protocol: p.Protocol, AppProtocol: p.AppProtocol}
	}
	return out
}
