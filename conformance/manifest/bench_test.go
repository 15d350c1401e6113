package manifest

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	goccy "github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"
	yaml3 "go.yaml.in/yaml/v3"
	yaml4 "go.yaml.in/yaml/v4"
	yaml2 "gopkg.in/yaml.v2"
	corev1 "k8s.io/api/core/v1"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"
	sigs "sigs.k8s.io/yaml"

	"github.com/safecfg/safecfg/conformance/internal/rig"
	"github.com/safecfg/safecfg/manifest"
)

var fourFlags = [][2]string{
	{"oidc-client-id", "stx-oidc-client-app"},
	{"oidc-groups-claim", "groups"},
	{"oidc-issuer-url", "https://198.51.100.165:30556/dex"},
	{"oidc-username-claim", "email"},
}

// missing returns the words that a peer must append, given the command line.
func missing(count int, word func(i int) string) (words []string) {
	for _, flag := range fourFlags {
		want, found := "--"+flag[0]+"="+flag[1], false
		for i := 0; i < count && !found; i++ {
			found = word(i) == want
		}
		if !found {
			words = append(words, want)
		}
	}
	return words
}

func child[N any](content []*N, value func(*N) string, key string) *N {
	for i := 0; i < len(content); i += 2 {
		if value(content[i]) == key {
			return content[i+1]
		}
	}
	return nil
}

func encode(w *bytes.Buffer, encoder interface {
	SetIndent(int)
	Encode(any) error
	Close() error
}, v any) ([]byte, error) {
	encoder.SetIndent(2)
	err := errors.Join(encoder.Encode(v), encoder.Close())
	return w.Bytes(), err
}

// Each contender reads a manifest, makes sure of the four flags, and writes it.
// Only safecfg verifies the result.
var contenders = []struct {
	name  string
	patch func(data []byte) ([]byte, error)
}{
	{"safecfg", func(data []byte) ([]byte, error) {
		f, err := manifest.Parse(data)
		for i := 0; err == nil && i < len(fourFlags); i++ {
			err = f.SetFlag(fourFlags[i][0], fourFlags[i][1])
		}
		if err != nil {
			return nil, err
		}
		return f.Bytes()
	}},
	{"sigs-typed", func(data []byte) ([]byte, error) {
		var pod corev1.Pod
		if err := sigs.Unmarshal(data, &pod); err != nil {
			return nil, err
		}
		c := &pod.Spec.Containers[0]
		c.Command = append(c.Command, missing(len(c.Command), func(i int) string { return c.Command[i] })...)
		return sigs.Marshal(&pod)
	}},
	{"yaml-v3-node", func(data []byte) ([]byte, error) {
		var doc yaml3.Node
		if err := yaml3.Unmarshal(data, &doc); err != nil {
			return nil, err
		}
		get := func(n *yaml3.Node, key string) *yaml3.Node {
			return child(n.Content, func(n *yaml3.Node) string { return n.Value }, key)
		}
		command := get(get(get(doc.Content[0], "spec"), "containers").Content[0], "command")
		for _, word := range missing(len(command.Content), func(i int) string { return command.Content[i].Value }) {
			command.Content = append(command.Content, &yaml3.Node{Kind: yaml3.ScalarNode, Value: word})
		}
		var out bytes.Buffer
		return encode(&out, yaml3.NewEncoder(&out), &doc)
	}},
	{"yaml-v4-node", func(data []byte) ([]byte, error) {
		var doc yaml4.Node
		if err := yaml4.Unmarshal(data, &doc); err != nil {
			return nil, err
		}
		get := func(n *yaml4.Node, key string) *yaml4.Node {
			return child(n.Content, func(n *yaml4.Node) string { return n.Value }, key)
		}
		command := get(get(get(doc.Content[0], "spec"), "containers").Content[0], "command")
		for _, word := range missing(len(command.Content), func(i int) string { return command.Content[i].Value }) {
			command.Content = append(command.Content, &yaml4.Node{Kind: yaml4.ScalarNode, Value: word})
		}
		var out bytes.Buffer
		return encode(&out, yaml4.NewEncoder(&out), &doc)
	}},
	{"yaml-v2-mapslice", func(data []byte) ([]byte, error) {
		var doc yaml2.MapSlice
		if err := yaml2.Unmarshal(data, &doc); err != nil {
			return nil, err
		}
		get := func(v any, key string) *any {
			m := v.(yaml2.MapSlice)
			return &m[slices.IndexFunc(m, func(item yaml2.MapItem) bool { return item.Key == key })].Value
		}
		place := get((*get(*get(doc, "spec"), "containers")).([]any)[0], "command")
		command := (*place).([]any)
		for _, word := range missing(len(command), func(i int) string { return command[i].(string) }) {
			command = append(command, word)
		}
		*place = command
		return yaml2.Marshal(doc)
	}},
	{"kyaml", func(data []byte) ([]byte, error) {
		doc, err := kyaml.Parse(string(data))
		if err != nil {
			return nil, err
		}
		list, err := doc.Pipe(kyaml.Lookup("spec", "containers", "0", "command"))
		if err != nil {
			return nil, err
		}
		command := list.YNode()
		for _, word := range missing(len(command.Content), func(i int) string { return command.Content[i].Value }) {
			command.Content = append(command.Content, kyaml.NewScalarRNode(word).YNode())
		}
		out, err := doc.String()
		return []byte(out), err
	}},
	{"goccy-ast", func(data []byte) ([]byte, error) {
		file, err := parser.ParseBytes(data, parser.ParseComments)
		if err != nil {
			return nil, err
		}
		list, err := (&goccy.PathBuilder{}).Root().Child("spec").Child("containers").Index(0).Child("command").Build().FilterFile(file)
		if err != nil {
			return nil, err
		}
		command := list.(*ast.SequenceNode)
		for _, word := range missing(len(command.Values), func(i int) string { return command.Values[i].GetToken().Value }) {
			item, err := goccy.ValueToNode(word)
			if err != nil {
				return nil, err
			}
			command.Values = append(command.Values, item)
		}
		return []byte(file.String()), nil
	}},
}

