package controlplane_test

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/controlplane"
)

const pki = "/etc/kubernetes/pki/"

// What kubeadm 1.34 gives each program.
var stockArgs = map[controlplane.Program]string{
	controlplane.APIServer: `--advertise-address=192.0.2.2 --authorization-mode=Node,RBAC --client-ca-file=@ca.crt
		--enable-admission-plugins=NodeRestriction --etcd-cafile=@etcd/ca.crt --etcd-certfile=@etcd.crt --etcd-keyfile=@etcd.key
		--etcd-servers=https://127.0.0.1:2379 --proxy-client-cert-file=@proxy.crt --proxy-client-key-file=@proxy.key
		--requestheader-allowed-names=front-proxy-client --requestheader-client-ca-file=@front-proxy-ca.crt
		--requestheader-username-headers=X-Remote-User --secure-port=6443 --service-account-issuer=https://kubernetes.default.svc
		--service-account-key-file=@sa.pub --service-account-signing-key-file=@sa.key --service-cluster-ip-range=203.0.113.0/24
		--tls-cert-file=@apiserver.crt --tls-private-key-file=@apiserver.key`,
	controlplane.Scheduler: `--authentication-kubeconfig=@scheduler.conf --authorization-kubeconfig=@scheduler.conf
		--bind-address=127.0.0.1 --kubeconfig=@scheduler.conf`,
	controlplane.Etcd: `--advertise-client-urls=https://192.0.2.2:2379 --cert-file=@etcd/server.crt --client-cert-auth=true
		--data-dir=/var/lib/etcd --initial-advertise-peer-urls=https://192.0.2.2:2380 --initial-cluster=a=https://192.0.2.2:2380
		--key-file=@etcd/server.key --listen-client-urls=https://192.0.2.2:2379 --listen-peer-urls=https://192.0.2.2:2380 --name=a
		--peer-cert-file=@etcd/peer.crt --peer-client-cert-auth=true --peer-key-file=@etcd/peer.key
		--peer-trusted-ca-file=@etcd/ca.crt --trusted-ca-file=@etcd/ca.crt`,
}

const (
	api       = controlplane.APIServer
	scheduler = controlplane.Scheduler
	etcd      = controlplane.Etcd
)

// words splits a command line, in which @ stands for the directory of the keys.
func words(line string) []string { return strings.Fields(strings.ReplaceAll(line, "=@", "="+pki)) }

// container returns a program as kubeadm runs it, with more arguments.
func container(program controlplane.Program, more string) controlplane.Container {
	c := controlplane.Container{
		Program: program, Release: "1.34.3", Args: words(stockArgs[program] + " " + more), Static: true,
		Mounts: []controlplane.Mount{{Name: "k8s-certs", HostPath: "/etc/kubernetes/pki", MountPath: "/etc/kubernetes/pki", ReadOnly: true}},
	}
	if program == etcd {
		c.Mounts = append(c.Mounts, controlplane.Mount{Name: "etcd-data", HostPath: "/var/lib/etcd", MountPath: "/var/lib/etcd"})
	}
	return c
}

func static(program controlplane.Program, more string) *controlplane.Command {
	return controlplane.FromContainer(container(program, more))
}

// script returns the edit that makes the calls in text, such as "set v=2; remove a".
func script(text string) func(*controlplane.Command) error {
	return func(c *controlplane.Command) error {
		for call := range strings.SplitSeq(strings.ReplaceAll(text, "=@", "="+pki), "; ") {
			verb, rest, _ := strings.Cut(call, " ")
			name, value, _ := strings.Cut(rest, "=")
			values := strings.Split(value, "|")
			calls := map[string]func() error{
				"set":      func() error { return c.SetFlag(name, values...) },
				"raw":      func() error { return c.SetFlagRaw(name, values...) },
				"default":  func() error { return c.SetFlagIfAbsent(name, values...) },
				"append":   func() error { return c.AppendFlagValues(name, values...) },
				"remove":   func() error { return c.RemoveFlag(name) },
				"item":     func() error { return c.AddFlagItems(name, values...) },
				"no-item":  func() error { return c.RemoveFlagItems(name, values...) },
				"file":     func() error { return c.SetFileFlag(name, value) },
				"no-file":  func() error { return c.RemoveFileFlag(name) },
				"env":      func() error { return c.SetEnv(name, value) },
				"no-env":   func() error { return c.RemoveEnv(name) },
				"from-env": func() error { return c.SetFlagFromEnv(name, value) },
				"no-mount": func() error { return c.RemoveMount(name) },
				"read-only": func() error {
					return c.SetMount(controlplane.Mount{Name: name, HostPath: values[0], MountPath: values[len(values)-1], ReadOnly: true})
				},
				"writable": func() error {
					return c.SetMount(controlplane.Mount{Name: name, HostPath: values[0], MountPath: values[len(values)-1]})
				},
			}
			if err := calls[verb](); err != nil {
				return err
			}
		}
		return nil
	}
}

