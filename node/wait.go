package node

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"time"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/controlplane"
	"github.com/safecfg/safecfg/manifest"
)

// A restart follows one program from its old process to its new one.
type restart struct {
	program controlplane.Program
	probe   manifest.Probe

	oldListeners []string
	oldArgs      []string // nil if the new process has the same
}

// watch notes how to know the processes that the staged manifests will replace.
func (c *Change) watch(programs []controlplane.Program) ([]restart, error) {
	var restarts []restart
	for _, program := range programs {
		path := c.manifest(program)
		w := writes(c.batch.Writes()).of(path)
		if w == nil {
			continue // an interrupted change was taken back there
		}
		before, _ := manifest.Parse(w.Old)
		after, _ := manifest.Parse(w.New)
		r, err := newRestart(program, newPod(path, before), newPod(path, after))
		if err != nil {
			return nil, err
		}
		restarts = append(restarts, r)
	}
	return restarts, nil
}

func newRestart(program controlplane.Program, before, after pod) (r restart, err error) {
	probes := after.Probes()
	if len(probes) == 0 {
		return r, problemIn(after.path, "", safecfg.ErrNotFound, "the pod has no HTTP probe to wait for", "verify the change in another way")
	}
	probe := probes[0]
	if probe.URL.Hostname() == "" { // the pod's address, which is the node's
		host := after.identity.Address
		if !host.IsValid() || host.IsUnspecified() {
			host = netip.AddrFrom4([4]byte{127, 0, 0, 1})
		}
		probe.URL.Host = net.JoinHostPort(host.String(), probe.URL.Port())
	}
	r = restart{program: program, probe: probe}
	oldArgs, _ := before.Args() // if they are out of reach, the socket alone tells
	if newArgs, _ := after.Args(); !slices.Equal(oldArgs, newArgs) {
		if r.oldArgs = oldArgs; running(newArgs) {
			return r, nil // an interrupted run of the same change started it
		}
	}
	r.oldListeners, err = listeners(probe.URL)
	return r, err
}

// wait returns once the new process is ready, or with why it was not when ctx ended.
func (r restart) wait(ctx context.Context) error {
	// As the kubelet's, this probe sends no credential and verifies no certificate.
	client := &http.Client{
		Transport:     &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}, DisableKeepAlives: true},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Timeout:       15 * time.Second,
	}
	for reason := r.ready(ctx, client); reason != nil; {
		select {
		case <-ctx.Done():
			return fmt.Errorf("%s is not ready: %w (%w)", r.program, reason, ctx.Err())
		case <-time.After(100 * time.Millisecond):
		}
		if err := r.ready(ctx, client); err == nil || ctx.Err() == nil {
			reason = err
		}
	}
	return nil
}

func (r restart) ready(ctx context.Context, client *http.Client) error {
	// The arguments give away an old process that had not begun to listen.
	if r.oldArgs != nil && running(r.oldArgs) {
		return errors.New("the old process is still running")
	}
	switch now, err := listeners(r.probe.URL); {
	case err != nil:
		return err
	case len(now) == 0:
		return fmt.Errorf("nothing listens on %s", r.probe.URL.Host)
	case slices.ContainsFunc(now, func(inode string) bool { return slices.Contains(r.oldListeners, inode) }):
		return fmt.Errorf("the old process still listens on %s", r.probe.URL.Host)
	}
	request := &http.Request{URL: r.probe.URL, Header: r.probe.Header, Host: http.Header(r.probe.Header).Get("Host")}
	response, err := client.Do(request.WithContext(ctx))
	if err != nil {
		return err
	}
	if err := response.Body.Close(); err != nil || response.StatusCode < http.StatusBadRequest {
		return err
	}
	return fmt.Errorf("%s answers %s", r.probe.URL.Path, response.Status)
}
