package controller

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/lru"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/render"
)

const (
	// keptApprovals is how many of a rollout's stay as a record, besides those of its current attempt.
	keptApprovals = 100
	// checkedInputs is above the clusters of any one hub.
	checkedInputs = 20_000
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
	// checked has the reason why some inputs cannot be rendered, or "" if they can.
	checked *lru.Cache
}

func (o *observation) parse(owner client.Object, load func() (*v1alpha1.FleetRevision, error)) *parsedRevision {
	key := parsedKey{uid: owner.GetUID(), generation: owner.GetGeneration()}
	parsed := cmp.Or(o.memory.parsed[key], o.parsedBefore[key])
	if parsed == nil {
		parsed = &parsedRevision{checked: lru.New(checkedInputs)}
		if parsed.revision, parsed.err = load(); parsed.err == nil {
			parsed.content, parsed.err = render.Parse(parsed.revision)
		}
	}
	o.memory.parsed[key] = parsed
	return parsed
}

// stored returns nil for a revision that is gone, or cannot be read. The spec stands in for its own.
func (o *observation) stored(name string) *parsedRevision {
	if stored := o.revisions[name]; stored != nil {
		if parsed := o.parse(stored, func() (*v1alpha1.FleetRevision, error) { return stored, nil }); parsed.err == nil {
			return parsed
		}
	}
	if o.wanted != nil && o.wanted.revision.Name == name {
		return o.wanted
	}
	return nil
}

// inputsFor returns what a revision takes from a cluster, or else why it cannot be rendered for it.
func (p *parsedRevision) inputsFor(cluster *clusterv1.ManagedCluster) (inputs, problem string) {
	if p == nil {
		return "", "its FleetRevision is gone; change the template, or undo to another revision"
	}
	inputs, err := p.content.InputsFor(cluster)
	if err != nil {
		return "", err.Error()
	}
	if inputs == "" {
		return "", ""
	} else if known, ok := p.checked.Get(inputs); ok {
		return inputs, known.(string)
	}
	if _, err := p.content.With(inputs); err != nil {
		problem = err.Error()
	}
	p.checked.Add(inputs, problem)
	return inputs, problem
}

// storeRevision creates the spec's revision, unless it exists. One that was deleted in mid-attempt keeps its number.
func (r *Reconciler) storeRevision(ctx context.Context, rollout *v1alpha1.FleetRollout, seen *observation) error {
	stored, current := seen.wanted.revision.DeepCopy(), rollout.Status.RevisionAttempt
	if seen.revisions[stored.Name] != nil {
		return nil
	}
	if stored.Spec.Revision = current.Revision; current.RevisionName != stored.Name {
		for _, other := range seen.revisions {
			stored.Spec.Revision = max(stored.Spec.Revision, other.Spec.Revision)
		}
		stored.Spec.Revision++
	}
	if err := r.client.Create(ctx, stored); err != nil {
		err = fmt.Errorf("storing FleetRevision %s: %w", stored.Name, err)
		return errors.Join(err, r.say(ctx, rollout, v1alpha1.ConditionReconciling, v1alpha1.ReasonBlocked, err.Error()))
	}
	seen.revisions[stored.Name] = stored
	return nil
}

// markCompleted lets a revision serve as a baseline after the status has moved on to another.
func (r *Reconciler) markCompleted(ctx context.Context, completed *v1alpha1.RevisionAttempt, seen *observation) error {
	if completed == nil {
		return nil
	}
	stored := seen.revisions[completed.RevisionName]
	if stored == nil || stored.Status.CompletedAttempt >= completed.Attempt.Number {
		return nil
	}
	marked := stored.DeepCopy()
	marked.Status.CompletionTime = cmp.Or(marked.Status.CompletionTime, &metav1.Time{Time: r.clock.Now()})
	marked.Status.CompletedAttempt = completed.Attempt.Number
	if err := r.client.Status().Patch(ctx, marked, client.MergeFrom(stored)); err != nil {
		return fmt.Errorf("marking FleetRevision %s as completed: %w", stored.Name, err)
	}
	return nil
}

// trimHistory deletes obsolete revisions, and the oldest approvals of earlier attempts.
func (r *Reconciler) trimHistory(ctx context.Context, rollout *v1alpha1.FleetRollout, seen *observation, obsolete []string) error {
	var old []client.Object
	for _, name := range obsolete {
		old = append(old, seen.revisions[name])
	}
	for i, approval := range seen.approvals {
		if i >= keptApprovals && approval.Spec.Attempt != rollout.Status.Attempt.ID {
			old = append(old, &seen.approvals[i])
		}
	}
	for _, object := range old {
		if err := r.client.Delete(ctx, object.DeepCopyObject().(client.Object)); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("deleting %s: %w", object.GetName(), err)
		}
	}
	return nil
}
