package controller

import (
	"context"
	"errors"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/rand"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fleet"
	"github.com/fleetwave/fleetwave/hub/internal/render"
	"github.com/fleetwave/fleetwave/hub/internal/revision"
	"github.com/fleetwave/fleetwave/pkg/condition"
)

// parsedKey names the spec of a FleetRollout or of a FleetRevision.
type parsedKey struct {
	uid        types.UID
	generation int64
}

type parsedRevision struct {
	revision *v1alpha1.FleetRevision
	content  *render.Content
	err      error
}

func (r *Reconciler) parse(owner client.Object, load func() (*v1alpha1.FleetRevision, error)) parsedRevision {
	key := parsedKey{uid: owner.GetUID(), generation: owner.GetGeneration()}
	if known, ok := r.parsed.Get(key); ok {
		return known.(parsedRevision)
	}
	var parsed parsedRevision
	if parsed.revision, parsed.err = load(); parsed.err == nil {
		parsed.content, parsed.err = render.Parse(parsed.revision)
	}
	r.parsed.Add(key, parsed)
	return parsed
}

// ensureAttempt checks the spec, and if it needs a new attempt, stores that before any cluster hears of it.
func (r *Reconciler) ensureAttempt(ctx context.Context, rollout *v1alpha1.FleetRollout, seen *observation) error {
	wanted := r.parse(rollout, func() (*v1alpha1.FleetRevision, error) { return revision.Of(rollout) })
	if wanted.err != nil {
		return invalidSpec{wanted.err}
	}
	name, current := wanted.revision.Name, rollout.Status.RevisionAttempt
	isNew := current.RevisionName != name || rollout.Annotations[v1alpha1.RetryAnnotation] == current.Attempt.ID
	attempt := current.Attempt
	if isNew {
		attempt = v1alpha1.Attempt{Number: seen.lastAttempt(current.Attempt.Number) + 1, ID: rand.String(10)}
		if err := r.checkFits(rollout, seen, wanted, attempt); err != nil {
			return err
		}
	}

	if seen.revisions[name] == nil {
		stored := wanted.revision.DeepCopy()
		stored.Spec.Revision = current.Revision
		if current.RevisionName != name {
			for _, other := range seen.revisions {
				stored.Spec.Revision = max(stored.Spec.Revision, other.Spec.Revision)
			}
			stored.Spec.Revision++
		}
		if err := r.client.Create(ctx, stored); err != nil {
			err = fmt.Errorf("storing FleetRevision %s: %w", name, err)
			return errors.Join(err, r.say(ctx, rollout, v1alpha1.ConditionReconciling, v1alpha1.ReasonBlocked, err.Error()))
		}
		seen.revisions[name] = stored
	}
	if !isNew {
		return nil
	}

	status := v1alpha1.FleetRolloutStatus{
		ObservedGeneration: rollout.Generation,
		Conditions:         rollout.Status.DeepCopy().Conditions,
		RevisionAttempt:    v1alpha1.RevisionAttempt{Revision: seen.revisions[name].Spec.Revision, RevisionName: name, Attempt: attempt},
		Completed:          rollout.Status.Completed,
		FinishedDispatches: rollout.Status.FinishedDispatches,
	}
	condition.Set(&status.Conditions, rollout.Generation, v1alpha1.ConditionReconciling, v1alpha1.ReasonProgressing,
		fmt.Sprintf("revision %d: starting attempt %d", status.Revision, attempt.Number))
	return r.writeStatus(ctx, rollout, status)
}

// lastAttempt returns the highest number that any cluster may have seen, since agents ignore a lower one.
func (o *observation) lastAttempt(last int64) int64 {
	// No honest report comes near this, and one that did would leave no number to go on with.
	const implausible = 1 << 32
	for _, work := range o.works {
		last = max(last, work.state.Attempt.Number)
	}
	for _, report := range o.reports {
		if attempt := report.Status.Attempt; attempt != nil && attempt.Number < implausible {
			last = max(last, attempt.Number)
		}
	}
	return last
}

// checkFits renders the revision for a new cluster and for each that has a work, so that one which is too large for
// the last cluster does not reach the first.
func (r *Reconciler) checkFits(rollout *v1alpha1.FleetRollout, seen *observation, wanted parsedRevision, attempt v1alpha1.Attempt) error {
	composer := r.newComposer(rollout, seen)
	composer.contents[wanted.revision.Name] = wanted.content
	order := fleet.Order{Refresh: true, Record: fleet.Record{Attempt: attempt, Revision: wanted.revision.Name}}
	if _, err := composer.compose(order, nil); err != nil {
		return err
	}
	for _, work := range seen.works {
		// The baseline is one or the other, depending on whether the cluster finished.
		for _, order.Record.Baseline = range []string{work.state.Baseline, work.state.Revision} {
			if _, err := composer.compose(order, work); err != nil {
				return err
			}
		}
	}
	return nil
}

// markCompleted lets a revision serve as a baseline after the status has moved on to another.
func (r *Reconciler) markCompleted(ctx context.Context, completed *v1alpha1.RevisionAttempt, seen *observation) error {
	if completed == nil {
		return nil
	}
	stored := seen.revisions[completed.RevisionName]
	if stored == nil || stored.Status.CompletionTime != nil {
		return nil
	}
	marked := stored.DeepCopy()
	marked.Status.CompletionTime = &metav1.Time{Time: r.clock.Now()}
	if err := r.client.Status().Patch(ctx, marked, client.MergeFrom(stored)); err != nil {
		return fmt.Errorf("marking FleetRevision %s as completed: %w", stored.Name, err)
	}
	return nil
}
