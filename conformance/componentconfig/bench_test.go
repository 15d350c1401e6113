package componentconfig

import (
	"bytes"
	"errors"
	"os"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kubelet "k8s.io/kubelet/config/v1beta1"
	"sigs.k8s.io/yaml"

	"github.com/safecfg/safecfg/componentconfig"
)

func stockKubelet(t testing.TB) []byte {
	data, err := os.ReadFile("testdata/kubelet.yaml") // as kubeadm 1.37 writes it
	must(t, err)
	return data
}

func TestUpstreamsStructIsReadAndOverlaid(t *testing.T) {
	data := stockKubelet(t)
	var ours, theirs kubelet.KubeletConfiguration
	f, err := componentconfig.Parse(data)
	must(t, err, f.Get("", &ours), f.Set("", ours), f.Overlay("", &ours))
	if changes := f.Changes(); len(changes) > 0 {
		t.Errorf("setting what was read made the changes %v", changes)
	}
	must(t, f.Overlay("", kubelet.KubeletConfiguration{MaxPods: 250, SyncFrequency: metav1.Duration{Duration: time.Minute}, FailSwapOn: new(bool)}))
	data, err = f.Bytes()
	must(t, err, yaml.UnmarshalStrict(data, &theirs))
	if len(f.Changes()) != 3 || theirs.MaxPods != 250 || theirs.SyncFrequency.Duration != time.Minute || *theirs.FailSwapOn {
		t.Errorf("got the changes %v", f.Changes())
	}
}

// Each contender reads the kubelet's file, sets a field, and writes it. Only safecfg
// checks the result.
func BenchmarkSetOneKubeletField(b *testing.B) {
	data := stockKubelet(b)
	for _, c := range []struct {
		name string
		set  func() ([]byte, error)
	}{
		{"safecfg", func() ([]byte, error) {
			f, err := componentconfig.Parse(data)
			if err := errors.Join(err, f.Set("maxPods", 250)); err != nil {
				return nil, err
			}
			return f.Bytes()
		}},
		{"sigs-typed", func() ([]byte, error) {
			var config kubelet.KubeletConfiguration
			if err := yaml.Unmarshal(data, &config); err != nil {
				return nil, err
			}
			config.MaxPods = 250
			return yaml.Marshal(&config)
		}},
	} {
		b.Run("kubeadm-1.37/"+c.name, func(b *testing.B) {
			if out, err := c.set(); err != nil || !bytes.Contains(out, []byte("maxPods: 250")) {
				b.Fatalf("%v\n%s", err, out)
			}
			b.ReportAllocs()
			for b.Loop() {
				_, _ = c.set()
			}
		})
	}
}
