package controller

import (
	"context"
	"sync"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/budget"
	"github.com/fleetwave/fleetwave/hub/internal/fleet"
	"github.com/fleetwave/fleetwave/hub/internal/policy"
	"github.com/fleetwave/fleetwave/hub/internal/work"
)

// A rollout that goes on waiting names the holders afresh after rewordGap, and after rewordGapPerWaiter more for each such rollout.
const (
	rewordGap          = time.Second
	rewordGapPerWaiter = 200 * time.Millisecond
)

// ledger has the slots of every rollout. A slot is reserved here before its work is written, so no two workers can take the same.
type ledger struct {
	mu sync.Mutex
	// slots is nil until it has been filled.
	slots *budget.Ledger
	// rules are those of the last pass.
	rules budget.Rules
}

// fillLedger counts what every rollout has in flight, before any is given a slot. A new leader does that too.
func (r *Reconciler) fillLedger(ctx context.Context, e edition) error {
	l := e.ledger
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.slots != nil {
		return nil
	}
	rollouts, err := listRollouts(ctx, r.client)
	if err != nil {
		return err
	}
	slots := budget.NewLedger()
	for i := range rollouts {
		rollout := &rollouts[i]
		if isLetGo(rollout) {
			continue
		}
		// One rollout whose namespace is missing must not stop the others. Its own pass brings the labels.
		subject, err := r.subjectOf(ctx, e.book, rollout)
		if client.IgnoreNotFound(err) != nil {
			return err
		}
		works, err := listWorks(ctx, r.client, rollout.Reference())
		if err != nil {
			return err
		}
		slots.Restore(rollout, subject, fleet.HeldBy(rollout, work.Records(rollout, works), v1alpha1.SlotMoving))
		// A waiter that is not heard from would keep its place for ever.
		r.wakeRollout(rollout.Reference(), 0)
	}
	clusters, err := listClusters(ctx, r.client)
	if err != nil {
		return err
	}
	l.slots = slots
	l.rules = budget.Rules{Book: e.book, Clusters: clusters}
	return nil
}

func (r *Reconciler) slotsFor(l *ledger, rules budget.Rules, rollout v1alpha1.RolloutReference, subject policy.Subject) fleet.Slots {
	return func(claim budget.Claim) budget.Grant {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.rules = rules
		grant, news := l.slots.Settle(rules, rollout, subject, claim, r.clock.Now())
		r.spread(news)
		return grant
	}
}

// amendLedger calls Ledger.Stumble or Ledger.Forget, if there is a ledger.
func (r *Reconciler) amendLedger(rollout v1alpha1.RolloutReference,
	amend func(*budget.Ledger, budget.Rules, v1alpha1.RolloutReference) budget.News,
) {
	r.rulebook.mu.Lock()
	l := r.rulebook.latest.ledger
	r.rulebook.mu.Unlock()
	if l == nil {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.slots != nil {
		r.spread(amend(l.slots, l.rules, rollout))
	}
}

func (r *Reconciler) spread(news budget.News) {
	for _, rollout := range news.Due {
		r.wakeRollout(rollout, 0)
	}
	for _, rollout := range news.Outdated {
		r.wakeRollout(rollout, rewordGap+time.Duration(len(news.Outdated))*rewordGapPerWaiter)
	}
	if news.Changed {
		r.wakePolicies()
	}
}
