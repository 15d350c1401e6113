package manifest

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/safecfg/safecfg/internal/names"
	"github.com/safecfg/safecfg/internal/schema"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// checkContainer applies the rules for one container of a pod with these volumes.
func (r *report) checkContainer(container *yamledit.Node, volumes map[string]bool) {
	if image := container.Get("image").Text(); image == "" || image != strings.TrimSpace(image) {
		r.drops(field(container, "image"), "the image is missing, or has space around it", "name one")
	}
	r.oneOf(container.Get("imagePullPolicy"), "Always", "IfNotPresent", "Never")
	r.oneOf(container.Get("terminationMessagePolicy"), "File", "FallbackToLogsOnError")
	r.checkSecurity(container.Get("securityContext"))
	r.checkMounts(container, volumes)
	r.checkPorts(container.Get("ports"))
	r.checkResources(container.Get("resources"))
	for variable := range container.Get("env").Items() {
		r.checkVariable(variable)
	}
	for source := range container.Get("envFrom").Items() {
		r.checkReferences(source, "secretRef", "configMapRef")
	}
	for _, hook := range [...]*yamledit.Node{container.Get("lifecycle", "postStart"), container.Get("lifecycle", "preStop")} {
		if !hook.IsNull() {
			r.checkHandler(hook)
		}
	}
	for _, name := range probeNames() {
		if probe := container.Get(name); probe.Kind() == yamledit.Mapping {
			r.checkProbe(name, probe)
		}
	}
}

func (r *report) checkMounts(container *yamledit.Node, volumes map[string]bool) {
	mounts := container.Get("volumeMounts")
	paths := make(map[string]bool, mounts.Len())
	for mount := range mounts.Items() {
		if !volumes[mount.Get("name").Text()] {
			r.drops(mount, "the mount has no volume of its name", "add the volume, or remove the mount")
		}
		path := mount.Get("mountPath").Text()
		if path == "" || paths[path] {
			r.drops(mount, "the mountPath is missing, or another mount has it", "give each mount a path of its own")
		}
		paths[path] = true
		if sub := mount.Get("subPath"); sub != nil && (strings.HasPrefix(sub.Text(), "/") || strings.Contains("/"+sub.Text()+"/", "/../") ||
			sub.Text() != "" && mount.Get("subPathExpr").Text() != "") {
			r.drops(sub, "the subPath is absolute, holds .. or stands beside subPathExpr", "give one path inside the volume")
		}
		if propagation := mount.Get("mountPropagation"); propagation.Text() != "Bidirectional" || !isTrue(container.Get("securityContext", "privileged")) {
			r.oneOf(propagation, "None", "HostToContainer")
		}
	}
}

func (r *report) checkPorts(ports *yamledit.Node) {
	seen := map[string]bool{}
	for port := range ports.Items() {
		if port.Get("containerPort").IsNull() {
			r.drops(port, "the port has no containerPort", "give its number")
		}
		r.inRange(port.Get("containerPort"), 1, math.MaxUint16)
		r.inRange(port.Get("hostPort"), 0, math.MaxUint16)
		r.oneOf(port.Get("protocol"), "TCP", "UDP", "SCTP")
		if name := port.Get("name").Text(); name != "" && (!isPortName(name) || seen[name]) {
			r.drops(port.Get("name"), "the port's name is taken or not valid", portNameRemedy)
		}
		seen[port.Get("name").Text()] = true
		host, _ := port.Get("hostPort").Int()
		if own, _ := port.Get("containerPort").Int(); host != 0 && host != own && isTrue(r.root.Get("spec", "hostNetwork")) {
			r.drops(port.Get("hostPort"), "on the host's network the hostPort must be the containerPort", "remove the hostPort")
		}
	}
}

const portNameRemedy = "use at most 15 lower-case letters, digits and single dashes, with a letter among them"

func isPortName(s string) bool {
	return len(s) <= 15 && names.IsDNSLabel(s) && !strings.Contains(s, "--") && strings.Trim(s, "0123456789-") != ""
}

