package kubeconfig_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	goccy "github.com/goccy/go-yaml"
	yamlv3 "go.yaml.in/yaml/v3"
	yamlv4 "go.yaml.in/yaml/v4"
	gopkgv2 "gopkg.in/yaml.v2"
	gopkgv3 "gopkg.in/yaml.v3"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"
	sigs "sigs.k8s.io/yaml"

	"github.com/safecfg/safecfg/kubeconfig"
)

func nameOf(i int) string { return fmt.Sprintf("site-%04d", i) }

// fleet returns n clusters, each with a CA, a user and a context of its own.
func fleet(n int) *api.Config {
	config := api.NewConfig()
	for i := range n {
		name := nameOf(i)
		ca, admin := newAdmin("admin")
		config.Clusters[name] = &api.Cluster{Server: "https://" + name + ".example:6443", CertificateAuthorityData: ca}
		config.AuthInfos["admin/"+name] = admin
		config.Contexts[name] = &api.Context{Cluster: name, AuthInfo: "admin/" + name, Namespace: "default"}
	}
	return config
}

// A job sets one field of the context at an index. The peers are told the value;
// safecfg is given the Context, and may have to find it.
type job struct {
	data       []byte
	index      int
	key, value string
	context    kubeconfig.Context
}

func (j job) safecfg() ([]byte, error) {
	f, err := kubeconfig.Parse(j.data)
	if err != nil {
		return nil, err
	}
	if err := f.SetContext(nameOf(j.index), j.context); err != nil {
		return nil, err
	}
	return f.Bytes()
}

func (j job) clientcmd() ([]byte, error) {
	config, err := clientcmd.Load(j.data)
	if err != nil {
		return nil, err
	}
	context := config.Contexts[nameOf(j.index)]
	*map[string]*string{"namespace": &context.Namespace, "user": &context.AuthInfo}[j.key] = j.value
	return clientcmd.Write(*config)
}

// throughMaps decodes to maps, which is as fast as these libraries get.
func throughMaps[Key comparable](j job, key func(string) Key, decode func([]byte, any) error, encode func(any) ([]byte, error)) func() ([]byte, error) {
	return func() ([]byte, error) {
		var root map[string]any
		if err := decode(j.data, &root); err != nil {
			return nil, err
		}
		entry := root["contexts"].([]any)[j.index].(map[Key]any)
		entry[key("context")].(map[Key]any)[key(j.key)] = j.value
		return encode(root)
	}
}

// nodes and kyaml edit the node tree, which keeps comments and order.
func (j job) nodes() ([]byte, error) {
	var document yamlv3.Node
	if err := yamlv3.Unmarshal(j.data, &document); err != nil {
		return nil, err
	}
	field := func(mapping *yamlv3.Node, key string) *yamlv3.Node {
		for i := 0; ; i += 2 {
			if mapping.Content[i].Value == key {
				return mapping.Content[i+1]
			}
		}
	}
	field(field(field(document.Content[0], "contexts").Content[j.index], "context"), j.key).Value = j.value
	return yamlv3.Marshal(&document)
}

func (j job) kyaml() ([]byte, error) {
	root, err := kyaml.Parse(string(j.data))
	if err != nil {
		return nil, err
	}
	err = root.PipeE(kyaml.Lookup("contexts", "[name="+nameOf(j.index)+"]", "context"), kyaml.SetField(j.key, kyaml.NewStringRNode(j.value)))
	text, printErr := root.String()
	return []byte(text), errors.Join(err, printErr)
}

