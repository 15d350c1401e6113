package node

import (
	"fmt"
	"maps"
	"net/netip"
	"os"
	"slices"
	"strings"

	"github.com/safecfg/safecfg/componentconfig"
	"github.com/safecfg/safecfg/controlplane"
	"github.com/safecfg/safecfg/cpuset"
	"github.com/safecfg/safecfg/internal/lazy"
	"github.com/safecfg/safecfg/internal/problem"
)

var flagInText = lazy.Regexp(`--([\w-]+)(?:=|[ \t]+)([^\s"'-][^\s"']*)`)

// kubeletFlagsIn returns the flags in one of systemd's environment files.
func (s *state) kubeletFlagsIn(name string) map[string]string {
	flags := map[string]string{}
	data, _ := s.bytes(s.path(name))
	for line := range strings.FieldsFuncSeq(string(data), func(r rune) bool { return r == '\n' || r == '\r' }) {
		if !strings.HasPrefix(strings.TrimSpace(line), "#") {
			for _, match := range flagInText().FindAllStringSubmatch(line, -1) {
				flags[match[1]] = match[2]
			}
		}
	}
	return flags
}

// kubeletFlags returns those that the kubelet is started with.
func (s *state) kubeletFlags() map[string]string {
	flags := map[string]string{}
	for _, name := range kubeletFlagFiles() {
		maps.Copy(flags, s.kubeletFlagsIn(name))
	}
	return flags
}

// A setting is a value, and the file that has it.
type setting struct{ file, value string }

// kubeletFlag returns a flag from each file that has it, kubeadm's among them.
func (s *state) kubeletFlag(flag string) []setting {
	configured, _ := s.config.KubeletFlag(flag)
	settings := []setting{{s.kubeadm, configured}}
	for _, name := range kubeletFlagFiles() {
		settings = append(settings, setting{s.path(name), s.kubeletFlagsIn(name)[flag]})
	}
	return slices.DeleteFunc(settings, func(v setting) bool { return v.value == "" })
}

// kubeletConfigs returns the kubelet's file, and then its drop-ins.
func (s *state) kubeletConfigs() []string {
	names, dir := []string{kubeletConfig}, s.kubeletFlags()["config-dir"]
	if dir == "" {
		return names
	}
	entries, _ := os.ReadDir(s.path(dir)) // the change may be making it
	var dropIns []string
	for _, entry := range entries {
		dropIns = append(dropIns, dir+"/"+entry.Name())
	}
	for _, w := range s.writes {
		if name, ok := below(s.path(dir), w.Path); ok {
			dropIns = append(dropIns, dir+"/"+name)
		}
	}
	slices.Sort(dropIns)
	return append(names, slices.DeleteFunc(slices.Compact(dropIns), func(name string) bool { return !strings.HasSuffix(name, ".conf") })...)
}

// kubelet returns the kubelet's configuration with its drop-ins, or nil.
func (s *state) kubelet() *componentconfig.File {
	var files []*componentconfig.File
	for _, name := range s.kubeletConfigs() {
		if f := parse(s, s.path(name), componentconfig.Parse); f != nil {
			files = append(files, f)
		}
	}
	switch len(files) {
	case 0:
		return nil
	case 1:
		return files[0]
	}
	merged, err := componentconfig.Merge(files[0], files[1:]...)
	s.report(in(s.path(kubeletConfig), problem.Of(err))...)
	return merged
}

func (s *state) checkKubelet() {
	f, file, server := s.kubelet(), s.path(kubeletConfig), s.pod(controlplane.APIServer)
	if f != nil {
		s.describeReader(f)
		s.report(in(file, f.Check())...)
	}

	// A cache of DNS on the node has a link-local address.
	services := server.prefixes("service-cluster-ip-range")
	for _, text := range get[[]string](f, "clusterDNS") {
		dns, _ := netip.ParseAddr(text)
		if services != nil && dns.IsGlobalUnicast() && !slices.ContainsFunc(services, func(p netip.Prefix) bool { return p.Contains(dns) }) {
			s.warn(problemIn(file, "clusterDNS", ErrDisagreement, fmt.Sprintf("%v is outside the Service ranges %v", dns, services),
				"give the address of the cluster's DNS Service"))
		}
	}

	data, ok := s.bytes(s.path("/sys/devices/system/cpu/online"))
	online, err := cpuset.Parse(strings.TrimRight(string(data), "\x00\n"))
	if !ok || err != nil {
		return // the root is not that of a running node
	}
	configured, _ := s.config.ReservedSystemCPUs()
	for _, v := range append(s.kubeletFlag("reserved-cpus"), setting{file, get[string](f, "reservedSystemCPUs")}, setting{s.kubeadm, configured.String()}) {
		if reserved, _ := cpuset.Parse(v.value); !reserved.Difference(online).IsEmpty() {
			s.report(problemIn(v.file, "", ErrOfflineCPU, fmt.Sprintf("the reserved CPUs %v are not online, so the kubelet would exit", reserved.Difference(online)),
				fmt.Sprintf("choose among %v", online)))
		}
	}
}
