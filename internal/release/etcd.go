package release

import (
	"cmp"
	"encoding/json"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/safecfg/safecfg/internal/grammar"
)

var etcdRules = []rule{
	{0, (*checker).checkRuns},
	{0, (*checker).checkElection},
	{0, (*checker).checkListeners},
	{0, (*checker).checkAdvertisedURLs},
	{0, (*checker).checkEtcdCertificates},
	{0, together("cert-file", "key-file")},
	{0, together("client-cert-file", "client-key-file")},
	{0, together("peer-cert-file", "peer-key-file")},
	{0, together("peer-client-cert-file", "peer-client-key-file")},
	{0, exclusive("peer-cert-allowed-cn", "peer-cert-allowed-hostname")},
	{0, (*checker).checkEtcdTLS},
	{0, exclusive("discovery", "discovery-srv", "discovery-endpoints", "initial-cluster")},
	{0, exclusive("discovery-srv", "discovery-endpoints", "initial-cluster")},
	{0, exclusive("discovery-endpoints", "initial-cluster")},
	{0, together("discovery-token", "discovery-endpoints")},
	{0, (*checker).checkMembers},
	{5, (*checker).checkLogOutputs},
	{5, (*checker).checkLeaseCheckpoints},
	{6, (*checker).checkExperimentalFlags},
}

var (
	clientListeners = []string{"listen-client-urls", "listen-client-http-urls", "listen-metrics-urls"}
	listeners       = append([]string{"listen-peer-urls"}, clientListeners...)
)

func (c *checker) checkElection() {
	const election, heartbeat = "election-timeout", "heartbeat-interval"
	if c.number(election) < 5*c.number(heartbeat) {
		c.exits(c.at(election, heartbeat), "--"+election+" is less than 5 times --"+heartbeat, "change one of them; both are in milliseconds")
	}
}

func (c *checker) urls(flag string) (urls []*url.URL) {
	for _, item := range c.items(flag) {
		urls = append(urls, grammar.URL(strings.TrimSpace(item)))
	}
	return urls
}

func (c *checker) checkListeners() {
	type listener struct{ flag, host, written string }
	taken := map[int][]listener{}
	for _, flag := range listeners {
		for _, u := range c.urls(flag) {
			address := net.ParseIP(u.Hostname())
			port, err := strconv.ParseUint(cmp.Or(u.Port(), "0"), 10, 16)
			host := strings.Replace(u.Hostname(), "localhost", "127.0.0.1", 1)
			if address.IsUnspecified() {
				host = ""
			}
			switch {
			case isSocket(u):
				continue
			case address == nil && u.Hostname() != "localhost" || err != nil:
				c.exits(c.at(flag), "--"+flag+" takes only IP addresses or localhost, with ports up to 65535", "correct the URL")
				return
			case port > 0 && slices.ContainsFunc(taken[int(port)], func(l listener) bool {
				merged := l.flag == flag && l.written == u.Host && flag != "listen-peer-urls" // into one listener
				return !merged && (l.host == host || l.host == "" || host == "")
			}):
				c.exits(c.at(flag), "--"+flag+" has a port on which etcd listens already", "use each address and port once; 0.0.0.0 covers all addresses")
				return
			}
			taken[int(port)] = append(taken[int(port)], listener{flag, host, u.Host})
		}
	}
}

func (c *checker) checkAdvertisedURLs() {
	if c.has("listen-client-urls") && !c.isGiven("advertise-client-urls") {
		required("advertise-client-urls")(c)
	}
	for _, flag := range []string{"advertise-client-urls", "initial-advertise-peer-urls"} {
		if slices.ContainsFunc(c.urls(flag), func(u *url.URL) bool { return !isSocket(u) && u.Hostname() == "" }) {
			c.exits(c.at(flag), "a URL in --"+flag+" has no host", "add the node's address")
		}
	}
}

func (c *checker) checkEtcdCertificates() {
	const validity = "self-signed-cert-validity"
	for _, flag := range listeners {
		side := ""
		if flag == "listen-peer-urls" {
			side = "peer-"
		}
		switch cert, key := side+"cert-file", side+"key-file"; {
		case !c.asksForTLS(flag) || c.has(cert) || c.has(key):
		case !c.on(side + "auto-tls"):
			c.exits(c.at(flag), "--"+flag+" asks for TLS without a certificate", "give --"+cert+" and --"+key)
		case c.number(validity) == 0:
			c.exits(c.at(validity), "--"+validity+" is zero", "give the number of years")
		}
	}
}

func (c *checker) checkEtcdTLS() {
	const oldest, newest, suites = "tls-min-version", "tls-max-version", "cipher-suites"
	switch {
	case c.text(oldest) != "TLS1.3":
		if c.has("cert-file") || c.has("peer-cert-file") {
			c.needsHTTP2Suite(suites)
		}
	case c.text(newest) == "TLS1.2":
		c.exits(c.at(newest), "--"+newest+" is below --"+oldest, "change one of them")
	case c.has(suites):
		c.exits(c.at(suites), "--"+suites+" cannot be chosen for TLS 1.3 alone", "remove it")
	}
}

