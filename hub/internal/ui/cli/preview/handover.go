package preview

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/render"
	"github.com/fleetwave/fleetwave/hub/internal/ui/view"
)

// checkSuccession says what it takes to get to this revision from the one that the fleet last completed. It returns that one, or nil if
// there is none or it cannot be read.
func (p *Plan) checkSuccession(ctx context.Context, hub client.Reader, live *onHub) (*render.Content, error) {
	completed, err := p.readCompleted(ctx, hub, live)
	if view.IsUnreadable(err) {
		p.cannotCheck("the way from the revision that the fleet runs is not checked", err)
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	if completed != nil {
		if err := p.checkHandover(completed); err != nil {
			return nil, err
		}
	}
	p.checkShapes(completed)
	p.checkUnseen(completed)
	p.Warnings = append(p.Warnings, p.content.ReplacementsAfter(completed)...)
	p.Jobs, err = p.content.Schedule(completed)
	return completed, err
}

func (p *Plan) readCompleted(ctx context.Context, hub client.Reader, live *onHub) (*render.Content, error) {
	if live == nil || live.Status.Completed == nil {
		return nil, nil
	}
	stored := &v1alpha1.FleetRevision{}
	if err := hub.Get(ctx, client.ObjectKey{Namespace: live.Namespace, Name: live.Status.Completed.RevisionName}, stored); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	b, err := live.contents.Bundle(stored)
	if err != nil {
		return nil, err
	}
	p.bundles = append(p.bundles, b)
	return live.contents.Parse(stored)
}

// checkHandover says how the Services and renamed workloads get there.
func (p *Plan) checkHandover(completed *render.Content) error {
	bridges, err := p.content.BridgesFrom(completed)
	switch {
	case bridges.Hazard != nil:
		p.Errors = append(p.Errors, bridges.Hazard.Error())
	case len(bridges.Notes) > 0 && p.hasSecretValues():
		p.warn("a Service keeps its old pods during the release, or a workload is renamed; the details could show a Secret's values")
	default:
		p.Warnings = append(p.Warnings, bridges.Notes...)
	}
	return err
}