// unjudged returns c's arguments whatever the program would say to them.
func unjudged(tb testing.TB, c *controlplane.Command) []string {
	tb.Helper()
	c.Allow(controlplane.ErrFatalFlag, controlplane.ErrFlagVersion, controlplane.ErrUnknownFlag, controlplane.ErrNotMounted, controlplane.ErrUndefinedVariable,
		controlplane.ErrAmbiguousCommand, controlplane.ErrLockOut, controlplane.ErrOpenAccess, controlplane.ErrStrandedData)
	args, err := c.Args()
	must(tb, err)
	return args
}

// summary returns the severities and codes of problems, each once.
func summary(problems []safecfg.Problem) string {
	var all []string
	for _, p := range problems {
		all = append(all, fmt.Sprint(p.Severity, " ", p.Code))
	}
	slices.Sort(all)
	return strings.Join(slices.Compact(all), ", ")
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func wantCode(tb testing.TB, err error, want safecfg.Code) {
	tb.Helper()
	var p safecfg.Problem
	if !errors.Is(err, want) || !errors.As(err, &p) || p.Remedy == "" {
		tb.Fatalf("got %v, want a problem of code %s with a remedy", err, want)
	}
}

func TestArgsRefusesOnlyWhatTheEditsBroughtIn(t *testing.T) {
	c := static(api, "--event-ttl=1d stray")
	must(t, c.SetFlag("v", "2"))
	_, err := c.Args()
	must(t, err)

	must(t, c.SetFlag("profiling", "no"))
	_, err = c.Args()
	if wantCode(t, err, controlplane.ErrFatalFlag); !strings.HasPrefix(err.Error(), "--profiling: ") || len(c.Warnings()) > 0 {
		t.Errorf("got %v and the warnings %v", err, c.Warnings())
	}
	c.Allow(controlplane.ErrFatalFlag)
	if _, err := c.Args(); err != nil || len(c.Warnings()) != 1 {
		t.Errorf("once allowed: %v and the warnings %v", err, c.Warnings())
	}
}

func TestRelease(t *testing.T) {
	c := controlplane.New(api, "", words(stockArgs[api]+" --cloud-provider=external"))
	for _, tc := range []struct{ release, want string }{{"1.32", ""}, {"v1.33.0", "error flag-version"}} {
		must(t, c.SetRelease(tc.release))
		if got := summary(c.Check()); got != tc.want || c.Release() != tc.release {
			t.Errorf("%s: got %v", c.Release(), c.Check())
		}
	}
	for _, release := range []string{"latest", "3.6", "1.2.0"} {
		wantCode(t, c.SetRelease(release), safecfg.ErrInvalidValue)
		_, err := controlplane.New(api, release, nil).Args()
		wantCode(t, err, safecfg.ErrInvalidValue)
		if got := controlplane.FromContainer(controlplane.Container{Program: api, Release: release}).Release(); got != "" {
			t.Errorf("the tag %s is taken for the release %s", release, got)
		}
	}
	_, err := controlplane.New("kubelet", "", nil).Args()
	wantCode(t, err, safecfg.ErrInvalidValue)
}

func TestTheCallersSlicesAreNotShared(t *testing.T) {
	given := container(api, "")
	c := controlplane.FromContainer(given)
	must(t, script("set secure-port=443; read-only k8s-certs=/pki")(c))
	if diff := cmp.Diff(container(api, ""), given); diff != "" {
		t.Error(diff)
	}
	clear(given.Args)
	if got := unjudged(t, c.Original()); !slices.Equal(got, container(api, "").Args) {
		t.Error(got)
	}
}

func TestTheZeroCommandFailsWithoutPanicking(t *testing.T) {
	for _, zero := range []*controlplane.Command{nil, {}} {
		value := reflect.ValueOf(zero)
		for i := range value.NumMethod() {
			method := value.Method(i)
			var args []reflect.Value
			for j := range method.Type().NumIn() {
				args = append(args, reflect.Zero(method.Type().In(j)))
			}
			call := method.Call
			if method.Type().IsVariadic() {
				call = method.CallSlice
			}
			for _, result := range call(args) {
				if result.Type() == reflect.TypeFor[error]() {
					err, _ := result.Interface().(error)
					wantCode(t, err, safecfg.ErrInvalidValue)
				}
			}
		}
	}
}
