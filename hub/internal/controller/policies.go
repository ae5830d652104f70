package controller

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/budget"
	"github.com/fleetwave/fleetwave/hub/internal/policy"
	"github.com/fleetwave/fleetwave/hub/internal/policystatus"
)

// policyStatusGap is how long a change in the fleet waits for others, before the policies' statuses tell of it.
const policyStatusGap = 500 * time.Millisecond

// everyPolicy is the one request for their statuses. Each depends on the others, so they are worked out together.
var everyPolicy = ctrl.Request{NamespacedName: client.ObjectKey{Name: "policies"}}

// reconcilePolicies writes the status of each RolloutPolicy.
func (r *Reconciler) reconcilePolicies(ctx context.Context, _ ctrl.Request) (ctrl.Result, error) {
	edition, objects, err := r.rulebook.read(ctx, r.client)
	if err != nil || len(objects) == 0 {
		return ctrl.Result{}, err
	}
	facts, err := r.observeForPolicies(ctx, edition)
	if err != nil {
		return ctrl.Result{}, err
	}
	for i := range objects {
		object := &objects[i]
		at := slices.IndexFunc(edition.book.Policies, func(p *policy.Policy) bool { return p.UID == object.UID })
		status := policystatus.Of(object, edition.book.Policies[at], facts, r.clock.Now())
		if equality.Semantic.DeepEqual(object.Status, status) {
			continue
		}
		updated := object.DeepCopy()
		updated.Status = status
		// After a conflict the policy has changed, and that asks for another pass.
		if failed := r.client.Status().Update(ctx, updated); client.IgnoreNotFound(failed) != nil && !apierrors.IsConflict(failed) {
			err = errors.Join(err, fmt.Errorf("writing the status of RolloutPolicy %s: %w", object.Name, failed))
		}
	}
	return ctrl.Result{}, err
}

func (r *Reconciler) observeForPolicies(ctx context.Context, e edition) (policystatus.Facts, error) {
	clusters, err := listClusters(ctx, r.client)
	if err != nil {
		return policystatus.Facts{}, err
	}
	facts := policystatus.Facts{Book: e.book, Clusters: clusters}
	// These come first, so that each status that is read below is at least as new as its plan.
	plannedWith := r.memories.books()
	rollouts, err := listRollouts(ctx, r.client)
	if err != nil {
		return facts, err
	}
	for i := range rollouts {
		rollout := &rollouts[i]
		if isLetGo(rollout) {
			continue
		}
		subject, err := r.subjectOf(ctx, e.book, rollout)
		if client.IgnoreNotFound(err) != nil {
			return facts, err
		}
		facts.Rollouts = append(facts.Rollouts, policystatus.Rollout{
			Subject: subject, Control: rollout.Status.ChangeControl, PlannedWith: plannedWith[client.ObjectKeyFromObject(rollout)],
		})
	}
	if e.ledger == nil {
		return facts, nil
	}
	if err := r.fillLedger(ctx, e); err != nil {
		return facts, err
	}
	e.ledger.mu.Lock()
	defer e.ledger.mu.Unlock()
	facts.Usage = e.ledger.slots.Usage(budget.Rules{Book: e.book, Clusters: clusters})
	return facts, nil
}

// isLetGo reports whether the hub has finished with a rollout that is being deleted.
func isLetGo(rollout *v1alpha1.FleetRollout) bool {
	return rollout.DeletionTimestamp != nil && !controllerutil.ContainsFinalizer(rollout, v1alpha1.RolloutFinalizer)
}

// notePlanned tells the policies' statuses that a rollout's own has taken a Book into account.
func (r *Reconciler) notePlanned(rollout *v1alpha1.FleetRollout, book *policy.Book) {
	before := r.memories.of(client.ObjectKeyFromObject(rollout)).plannedWith.Swap(book)
	if before != book && len(book.Policies) > 0 {
		r.wakePolicies()
	}
}
