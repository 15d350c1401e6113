package sweep

import "testing"

func TestScripts(t *testing.T) { checkMarks(t, "install.sh", scripts()) }

func scripts() map[string]string {
	return map[string]string{
		"each client is found wherever a command can stand": `
▶kubectl apply -f a.yaml
echo é | ▶/usr/local/bin/oc -n web create -f - && ▶helm3 upgrade --install a ./a
if ! ▶kubectl get ns a; then n=$(▶kubectl get nodes | wc -l); fi
while read -r pod; do ▶kubectl delete "$pod"; done < <(▶kubectl get pods -o name)
for n in ` + "`▶oc get nodes`" + `; do :; done
[[ "$(▶helm status a)" == *deployed* ]] || time "▶$dir"/kubectl version
echo "${name:-$(▶kubectl get a)}" $((1 + $(▶kubectl get b)))
▶kubectl --context prod cert-manager status`,

		"a flag pins, on any line": `
kubectl --kubeconfig=/a get pods
kubectl apply \
  -f a.yaml \
  --kubeconfig "$1"
▶oc get pods --config=/a
helm list --kubeconfig <(cat a)
kubectl $KUBECONFIG_FLAG get pods
kubectl ${file:+--kubeconfig "$file"} get pods
kubectl get pods {{ '--kubeconfig ' ~ file if file }}
▶kubectl apply -f "$KUBECONFIG"; ▶kubectl get secret "$KUBECONFIG_SECRET"
▶kubectl exec a -- agent --kubeconfig /b
▶kubectl get pods # --kubeconfig /a
▶kubectl get pods | tool --kubeconfig /a`,

		"an empty value pins nothing": `
▶kubectl --kubeconfig= get pods
▶kubectl --kubeconfig "" get pods
file=
▶kubectl get pods --kubeconfig="$file"
KUBECONFIG= ▶kubectl get pods
read -r file
kubectl get pods --kubeconfig="$file"
kubectl get pods --kubeconfig="${other:-}"
export KUBECONFIG=""
▶kubectl get pods`,

		"KUBECONFIG pins from its export to its unset": `
KUBECONFIG=/a kubectl get pods
▶kubectl get pods
(export KUBECONFIG=/a; kubectl get pods)
KUBECONFIG=/a
▶kubectl get pods
export KUBECONFIG
kubectl get pods
unset KUBECONFIG
▶kubectl get pods`,
		"export with a default": `export KUBECONFIG="${KUBECONFIG:-/a}"; kubectl get pods`,
		"export in quotes":      `export "KUBECONFIG=$1"; kubectl get pods`,
		"declare -x":            `declare -rx KUBECONFIG=/a; kubectl get pods`,
		"set -a":                `set -ea; KUBECONFIG=/a; set +a; kubectl get pods`,
		"a required KUBECONFIG": `: "${KUBECONFIG:?name one}"; kubectl get pods`,

		"text is no call": `
# kubectl get pods
echo kubectl get pods "helm list"
log_info "kubectl apply failed"
command -v kubectl >/dev/null || apt-get install kubectl helm
sudo install kubectl /usr/local/bin/kubectl
which oc; type helm; hash kubectl; chmod +x ./kubectl
run_step "helm is installed"
$KUBECTL_INSTALLER --force; $DOC get a; "$HELM_DIR"/build install
cat >notes <<EOF
kubectl get pods
$(▶kubectl get nodes)
EOF
cat <<'EOF'
$(kubectl get nodes)
EOF`,

		"subcommands that need no cluster": `
kubectl version --client; kubectl version --client=true -o json; kubectl
kubectl completion bash; kubectl kustomize .; kubectl -n a config view; kubectl apply --help
kubectl create secret generic a --dry-run=client -o yaml | ▶kubectl apply -f -
▶kubectl apply -f a --dry-run=client; ▶kubectl create -f a --dry-run=client; ▶kubectl create role a --dry-run=client
helm install a b --dry-run=client; ▶helm upgrade a b --dry-run=client
kubectl patch --local -f a -p b; ▶kubectl apply --dry-run=server -f a
oc adm ca create-server-cert; oc adm create-api-client-config; oc image mirror a b; ▶oc adm drain a
▶oc rsh db psql -h localhost
helm repo add a b; helm --debug template a; helm lint; helm dep up; helm version; helm init --client-only
▶helm template --validate a; ▶helm -n list get values a`,

		"variables that hold the program or its flags": `
K=kubectl; ▶$K get pods
P="kubectl --kubeconfig /a"; $P get pods
A=(kubectl -n a); "▶${A[@]}" get pods
A+=(--kubeconfig "/a b"); "${A[@]}" get pods; ${A[@]+"${A[@]}"} get pods
F="-n a"; ▶helm $F list; F+=" --kubeconfig=/a"; helm $F list
W=$(command -v oc || true); ▶$W get pods
▶${CLI:-kubectl} get pods
: "${BIN:=helm}"; ▶$BIN list
▶$KUBECTL get pods; ▶${OC_BIN} get pods; ▶$HELM_CMD list; $HELM repo update
▶$tool apply -f a.yaml
KUBECTL="k3s kubectl"; $KUBECTL get pods
alias k='kubectl -n a' oc='oc --kubeconfig /a'
▶k get pods; oc get pods`,

		"wrappers": `
sudo -u root ▶kubectl get pods
timeout -s KILL 30s env A=b nice -n 5 ▶helm list
ls | xargs -I {} -n 1 ▶kubectl delete {}
find . -name '*.yaml' -exec ▶kubectl apply -f {} \;
watch -n 1 '▶kubectl get pods'
$SUDO ▶kubectl get pods
retry 5 "wait for it" ▶kubectl get pods; wait_until 30 "▶oc get pods"
flock /a -c '▶kubectl get pods'; exec ▶kubectl proxy
sudo KUBECONFIG=/a kubectl get pods; env KUBECONFIG=/a helm list
sudo microk8s kubectl get pods; docker run image kubectl get pods`,

		"wrappers that drop KUBECONFIG": `
export KUBECONFIG=/a
sudo ▶kubectl get pods; kubectl get pods
sudo -E kubectl get pods; sudo -u a --preserve-env=B,KUBECONFIG kubectl get pods
env -i ▶kubectl get pods; env -u KUBECONFIG ▶kubectl get pods
su - core -c "▶oc get pods"; su core -c "oc get pods"
ssh -i key host ▶kubectl get pods; ssh host "KUBECONFIG=/b kubectl get pods"
timeout 5 bash -c 'kubectl get pods'`,

		"scripts within scripts": `
bash -eo pipefail -c '
  cd /
  until ▶kubectl get pods; do sleep 1; done'
sh -c "export KUBECONFIG=/a; kubectl get \"$pod\""
sh -c '▶kubectl "$@"' _ get pods; sh -c 'kubectl "$@"' _ version --client
eval "▶helm list"
sudo bash <<EOF
echo \$HOME $PWD
▶kubectl get pods
EOF
ssh host <<'EOF'
▶oc get pods
EOF
cat <<EOF | sudo sh
▶oc get pods
EOF
ssh host bash -s <<<"▶oc get pods"`,

		"a function is judged as it is called": `
deploy() { kubectl apply -f a; }
early() { ▶kubectl get pods; }
k() { kubectl "$@"; }
setup() { export KUBECONFIG=/a; }
cleanup() { kubectl delete -f a; }
trap cleanup EXIT
k version --client; k --kubeconfig /a get pods; KUBECONFIG=/a deploy
early; early
setup
deploy`,
		"a function that stands for the program": `kubectl() { command kubectl --kubeconfig /a "$@"; }; kubectl get pods`,
		"a function that runs its arguments": `
again() { local n=$1; shift; until "$@"; do sleep 1; done; }
check() { local cmd="$2"; eval "$cmd"; }
say() { echo "$@"; }
again 3 ▶kubectl get pods; again 3 kubectl --kubeconfig /a get pods
check pods "▶oc get pods"
say kubectl get pods`,
		"a local KUBECONFIG":             `f() { local -x KUBECONFIG=/a; kubectl get pods; }; f; ▶kubectl get pods`,
		"a library's uncalled functions": "k() { kubectl \"$@\"; }\na() { k --kubeconfig /a get pods; }\nb() { ▶helm \"$@\"; }",

		"a script that reads its pod's token": "ns=$(cat /var/run/secrets/kubernetes.io/serviceaccount/namespace)\nkubectl -n $ns get pods",
		"a script that uses its pod's server": `kubectl get pods; curl "https://$KUBERNETES_SERVICE_HOST/healthz"`,
		"a chart's script":                    "kubectl -n {{ .Release.Namespace }} get pods",
		"a script that only speaks of pods": `
▶kubectl exec a -- cat /var/run/secrets/kubernetes.io/serviceaccount/token
▶kubectl exec a -- sh -c 'kubectl get pods'
▶kubectl apply -f - <<EOF
command: [kubectl, get, pods, $KUBERNETES_SERVICE_HOST]
EOF`,

		"a Jinja template": `{# note #}
▶{{ bin_dir }}/kubectl apply \
{% if wait %}
  --wait \
{% endif %}
  -f {{ file | default("it's") }}
kubectl apply \
{% if a %}
  --kubeconfig {{ a }}
{% endif %}
▶kubectl get pods -o go-template='{{range .items}}{{.name}}{{"\n"}}{{end}}' ${#a[@]}`,

		"an ERB template": `<% if @apply -%>
▶<%= @kubectl %> apply -f <%= @file %>
<% end -%>
kubectl get pods --kubeconfig <%= @config %>`,
	}
}
