package sweep

import "testing"

func TestPlaybooks(t *testing.T) { checkMarks(t, "site.yml", playbooks()) }

func playbooks() map[string]string {
	return map[string]string{
		"each form of a task": `
- name: kubectl get pods
  command: ▶kubectl get pods
- ansible.builtin.shell:
    cmd: cat é | ▶oc apply -f -
- ansible.legacy.command:
    argv: [▶helm, list]
- command:
    argv: [helm, list, --kubeconfig, "{{ file }}"]
- command:
  args:
    cmd: chdir=/a ▶kubectl get pods
- raw: ▶kubectl get pods
- local_action: command ▶kubectl get pods
- action: {module: shell, cmd: ▶kubectl get pods}
- debug: {msg: kubectl get pods}
- kubernetes.core.k8s_exec: {command: kubectl get pods}
- copy: {content: kubectl get pods}`,

		"each style of scalar": `
- command: >
    ▶{{ openshift_client_binary }} apply
    -f {{ dir }}/a.yaml
- command: >-
    {{ openshift.common.client_binary }} apply
      -f a.yaml
      --kubeconfig={{ dir }}/admin.kubeconfig
- shell: &script | # kubectl
    set -e

    kubectl get a \
      --kubeconfig /a
    ▶kubectl get b
- shell: *script
- shell: "echo \"\u00e9\\n\"\n\
    ▶kubectl get pods"
- shell: 'echo ''a'';
    ▶kubectl get pods'
- shell: !unsafe ▶kubectl get pods -o go-template='{{ .a }}'`,

		"command runs no shell": `
- command: echo a | kubectl get pods
- command: ▶kubectl get pods -o jsonpath={.items[?(@.a)]}
- command: if kubectl get pods; then
- command: ▶helm list --template "{{ "{{" }} .Name {{ '}}' }}"
- command: bash -c "cd /; ▶kubectl get pods"
- command: |
    kubectl get pods
    --kubeconfig /a`,

		"Jinja as the program": `
- command: "▶{{ bin_dir }}/kubectl get pods"
- command: "▶{{kubectl}} get pods"
- command: "▶{{ hostvars[groups.masters.0]['first_master_client_binary'] }} get pods"
- command: "▶{{ cli | default('oc') }} get pods"
- command: "▶{{ helm_bin }} install a b"
- command: "{{ helm_bin }} repo update"
- command: "▶{{ openshift.common.admin_binary }} new-project a"
- command: "{{ openshift.common.admin_binary }} --kubeconfig {{ a }} new-project a"
- command: ▶oadm manage-node a
- command: oadm ca create-server-cert
- command: "{{ helm_install_script }} install"
- command: "{{ oc_cmd }} get pods {{ kubeconfig_arg }}"
- shell: "kubectl get pods {% if a %}--kubeconfig={{ a }}{% endif %}"`,

		"variables of the file": `
- hosts: all
  vars:
    admin: /a
    kubectl: "/bin/kubectl --kubeconfig {{ admin }}"
    k: kubectl
    plain: {A: b}
    pinned: {KUBECONFIG: /a}
  tasks:
    - command: "{{ kubectl }} get pods"
    - command: "▶{{ k }} get pods"
    - set_fact: {k: "oc --kubeconfig=/a"}
    - command: "{{ k }} get pods"
    - {command: ▶oc get pods, environment: "{{ plain }}"}
    - {command: oc get pods, environment: ["{{ plain }}", "{{ pinned }}"]}`,

		"an environment reaches down, and no further": `
- hosts: a
  tasks:
    - command: kubectl get pods
    - {command: ▶kubectl get pods, environment: {KUBECONFIG: ""}}
    - shell: sudo ▶kubectl get pods
  handlers:
    - {command: kubectl get pods, environment: {A: b}, become: true}
  environment: &env
    KUBECONFIG: /a
- hosts: b
  pre_tasks:
    - environment: {<<: *env}
      block: [command: kubectl get pods]
      rescue: [command: kubectl get pods]
    - shell: export KUBECONFIG=/a && kubectl get pods
    - command: ▶kubectl get pods
    - {command: ▶kubectl get pods, environment: {K8S_AUTH_KUBECONFIG: /a}}
    - {command: ▶kubectl get pods, environment: "{{ proxy_env }}"}
    - {command: kubectl get pods, environment: "{{ cluster_env }}"}`,

		"commands in a loop": `
- shell: "{{ item }}"
  with_items:
    - ▶kubectl apply -f a
    - kubectl apply -f b --kubeconfig /a
- command: "{{ item.run }}"
  loop: [{run: ▶helm list}]
- command: ▶kubectl apply -f {{ item }}
  loop: [a, b]`,

		"a play that runs in pods": "- hosts: pods\n  connection: kubernetes.core.kubectl\n  tasks: [command: kubectl get pods]",

		"JSON": `[{"shell": "▶oc get é"}, {"shell": "▶oc get b"}]`,
	}
}
