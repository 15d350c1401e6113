package check

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func tree(t *testing.T, files map[string]string) (root string) {
	root = t.TempDir()
	for name, text := range files {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func TestARoleIsPinnedByTheDefaultsOfAnother(t *testing.T) {
	root := tree(t, map[string]string{
		"roles/common/defaults/main/a.yml": "kubectl: kubectl --kubeconfig /a",
		"roles/app/tasks/main.yml":         "- command: '{{ kubectl }} get pods'\n- command: '{{ helm }} list'",
	})
	if got := Run([]string{root}, Options{}).Problems; len(got) != 1 || got[0].Line != 2 {
		t.Errorf("got %v, want the call of helm alone", got)
	}
}

func TestDataSeesTheCustomFactsOfItsOwnSite(t *testing.T) {
	const fact, data = "modules/base/lib/facter/ip.rb", "a::b: '%{facts.ipaddress}'\na::c: '%{fqdn}'"
	for name, tt := range map[string]struct {
		others        []string
		data, checked string
		want          int
	}{
		"no hiera.yaml":          {[]string{fact}, "hieradata/a.yaml", ".", 1},
		"a file of a site":       {[]string{fact, "environment.conf"}, "hieradata/a.yaml", "hieradata/a.yaml", 1},
		"a file of a repository": {[]string{fact, ".git/HEAD"}, "hieradata/a.yaml", "hieradata/a.yaml", 1},
		"another module's data":  {[]string{fact, "modules/m/hiera.yaml", "modules/m/manifests/init.pp"}, "modules/m/data/common.yaml", ".", 1},
		"another environment":    {[]string{"a/" + fact, "b/Puppetfile"}, "b/hieradata/a.yaml", ".", 2},
		"another repository":     {[]string{"a/" + fact, "b/.git/HEAD"}, "b/hieradata/a.yaml", ".", 2},
		"no site":                {[]string{fact}, "hieradata/a.yaml", "hieradata/a.yaml", 2},
	} {
		files := map[string]string{tt.data: data}
		for _, path := range tt.others {
			files[path] = map[string]string{"ip.rb": "Facter.add('ipaddress') do\nend", "hiera.yaml": "version: 5"}[filepath.Base(path)]
		}
		got := Run([]string{filepath.Join(tree(t, files), tt.checked)}, Options{}).Problems
		if len(got) != tt.want || got[tt.want-1].Line != 2 {
			t.Errorf("%s: got %v, want %d errors", name, got, tt.want)
		}
	}
}

func TestWhatAFileInADirectoryIsTakenFor(t *testing.T) {
	const hierarchy = `version: 5
hierarchy:
- {name: a, datadir: site, path: "%{role}.yaml"}
- {name: b, glob: "**/*.yaml"}
- {name: c, datadir: custom, path: a.yaml, data_hash: mine}`
	const (
		skipped Kind = ""
		failed  Kind = "failed"

		workload = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: p}\nspec: {template: {spec: {containers: [{name: c, image: i, command: "
		service  = "apiVersion: v1\nkind: Service\nspec: {ports: [{port: 80}]}\nmetadata:\n"
		pod      = "apiVersion: v1\nkind: Pod\nmetadata: {name: p}\nspec: {containers: [{name: c, image: i, command: "
	)
	for _, tt := range []struct {
		name, text string
		want       Kind
	}{
		{"a.yaml", "ntp::servers: []", Hiera},
		{"a.json", `{"lookup_options": {}}`, Hiera},
		{"hieradata/nodes/a.yaml", "cpus: 1", Hiera},
		{"module/data/os/a.yaml", "cpus: 1", Hiera},
		{"data/a.yaml", "cpus: 1", skipped},
		{"hieradata/hiera.yaml", "version: 5", Hierarchy},
		{"stack.yaml", "Fn::Transform: x", skipped},
		{".kube/config", "clusters: []\ncontexts: []", Kubeconfig},
		{"vars.yml", "clusters: []\nusers: []", skipped},
		{"a.yaml", "apiVersion: skaffold/v4\nkind: Config", skipped},
		{"a.yaml", pod + "[etcd]}], hostNetwork: true}", StaticPod},
		{"etc/kubernetes/manifests/a.yaml", pod + "[haproxy]}]}", StaticPod},
		{"app/manifests/a.yaml", pod + "[nginx]}]}", skipped},
		{"a.conf", "apiVersion: kubeadm.k8s.io/v1beta4\nkind: ClusterConfiguration", Kubeadm},
		{"a.json", `{"apiVersion": "kubelet.config.k8s.io/v1beta1", "kind": "KubeletConfiguration"}`, Config},
		{"a.json", `{"a":"\\\"}, #","b":{"kind":"Pod","c":[1,{}]},"kind":"Policy","apiVersion":"audit.k8s.io/v1"}`, Config},
		{"a.yaml", "--- {a: it's, # kind: Pod,\n  kind: Policy, # }\n  apiVersion: 'audit.k8s.io/v1'} # end", Config},
		{"a.yaml", "{a: b}\n---\napiVersion: kubeadm.k8s.io/v1beta4\nkind: ClusterConfiguration", Kubeadm},
		{"log.json", strings.Repeat(`{"kind":"Policy","apiVersion":"audit.k8s.io/v1"}`+"\n", 2), skipped},
		{"a.yaml", "apiVersion: installer.example/v1\nkind: Cluster\n---\napiVersion: kubeadm.k8s.io/v1beta4\nkind: ClusterConfiguration", skipped},
		{"10-cpus.conf", "apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration", Config},
		{"a.yaml", "apiVersion: audit.k8s.io/v1\nkind: Policy", Config},
		{"a.yaml", "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization", skipped},
		{"a.yaml", "apiVersion: v1\nkind: EncryptionConfig\nresources: [{resources: [secrets], providers: [aescbc: {keys: [{name: a, secret: '${KEY}'}]}]}]", Config},
		{"a.yaml", workload + "[kube-apiserver]}]}}}", Workload},
		{"a.yaml", workload + "[etcd-manager]}]}}}", skipped},
		{"module/custom/a.yaml", "a::b: 0,20", skipped},
		{"modules/m/files/a.yaml", "a::b: 0,20", skipped},
		{"roles/r/files/a.yaml", "a::b: 0,20", Hiera},
		{"other/hiera.yaml", ":backends: [yaml]", skipped},
		{"a.yaml", "kind: Deployment\n---\n" + service + "  name: a", Service},
		{"a.yaml", "apiVersion: v1\nkind: List\nitems: [{apiVersion: v1, kind: Service}]", Service},
		{"a.yaml", "apiVersion: serving.knative.dev/v1\nkind: Service", skipped},
		{"deploy", "#!/bin/sh\nls", Script},
		{"tasks/main.yml", "- name: a\n  command: ls", Ansible},

		{"module/site/a.yaml", "cpus: 1", Hiera},
		{"hieradata/a.yaml", "apiVersion: v1", Hiera},
		{"hiera/.github/workflows/a.yaml", "on: push", skipped},
		{"roles/hiera/defaults/main.yml", "mode: 0644", skipped},
		{"a.yaml", pod + "[etcd]}]}", skipped},
		{"a.yaml", pod + "[kube-apiserver]}]}\n---\n" + service + "  name: a", Service},
		{"app/kubernetes/manifests/a.yaml", pod + "[nginx]}]}", skipped},
		{"reference.yaml", "kind: Service\nname: a", skipped},

		{"overlay/a.yaml", "apiVersion: v1\nkind: Service\nmetadata: {name: a}", skipped},
		{"overlay/sub/b.yaml", "apiVersion: v1\nkind: Service\nmetadata: {name: a}", skipped},
		{"overlay/c.yaml", "apiVersion: v1\nkind: Service\nmetadata: {name: a}", Service},
		{"a.yaml", "$patch: delete\napiVersion: v1\nkind: Service", skipped},
		{"kube-apiserver+strategic.yaml", "apiVersion: v1\nkind: Pod\nspec: {containers: [name: kube-apiserver]}", skipped},

		{"a.yaml", service + "  name: $NAME", skipped},
		{"a.yaml", service + "  name: __NAME__", skipped},
		{"a.yaml", service + "  name: {NAME}", skipped},
		{"a.yaml", service + "  name: a-{0}", skipped},
		{"a.yaml", service + "  name: <service name>", skipped},
		{"a.yaml", service + "  name: a-%s", skipped},
		{"a.yaml", service + "  name: '@NAME@'", skipped},
		{"a.yaml", service + "  name: SERVICE_NAME", skipped},
		{"Makefile", "#!/bin/bash\nall:\n\tkubectl get pods", skipped},
		{"tasks/checks/a.yml", "- fail: {msg: no}", Ansible},
		{"a.json", "{\n  \"apiVersion\":\"v1\",\n  \"kind\": \"Service\"\n}", Service},
		{"a.yaml", "\ufeff# a\r\n---\r\n  'kind': \"Service\" # b\r\n  apiVersion: v1\r\n", Service},
		{"a.yaml", "apiVersion: v1\nkind: List\nitems: [{apiVersion: v1, kind: ServiceAccount}]", skipped},
		{"a.yaml", "apiVersion: v1\nkind: ConfigMap\ndata:\n  a: |\n    apiVersion: v1\n    kind: Service", skipped},
		{"a.yaml", service + "  name: #@ data.values.name", skipped},
		{"etc/kubernetes/a.yaml", service + "  name: ${NAME}", Service},
		{"a.yaml", "a::b: ['${HOME}', 1:30, '%{lookup(a)}']", Hiera},
		{"hieradata/a.yaml", "a: <%= @a %>: b", skipped},
		{"hieradata/a.yaml", "a: |\n  <%= @a %>\nb: @", failed},
		{"a.yaml", "a::b: |\n  <%= @a %>\nb: @", failed},
		{"tasks/main.yml", "- name: a\n  command: {{ kubectl }} get pods", failed},
		{"a.yaml.j2", service + "  name: a", skipped},
		{"a.yaml", service + "  name: {{ .Name }}-a", skipped},
		{"a.yaml", service + "  name: {{ .Name }}", skipped},
		{"a.yaml", service + "  name: ${NAME}", skipped},
		{"a.yaml", service + "  annotations: {note: '{{ x }}'}\n  name: Bad", Service},
		{"a.yaml", "a::b: '{{ x }}'\nc::d: @", failed},
		{"a.yaml", service + "\tname: a", failed},
		{"admin.conf", "kind: Config\n\tusers: []", failed},
		{"a.yaml", "unrelated: @", skipped},
		{"README.md", "Text.\n\n```\nkind: Service\n```", skipped},
		{"program", "\x7fELF\x00", skipped},
	} {
		root := tree(t, map[string]string{
			tt.name:                      tt.text,
			"module/hiera.yaml":          hierarchy,
			"overlay/kustomization.yaml": "{resources: [c.yaml], patches: [path: a.yaml], patchesStrategicMerge: [sub/b.yaml]}",
		})
		report, got := Run([]string{root}, Options{Settings: []Setting{{"exclude", "/module/hiera.yaml"}}}), skipped
		for got = range report.Checked {
			break
		}
		if got == skipped && report.Failed {
			got = failed
		}
		if got != tt.want {
			t.Errorf("%s holding %q: got %q, want %q", tt.name, tt.text, got, tt.want)
		}
		if named := Run([]string{filepath.Join(root, tt.name)}, Options{}); len(named.Skipped) > 0 || len(named.Checked) == 0 && len(named.Problems) == 0 {
			t.Errorf("%s holding %q passed in silence when named", tt.name, tt.text)
		}
	}
}

func TestWhereARepositoryIsKeptSaysNothingOfItsFiles(t *testing.T) {
	root := tree(t, map[string]string{"hiera/app/.git/HEAD": "", "hiera/app/a.yaml": "cpus: 0,20", "hiera/app/hieradata/b.yaml": "cpus: 0,20"})
	if got := Run([]string{root}, Options{}).Problems; len(got) != 1 || filepath.Base(got[0].File) != "b.yaml" {
		t.Errorf("got %v, want one problem, in b.yaml", got)
	}
}

func TestALinkToNothingIsAnErrorOnlyIfItIsNamed(t *testing.T) {
	link := filepath.Join(t.TempDir(), "private.yaml")
	if err := os.Symlink("missing.yaml", link); err != nil {
		t.Fatal(err)
	}
	if got := Run([]string{filepath.Dir(link)}, Options{}); got.Failed || len(got.Skipped) != 1 {
		t.Errorf("in a directory: %+v, want it skipped", got)
	}
	if got := Run([]string{link}, Options{}); !got.Failed {
		t.Errorf("named: %+v, want an error", got)
	}
}

func TestAScriptIsPinnedByAnyFileThatItSources(t *testing.T) {
	root := tree(t, map[string]string{
		"common-tools": "export KUBECONFIG=/a\nsudo kubectl get pods",
		"pinned.sh":    "source /usr/lib/common-tools\nkubectl get pods",
		"other.sh":     "source /usr/lib/other-tools\nkubectl get pods",
	})
	if got := Run([]string{root}, Options{}).Problems; len(got) != 1 || filepath.Base(got[0].File) != "other.sh" {
		t.Errorf("got %v, want one warning, in other.sh", got)
	}
}

func TestTheFilesBesideAKubeconfigsTemplateAreNotRead(t *testing.T) {
	const config = `{apiVersion: v1, kind: Config, clusters: [{name: a, cluster: {server: "https://a.example", certificate-authority: ca.pem}}]}`
	root := tree(t, map[string]string{"templates/a.conf": config, "templates/ca.pem": "{{ ca }}", "files/a.conf": config, "files/ca.pem": "{{ ca }}"})
	if got := Run([]string{root}, Options{}).Problems; len(got) != 1 || got[0].File != filepath.Join(root, "files/a.conf") {
		t.Errorf("got %v, want one problem, in files", got)
	}
}

func TestAHierarchyBesideItsDataNamesACustomBackendToo(t *testing.T) {
	root := tree(t, map[string]string{
		"config/hiera.yaml":    "{version: 5, hierarchy: [{name: a, datadir: ../hieradata, paths: [rules.yaml, '%{site}'], lookup_key: mine}]}",
		"hieradata/rules.yaml": "a: !ruby/regexp /a/",
		"hieradata/other.yaml": "a: !ruby/regexp /a/",
	})
	if got := Run([]string{root}, Options{}).Problems; len(got) != 1 || filepath.Base(got[0].File) != "other.yaml" {
		t.Errorf("got %v, want one problem, in other.yaml", got)
	}
}
