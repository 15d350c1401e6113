package controlplane

import (
	"math"
	"strconv"
)

// Audit is what the API server records about requests, and where. Paths are as for
// [Command.SetFileFlag]. A zero field leaves its flag out, so that the API server's
// default holds: from 1.36 on, it then deletes logs after 366 days or 100 files.
type Audit struct {
	PolicyFile        string // required
	LogPath           string // "-" for standard output; required without a webhook
	MaxAgeDays        int    // of a rotated log, or Unlimited
	MaxBackups        int    // how many rotated logs are kept, or Unlimited
	MaxSizeMB         int    // at which the log is rotated, or Unlimited
	WebhookConfigFile string // the kubeconfig of a service that receives the events
}

// Unlimited is a limit of [Audit] that is never reached. Its flag gets the value 0.
const Unlimited = math.MaxInt32

func (a Audit) settings() []setting {
	limit := func(flag string, n int) setting {
		switch n {
		case 0:
			return setting{flag: flag}
		case Unlimited:
			return optional(flag, "0")
		}
		return optional(flag, strconv.Itoa(n))
	}
	// The log comes after the other files. Should they lie in its directory, they have
	// got mounts of their own by then, or no longer need the log's.
	return []setting{
		optional("audit-policy-file", a.PolicyFile),
		optional("audit-webhook-config-file", a.WebhookConfigFile),
		optional("audit-log-path", a.LogPath),
		limit("audit-log-maxage", a.MaxAgeDays),
		limit("audit-log-maxbackup", a.MaxBackups),
		limit("audit-log-maxsize", a.MaxSizeMB),
	}
}

// Audit returns the API server's audit settings, which are zero if it has none.
func (c *Command) Audit() (Audit, error) {
	if err := c.needAPIServer(); err != nil {
		return Audit{}, err
	}
	a := c.audit()
	return a, c.needLiteral(a.settings())
}

func (c *Command) audit() Audit {
	limit := func(name string) int {
		n, err := strconv.ParseInt(c.text(name), 0, 0) // Check reports one that is no number
		if err == nil && n == 0 {
			return Unlimited
		}
		return int(n)
	}
	return Audit{
		PolicyFile: c.file("audit-policy-file"), LogPath: c.file("audit-log-path"), WebhookConfigFile: c.file("audit-webhook-config-file"),
		MaxAgeDays: limit("audit-log-maxage"), MaxBackups: limit("audit-log-maxbackup"), MaxSizeMB: limit("audit-log-maxsize"),
	}
}

// SetAudit makes a the API server's audit settings: it sets or removes the flag of
// each field, and mounts the files as [Command.SetFileFlag] does.
func (c *Command) SetAudit(a Audit) error {
	if err := c.needAPIServer(); err != nil {
		return err
	}
	return c.change(c.audit().settings(), a.settings(), func() error {
		if a.PolicyFile == "" || a.LogPath == "" && a.WebhookConfigFile == "" {
			return c.invalid("the API server records nothing without a policy file and a log or webhook", "give both, or call RemoveAudit")
		}
		if min(a.MaxAgeDays, a.MaxBackups, a.MaxSizeMB) < 0 {
			return c.invalid("a limit of the audit log is negative", "give 0 for the API server's default, or Unlimited")
		}
		return nil
	})
}

// RemoveAudit removes the flags and the mounts that [Command.SetAudit] sets.
func (c *Command) RemoveAudit() error { return c.removeAll(Audit{}.settings()) }
