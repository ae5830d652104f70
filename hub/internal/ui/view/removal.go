package view

import (
	"context"
	"slices"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/render"
)

// Removal is what deleting a rollout does to the objects that its clusters may have.
type Removal struct {
	Fates []render.Fate
	// Unlisted has the numbers of the revisions whose objects cannot be read, and Unreadable says why.
	Unlisted   []int64
	Unreadable string
	// PossibleHeirs may take over objects that Fates does not say so of.
	PossibleHeirs []v1alpha1.RolloutReference
}

// Removal changes nothing.
func (v Viewer) Removal(ctx context.Context, rollout *v1alpha1.FleetRollout) (Removal, error) {
	revisions, err := Revisions(ctx, v.Hub, rollout)
	if err != nil {
		return Removal{}, err
	}
	heirs, err := v.Heirs(ctx, rollout)
	if err != nil {
		return Removal{}, err
	}
	removal := Removal{PossibleHeirs: heirs.Possible}
	contents := ContentsOf(ctx, v.Hub, rollout)
	listed := map[string]bool{}
	// The newest comes first, and speaks for an object that several have.
	for _, stored := range slices.Backward(revisions) {
		if !mayRun(&rollout.Status, &stored) {
			continue
		}
		content, err := contents.Parse(&stored)
		if IsUnreadable(err) {
			removal.Unlisted, removal.Unreadable = slices.Insert(removal.Unlisted, 0, stored.Spec.Revision), err.Error()
			continue
		}
		if err != nil {
			return Removal{}, err
		}
		for _, fate := range content.Fates(rollout.Spec.ManifestWorkTemplate.DeleteOption) {
			if heir, found := heirs.ByObject[fate.Object]; found {
				fate.Heir = heir.Namespace + "/" + heir.Name
			}
			if !listed[fate.Object] {
				listed[fate.Object] = true
				removal.Fates = append(removal.Fates, fate)
			}
		}
	}
	return removal, nil
}

// mayRun errs towards true: a cluster that has not finished the current attempt can have any revision that is stored.
func mayRun(status *v1alpha1.FleetRolloutStatus, stored *v1alpha1.FleetRevision) bool {
	return stored.Name == status.RevisionName || !AllSucceeded(status)
}

// AllSucceeded reports whether every cluster runs the current revision, and no other.
func AllSucceeded(status *v1alpha1.FleetRolloutStatus) bool {
	return status.Outcome == v1alpha1.OutcomeCompleted && status.Summary.Succeeded == status.Summary.Total
}
