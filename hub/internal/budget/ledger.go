package budget

import (
	"cmp"
	"maps"
	"slices"
	"time"

	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/policy"
)

// Rules are the policies, and the clusters that they may select.
type Rules struct {
	Book     *policy.Book
	Clusters map[string]*clusterv1.ManagedCluster
}

// Ledger has each rollout's last Claim. It stores nothing: after a restart, the rollouts' works and statuses fill it again. Only
// one goroutine may use it at a time.
type Ledger struct {
	entries map[v1alpha1.RolloutReference]*entry
	// lastTurn keeps two rollouts from having the same place in the queue.
	lastTurn time.Time
}

type entry struct {
	rollout v1alpha1.RolloutReference
	subject policy.Subject
	claim   Claim
	// reserved are the clusters of its last Grant, whose works may be on their way.
	reserved []string
	// since is its place in the queue, or zero.
	since time.Time
	// unheard is true if it has a place from before a restart, and has yet to say what it wants.
	unheard bool
	// stumbled is true if its last pass failed.
	stumbled bool
}

// NewLedger returns an empty one. Every rollout must be Restored to it before the first Settle.
func NewLedger() *Ledger { return &Ledger{entries: map[v1alpha1.RolloutReference]*entry{}} }

// Restore enters a rollout as its works and its status show it.
func (l *Ledger) Restore(rollout *v1alpha1.FleetRollout, subject policy.Subject, held []Held) {
	e := &entry{rollout: rollout.Reference(), subject: subject, claim: Claim{Held: held}}
	if control := rollout.Status.ChangeControl; control != nil && control.AwaitsSlotSince != nil {
		e.since = control.AwaitsSlotSince.Time
		e.unheard = true
		// The last leader's clock may have been ahead of this one's.
		if e.since.After(l.lastTurn) {
			l.lastTurn = e.since
		}
	}
	l.entries[e.rollout] = e
}

// News is what a change to the Ledger means for the other rollouts.
type News struct {
	// Due can now have a slot, and should come for it.
	Due []v1alpha1.RolloutReference
	// Outdated go on waiting, but what they last said of the holders may be untrue.
	Outdated []v1alpha1.RolloutReference
	// Changed is true if a policy's Usage may be different.
	Changed bool
}

// Settle takes a rollout's Claim, and reserves the slots that no earlier waiter can use.
func (l *Ledger) Settle(rules Rules, rollout v1alpha1.RolloutReference, subject policy.Subject, claim Claim, now time.Time) (Grant, News) {
	e := cmp.Or(l.entries[rollout], &entry{rollout: rollout})
	l.entries[rollout] = e
	before := *e
	*e = entry{rollout: rollout, subject: subject, claim: claim}
	if len(claim.Wanted) == 0 && before.since.IsZero() && e.takesAsMuchAs(&before) {
		return Grant{}, News{}
	}
	if !before.stumbled {
		e.reserved = before.reserved
	}
	e.since = before.since
	if e.since.IsZero() {
		e.since = l.nextTurn(now)
	}

	got, news := l.allocate(rules, e)
	switch {
	case len(got.refused) == 0:
		e.since = time.Time{}
	case got.hasSlot:
		// It has had its turn, so that a large rollout cannot keep the others waiting until it ends.
		e.since = l.nextTurn(now)
	}
	e.reserved = slices.Concat(e.reserved, got.added)
	if e.takesAsMuchAs(&before) && !before.unheard {
		news.Outdated = nil
	}
	news.Changed = !e.takesAsMuchAs(&before) || !e.waitsAs(&before)
	return Grant{Clusters: e.reserved, Refusals: refusalsOf(got.refused), WaitingSince: e.since}, news
}

// takesAsMuchAs reports whether it has the same slots as it had.
func (e *entry) takesAsMuchAs(before *entry) bool {
	takesNothing := len(e.claim.Held) == 0 && len(e.reserved) == 0
	sameClusters := slices.Equal(e.claim.Held, before.claim.Held) && slices.Equal(e.reserved, before.reserved)
	return sameClusters && (takesNothing || e.isBoundAs(before))
}

// waitsAs reports whether it has the same place in the same queues as it had.
func (e *entry) waitsAs(before *entry) bool {
	sameClusters := slices.EqualFunc(e.claim.Wanted, before.claim.Wanted, func(a, b Want) bool { return slices.Equal(a.Clusters, b.Clusters) })
	return e.since.Equal(before.since) && (e.since.IsZero() || sameClusters && e.isBoundAs(before))
}

func (e *entry) isBoundAs(before *entry) bool {
	return maps.Equal(e.subject.Labels, before.subject.Labels) && maps.Equal(e.subject.NamespaceLabels, before.subject.NamespaceLabels)
}

// nextTurn has the precision that a status keeps.
func (l *Ledger) nextTurn(now time.Time) time.Time {
	turn := now.UTC().Truncate(time.Microsecond)
	if !turn.After(l.lastTurn) {
		turn = l.lastTurn.Add(time.Microsecond)
	}
	l.lastTurn = turn
	return turn
}

// Stumble is for a rollout whose pass has failed. It waits for nothing until it is heard again, and then its reserved slots go to
// those who have waited longer. So a rollout whose writes always fail blocks nobody.
func (l *Ledger) Stumble(rules Rules, rollout v1alpha1.RolloutReference) News {
	e := l.entries[rollout]
	if e == nil {
		return News{}
	}
	unheard := e.unheard
	e.unheard = false
	e.stumbled = true
	if e.since.IsZero() {
		return News{}
	}
	_, news := l.allocate(rules, nil)
	if !unheard {
		news.Outdated = nil
	}
	news.Changed = unheard
	return news
}

// Forget is for a rollout that is gone, or is being deleted.
func (l *Ledger) Forget(rules Rules, rollout v1alpha1.RolloutReference) News {
	if l.entries[rollout] == nil {
		return News{}
	}
	delete(l.entries, rollout)
	_, news := l.allocate(rules, nil)
	news.Changed = true
	return news
}

// inTurn returns every entry. Those that wait come last, in the order of the queue, but for one whose glass is broken.
func (l *Ledger) inTurn() []*entry {
	return slices.SortedFunc(maps.Values(l.entries), func(a, b *entry) int {
		return cmp.Or(a.turn().Compare(b.turn()), byName(a.rollout, b.rollout))
	})
}

func (e *entry) turn() time.Time {
	if e.claim.Exempt {
		return time.Time{}
	}
	return e.since
}

// allocate gives each waiter its turn. If one of them asks, it returns that one's share, and drops what is reserved for it in vain.
func (l *Ledger) allocate(rules Rules, asker *entry) (got share, news News) {
	entries := l.inTurn()
	a := newAllocation(rules, entries, asker)
	if asker != nil {
		asker.reserved = a.keep(asker)
	}
	for _, e := range entries {
		switch {
		case e == asker:
			got = a.serve(e)
		case e.since.IsZero(), e.stumbled:
		case e.unheard:
			for _, r := range a.roomsOf(e.subject) {
				r.unheard = cmp.Or(r.unheard, e)
			}
		case len(a.serve(e).added) > 0:
			news.Due = append(news.Due, e.rollout)
		default:
			news.Outdated = append(news.Outdated, e.rollout)
		}
	}
	return got, news
}
