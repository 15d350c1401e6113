package upstream

import (
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"time"

	cadvisor "github.com/google/cadvisor/lib/model"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	cliflag "k8s.io/component-base/cli/flag"
	"k8s.io/klog/v2"
	kubeletconfig "k8s.io/kubernetes/pkg/kubelet/apis/config"
	"k8s.io/kubernetes/pkg/kubelet/cm"
	"k8s.io/kubernetes/pkg/kubelet/cm/cpumanager"
	"k8s.io/kubernetes/pkg/kubelet/cm/memorymanager"
	"k8s.io/kubernetes/pkg/kubelet/cm/topologymanager"
	"k8s.io/kubernetes/pkg/kubelet/logs"
	"k8s.io/utils/cpuset"
)

// machine has two cores of two threads.
var machine = &cadvisor.MachineInfo{NumCores: 4, NumSockets: 1, Topology: []cadvisor.Node{
	{Memory: 64 << 30, Cores: []cadvisor.Core{{Threads: []int{0, 2}}, {Id: 1, Threads: []int{1, 3}}}},
}}

// judgeKubeletParts makes those parts of a kubelet that its validator does not speak
// for. None of them is started, so the host is not touched.
func judgeKubeletParts(data []byte, dir string) error {
	c, err := decode[*kubeletconfig.KubeletConfiguration](*kubeletCodecs, data)
	if err != nil {
		return err
	}
	reserved := corev1.ResourceList{}
	for _, list := range []map[string]string{c.KubeReserved, c.SystemReserved} {
		for name, text := range list {
			amount, err := resource.ParseQuantity(text)
			if err != nil {
				return err
			}
			amount.Add(reserved[corev1.ResourceName(name)])
			reserved[corev1.ResourceName(name)] = amount
		}
	}
	cpus, _ := cpuset.Parse(c.ReservedSystemCPUs) // which the validator has read
	if !cpus.IsEmpty() {
		reserved[corev1.ResourceCPU] = *resource.NewQuantity(int64(cpus.Size()), resource.DecimalSI)
	}
	var silent klog.Logger
	topology, err := topologymanager.NewManager(silent, machine.Topology, c.TopologyManagerPolicy, c.TopologyManagerScope, nil)
	if err != nil {
		return err
	}
	_, cpuErr := cpumanager.NewManager(silent, c.CPUManagerPolicy, c.CPUManagerPolicyOptions, time.Second, machine, cpus, reserved, dir, topology)
	_, memoryErr := memorymanager.NewManager(silent, c.MemoryManagerPolicy, machine, reserved, c.ReservedMemory, dir, topology)
	_, qosErr := cm.ParseQOSReserved(c.QOSReserved)
	_, logErr := logs.NewContainerLogManager(nil, nil, c.ContainerLogMaxSize, int(c.ContainerLogMaxFiles), 1, c.ContainerLogMonitorInterval)
	return errors.Join(cpuErr, memoryErr, qosErr, logErr, judgeTLS(c))
}

// judgeTLS asks net/http, with which the kubelet serves, whether it takes the cipher suites.
func judgeTLS(c *kubeletconfig.KubeletConfiguration) error {
	suites, _ := cliflag.TLSCipherSuites(c.TLSCipherSuites) // judgeKubelet has read both
	version, _ := cliflag.TLSVersion(c.TLSMinVersion)
	server := http.Server{TLSConfig: &tls.Config{CipherSuites: suites, MinVersion: version, Certificates: []tls.Certificate{{}}}}
	if err := server.ServeTLS(closedListener{}, "", ""); !errors.Is(err, net.ErrClosed) {
		return err
	}
	return nil
}

type closedListener struct{}

func (closedListener) Accept() (net.Conn, error) { return nil, net.ErrClosed }
func (closedListener) Close() error              { return nil }
func (closedListener) Addr() net.Addr            { return &net.TCPAddr{} }
