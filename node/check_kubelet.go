package node

import (
	"fmt"
	"net/netip"
	"os"
	"slices"
	"strings"

	"github.com/safecfg/safecfg/componentconfig"
	"github.com/safecfg/safecfg/cpuset"
	"github.com/safecfg/safecfg/internal/lazy"
	"github.com/safecfg/safecfg/internal/problem"
)

// A setting is a value of the kubelet's, and the file that has it.
type setting struct{ file, value string }

// flagOrComment matches --NAME=VALUE and --NAME VALUE in one of systemd's environment
// files, and the comments in which those do not count.
var flagOrComment = lazy.Regexp(`(?:^|[\r\n])[ \t]*[#;][^\r\n]*|--([\w-]+)[= \t"']+([^\s"'-][^\s"']*)`)

// kubeletFlags returns those that the kubelet is started with.
func (s *state) kubeletFlags() map[string]setting {
	flags := map[string]setting{}
	for _, name := range kubeletFlagFiles() {
		file := s.path(name)
		data, _ := s.bytes(file)
		for _, m := range flagOrComment().FindAllStringSubmatch(string(data), -1) {
			flags[m[1]] = setting{file, m[2]}
		}
	}
	delete(flags, "") // a comment
	return flags
}

// kubeletFlag returns a flag as kubeadm would give it, and as the kubelet has it. Either may be empty.
func (s *state) kubeletFlag(name string) []setting {
	configured, _ := s.config.KubeletFlag(name)
	if s.sharesConfig() {
		configured = ""
	}
	return []setting{{s.kubeadm, configured}, s.kubeletFlags()[name]}
}

// kubeletConfigs returns the kubelet's file, and then its drop-ins.
func (s *state) kubeletConfigs() []string {
	names, dir := []string{kubeletConfig}, s.kubeletFlags()["config-dir"].value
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
	configured, _ := s.config.ReservedSystemCPUs()
	var f *componentconfig.File
	file, services := s.path(kubeletConfig), s.server.prefixes(serviceRange)
	if !s.sameFiles {
		f = s.kubelet()
	}
	if f != nil {
		s.describeReader(f)
		s.report(in(file, f.Check())...)
	}

	// A cache of DNS on the node has a link-local address.
	for _, text := range get[[]string](f, "clusterDNS") {
		dns, _ := netip.ParseAddr(text)
		if services != nil && dns.IsGlobalUnicast() && !slices.ContainsFunc(services, func(p netip.Prefix) bool { return p.Contains(dns) }) {
			s.warn(problemIn(file, "clusterDNS", ErrDisagreement, fmt.Sprintf("%v is outside the Service ranges %v", dns, services),
				"give the address of the cluster's DNS Service"))
		}
	}

	if own, _ := cpuset.Parse(get[string](f, "reservedSystemCPUs")); f != nil && !configured.IsEmpty() && own != configured {
		s.warn(problemIn(file, "reservedSystemCPUs", ErrLostOnUpgrade, fmt.Sprintf("kubeadm's configuration reserves %v instead, and kubeadm writes this file anew", configured),
			"set both in one change"))
	}

	data, ok := s.bytes(s.path("/sys/devices/system/cpu/online"))
	online, err := cpuset.Parse(strings.TrimRight(string(data), "\x00\n"))
	if !ok || err != nil {
		return // the root is not that of a running node
	}
	for _, v := range append(s.kubeletFlag("reserved-cpus"), setting{file, get[string](f, "reservedSystemCPUs")}, setting{s.kubeadm, configured.String()}) {
		if reserved, _ := cpuset.Parse(v.value); !reserved.Difference(online).IsEmpty() {
			s.report(problemIn(v.file, "", cpuset.ErrOffline, fmt.Sprintf("the reserved CPUs %v are not online, so the kubelet would exit", reserved.Difference(online)),
				fmt.Sprintf("choose among %v", online)))
		}
	}
}
