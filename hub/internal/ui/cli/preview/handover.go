package preview

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/render"
)

// checkHandover says how the Services and renamed workloads get from the revision that the fleet last completed to this one.
// It returns that revision, or nil if there is none.
func (p *Plan) checkHandover(ctx context.Context, hub client.Reader, live *v1alpha1.FleetRollout) (*render.Content, error) {
	if live.Status.Completed == nil {
		return nil, nil
	}
	stored := &v1alpha1.FleetRevision{}
	if err := hub.Get(ctx, client.ObjectKey{Namespace: live.Namespace, Name: live.Status.Completed.RevisionName}, stored); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	completed, err := render.Parse(stored)
	if err != nil {
		return nil, err
	}
	bridges, err := p.content.BridgesFrom(completed)
	if bridges.Hazard != nil {
		p.Errors = append(p.Errors, bridges.Hazard.Error())
	} else {
		p.Warnings = append(p.Warnings, bridges.Notes...)
	}
	return completed, err
}