func (j job) race(b *testing.B, input string) {
	text, untyped := func(s string) string { return s }, func(s string) any { return s }
	for _, contender := range []struct {
		name string
		run  func() ([]byte, error)
	}{
		{"safecfg", j.safecfg},
		{"clientcmd", j.clientcmd},
		{"go.yaml.in-v3-nodes", j.nodes},
		{"kyaml", j.kyaml},
		{"go.yaml.in-v3", throughMaps(j, text, yamlv3.Unmarshal, yamlv3.Marshal)},
		{"go.yaml.in-v4", throughMaps(j, text, yamlv4.Unmarshal, yamlv4.Marshal)},
		{"gopkg.in-v2", throughMaps(j, untyped, gopkgv2.Unmarshal, gopkgv2.Marshal)},
		{"gopkg.in-v3", throughMaps(j, text, gopkgv3.Unmarshal, gopkgv3.Marshal)},
		{"goccy", throughMaps(j, text, goccy.Unmarshal, goccy.Marshal)},
		{"sigs", throughMaps(j, text, func(data []byte, v any) error { return sigs.Unmarshal(data, v) }, sigs.Marshal)},
	} {
		b.Run(input+"/"+contender.name, func(b *testing.B) {
			context := must(clientcmd.Load(must(contender.run()))).Contexts[nameOf(j.index)]
			if context.Namespace != j.value && context.AuthInfo != j.value {
				b.Fatalf("the context became %+v", context)
			}
			b.ReportAllocs()
			for b.Loop() {
				must(contender.run())
			}
		})
	}
}

func BenchmarkSetContext(b *testing.B) {
	for _, n := range []int{1, 100, 1000} {
		config, i := fleet(n), n/2
		job{must(clientcmd.Write(*config)), i, "namespace", "infra", kubeconfig.Context{Namespace: "infra"}}.race(b, fmt.Sprint(n, "-contexts"))

		// The hardest search: no context pairs the user, so certificates must tell.
		config.Contexts[nameOf(i)].AuthInfo = "admin/balancer"
		job{must(clientcmd.Write(*config)), i, "user", "admin/" + nameOf(i), kubeconfig.Context{}}.race(b, fmt.Sprint(n, "-contexts-dangling"))
	}
}

// BenchmarkSwitchContext is kubectl config use-context on a list of ten files, in memory
// so that our sync costs nothing: clientcmd makes none. Each file has this many contexts.
func BenchmarkSwitchContext(b *testing.B) {
	for _, n := range []int{1, 10} {
		dir := must(os.MkdirTemp("/dev/shm", "kubeconfig"))
		b.Cleanup(func() { _ = os.RemoveAll(dir) })
		all, paths := fleet(10*n), make([]string, 10)
		for i := range paths {
			config := api.NewConfig()
			for j := i * n; j < (i+1)*n; j++ {
				name := nameOf(j)
				config.Clusters[name], config.AuthInfos["admin/"+name], config.Contexts[name] = all.Clusters[name], all.AuthInfos["admin/"+name], all.Contexts[name]
			}
			paths[i] = filepath.Join(dir, nameOf(i))
			if err := clientcmd.WriteToFile(*config, paths[i]); err != nil {
				b.Fatal(err)
			}
		}
		b.Setenv("KUBECONFIG", strings.Join(paths, ":"))
		access := clientcmd.NewDefaultPathOptions()
		for _, contender := range []struct {
			name string
			use  func(context string) error
		}{
			{"safecfg", func(context string) error {
				_, err := kubeconfig.EditList(b.Context(), paths, func(f *kubeconfig.File) error { return f.Use(context) })
				return err
			}},
			{"clientcmd", func(context string) error {
				config := must(access.GetStartingConfig())
				config.CurrentContext = context
				return clientcmd.ModifyConfig(access, *config, true)
			}},
		} {
			b.Run(fmt.Sprintf("10-files-of-%d/%s", n, contender.name), func(b *testing.B) {
				b.ReportAllocs()
				i := 0
				for b.Loop() {
					i = (i + 1) % (10 * n)
					if err := contender.use(nameOf(i)); err != nil {
						b.Fatal(err)
					}
				}
				if current := must(access.GetStartingConfig()).CurrentContext; current != nameOf(i) {
					b.Fatalf("the current context is %q", current)
				}
			})
		}
	}
}

