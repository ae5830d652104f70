package view

import (
	"context"

	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/revision"
)

// referencesGoal is a ContentGoal for a rollout with references. Only the hub knows which revision those give.
type referencesGoal struct {
	hub    client.Reader
	source string
	// hashes are those that the spec can have on the hub, which depend on the nulls that were lost on the way.
	hashes sets.Set[string]
}

func referencesGoalOf(hub client.Reader, written *v1alpha1.FleetRollout, source string) (Goal, error) {
	asWritten, withValues, err := hashesOf(written)
	if err != nil {
		return nil, err
	}
	applied := written.DeepCopy()
	if _, err := revision.DropNullValues(&applied.Spec); err != nil {
		return nil, err
	}
	_, asApplied, err := hashesOf(applied)
	return &referencesGoal{hub: hub, source: source, hashes: sets.New(asWritten, withValues, asApplied)}, err
}

// hashesOf returns a spec's hash, and the one that it has without the nulls of its template.
func hashesOf(rollout *v1alpha1.FleetRollout) (whole, bare string, err error) {
	whole, err = revision.SpecHash(rollout)
	if err != nil {
		return "", "", err
	}
	rollout = rollout.DeepCopy()
	if err := revision.DropNulls(&rollout.Spec.ManifestWorkTemplate); err != nil {
		return "", "", err
	}
	bare, err = revision.SpecHash(rollout)
	return whole, bare, err
}

func (g *referencesGoal) String() string { return "the content of " + g.source }

// Locate implements Goal.
func (g *referencesGoal) Locate(ctx context.Context, rollout *v1alpha1.FleetRollout) (Location, error) {
	status := &rollout.Status
	// The goal has a hash, so a spec that has none is another's.
	if whole, bare, err := hashesOf(rollout); err == nil && g.hashes.Has(bare) {
		g.hashes.Insert(whole)
		// An undo can go to a revision of the same spec, with an earlier Secret.
		return locate(status, true, ActedOnReferences(rollout) && status.RevisionName == status.SpecRevisionName), nil
	}
	if status.RevisionName == "" {
		return Location{}, nil
	}
	stored := &v1alpha1.FleetRevision{}
	err := g.hub.Get(ctx, client.ObjectKey{Namespace: rollout.Namespace, Name: status.RevisionName}, stored)
	references := stored.Spec.References
	return locate(status, false, references != nil && g.hashes.Has(references.SpecHash)), client.IgnoreNotFound(err)
}
