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
	"github.com/safecfg/safecfg/internal/problem"
)

// A kubeletFlagFile is one of systemd's environment files, and the flags in it.
type kubeletFlagFile struct {
	path  string
	flags map[string]string
}

func (s *state) loadKubeletFlags() {
	if s.sameFiles {
		s.kubeletFlags = s.other.kubeletFlags
		return
	}
	for _, name := range kubeletFlagFiles() {
		file := kubeletFlagFile{s.path(name), map[string]string{}}
		data, _ := s.bytes(file.path)
		for line := range strings.FieldsFuncSeq(string(data), func(r rune) bool { return r == '\n' || r == '\r' }) {
			if !strings.HasPrefix(strings.TrimSpace(line), "#") {
				addFlags(file.flags, strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" \t\"'", r) }))
			}
		}
		s.kubeletFlags = append(s.kubeletFlags, file)
	}
}

// addFlags reads --NAME=VALUE and --NAME VALUE. The first word may begin with VARIABLE=.
func addFlags(flags map[string]string, words []string) {
	for i, word := range words {
		_, flag, _ := strings.Cut(word, "--")
		name, value, _ := strings.Cut(flag, "=")
		if value == "" && i+1 < len(words) && !strings.HasPrefix(words[i+1], "-") {
			value = words[i+1]
		}
		if name != "" && value != "" {
			flags[name] = value
		}
	}
}

// kubeletCommandLine returns the flags that the kubelet is started with.
func (s *state) kubeletCommandLine() map[string]string {
	flags := map[string]string{}
	for _, file := range s.kubeletFlags {
		maps.Copy(flags, file.flags)
	}
	return flags
}

// A setting is a value, and the file that has it.
type setting struct{ file, value string }

// kubeletFlag returns a flag from each file that has it, kubeadm's among them.
func (s *state) kubeletFlag(flag string) (settings []setting) {
	if configured, _ := s.config.KubeletFlag(flag); configured != "" && !s.sharesConfig() {
		settings = append(settings, setting{s.kubeadm, configured})
	}
	for _, file := range s.kubeletFlags {
		if value := file.flags[flag]; value != "" {
			settings = append(settings, setting{file.path, value})
		}
	}
	return settings
}

// kubeletConfigs returns the kubelet's file, and then its drop-ins.
func (s *state) kubeletConfigs() []string {
	names, dir := []string{kubeletConfig}, s.kubeletCommandLine()["config-dir"]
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
	const ranges = "service-cluster-ip-range"
	configured, _ := s.config.ReservedSystemCPUs()
	var f *componentconfig.File
	file, services := s.path(kubeletConfig), s.pod(controlplane.APIServer).prefixes(ranges)
	if !s.sameFiles || !configured.IsEmpty() || !slices.Equal(services, s.other.pod(controlplane.APIServer).prefixes(ranges)) {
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
