package hiera

import (
	"fmt"
	"strings"
	"testing"
)

func findings(f *File) string {
	var all []string
	for _, p := range f.Check() {
		all = append(all, fmt.Sprint(p.Position(), " ", p.Severity, " ", p.Code))
	}
	return strings.Join(all, "; ")
}

func TestCheckFindsEachFaultAtItsPlace(t *testing.T) {
	for text, want := range map[string]string{
		"a: 0,20":                                "1:4 error retyped-scalar",
		"a: &a 12,345\nb: *a":                    "1:4 error retyped-scalar",
		"a: 1:30":                                "1:4 error retyped-scalar",
		"a: 0000:03:00.1":                        "1:4 error retyped-scalar",
		"a:\n- ::ffff:192.0.2.1":                 "2:3 error retyped-scalar",
		"a: [x, 2021-01-01]":                     "1:8 error retyped-scalar",
		"a: 2021-01-01 10:00:00":                 "1:4 error retyped-scalar",
		"a: [fd00::]":                            "1:5 error retyped-scalar",
		"a: 0x_":                                 "1:4 error retyped-scalar",
		"a:\n  on: 1\n  ~: 2":                    "2:3 error retyped-scalar; 3:3 error retyped-scalar",
		"yes: 1":                                 "1:1 warning retyped-scalar",
		`a: '"0-1"'`:                             "1:4 warning quoted-twice",
		"a: :undef":                              "",
		`a: ['"0,20"']`:                          "1:5 warning quoted-twice",
		`a: {vendor: '"ACME"', features: '"0"'}`: "",
		"a: 1\nb: 2\na: 3":                       "3:1 warning duplicate-key",
		"a: 1\n---\nb: 0,20":                     "3:1 error extra-document",
		"a.b: 1":                                 "1:1 warning bad-key",
		`"%{x}::a": 1`:                           "1:1 warning bad-key",
		"a: {{ x }}":                             "1:5 error bad-key",
		`a: "%{lookp('x')}"`:                     "1:4 error bad-interpolation",
		"a: !ruby/regexp /x/":                    "1:4 error ruby-tag",
		"a: !secret":                             "1:1 warning ruby-tag",
		"a: {b:}":                                "1:5 error syntax",
		"a: !!set {x}":                           "1:4 error ruby-tag",
		"a: !!int '0,20'":                        "1:4 error ruby-tag",
		"lookup_option: {}":                      "1:1 warning lookup-options",
		"lookup-options: {}":                     "1:1 warning lookup-options",
		"lookup_optoins: {}":                     "1:1 warning lookup-options",
		"lookup_options: [a]":                    "1:17 error lookup-options",
		"lookup_options: {a: x}":                 "1:21 warning lookup-options",
		"lookup_options: {^(: {}}":               "1:18 error lookup-options",

		`a: ${lookup('a')}`:           "1:4 warning bad-interpolation",
		`a: "%{lookup('a').1/24"`:     "1:4 warning bad-interpolation",
		`a: "%(lookup('a'))"`:         "1:4 warning bad-interpolation",
		`a: "%{}{x} ${facts.os}"`:     "1:4 warning bad-interpolation",
		`a: "%{lookup(a)}"`:           "1:4 error bad-variable",
		`a: "%h %{User-Agent}i"`:      "1:4 error bad-variable",
		`a: "%{::osfamily}"`:          "1:4 error legacy-fact",
		`a: "%{facts.ipaddress_em1}"`: "1:4 error legacy-fact",
		"ntp:::servers: 1":            "1:1 warning bad-key",
		"ntp::config:mode: 1":         "1:1 warning bad-key",
		"a: 1\nb:\t2":                 "2 error jruby",

		"lookup_options: {a: {merg: deep}}":                                   "1:22 warning lookup-options",
		"lookup_options: {a: {merge: dep}}":                                   "1:29 error lookup-options",
		"lookup_options: {a: {merge: {knockout_prefix: x}}}":                  "1:29 error lookup-options",
		"lookup_options: {a: {merge: {strategy: deep, knockout: x}}}":         "1:46 error lookup-options",
		"lookup_options: {a: {merge: {strategy: deep, knockout_prefix: 1}}}":  "1:63 error lookup-options",
		"lookup_options: {a: {merge: {strategy: deep, knockout_prefix: ''}}}": "1:63 error lookup-options",
		"lookup_options: {a: {convert_to: Sensitve}}":                         "1:34 error lookup-options",
	} {
		if got := findings(parse(t, text)); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestCheckIsQuietOnWhatPeopleMean(t *testing.T) {
	f := parse(t, `---
words: [true, no, ~, 8080, 0644, 0x1F, 1_000, 1.5, 1.2.3, 0-3, 192.0.2.1, 'a', "0,20", "'a' or 'b'"]
list: 0-3,8
escaped: "%{literal('%')}{lookup('a')} ${HOME} %{::role} %{my::class::port} %{network_zone}"
ports: {80: '"round-robin 0"'}
mac: 12:34:56:10:20:30
url: https://example.com:8443/x
base: &base {a.b: 1}
merged: {<<: *base, a.b: 2}
:symbol:
  :key: "%{facts.os.family} %{lookup('a.b')} 100%"
lookup_options:
  ^profile::(?!x).*: {merge: {strategy: deep, knockout_prefix: "--"}}
  a: {merge: unique, convert_to: [Array, true]}
---
`)
	if got := findings(f); got != "" {
		t.Error(f.Check())
	}
}

func TestPuppet7HasLegacyFactsAndForgivesMore(t *testing.T) {
	f, err := Reader{Puppet: 7}.Parse([]byte("a:\t'%{::fqdn}'\nb: '%{::fqdn} %{Referer}'"))
	if got := findings(f); err != nil || got != "2:4 warning bad-variable" {
		t.Error(got, err)
	}
}

func TestRepairOnlyAddsQuotes(t *testing.T) {
	const text = `# 0,20
a: &a «0,20» # cpus
b: *a
c: [1, «1:30», «2021-01-01», yes]
d:
  «on»: «::1»
  80: 0644
  no: 1
  "no": 2
e: '"0-1"'
e: «1,3»
---
f: 0,20
`
	f := parse(t, strings.NewReplacer("«", "", "»", "").Replace(text))
	if err := f.Repair(); err != nil {
		t.Fatal(err)
	}
	wantText(t, f, strings.NewReplacer("«", `"`, "»", `"`).Replace(text))
}
