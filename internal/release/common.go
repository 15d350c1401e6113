package release

import (
	"slices"
	"strings"
)

// commonRules are those of all three programs of Kubernetes.
var commonRules = []rule{
	{0, (*checker).checkRuns},
	{0, together("tls-cert-file", "tls-private-key-file")},
	{0, distinct("tls-curve-preferences")},
	{0, (*checker).checkCipherSuites},
	{31, (*checker).checkLogging},
	{31, gated("LoggingAlphaOptions", "log-json-split-stream", "log-text-split-stream")},
	{31, (*checker).checkHiddenMetrics},
	{31, (*checker).checkCompatibility},
	{31, (*checker).checkGateAPIs},
	{32, (*checker).checkUserIDHeaders},
	{36, exclusive("allow-metric-labels", "allow-metric-labels-manifest")},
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

func (c *checker) checkCipherSuites() {
	if c.has("tls-cipher-suites") && c.inUse("tls-cipher-suites") && c.text("tls-min-version") != "VersionTLS13" && !c.on("disable-http2-serving") {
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
	for _, flag := range []string{"log-json-info-buffer-size", "log-text-info-buffer-size"} {
		if c.has(flag) && c.text(flag) != "0" {
			c.needsGate(flag, "LoggingAlphaOptions")
		}
	}
}

func (c *checker) checkHiddenMetrics() {
	const hidden = "show-hidden-metrics-for-version"
	if previous := c.release(c.Version.Minor - 1); c.has(hidden) && c.Version.Known() && c.text(hidden) != previous {
		c.exits(c.at(hidden), "--"+hidden+" takes only the release before this one", "give "+previous+", or remove the flag")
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