// BenchmarkSharedUser merges a new token for the one user of a whole fleet. Ten times
// the clusters should cost ten times as much.
func BenchmarkSharedUser(b *testing.B) {
	for _, n := range []int{300, 3000} {
		withToken := func(token string) []byte {
			config := fleet(n)
			config.AuthInfos = map[string]*api.AuthInfo{"sso": {Token: token}}
			for _, context := range config.Contexts {
				context.AuthInfo = "sso"
			}
			return must(clientcmd.Write(*config))
		}
		ours, theirs := withToken("old"), must(kubeconfig.Parse(withToken("new")))
		b.Run(fmt.Sprintf("merge-%d/safecfg", n), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				f := must(kubeconfig.Parse(ours))
				must(f.Merge(theirs, kubeconfig.ReplaceClash))
				must(f.Bytes())
			}
		})
	}
}

// BenchmarkManyEdits makes one edit for each context of a file. Ten times the
// contexts should cost ten times as much.
func BenchmarkManyEdits(b *testing.B) {
	stock := func(i int) *kubeconfig.File {
		return must(kubeconfig.Parse(fmt.Appendf(nil, `clusters: [{name: k, cluster: {server: "https://%s"}}]
users: [{name: admin, user: {token: %[1]s}}]
contexts: [{name: admin, context: {cluster: k, user: admin}}]`, nameOf(i))))
	}
	edits := []struct {
		name string
		edit func(f *kubeconfig.File, i int) error
	}{
		{"recreate", func(f *kubeconfig.File, i int) error {
			return errors.Join(f.DeleteContext(nameOf(i)), f.SetContext(nameOf(i), kubeconfig.Context{Cluster: nameOf(i), Identity: "admin"}))
		}},
		{"share-a-cluster", func(f *kubeconfig.File, i int) error {
			user := "user-" + nameOf(i)
			return errors.Join(
				f.SetCluster(nameOf(0), kubeconfig.Cluster{Server: "https://shared"}),
				f.SetUser(user, kubeconfig.User{Token: "t"}),
				f.SetContext(user, kubeconfig.Context{Cluster: nameOf(0), User: user}),
				f.SetContext(user+"-2", kubeconfig.Context{Cluster: nameOf(0), Identity: user}),
			)
		}},
		{"rename", func(f *kubeconfig.File, i int) error { return f.RenameCluster(nameOf(i), "new-"+nameOf(i)) }},
		{"prune", func(f *kubeconfig.File, i int) error { return f.PruneContext(nameOf(i)) }},
		{"merge", func(f *kubeconfig.File, i int) error {
			_, err := f.Merge(stock(i), kubeconfig.RenameClash)
			return err
		}},
	}
	for _, n := range []int{300, 3000} {
		data := must(clientcmd.Write(*fleet(n)))
		for _, e := range edits {
			b.Run(fmt.Sprintf("%s-%d/safecfg", e.name, n), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					f := must(kubeconfig.Parse(data))
					for i := range n {
						if err := e.edit(f, i); err != nil {
							b.Fatal(err)
						}
					}
					must(f.Bytes())
					f.Changes()
				}
			})
		}
	}
}

// BenchmarkManyFiles makes one edit in each file of a list, less the reading. Ten times
// the files should cost ten times as much.
func BenchmarkManyFiles(b *testing.B) {
	for _, n := range []int{100, 1000} {
		paths := make([]string, n)
		for i := range paths {
			paths[i] = save(b, fmt.Appendf(nil, `clusters: [{name: %s, cluster: {server: "https://%[1]s"}}]
users: [{name: %[1]s, user: {token: t}}]
contexts: [{name: %[1]s, context: {cluster: %[1]s, user: %[1]s}}]`, nameOf(i)))
		}
		for _, e := range []struct {
			name string
			edit func(f *kubeconfig.File, name string) error
		}{
			{"namespace", func(f *kubeconfig.File, name string) error {
				return f.SetContext(name, kubeconfig.Context{Namespace: "infra"})
			}},
			{"rename", func(f *kubeconfig.File, name string) error { return f.RenameContext(name, "new-"+name) }},
			{"prune", (*kubeconfig.File).PruneCluster},
		} {
			b.Run(fmt.Sprintf("%s-%d/safecfg", e.name, n), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					b.StopTimer()
					f := must(kubeconfig.LoadList(paths...))
					b.StartTimer()
					for i := range n {
						if err := e.edit(f, nameOf(i)); err != nil {
							b.Fatal(err)
						}
					}
				}
			})
		}
	}
}
