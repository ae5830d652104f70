package controller

import (
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fleet"
	"github.com/fleetwave/fleetwave/hub/internal/render"
)

// composed is the spec that a work should have.
type composed struct {
	render.Work
	hash     string
	releases int
}

// composer renders works for one reconcile. Most clusters share their inputs, so each distinct one is rendered once.
type composer struct {
	reconciler *Reconciler
	rollout    *v1alpha1.FleetRollout
	seen       *observation
	contents   map[string]*render.Content
	known      map[composeKey]composed
}

type composeKey struct {
	attempt                                  v1alpha1.Attempt
	soak                                     time.Duration
	revision, stable, baseline               string
	refresh, reverted, paused, prune         bool
	handingBack, previous, editedIn, mapping string
}

func (r *Reconciler) newComposer(rollout *v1alpha1.FleetRollout, seen *observation) *composer {
	return &composer{reconciler: r, rollout: rollout, seen: seen, contents: map[string]*render.Content{}, known: map[composeKey]composed{}}
}

// content returns nil for a revision that is gone.
func (c *composer) content(name string) *render.Content {
	if stored := c.seen.revisions[name]; stored != nil && c.contents[name] == nil {
		c.contents[name] = c.reconciler.parse(stored, func() (*v1alpha1.FleetRevision, error) { return stored, nil }).content
	}
	return c.contents[name]
}

// compose returns the spec that an order asks for. The work is nil if the cluster has none.
func (c *composer) compose(order fleet.Order, work *sentWork) (composed, error) {
	record := order.Record
	key := composeKey{
		attempt: record.Attempt, revision: record.Revision, stable: record.Stable, baseline: record.Baseline,
		refresh: order.Refresh && c.content(record.Revision) != nil, reverted: record.Reverted, paused: order.Paused, prune: order.Prune,
		handingBack: fmt.Sprint(record.HandingBack), soak: order.Soak,
	}
	var previous render.Work
	var resources render.Resources
	if work != nil {
		previous, resources = work.rendered(), render.ResourcesOf(work.Status)
		key.previous, key.mapping = work.state.Spec, fmt.Sprint(resources)
		if work.edited() {
			key.editedIn = work.Namespace
		}
	}
	if next, ok := c.known[key]; ok {
		return next, nil
	}

	var next composed
	var rendering *render.Rendering
	var err error
	switch {
	case key.refresh:
		next.releases = len(c.content(record.Revision).Workloads())
		rendering, err = render.Render(render.Input{
			Rollout: c.rollout.Reference(), Attempt: record.Attempt, Releases: c.rollout.Spec.Releases, Paused: order.Paused, Soak: order.Soak,
			Revision: c.content(record.Revision), Stable: c.content(record.Stable), Baseline: c.content(record.Baseline),
			Reverted: record.Reverted, HandingBack: record.HandingBack,
		})
	case work != nil:
		next.releases = work.state.Releases
		rendering, err = render.AsSent(previous)
	default:
		err = fmt.Errorf("FleetRevision %s cannot be read", record.Revision)
	}
	if err != nil {
		return next, err
	}
	if order.Prune {
		previous = render.Work{}
	}
	if next.Work, err = rendering.Work(previous, c.rollout.Spec.ManifestWorkTemplate.DeleteOption, resources); err != nil {
		return next, invalidSpec{err}
	}
	if next.hash, err = next.Hash(); err != nil {
		return next, err
	}
	c.known[key] = next
	return next, nil
}

// change returns the spec to write to an existing work, or nil if it has the right one. It also reports whether the
// cluster has put its orphan rules into force, before which nothing may leave the work.
func (c *composer) change(order fleet.Order, work *sentWork) (next *composed, orphaned bool, err error) {
	prune := order.Prune && work.state.Kept > 0
	order.Prune = false
	spec, err := c.compose(order, work)
	if err != nil {
		return nil, false, err
	}
	orphaned = work.orphansAs(spec.Spec.DeleteOption)
	if order.Prune = prune && orphaned; order.Prune {
		if spec, err = c.compose(order, work); err != nil {
			return nil, false, err
		}
	}
	differs := spec.hash != work.state.Spec || work.edited()
	if !order.Refresh {
		differs = !equality.Semantic.DeepEqual(spec.Spec.DeleteOption, work.Spec.DeleteOption)
	}
	if !differs {
		return nil, orphaned, nil
	}
	return &spec, orphaned, nil
}
