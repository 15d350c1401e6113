package kubeconfig

import (
	"fmt"
	"strings"

	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/internal/yamledit"
	"github.com/safecfg/safecfg/kubeconfig/internal/serverurl"
	"github.com/safecfg/safecfg/kubeconfig/internal/shape"
)

// The versions of exec plugins that clients run.
const (
	execV1      = "client.authentication.k8s.io/v1"
	execV1beta1 = execV1 + "beta1"
)

// checkEntry finds the errors that show in the text of one entry.
func checkEntry(e entry) problem.List {
	if e.item == nil {
		return nil
	}
	return append(shape.CheckTypes(e.item), checkFields(e)...)
}

// checkFields finds what makes clients refuse an entry when they come to use it.
func checkFields(e entry) problem.List {
	switch e.kind {
	case clusterKind:
		return checkCluster(e)
	case userKind:
		return append(checkUser(e), checkPlugin(e)...)
	}
	return placeAt(e.at("namespace"), checkNamespace(e.text("namespace")))
}

func checkCluster(e entry) (found problem.List) {
	if server := e.text("server"); server == "" {
		found.Add(e.item.Problem(safecfg.ErrInvalidValue, "the cluster has no server", "give its URL"))
	} else if _, err := serverurl.Parse(server, "https", "http"); strings.Contains(server, "://") {
		found.Add(placeAt(e.at("server"), err)...)
	}
	if e.has("proxy-url") {
		_, err := serverurl.Parse(e.text("proxy-url"), "http", "https", "socks5")
		found.Add(placeAt(e.at("proxy-url"), err)...)
	}
	found.Add(exclusive(e, "certificate-authority", "certificate-authority-data")...)
	return append(found, exclusive(e, "insecure-skip-tls-verify", "certificate-authority", "certificate-authority-data")...)
}

func checkUser(e entry) (found problem.List) {
	found.Add(exclusive(e, "client-certificate", "client-certificate-data")...)
	found.Add(exclusive(e, "token", "username", "password")...)
	found.Add(exclusive(e, "exec", "auth-provider")...)
	if e.has("client-certificate", "client-certificate-data") {
		found.Add(exclusive(e, "client-key", "client-key-data")...)
		if !e.has("client-key", "client-key-data") {
			found.Add(missingField(e, "client-key", "the certificate has no key"))
		}
	}
	if e.has("as-uid", "as-groups", "as-user-extra") && !e.has("as") {
		found.Add(missingField(e, "as", "the groups, uid or extras to impersonate have no user"))
	}
	if token := e.text("token"); token != "" && strings.TrimSpace(token) == "" || strings.ContainsFunc(token, func(c rune) bool { return c < ' ' || c == 0x7F }) {
		found.Add(e.at("token").Problem(safecfg.ErrInvalidValue, "the token is blank, or has a line end or a control character, which cannot be sent", "give the token alone"))
	}
	if name := e.text("auth-provider", "name"); e.has("auth-provider") && name != "oidc" {
		found.Add(e.at("auth-provider", "name").Problem(ErrUnsupportedAuth, fmt.Sprintf("kubectl has no auth provider %q", name),
			"use the provider's exec plugin, such as gke-gcloud-auth-plugin or kubelogin"))
	}
	return found
}

func checkPlugin(e entry) (found problem.List) {
	plugin := e.body().Get("exec")
	if plugin.Kind() != yamledit.Mapping {
		return nil
	}
	if e.text("exec", "command") == "" {
		found.Add(missingField(e, "exec.command", "the plugin has no command"))
	}
	version := e.text("exec", "apiVersion")
	if version == "" {
		found.Add(missingField(e, "exec.apiVersion", "the plugin has no API version"))
	} else if version != execV1 && version != execV1beta1 {
		found.Add(e.at("exec", "apiVersion").Problem(ErrUnsupportedAuth, fmt.Sprintf("kubectl runs no plugin of version %q", version),
			"upgrade the plugin, and write "+execV1beta1))
	}
	switch mode := api.ExecInteractiveMode(e.text("exec", "interactiveMode")); mode {
	case api.NeverExecInteractiveMode, api.IfAvailableExecInteractiveMode, api.AlwaysExecInteractiveMode:
	default:
		if mode != "" || version == execV1 { // earlier versions have a default
			found.Add(missingField(e, "exec.interactiveMode", "the plugin's mode is not Never, IfAvailable or Always"))
		}
	}
	for variable := range plugin.Get("env").Items() {
		if variable.Get("name").Text() == "" {
			found.Add(missingField(e, "exec.env", "a variable of the plugin has no name"))
		}
	}
	return found
}

// exclusive finds key beside any of the others.
func exclusive(e entry, key string, others ...string) problem.List {
	for _, other := range others {
		if e.has(key) && e.has(other) {
			return problem.List{e.at(key).Problem(ErrAuthConflict, fmt.Sprintf("clients refuse %s together with %s", key, other), "keep one")}
		}
	}
	return nil
}

func missingField(user entry, field, cause string) safecfg.Problem {
	p := user.item.Problem(safecfg.ErrInvalidValue, cause, "set it")
	p.Path += ".user." + field
	return p
}