func (r *report) checkResources(resources *yamledit.Node) {
	for _, list := range [...]string{"requests", "limits"} {
		for key, value := range resources.Get(list).Entries() {
			name := key.Text()
			amount, valid := schema.Quantity(value.Scalar().Text)
			limit, limited := schema.Quantity(resources.Get("limits", name).Scalar().Text)
			switch {
			case name != "cpu" && name != "memory" && name != "ephemeral-storage" && !strings.HasPrefix(name, "hugepages-") && !strings.Contains(name, "/"):
				r.drops(key, "there is no such resource", "name cpu, memory or ephemeral-storage")
			case valid && amount.Sign() < 0:
				r.drops(value, "the amount is negative", "give one such as 250m or 512Mi")
			case valid && limited && amount.Cmp(limit) > 0:
				r.drops(value, "the request is above its limit", "lower the request, or raise the limit")
			}
		}
	}
}

func (r *report) checkVariable(variable *yamledit.Node) {
	if name := variable.Get("name").Text(); name == "" || strings.Contains(name, "=") {
		r.drops(variable.Parent(), "a variable's name is missing or holds =", "give name and value as two fields")
	}
	source := variable.Get("valueFrom")
	if source.IsNull() {
		return
	}
	if variable.Get("value").Text() != "" || countSet(source, func(string) bool { return true }) != 1 {
		r.drops(source, "the variable needs exactly one source", "keep value, or one entry of valueFrom")
	}
	if ref := source.Get("fieldRef", "fieldPath"); !strings.HasSuffix(ref.Text(), "']") { // a label or an annotation
		r.oneOf(ref, "metadata.name", "metadata.namespace", "metadata.uid", "spec.nodeName", "spec.host", "spec.serviceAccountName",
			"status.hostIP", "status.hostIPs", "status.podIP", "status.podIPs")
	}
	r.checkReferences(source, "secretKeyRef", "configMapKeyRef")
}

func (r *report) checkProbe(name string, probe *yamledit.Node) {
	if container := probe.Parent(); container.Parent().Key().Text() == "initContainers" && container.Get("restartPolicy").Text() != "Always" {
		r.drops(probe, "an init container that runs to its end cannot have a probe", "remove the probe")
	}
	r.inRange(probe.Get("terminationGracePeriodSeconds"), 1, math.MaxInt32)
	for _, key := range [...]string{"initialDelaySeconds", "timeoutSeconds", "periodSeconds", "successThreshold", "failureThreshold"} {
		r.inRange(probe.Get(key), 0, math.MaxInt32)
	}
	if successes, _ := probe.Get("successThreshold").Int(); successes > 1 && name != "readinessProbe" {
		r.drops(probe.Get("successThreshold"), "only a readiness probe can wait for more than one success", "write 1")
	}
	r.checkHandler(probe)
}

// checkHandler judges what a probe or a lifecycle hook does.
func (r *report) checkHandler(handler *yamledit.Node) {
	if countSet(handler, func(key string) bool {
		return slices.Contains([]string{"httpGet", "tcpSocket", "exec", "grpc", "sleep"}, key)
	}) != 1 {
		r.drops(handler, "there must be exactly one handler", "keep one, such as httpGet, tcpSocket or exec")
	}
	action := cmp.Or(handler.Get("httpGet"), handler.Get("tcpSocket"))
	r.oneOf(action.Get("scheme"), "HTTP", "HTTPS")
	for header := range action.Get("httpHeaders").Items() {
		if name := header.Get("name").Text(); !names.IsFlag(name) || strings.ContainsAny(name, "_.") {
			r.drops(field(header, "name"), "a header's name may contain only letters, digits and dashes", "correct the name")
		}
	}
	if port := action.Get("port"); !action.IsNull() && (port.IsString() && !isPortName(port.Text()) || !port.IsString() && parsePort(port.Scalar().Text) == 0) {
		r.drops(field(action, "port"), "the port is neither a number from 1 to 65535 nor a port's name", "write the number without quotes")
	}
}
