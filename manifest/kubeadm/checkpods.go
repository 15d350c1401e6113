package kubeadm

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/controlplane"
	"github.com/safecfg/safecfg/internal/grammar"
	"github.com/safecfg/safecfg/internal/names"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/manifest"
)

// command returns the section's command, to be judged.
func (s *section) command() *controlplane.Command {
	container := s.container()
	container.Env = append(container.Env, controlplane.Variable{Name: unknownVariable, Indirect: true})
	return controlplane.FromContainer(container)
}

// checkPods finds what would stop the pods that kubeadm makes.
func (c *checker) checkPods() {
	unsound := len(c.Found.Only(safecfg.Error)) > 0
	for _, program := range programs {
		pod := c.pod(program, c.identity())
		if (program == controlplane.Scheduler || program == controlplane.Etcd) && isEmpty(pod.get()) {
			continue // no setting elsewhere can stop these two
		}
		s := newSection(pod)
		if s.unreadable != nil {
			continue
		}
		s.words = slices.DeleteFunc(s.words, func(a arg) bool { return !c.checkName(a) })
		c.checkExtraArgs(s)
		c.checkVolumes(s.pod)
		for _, p := range s.command().Check() {
			switch aboutOwnFlag := strings.Contains(p.Path, "[--"); {
			case aboutOwnFlag && unsound && !c.Editing: // it follows from a setting that is reported already
			case aboutOwnFlag && (p.Code == controlplane.ErrFlagVersion || p.Code == controlplane.ErrUnknownFlag) && (!c.version.Known() || p.Severity == safecfg.Warning):
				// Whichever kubeadm reads the file knows its own flags, unless etcd's image is pinned.
			case p.Code == controlplane.ErrNotMounted && c.hasPatches(): // a patch may add the mount
				c.Found.Warn(p)
			default:
				c.Add(p)
			}
		}
	}
}

const (
	notAFlag       = "this is not the name of a flag"
	flagNameRemedy = "give the name without dashes, and the value apart"
)

// checkName reports whether a has a name that a flag can have.
func (c *checker) checkName(a arg) bool {
	if !names.IsFlag(a.name) {
		c.Field(a.node).Refuse(controlplane.ErrFatalFlag, notAFlag, flagNameRemedy)
	}
	return names.IsFlag(a.name)
}

func (c *checker) checkExtraArgs(s *section) {
	for _, a := range readArgs(s.get("extraArgs")) {
		name := a.flag()
		switch address := grammar.Address(a.value); {
		case name == "advertise-address" && address.IsValid() && s.node.Address.IsValid() && address != s.node.Address:
			c.Field(a.node).Refuse(manifest.ErrAddressDrift, "the flag would say "+address.String()+", but the probes and the annotation "+s.node.Address.String(), perNodeRemedy)
		case s.isPerNode(name, a.value):
			cause, remedy := s.whyPerNode(name)
			c.Field(a.node).Hazard(ErrPerNode, cause, remedy)
		}
		repeats := s.extraArgs.byFlag[name]
		if len(repeats) > 1 && repeats[0].node == a.node && s.sortsRepeats(name) && !slices.IsSortedFunc(repeats, compareArgs) {
			c.Field(a.node).Hazard(controlplane.ErrRepeatedFlag, reorderCause+name, reorderRemedy)
		}
		if repeats[len(repeats)-1].node == a.node && !c.hasPatches() {
			c.checkProbes(s, a)
		}
	}
	for variable := range s.get("extraEnvs").Items() {
		if name := variable.Get("name").Text(); s.isPerNodeVariable(name) {
			c.Field(variable).Hazard(ErrPerNode, name+perNodeCause, perNodeRemedy)
		}
		if from := variable.Get("valueFrom"); !from.Get("secretKeyRef").IsNull() || !from.Get("configMapKeyRef").IsNull() {
			c.Field(from).Hazard(manifest.ErrInvalidPod, "a static pod cannot read a Secret or a ConfigMap, so the kubelet would drop it", "give the value itself")
		}
	}
}

// checkProbes judges the last occurrence of a flag by the probes that kubeadm writes.
func (c *checker) checkProbes(s *section, a arg) {
	probedPort := map[controlplane.Program]uint16{controlplane.APIServer: s.node.Port, controlplane.ControllerManager: 10257, controlplane.Scheduler: 10259}[s.program]
	switch allowed, err := strconv.ParseBool(a.value); {
	case s.program == controlplane.APIServer && a.flag() == "anonymous-auth" && err == nil && !allowed:
		c.Field(a.node).Hazard(manifest.ErrProbeDenied, "the probes carry no credentials, so they would get 401 and the kubelet would keep restarting the API server",
			"allow anonymous requests to /livez and /readyz alone, through --authentication-config")
	case a.flag() == "secure-port" && probedPort != 0 && a.value != strconv.Itoa(int(probedPort)),
		s.program == controlplane.APIServer && a.flag() == "bind-address" && s.node.Address.IsValid() && s.isPerNode(a.flag(), a.value) && grammar.Address(a.value) != s.node.Address:
		_, remedy := s.whyPerNode(a.flag())
		c.Field(a.node).Refuse(manifest.ErrAddressDrift, "kubeadm's probes do not follow --"+a.flag()+", so the kubelet would keep restarting "+string(s.program), remedy)
	case s.program == controlplane.Etcd && a.name == "listen-metrics-urls" && !strings.HasPrefix(a.value, "http://"):
		c.Field(a.node).Refuse(manifest.ErrProbeDenied, "the probes need an http URL first, as they carry no certificate, so the kubelet would keep restarting etcd",
			"put http://127.0.0.1:2381 first")
	}
}

func (c *checker) checkVolumes(p pod) {
	taken := map[string]string{}
	for _, m := range p.mounts() {
		faults := m.Check()
		switch other, isTaken := taken[path.Clean(m.MountPath)]; {
		case m.node == nil:
			faults = nil
		case m.MountPath == "":
			faults = problem.List{{Message: "the volume has no mountPath", Remedy: "give one"}}
		case isTaken:
			faults = problem.List{{Message: "the mount " + other + " has the same mountPath", Remedy: "give this one that name to replace it, or another path"}}
		}
		for _, fault := range faults {
			c.Field(m.node).Refuse(manifest.ErrInvalidPod, fault.Message+", so the kubelet would drop the pod", fault.Remedy)
		}
		if !m.optional {
			taken[path.Clean(m.MountPath)] = m.Name
		}
	}
}
