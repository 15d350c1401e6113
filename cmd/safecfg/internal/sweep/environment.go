package sweep

// An environment is what is known of KUBECONFIG at one point of a script.
type environment struct {
	inherited bool // what the file was started with still counts
	assigned  bool
	empty     bool
	exported  bool
	droppedBy string // the wrapper that did not pass it on
}

func withKubeconfig(value string) environment {
	return environment{assigned: true, empty: value == "", exported: true}
}

func (e environment) pins() bool { return e.exported && !e.empty }

// through returns e as it is behind a wrapper that clears the environment.
func (e environment) through(wrapper string) environment {
	if !e.pins() {
		return environment{droppedBy: e.droppedBy}
	}
	return environment{droppedBy: wrapper}
}

// judge says why a call in this environment is not pinned, and the way out. Both
// are empty if it is pinned or need not be. It quotes no argument: one may be secret.
func (e environment) judge(c call) (message, remedy string) {
	value, hasFlag := c.flags["--kubeconfig"]
	if value != "" || c.hiddenFlag || e.pins() || !c.reachesCluster() {
		return "", ""
	}
	subject := c.client
	if c.hasKnownVerb() {
		subject += " " + c.word(0)
	}
	effect := ", so it goes to whichever cluster is current for the user who runs it"
	if c.has("--context", "--kube-context") {
		effect = ", so it goes to whichever cluster has that context's name for the user who runs it"
	}
	switch {
	case c.has("--config") && c.client != "helm":
		return subject + " has --config, which kubectl and oc 4 refuse", "write --kubeconfig"
	case hasFlag:
		return subject + " has an empty --kubeconfig" + effect, "give the flag a file"
	case e.droppedBy != "":
		return subject + " does not get KUBECONFIG through " + e.droppedBy + effect, "add --kubeconfig FILE"
	case e.empty:
		return subject + " has an empty KUBECONFIG" + effect, "give the variable a file, or add --kubeconfig FILE"
	case e.assigned:
		return subject + " does not get KUBECONFIG, which is set but not exported" + effect, "export it, or add --kubeconfig FILE"
	default:
		return subject + " names no kubeconfig" + effect,
			"add --kubeconfig FILE or set KUBECONFIG; if that is done elsewhere, add the comment # safecfg:ignore"
	}
}