type input struct {
	name string
	data []byte
}

func inputs(b *testing.B) []input {
	read := func(name string) []byte {
		data, err := os.ReadFile("../../manifest/testdata/" + name)
		rig.Must(b, err)
		return data
	}
	large := rig.ParsePod(b, string(read("1.34.3-ipv4/before.yaml")))
	for i := range 200 {
		name := fmt.Sprintf("extra-%d", i)
		rig.Must(b, errors.Join(
			large.AppendFlag("tls-sni-cert-key", fmt.Sprintf("/srv/%[1]s/tls.crt,/srv/%[1]s/tls.key", name)),
			large.SetMount(manifest.Mount{Name: name, HostPath: "/srv/" + name, ReadOnly: true, Type: manifest.PathDirectory}),
			large.SetEnv(strings.ToUpper(name), "value"),
		))
	}
	return []input{
		{"kubeadm-1.18", read("1.18.8-ipv4/before.yaml")},
		{"kubeadm-1.34", read("1.34.3-ipv4/before.yaml")},
		{"commented", read("edited/before.yaml")},
		{"200-mounts", []byte(rig.Text(b, large))},
	}
}

func race(b *testing.B, in input) {
	for _, c := range contenders {
		b.Run(in.name+"/"+c.name, func(b *testing.B) {
			out, err := c.patch(in.data)
			if err != nil || bytes.Count(out, []byte("--oidc-")) != len(fourFlags) {
				b.Fatalf("%v\n%s", err, out)
			}
			b.ReportAllocs()
			for b.Loop() {
				_, _ = c.patch(in.data)
			}
		})
	}
}

func BenchmarkAddFourFlags(b *testing.B) {
	for _, in := range inputs(b) {
		race(b, in)
	}
}

func BenchmarkPatchThatChangesNothing(b *testing.B) {
	for _, in := range inputs(b) {
		patched, err := contenders[0].patch(in.data)
		rig.Must(b, err)
		race(b, input{in.name, patched})
	}
}
