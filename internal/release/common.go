package release

import (
	"slices"
	"strings"
)

// The rules of this file are those of several programs.

// together reports one of two flags that is set without the other.
func (c *checker) together(a, b string) {
	if c.has(b) {
		a, b = b, a
	}
	if c.has(a) && !c.has(b) {
		c.exits(c.at(a), "--"+a+" is set without --"+b, "give both")
	}
}

// exclusive reports two flags that are both set. An empty list is set.
func (c *checker) exclusive(a, b string) {
	isSet := func(flag string) bool {
		return c.has(flag) || c.isGiven(flag) && (c.kind(flag) == List || c.kind(flag) == LastList) && flag != "initial-cluster"
	}
	if isSet(a) && isSet(b) {
		c.exits(c.at(a), "--"+a+" and --"+b+" exclude each other", "remove one of them")
	}
}

// required reports a flag that is absent or empty.
func (c *checker) required(flag string) {
	if !c.has(flag) {
		c.exits(c.at(flag), "--"+flag+" is required", "give it a value")
	}
}

// longer reports a duration that is not longer than another, times a factor.
func (c *checker) longer(long, short string, factor float64, by string) {
	if c.number(long) <= factor*c.number(short) {
		c.exits(c.at(long, short), "--"+long+" must be longer than "+by+"--"+short, "change one of them")
	}
}

// checkRuns finds the flags that make a program print something and stop.
func (c *checker) checkRuns() {
	for _, flag := range []string{"help", "version", "write-config-to"} {
		if c.has(flag) && (c.on(flag) || c.text(flag) == "raw" || flag == "write-config-to") {
			c.exits(c.at(flag), "--"+flag+" asks only for output", "remove it")
		}
	}
	if text := c.text("version"); c.kind("version") == Optional && c.isGiven("version") && !c.on("version") &&
		!slices.Contains([]string{"raw", "false", "0"}, text) && !strings.HasPrefix(text, "v"+c.Version.String()+".") {
		c.exits(c.at("version"), "--version cannot choose a release", "remove it, and change the image")
	}
}

var http2Suites = []string{"TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256", "TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256"}

// needsHTTP2Suite reports a list of cipher suites that HTTP/2 cannot use.
func (c *checker) needsHTTP2Suite(flag string) {
	if suites := c.items(flag); len(suites) > 0 && !slices.Contains(suites, http2Suites[0]) && !slices.Contains(suites, http2Suites[1]) {
		c.exits(c.at(flag), "--"+flag+" lacks the suite that HTTP/2 needs", "add "+http2Suites[0]+" or "+http2Suites[1])
	}
}

func (c *checker) checkServing() {
	if !c.inUse("tls-cert-file") {
		return
	}
	c.together("tls-cert-file", "tls-private-key-file")
	if c.has("tls-curve-preferences") && hasRepeats(c.items("tls-curve-preferences")) {
		c.exits(c.at("tls-curve-preferences"), "a curve is given twice", "name each once")
	}
	if c.has("tls-cipher-suites") && c.text("tls-min-version") != "VersionTLS13" && !c.on("disable-http2-serving") {
		c.needsHTTP2Suite("tls-cipher-suites")
	}
}

func (c *checker) checkLogging() {
	if c.text("logging-format") == "json" {
		c.needsGate("logging-format", "LoggingBetaOptions")
		if c.has("vmodule") {
			c.exits(c.at("vmodule"), "--vmodule works only with the log format text", "remove it")
		}
	}
	for _, flag := range []string{"log-json-split-stream", "log-text-split-stream", "log-json-info-buffer-size", "log-text-info-buffer-size"} {
		if c.has(flag) && (c.on(flag) || c.kind(flag) != Bool && c.text(flag) != "0") {
			c.needsGate(flag, "LoggingAlphaOptions")
		}
	}
}

func (c *checker) checkMetrics() {
	const hidden = "show-hidden-metrics-for-version"
	if previous := c.release(c.Version.Minor - 1); c.has(hidden) && c.Version.Known() && c.text(hidden) != previous {
		c.exits(c.at(hidden), "--"+hidden+" takes only the release before this one", "give "+previous+", or remove the flag")
	}
	if c.minor >= 36 {
		c.exclusive("allow-metric-labels", "allow-metric-labels-manifest")
	}
}

func (c *checker) checkUserIDHeaders() {
	const flag = "requestheader-uid-headers"
	if !c.has(flag) {
		return
	}
	c.needsGate(flag, "RemoteRequestHeaderUID")
	if !slices.ContainsFunc(c.items(flag), func(header string) bool { return strings.EqualFold(header, "X-Remote-Uid") }) {
		c.exits(c.at(flag), "--"+flag+" lacks X-Remote-Uid", "add that header")
	}
}

func (c *checker) checkCompatibility() {
	c.readVersion("min-compatibility-version", c.emulated)
	for _, flag := range []string{"emulation-forward-compatible", "runtime-config-emulation-forward-compatible"} {
		if c.on(flag) && c.emulated == c.minor && (c.text("emulated-version") == "" || c.Version.Minor == c.minor) {
			c.exits(c.at(flag), "--"+flag+" needs an earlier release in --emulated-version", "remove it")
		}
	}
}

var commonRules = []rule{
	{0, (*checker).checkRuns},
	{0, (*checker).checkServing},
	{31, (*checker).checkLogging},
	{31, (*checker).checkMetrics},
	{31, (*checker).checkCompatibility},
	{31, (*checker).checkGateAPIs},
	{32, (*checker).checkUserIDHeaders},
}
