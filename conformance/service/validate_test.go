package service_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/safecfg/safecfg/service"
)

// An answer is what the server and the Validator say to one request.
type answer struct {
	svc, old *corev1.Service
	server   error
	ours     field.ErrorList
}

func (a answer) report(t *testing.T) {
	t.Helper()
	t.Errorf("server: %v\n  ours: %v\n   new: %s", a.server, a.ours, show(a.svc))
	if a.old != nil {
		t.Logf("old: %s", show(a.old))
	}
}

// ask generates creates and updates. Each is a dry run and, as that checks
// less, then a real write.
func ask(t *testing.T, c *cluster, judge func(answer)) {
	g, ctx := newGenerator(), t.Context()
	var total, refused int
	count := func(a answer) {
		if isTaken(a.server) {
			return
		}
		if total++; a.server != nil {
			refused++
		}
		judge(a)
	}
	for range *cases {
		svc := g.handWritten(3)
		if g.IntN(10) == 0 {
			svc.Name = pick(g, "", "1a", "A", "a.b", "a-", strings.Repeat("a", 63), strings.Repeat("a", 64))
			svc.GenerateName = sometimes(g, "a-", "1a-", "A-", strings.Repeat("a", 62)+"-")
		}
		old := svc.DeepCopy()
		err := c.Create(ctx, svc.DeepCopy(), client.DryRunAll)
		if err == nil {
			err = c.Create(ctx, old)
		}
		count(answer{svc: svc, server: err, ours: c.mutator.Validator.Validate(svc)})
		if err != nil {
			continue
		}

		for range 6 {
			next := old.DeepCopy()
			if g.IntN(3) == 0 {
				next = g.handWritten(1)
				next.Name = old.Name
			} else {
				g.disturb(next, 1+g.IntN(3))
			}
			stored := next.DeepCopy()
			err := c.Update(ctx, next.DeepCopy(), client.DryRunAll)
			if err == nil {
				err = c.Update(ctx, stored)
			}
			count(answer{svc: next, old: old, server: err, ours: c.mutator.Validator.ValidateUpdate(next, old)})
			if err == nil {
				old = stored
			}
		}
		c.remove(t, old)
	}
	t.Logf("%d requests, of which the server refused %d", total, refused)
	if refused < total/5 || refused > total*4/5 {
		t.Error("the generator is lopsided")
	}
}

func TestAValidatorGivesTheServersFields(t *testing.T) {
	for _, release := range strings.Split(*releases, ",") {
		for name, ranges := range map[string][]string{
			"dual-stack": {"10.96.0.0/16", "fd00:96::/112"}, "IPv4": {"10.96.0.0/16"}, "IPv6": {"fd00:96::/112"},
		} {
			t.Run(release+"/"+name, func(t *testing.T) {
				c := startClusterWith(t, release, ranges...)
				prefixes, err := service.ParseRanges(ranges...)
				must(t, err)
				c.mutator.Validator = service.Validator{Release: release, ServiceRanges: prefixes}
				ask(t, c, func(a answer) {
					if !a.agrees() {
						a.report(t)
					}
					if name == "dual-stack" && release == newest && a.server == nil && a.old == nil && len(service.Validate(a.svc)) > 0 {
						t.Errorf("the zero Validator refuses %s", show(a.svc))
					}
				})
			})
		}
	}
}

// agrees compares the field and the type of each error, where the server names any.
func (a answer) agrees() bool {
	var got, want []string
	for _, err := range a.ours {
		got = append(got, err.Field+" "+string(err.Type))
	}
	if status := new(apierrors.StatusError); errors.As(a.server, &status) && apierrors.IsInvalid(status) {
		for _, cause := range status.ErrStatus.Details.Causes {
			want = append(want, cause.Field+" "+string(cause.Type))
		}
	}
	slices.Sort(got)
	slices.Sort(want)
	return (a.server == nil) == (got == nil) && (want == nil || slices.Equal(slices.Compact(got), slices.Compact(want)))
}
