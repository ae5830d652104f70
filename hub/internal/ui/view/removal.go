package view

import (
	"context"
	"fmt"
	"slices"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/render"
)

// Fates says what deleting a rollout does to each object that its clusters may have.
func (v Viewer) Fates(ctx context.Context, rollout *v1alpha1.FleetRollout) ([]render.Fate, error) {
	revisions, err := Revisions(ctx, v.Hub, rollout)
	if err != nil {
		return nil, err
	}
	heirs, err := v.Heirs(ctx, rollout)
	if err != nil {
		return nil, err
	}
	var fates []render.Fate
	// The newest comes first, and speaks for an object that several have.
	for _, stored := range slices.Backward(revisions) {
		if !mayRun(&rollout.Status, &stored) {
			continue
		}
		content, err := render.Parse(&stored)
		if err != nil {
			return nil, fmt.Errorf("FleetRevision %s: %w", stored.Name, err)
		}
		for _, fate := range content.Fates(rollout.Spec.ManifestWorkTemplate.DeleteOption) {
			if heir, found := heirs[fate.Object]; found {
				fate.Heir = heir.Namespace + "/" + heir.Name
			}
			if !slices.ContainsFunc(fates, func(known render.Fate) bool { return known.Object == fate.Object }) {
				fates = append(fates, fate)
			}
		}
	}
	return fates, nil
}

// mayRun errs towards true: a cluster that has not finished the current attempt can have any revision that is stored.
func mayRun(status *v1alpha1.FleetRolloutStatus, stored *v1alpha1.FleetRevision) bool {
	return stored.Name == status.RevisionName || !AllSucceeded(status)
}

// AllSucceeded reports whether every cluster runs the current revision, and no other.
func AllSucceeded(status *v1alpha1.FleetRolloutStatus) bool {
	return status.Outcome == v1alpha1.OutcomeCompleted && status.Summary.Succeeded == status.Summary.Total
}
