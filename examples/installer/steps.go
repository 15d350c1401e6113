package main

import (
	"context"
	"errors"
	"io/fs"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/controlplane"
	"github.com/safecfg/safecfg/kubeconfig"
	"github.com/safecfg/safecfg/manifest"
	"github.com/safecfg/safecfg/node"
	"github.com/safecfg/safecfg/service"
)

// The node's files, from its root.
const (
	hieradata   = "etc/puppet/hieradata/node.yaml"
	regenerated = "var/lib/installer/kube-apiserver.yaml" // kubeadm's new manifest, if it was run
	adminConf   = "etc/kubernetes/admin.conf"
	apiService  = "etc/kubernetes/kube-apiserver-service.yaml"
)

// reserveCPUs writes a CPU list. Puppet would read a bare 0,20 as 16.
func (in *installer) reserveCPUs(c *node.Change) error {
	f, err := c.Hiera(hieradata)
	if err != nil {
		return err
	}
	return f.Set("platform::kubernetes::params::k8s_reserved_cpus", in.reserved)
}

// addOIDC reaches the manifest, which is written once, and what an upgrade will make
// it from. kubeadm may have given a regenerated one the address of the default route;
// Replace keeps the node's own.
func (in *installer) addOIDC(c *node.Change) error {
	pod, err := c.Manifest(controlplane.APIServer)
	if err != nil {
		return err
	}
	next, err := manifest.Load(in.path(regenerated))
	if err == nil {
		err = pod.Replace(next)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return c.Apply(controlplane.APIServer, func(cmd *controlplane.Command) error {
		return cmd.SetOIDC(controlplane.OIDC{IssuerURL: in.issuer, ClientID: in.clientID, UsernameClaim: "email", GroupsClaim: "groups"})
	})
}

// restoreContext names no user. A name worked out from a host may not exist, so
// SetContext takes the user that the file has for the cluster.
func (in *installer) restoreContext(c *node.Change) error {
	f, err := c.Kubeconfig(adminConf)
	if err != nil {
		return err
	}
	cluster, err := in.clusterIn(f)
	if err != nil {
		return err
	}
	return f.SetContext("default", kubeconfig.Context{Cluster: cluster, Namespace: "default"})
}

// describeService always passes the allow-list. The server refuses one on a
// ClusterIP, so there Build leaves it out and says so.
func (in *installer) describeService(c *node.Change) error {
	ranges, err := service.ParseRanges(strings.Split(in.allow, ",")...)
	if err != nil {
		return err
	}
	svc, warnings, err := service.Dynamic{
		Type:     corev1.ServiceType(in.serviceType),
		Meta:     service.Meta{Name: "kube-apiserver", Namespace: "kube-system"},
		Selector: map[string]string{"component": "kube-apiserver"},
		Ports:    []service.ExposedPort{{Port: 6443}},
		Access:   service.Only(ranges...),
	}.Build()
	if err != nil {
		return err
	}
	data, err := service.Marshal(svc)
	if err != nil {
		return err
	}
	for _, warning := range warnings {
		in.say("warning: " + warning.Message)
	}
	return c.WriteFile(apiService, data, 0o644)
}

// pinCommands makes the command that applies the Service. An installer would go
// on to call cmd.Run.
func (in *installer) pinCommands(ctx context.Context) (err error) {
	target, err := kubeconfig.Pin(in.path(adminConf), "default", kubeconfig.InNamespace("kube-system"))
	if in.node.DryRun && (errors.Is(err, safecfg.ErrNotFound) || errors.Is(err, kubeconfig.ErrDangling)) {
		in.say("once the context is written")
		return nil
	}
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, target.Close()) }()

	if _, err := target.Command(ctx, "kubectl", "apply", "-f", in.path(apiService)); err != nil {
		return err
	}
	in.say("kubectl apply -f " + apiService + "\nwould go to " + target.String())
	return nil
}
