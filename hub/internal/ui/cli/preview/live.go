package preview

import (
	"context"
	"sync"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/revision"
	"github.com/fleetwave/fleetwave/hub/internal/source"
	"github.com/fleetwave/fleetwave/hub/internal/source/resolve"
	"github.com/fleetwave/fleetwave/hub/internal/ui/view"
)

// onHub is the rollout of the same name that the hub has.
type onHub struct {
	*v1alpha1.FleetRollout
	contents  view.Contents
	revisions func() ([]v1alpha1.FleetRevision, error)
}

// readLive returns nil if there is none.
func (p *Plan) readLive(ctx context.Context, hub client.Reader) (*onHub, error) {
	rollout := &v1alpha1.FleetRollout{}
	if err := hub.Get(ctx, client.ObjectKeyFromObject(p.rollout), rollout); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	return &onHub{
		FleetRollout: rollout, contents: view.ContentsOf(ctx, hub, rollout),
		revisions: sync.OnceValues(func() ([]v1alpha1.FleetRevision, error) { return view.Revisions(ctx, hub, rollout) }),
	}, nil
}

// history returns what the hub would resolve a spec from, once that is applied.
func (live *onHub) history(planned *v1alpha1.FleetRollout) (resolve.History, error) {
	if live == nil {
		return resolve.History{Rollout: planned}, nil
	}
	history := resolve.History{Rollout: live.DeepCopy(), Revisions: map[string]*v1alpha1.FleetRevision{}}
	history.Rollout.Spec = *planned.Spec.DeepCopy()
	if sameSpec(live.FleetRollout, planned) {
		// The hash that is stored is of the manifests with any nulls that they had.
		history.Rollout.Spec.ManifestWorkTemplate.Workload = live.Spec.ManifestWorkTemplate.Workload
	}
	revisions, err := live.revisions()
	if err != nil {
		return history, err
	}
	for i, stored := range revisions {
		history.Revisions[stored.Name] = &revisions[i]
		if stored.Spec.References != nil && err == nil {
			history.Bundles, err = live.contents.Bundles()
		}
	}
	return history, err
}

// lost returns a fault if the hub has resolved this very spec, and what that gave is gone. It does not resolve such a spec again.
func (live *onHub) lost(history resolve.History) error {
	if !view.ActedOnReferences(history.Rollout) || history.Rollout.Spec.Source == nil || history.Bundles[live.Status.SpecRevisionName] != nil {
		return nil
	}
	return source.Faultf(source.Lost, "the Secrets that hold the content of FleetRevision %s are gone; restore them, or change the spec",
		live.Status.SpecRevisionName)
}

// sameSpec reports whether two rollouts have the same content as far as their specs tell, nulls in their manifests aside. It is false if
// either is invalid.
func sameSpec(a, b *v1alpha1.FleetRollout) bool {
	ofA, errA := identityOf(a)
	ofB, errB := identityOf(b)
	return errA == nil && errB == nil && ofA == ofB
}

func identityOf(rollout *v1alpha1.FleetRollout) (string, error) {
	rollout = rollout.DeepCopy()
	if err := revision.DropNulls(&rollout.Spec.ManifestWorkTemplate); err != nil {
		return "", err
	}
	if rollout.Spec.HasReferences() {
		return revision.SpecHash(rollout)
	}
	stored, err := revision.Of(rollout)
	if err != nil {
		return "", err
	}
	return stored.Name, nil
}
