package service_test

import (
	"bytes"
	"fmt"
	"net/netip"
	"testing"
	"text/template"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/safecfg/safecfg/service"
)

// sized describes a LoadBalancer with n ports, ranges, labels and annotations.
func sized(n int) (service.Dynamic, []netip.Prefix) {
	b := service.Dynamic{
		Type:     corev1.ServiceTypeLoadBalancer,
		Meta:     service.Meta{Name: "kube-apiserver", Namespace: "default", Labels: map[string]string{}, Annotations: map[string]string{}},
		Selector: map[string]string{"app": "kube-apiserver"},
	}
	var ranges []netip.Prefix
	for i := range n {
		b.Meta.Labels[fmt.Sprint("example.com/label-", i)] = "control-plane"
		b.Meta.Annotations[fmt.Sprint("example.com/note-", i)] = "nlb"
		b.Ports = append(b.Ports, service.ExposedPort{Name: fmt.Sprint("port-", i), Port: int32(6443 + i)})
		ranges = append(ranges, netip.PrefixFrom(netip.AddrFrom4([4]byte{10, byte(i), 0, 0}), 16))
	}
	b.Access = service.Only(ranges...)
	return b, ranges
}

var sizes = []struct {
	name string
	n    int
}{{"1-port", 1}, {"4-ports", 4}, {"50-ports", 50}}

func run(b *testing.B, name string, work func() error) {
	b.Run(name, func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			if err := work(); err != nil {
				b.Fatal(err)
			}
		}
	})
}

func BenchmarkValidateService(b *testing.B) {
	c := startCluster(b, older)
	for _, size := range sizes {
		settings, _ := sized(size.n)
		svc := build(b, settings)
		run(b, size.name+"/safecfg", func() error { return service.Validate(svc).ToAggregate() })
		run(b, size.name+"/server-dry-run", func() error { return c.Create(b.Context(), svc.DeepCopy(), client.DryRunAll) })
	}
}

const serviceTemplate = `apiVersion: v1
kind: Service
metadata:
  name: {{.Meta.Name}}
  namespace: {{.Meta.Namespace}}
  labels:
{{- range $key, $value := .Meta.Labels}}
    {{$key}}: {{$value}}
{{- end}}
  annotations:
{{- range $key, $value := .Meta.Annotations}}
    {{$key}}: {{$value}}
{{- end}}
spec:
  type: {{.Type}}
  selector:
{{- range $key, $value := .Selector}}
    {{$key}}: {{$value}}
{{- end}}
  ports:
{{- range .Ports}}
  - name: {{.Name}}
    port: {{.Port}}
{{- end}}
{{- if .Ranges}}
  ipFamilyPolicy: SingleStack
  ipFamilies: [IPv4]
  loadBalancerSourceRanges:
{{- range .Ranges}}
  - {{.}}
{{- end}}
{{- end}}
`

// BenchmarkReconcileService times a reconcile that finds nothing to do. The peers
// only make the desired Service: they neither validate nor compare it.
func BenchmarkReconcileService(b *testing.B) {
	c := startCluster(b, older)
	parsed := template.Must(template.New("service").Parse(serviceTemplate))
	compare := func(input string, settings service.Dynamic, ranges []netip.Prefix) {
		live, _, err := c.reconcile(b, build(b, settings))
		must(b, err)
		run(b, input+"/safecfg", func() error {
			desired, _, err := settings.Build()
			if err != nil {
				return err
			}
			changes, err := service.Mutate(live, desired)
			if len(changes) > 0 {
				return fmt.Errorf("changes: %v", changes)
			}
			return err
		})

		data := struct {
			service.Dynamic
			Ranges []netip.Prefix
		}{settings, ranges}
		render := func(decode func([]byte, *corev1.Service) error) func() error {
			return func() error {
				var text bytes.Buffer
				if err := parsed.Execute(&text, data); err != nil {
					return err
				}
				return decode(text.Bytes(), &corev1.Service{})
			}
		}
		run(b, input+"/template+sigs-yaml", render(func(text []byte, svc *corev1.Service) error { return yaml.Unmarshal(text, svc) }))
		decoder := scheme.Codecs.UniversalDeserializer()
		run(b, input+"/template+client-go", render(func(text []byte, svc *corev1.Service) error {
			_, _, err := decoder.Decode(text, nil, svc)
			return err
		}))
	}
	for _, size := range sizes {
		settings, ranges := sized(size.n)
		compare(size.name, settings, ranges)
		settings.Access = service.Everyone()
		compare(size.name+"-everyone", settings, nil)
	}
}
