package controller

import (
	"cmp"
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
	features []string
	bridges  render.Bridges
}

// composer renders works for one pass. Most clusters share their inputs, so each distinct one is rendered once.
type composer struct {
	rollout  *v1alpha1.FleetRollout
	seen     *observation
	contents map[fleet.Variant]*render.Content
	copies   map[[2]fleet.Variant]string
	known    map[composeKey]composed
	// wayBackFits has the hashes of the specs that checkWayBack has passed.
	wayBackFits map[string]bool
}

type composeKey struct {
	attempt                                                   v1alpha1.Attempt
	soak                                                      time.Duration
	revision, stable, baseline, secrets, earlier              fleet.Variant
	haste                                                     render.Haste
	leftovers                                                 render.Leftovers
	refresh, reverted, paused, withheld, bridging             bool
	handingBack, shared, previous, editedIn, mapping, bridged string
}

func newComposer(rollout *v1alpha1.FleetRollout, seen *observation) *composer {
	return &composer{
		rollout: rollout, seen: seen,
		contents: map[fleet.Variant]*render.Content{}, copies: map[[2]fleet.Variant]string{}, known: map[composeKey]composed{},
		wayBackFits: map[string]bool{},
	}
}

// patched returns a variant with its overrides applied, or nil if its revision is gone. Its inputs were checked before
// it was first sent.
func (c *composer) patched(v fleet.Variant) *render.Content {
	if parsed := c.seen.stored(v.Revision); parsed != nil {
		if content, err := parsed.content.With(v.Inputs); err == nil {
			return content
		}
	}
	return nil
}

// content returns a variant as it is delivered, or nil.
func (c *composer) content(v fleet.Variant) *render.Content {
	v.FirstSent = 0
	content, known := c.contents[v]
	if !known {
		if content = c.patched(v); content != nil {
			// It fails only on what cannot be written as JSON.
			content, _ = content.Deliver(v.Copies)
		}
		c.contents[v] = content
	}
	return content
}

// withCopies completes the variant of a cluster that starts. A rollback has its own, and a first install no copies.
func (c *composer) withCopies(order fleet.Order) fleet.Order {
	record := &order.Record
	if !order.Start || record.Rollback || record.Install {
		return order
	}
	record.Copies = ""
	key := [2]fleet.Variant{record.Variant, cmp.Or(record.Stable, record.Previous)}
	if _, known := c.copies[key]; !known {
		if next := c.patched(key[0]); next != nil {
			c.copies[key] = next.Copies(c.patched(key[1]), key[1].Copies)
		}
	}
	record.Copies = c.copies[key]
	return order
}

// compose returns the spec that an order asks for. The work is nil if the cluster has none.
func (c *composer) compose(order fleet.Order, work *sentWork, leftovers render.Leftovers) (composed, error) {
	record := order.Record
	key := composeKey{
		attempt: record.Attempt, revision: record.Variant, stable: record.Stable, baseline: record.Baseline,
		refresh: order.Refresh && c.content(record.Variant) != nil, reverted: record.Reverted, paused: order.Paused, leftovers: leftovers,
		handingBack: fmt.Sprint(record.HandingBack), soak: order.Soak,
	}
	// A release that is stopped stays as it was sent, which needs no revision, unless its other objects are to revert.
	stopped := order.Refresh && record.Stopped && (!record.Reverted || !key.refresh)
	key.withheld = stopped || key.refresh && c.seen.withheld(order)
	if !order.Remove {
		key.shared = record.Shared
	}
	if record.KeepsSecrets {
		key.secrets = record.Previous
	}
	if record.Rollback {
		key.haste = render.RollingBack
	} else if order.Expedited {
		key.haste = render.Expedited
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
	var handover *render.Handover
	if work != nil {
		key.bridged = work.state.Bridged
	}
	if work.bridging(order) {
		key.bridging, key.earlier = true, record.Previous
		handover = &render.Handover{Sent: previous, Bridged: key.bridged, Previous: c.content(record.Previous)}
	}
	if next, ok := c.known[key]; ok {
		return next, nil
	}

	var next composed
	var rendering *render.Rendering
	var err error
	switch {
	case key.withheld:
		// Going on would add pods of a withdrawn revision, or pass a gate that the user has since added.
		next.releases = work.state.Releases
		if rendering, err = render.AsSent(previous); err == nil {
			err = rendering.Pause()
		}
	case key.refresh:
		next.releases = len(c.content(record.Variant).Workloads())
		rendering, err = render.Render(render.Input{
			Rollout: c.rollout.Reference(), Attempt: record.Attempt, Releases: c.seen.liveReleases(c.rollout),
			Paused: order.Paused, Haste: key.haste, Soak: order.Soak, Handover: handover,
			Revision: c.content(record.Variant), Stable: c.content(record.Stable), Baseline: c.content(record.Baseline), Secrets: c.content(key.secrets),
			Reverted: record.Reverted, HandingBack: record.HandingBack, Outdated: c.seen.wanted == nil || c.seen.wanted.revision.Name != record.Revision,
		})
	case work != nil && !order.Start:
		next.releases = work.state.Releases
		rendering, err = render.AsSent(previous)
	default:
		err = fmt.Errorf("FleetRevision %s cannot be read", record.Revision)
	}
	if err != nil {
		return next, err
	}
	next.bridges = rendering.Bridges
	if !key.refresh || key.withheld {
		next.bridges.IDs = key.bridged
	}
	rendering.Shared, next.features = key.shared, rendering.ReleaseFeatures()
	if next.Work, err = rendering.Work(previous, leftovers, c.rollout.Spec.ManifestWorkTemplate.DeleteOption, resources); err != nil {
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
	if c.seen.withheld(order) && !c.seen.releasing(order) {
		order.Refresh = false
	}
	leftovers := render.Keep
	if order.Prune && work.state.Kept > 0 {
		leftovers = render.Shed
	}
	spec, err := c.compose(order, work, leftovers)
	if err != nil {
		return nil, false, err
	}
	if orphaned = work.orphansAs(spec.Spec.DeleteOption); orphaned && leftovers == render.Shed {
		if spec, err = c.compose(order, work, render.Prune); err != nil {
			return nil, false, err
		}
	}
	differs := spec.hash != work.state.Spec || spec.bridges.IDs != work.state.Bridged || work.edited()
	if !order.Refresh {
		differs = !equality.Semantic.DeepEqual(spec.Spec.DeleteOption, work.Spec.DeleteOption)
	}
	if !differs {
		return nil, orphaned, nil
	}
	return &spec, orphaned, nil
}
