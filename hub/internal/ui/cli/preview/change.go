package preview

import (
	"context"
	"errors"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/render"
	"github.com/fleetwave/fleetwave/hub/internal/revision"
	"github.com/fleetwave/fleetwave/hub/internal/ui/cli/diff"
)

// The values of Plan.Change.
const (
	ChangeNew      = "New"
	ChangeRevision = "Revision"
	ChangeControls = "Controls"
	ChangeNone     = "None"
)

// compare works out how the rollout differs from the hub's. It returns the revision that the fleet last completed, if any.
func (p *Plan) compare(ctx context.Context, hub client.Reader) (*render.Content, error) {
	live := &v1alpha1.FleetRollout{}
	if err := hub.Get(ctx, client.ObjectKeyFromObject(p.rollout), live); err != nil {
		p.Change = ChangeNew
		return nil, client.IgnoreNotFound(err)
	}
	completed, err := p.checkHandover(ctx, hub, live)
	if err != nil {
		return nil, err
	}
	// The hub names a revision by its manifests as they are stored, with any nulls.
	stored := live.DeepCopy()
	planned := p.rollout.DeepCopy()
	err = errors.Join(revision.DropNulls(&live.Spec.ManifestWorkTemplate), revision.DropNulls(&planned.Spec.ManifestWorkTemplate))
	if err != nil {
		return nil, err
	}
	p.Diff, err = diff.Specs(live.Spec, planned.Spec)
	if err != nil {
		return nil, err
	}
	switch {
	case !sameRevision(live, planned):
		p.Change = ChangeRevision
	case p.Diff != "":
		p.Change = ChangeControls
	default:
		p.Change = ChangeNone
	}
	p.checkSafeguards(live)
	p.checkShapes(completed)
	return completed, p.checkFleet(ctx, hub, stored)
}

// checkSafeguards warns of those that the file would run into, or take away.
func (p *Plan) checkSafeguards(live *v1alpha1.FleetRollout) {
	if live.Status.Actions.HoldsRevisions {
		p.warn("an operator holds later revisions, so a new one starts only after fleetwave resume")
	}
	if live.Spec.DeletionProtection && !p.rollout.Spec.DeletionProtection {
		p.warn("the rollout on the hub has spec.deletionProtection, and this file does not")
	}
}

// sameRevision is false if either is invalid.
func sameRevision(a, b *v1alpha1.FleetRollout) bool {
	ofA, errA := revision.Of(a)
	ofB, errB := revision.Of(b)
	return errA == nil && errB == nil && ofA.Name == ofB.Name
}