// checkMembers judges the flags by which a member without data finds its cluster.
// One with data ignores them, until the day that it has lost its data.
func (c *checker) checkMembers() {
	const cluster, advertised = "initial-cluster", "initial-advertise-peer-urls"
	// Without a list it makes one of its own flags, unless it has no name either.
	if !c.isGiven(cluster) && c.isGiven("name") || c.has("discovery") || c.has("discovery-srv") || c.has("discovery-endpoints") {
		return
	}
	var own, members []string
	for _, member := range c.items(cluster) {
		name, address, _ := strings.Cut(member, "=")
		if member == "" {
			continue
		} else if !isEtcdURL(address) {
			c.exits(c.at(cluster), "--"+cluster+" takes items such as name=https://192.0.2.1:2380", "correct the value")
			return
		}
		if members = append(members, address); name == c.text("name") {
			own = append(own, strings.TrimSpace(address))
		}
	}
	switch {
	case own == nil:
		c.exits(c.at("name", cluster), "--"+cluster+" has no member with the --name of this one", "use one name in both")
	case hasRepeats(members):
		c.exits(c.at(cluster), "--"+cluster+" has a URL twice", "give each member its own")
	case c.text("initial-cluster-state") == "existing":
		if len(own) == len(members) {
			c.exits(c.at("initial-cluster-state"), "--"+cluster+" has no other member to join", "list the members, or remove --initial-cluster-state")
		}
	case !mayBeSame(own, c.urls(advertised)):
		c.exits(c.at(advertised, cluster), "--"+advertised+" differs from this member's URLs in --"+cluster, "use the same URLs in both")
	}
}

// mayBeSame reports whether two lists could hold the same URLs, once names are resolved.
func mayBeSame(texts []string, urls []*url.URL) bool {
	return len(texts) == len(urls) && all(texts, func(text string) bool {
		a := grammar.URL(text)
		return slices.ContainsFunc(urls, func(b *url.URL) bool {
			return a.Scheme == b.Scheme && a.Port() == b.Port() && (hostOf(a) == hostOf(b) || hostOf(a) == "" || hostOf(b) == "")
		})
	})
}

// hostOf returns the address in a URL, or "" for a name that is yet to be resolved.
func hostOf(u *url.URL) string {
	switch address := net.ParseIP(u.Hostname()); {
	case address.IsLoopback() || u.Hostname() == "localhost":
		return "localhost"
	case address != nil:
		return address.String()
	}
	return ""
}

func (c *checker) checkLogOutputs() {
	const flag, config, journal = "log-outputs", "log-rotation-config-json", "/run/systemd/journal/socket"
	outputs := c.items(flag)
	if len(outputs) > 1 && (slices.Contains(outputs, "default") || slices.Contains(outputs, "systemd/journal")) {
		c.exits(c.at(flag), "--"+flag+" has default or systemd/journal beside another output", "use stderr in its place")
	} else if slices.Contains(outputs, "systemd/journal") && c.Lacks != nil && c.Lacks(journal) {
		c.exits(c.at(flag), "--"+flag+" names the journal, and no mount covers "+journal, "use stderr, which the kubelet collects")
	}
	if !c.on("enable-log-rotation") {
		return
	}
	count := len(outputs)
	files := slices.DeleteFunc(outputs, func(s string) bool { return s == "default" || s == "stderr" || s == "stdout" })
	if len(files) > 1 || len(files) == 0 && count <= 1 {
		c.exits(c.at("enable-log-rotation"), "rotation needs exactly one file in --"+flag, "name the file")
	}
	var rotation struct {
		MaxSize, MaxAge, MaxBackups int
		LocalTime, Compress         bool
	}
	if c.isGiven(config) && json.Unmarshal([]byte(c.text(config)), &rotation) != nil {
		c.exits(c.at(config), "--"+config+` takes JSON such as {"maxsize": 100}`, "correct the value")
	}
}

func (c *checker) checkLeaseCheckpoints() {
	const flag = "experimental-enable-lease-checkpoint"
	if (c.on(flag+"-persist") || c.gates["LeaseCheckpointPersist"]) && !c.on(flag) && !c.gate("LeaseCheckpoint") {
		c.exits(c.at(flag+"-persist", gatesFlag), "checkpoints of leases are to persist, but are off", "turn both on, or both off")
	}
}

// checkExperimentalFlags finds a flag of etcd 3.5 beside its successor.
func (c *checker) checkExperimentalFlags() {
	for i, a := range c.Args {
		if name, old := strings.CutPrefix(a.Name, "experimental-"); old && c.isGiven(name) && c.minor == 6 {
			c.exits(place{a.Name, i}, "--"+a.Name+" is set beside its successor --"+name, "remove it")
		}
	}
	for _, g := range etcdGateFlags {
		if _, set := c.gates[g.gate]; set && c.isGiven(g.flag) && c.minor == 6 {
			c.exits(c.at(g.flag), "--"+g.flag+" is set beside its successor, the feature gate "+g.gate, "remove it")
		}
	}
}
