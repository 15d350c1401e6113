package kubeconfig_test

import (
	"strings"
	"testing"

	"github.com/safecfg/safecfg/kubeconfig"
)

func TestArgumentsThatRetarget(t *testing.T) {
	target := pinned(t)
	for command := range strings.Lines(`kubectl get pods --server=SECRET
		kubectl --server SECRET get pods
		kubectl get pods -sSECRET
		kubectl get pods -As SECRET
		kubectl get pods --kubeconfig=
		kubectl get pods --context a
		kubectl get pods --cluster a
		kubectl get pods --user a
		kubectl get pods --token SECRET
		kubectl get pods --as admin
		kubectl get pods --as_group admins
		kubectl get pods --kuberc=rc
		kubectl get pods --insecure-skip-tls-verify
		kubectl get pods -n other
		kubectl get pods -n pinned --namespace=
		kubectl get pods -n
		kubectl exec -itn other pod -- sh
		kubectl get pods -L -- --server=SECRET
		kubectl create rolebinding b --as admin
		/usr/bin/oc apply --config=admin.kubeconfig
		oc.exe login SECRET
		helm list --kube-apiserver SECRET
		helm list --kube-context=a
		helm list -nother
		kubectl logs pod -fn other
		kubectl logs pod -ps SECRET
		kubectl-v1.34 get pods -n other
		helm3 list -n other
		oc -n pinned login SECRET
		oc rsh -c main -n other pod ls
		timeout 10 /usr/bin/kubectl get pods -n other
		script.sh --kubeconfig SECRET
		script.sh --context prod
		kubectl get pods --context 3
		timeout 10 sudo -n kubectl get pods
		nohup ssh node kubectl get pods
		env KUBECONFIG=SECRET kubectl get pods
		env A=1 HELM_KUBETOKEN=SECRET helm list
		env -i kubectl get pods
		env -iv kubectl get pods
		env -u KUBECONFIG script.sh
		env --unset=KUBECONFIG script.sh
		timeout 10 /usr/bin/env -C /tmp -uKUBECONFIG kubectl get pods
		sudo kubectl get pods`) {
		words := strings.Fields(command)
		_, err := target.Command(t.Context(), words[0], words[1:]...)
		if codeOf(err) != kubeconfig.ErrRetarget || strings.Contains(err.Error(), "SECRET") {
			t.Errorf("%s: got %v", words, err)
		}
	}
}

func TestArgumentsThatDoNot(t *testing.T) {
	target := pinned(t)
	for command := range strings.Lines(`kubectl
		kubectl get pods -ojson -lapp=nginx -A
		kubectl get pods -n pinned --namespace=pinned -npinned -n=pinned
		kubectl apply --server-side --dry-run=server -f -
		kubectl exec pod -it -- ls -s --context x
		kubectl exec pod -c main -- kubectl -n other
		kubectl create rolebinding b --clusterrole=view --user=bob
		kubectl create secret docker-registry r --docker-server=x
		helm template chart -s templates/a.yaml --kube-version 1.30
		kubectl logs -f pod -c sidecar --since=1h
		kubectl logs -fp pod
		kubectl delete -f - --ignore-not-found
		kubectl apply -fmanifests/dns.yaml -kenvs/prod
		kubectl config view --minify -ojsonpath={.users}
		kubectl -n pinned create rolebinding b --user=bob
		kubectl run p --image=busybox --rm -it -- tail -n 5
		oc rsh pod tail -n 5 log
		oc rsh -T -c main pod ls -las
		oc debug node/a --as-root -- journalctl -n 5
		oc adm release mirror --certificate-authority registry.crt
		oc process -f t.yaml -pname=dns -ename=dns
		oc adm policy add-scc-to-user anyuid -zdns
		helm upgrade -i r chart --set ns=-n --set-string a=b -fprod-ns.yaml -n pinned
		helm registry login example.com -uadmin --password-stdin
		timeout -s KILL 10 kubectl get pods -n pinned
		script.sh -n x -s --user bob --namespace x --token-ttl 1h
		bash -ns
		env -u HTTPS_PROXY LANG=C kubectl exec -i pod -- env -i sudo ls
		env A=1 script.sh -i kubeconfig
		grep sudo log
		helm diff upgrade r chart --context 3
		timeout 10 helm diff upgrade r chart --context=-1
		grep --context=2 server log
		helm repo add r https://charts --username u`) {
		words := strings.Fields(command)
		if _, err := target.Command(t.Context(), words[0], words[1:]...); err != nil {
			t.Errorf("%s: %v", words, err)
		}
	}
}
