package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/safecfg/safecfg/internal/release"
)

// A verdict is what a program does after an edit.
type verdict string

const (
	starts verdict = "starts"
	exits  verdict = "exits"
	hangs  verdict = "hangs" // alive, but not ready after the patience
)

// patience is measured by a [clock].
const patience = 10 * time.Second

// quickElection makes etcd ready sooner.
var quickElection = edit{"heartbeat-interval=20", "election-timeout=100"}

const apiServerURL = "https://" + nodeAddress + ":6443"

// readyLines are what the programs log once they are at work. The API server is asked.
var readyLines = map[release.Program]*regexp.Regexp{
	release.Etcd:              regexp.MustCompile(`serving client traffic`),
	release.ControllerManager: regexp.MustCompile(`(?s)Starting.*garbage ?collector.*[cC]aches are synced|[aA]cquired lease.*[cC]aches are synced`),
	release.Scheduler:         regexp.MustCompile(`[aA]cquired lease`),
}

// judge runs a program on its stock flags after an edit. It returns the log too.
func (n *node) judge(p release.Program, e edit) (verdict, []byte, error) {
	for attempt := 1; ; attempt++ {
		if err := n.prepare(p); err != nil {
			return "", nil, err
		}
		flags, began := e.applyTo(n.stock[p]), time.Now()
		running, err := n.start(p, flags)
		if err != nil {
			return "", nil, err
		}
		v, elapsed := n.await(p, flags, running)
		running.stop()
		log := running.log()
		if p == release.APIServer && bytes.Contains(log, []byte("Serving securely")) {
			n.close() // it may have written to etcd
		}
		// The programs have deadlines of their own, which a loaded machine can make them miss.
		if lost := time.Since(began) - elapsed; v != exits || lost < 8*time.Second || attempt == 2 {
			return v, log, nil
		}
	}
}

// await returns as soon as the verdict is known. A program that is ready must stay
// alive until its log falls silent, since some find faults late.
func (n *node) await(p release.Program, flags []string, running *process) (verdict, time.Duration) {
	silence := 200 * time.Millisecond
	if p == release.ControllerManager {
		silence = time.Second
	}
	c := clock{processes: []*process{running, n.etcd, n.apiServer}}
	var readyAt, loggedAt time.Duration
	for logged := 0; ; {
		now := c.now()
		select {
		case <-running.exited:
			return exits, now
		case <-time.After(50 * time.Millisecond):
		}
		log := running.log()
		if len(log) > logged && p == release.ControllerManager {
			logged, loggedAt = len(log), now
		}
		switch {
		case readyAt == 0 && n.isReady(p, flags, log):
			readyAt = c.now()
		case readyAt == 0 && now > patience:
			return hangs, now
		case readyAt > 0 && (now > max(readyAt, loggedAt)+silence || now > readyAt+5*silence):
			return starts, now
		}
	}
}

func (n *node) isReady(p release.Program, flags []string, log []byte) bool {
	answers := func(client *http.Client, url string) bool {
		_, err := request(client, http.MethodGet, url)
		return err == nil
	}
	switch p {
	case release.APIServer:
		host := nodeAddress
		if bound := net.ParseIP(valueOf(flags, "bind-address")); bound != nil && !bound.IsUnspecified() {
			host = bound.String()
		}
		url := "https://" + net.JoinHostPort(host, cmp.Or(valueOf(flags, "secure-port"), "6443")) + "/readyz"
		return answers(n.anonymous, url) || answers(n.admin, url)
	case release.Etcd: // it may have been told to log elsewhere, or less
		return readyLines[p].Match(log) || answers(n.anonymous, "http://127.0.0.1:2381/health")
	}
	if slices.Contains([]string{"false", "0"}, valueOf(flags, "leader-elect")) {
		return bytes.Contains(bytes.ToLower(log), []byte("caches are synced"))
	}
	return readyLines[p].Match(log)
}

// prepare gives a program the same surroundings each time: etcd has no data, the
// API server has the data of one stock start, and the others find no lease taken.
func (n *node) prepare(p release.Program) error {
	data, saved := n.root+"/var/lib/etcd", n.root+"/saved"
	if p == release.Etcd {
		n.close()
		return errors.Join(os.RemoveAll(n.root+"/var"), os.RemoveAll(n.root+"/tmp"), os.Mkdir(n.root+"/tmp", 0o700))
	}
	if _, err := os.Stat(saved); err != nil {
		if err := cmp.Or(n.prepare(release.Etcd), n.serve(release.APIServer)); err != nil {
			return err
		}
		n.close()
		if err := os.Rename(data, saved); err != nil {
			return err
		}
	}
	if p == release.APIServer && n.apiServer != nil {
		n.close()
	}
	if n.etcd == nil {
		if err := os.RemoveAll(data); err != nil {
			return err
		}
		if _, err := output("cp", "-a", "--sparse=always", saved, data); err != nil {
			return err
		}
	}
	if p == release.APIServer {
		return n.serve(release.Etcd)
	}
	if err := n.serve(release.APIServer); err != nil {
		return err
	}
	for _, namespace := range []string{"kube-system", "default"} {
		if _, err := request(n.admin, http.MethodDelete, apiServerURL+"/apis/coordination.k8s.io/v1/namespaces/"+namespace+"/leases"); err != nil {
			return err
		}
	}
	return nil
}

// serve starts the stock etcd, and then the API server if p is that, unless they run.
func (n *node) serve(p release.Program, more ...string) (err error) {
	server := &n.etcd
	if p == release.APIServer {
		if err := n.serve(release.Etcd); err != nil {
			return err
		}
		server = &n.apiServer
	} else {
		more = slices.Concat(more, quickElection)
	}
	if *server != nil {
		return nil
	}
	flags := edit(more).applyTo(n.stock[p])
	if *server, err = n.start(p, flags); err != nil {
		return err
	}
	if v, _ := n.await(p, flags, *server); v != starts {
		return fmt.Errorf("the stock %s %s: %s", p, v, complaint((*server).log()))
	}
	return nil
}

var complaintLine = regexp.MustCompile(`(?m)^(?:panic:|F\d{4}|Error|invalid|flag provided|.*"command failed"|.*"Error (?:starting|building)|.*"level":"(?:fatal|panic)").*`)

// complaint returns the line of a log that most likely says why the program stopped.
func complaint(log []byte) string {
	line := string(complaintLine.Find(log))
	if line == "" {
		text := strings.TrimSpace(string(log))
		line = text[strings.LastIndexByte(text, '\n')+1:]
	}
	return line[:min(len(line), 400)]
}
