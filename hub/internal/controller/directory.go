package controller

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fleet"
	"github.com/fleetwave/fleetwave/hub/internal/owner"
	"github.com/fleetwave/fleetwave/hub/internal/render"
	"github.com/fleetwave/fleetwave/hub/internal/revision"
	"github.com/fleetwave/fleetwave/hub/internal/source/bundle"
	"github.com/fleetwave/fleetwave/hub/internal/source/supply"
	"github.com/fleetwave/fleetwave/hub/internal/work"
)

// directory knows which rollouts have objects in common. It is shared by the workers, and a restart fills it again.
type directory struct {
	library *supply.Library

	mu      sync.Mutex
	entries map[v1alpha1.RolloutReference]*entry
	// seeded is true once it has the rollouts that were deleted with --cascade=orphan before the hub started.
	seeded bool
	// running has the footprint of each rollout that is in a pass.
	running map[v1alpha1.RolloutReference]owner.Footprint
	// awaited has, for each rollout, the others whose changes ask for a pass.
	awaited map[v1alpha1.RolloutReference]sets.Set[v1alpha1.RolloutReference]
}

// entry outlasts its rollout for as long as that has works.
type entry struct {
	version   footprintVersion
	footprint owner.Footprint
	// onlyFor is as in owner.Neighbour.
	onlyFor *v1alpha1.Attempt
	// revisions has the claims of each.
	revisions map[revisionVersion]render.Claims

	// holdings is for the works as neighbours read them.
	holdingsMu sync.Mutex
	holdings   work.Memo
}

// footprintVersion changes whenever a footprint may. A revision is stored only for an attempt.
type footprintVersion struct {
	uid        types.UID
	generation int64
	attempt    v1alpha1.Attempt
	supply     *work.Supply
}

// revisionVersion counts the packs too, since a later rendering of a chart can have more objects.
type revisionVersion struct {
	name  string
	packs int
}

func newDirectory(library *supply.Library) *directory {
	return &directory{
		library: library,
		entries: map[v1alpha1.RolloutReference]*entry{},
		running: map[v1alpha1.RolloutReference]owner.Footprint{},
		awaited: map[v1alpha1.RolloutReference]sets.Set[v1alpha1.RolloutReference]{},
	}
}

// enter begins a pass, unless a rollout with an object in common is in one. Each of the two could otherwise find the
// object with no owner. If it reports true, leave must follow.
func (d *directory) enter(ctx context.Context, hub client.Reader, rollout *v1alpha1.FleetRollout) (bool, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	own, err := d.entryFor(ctx, hub, rollout)
	if err != nil {
		return false, err
	}
	for _, other := range d.running {
		if own.footprint.Meets(other) || other.Meets(own.footprint) {
			return false, nil
		}
	}
	d.running[rollout.Reference()] = own.footprint
	return true, nil
}

func (d *directory) leave(rollout v1alpha1.RolloutReference) {
	d.mu.Lock()
	defer d.mu.Unlock()
	delete(d.running, rollout)
}

// entryFor needs the lock.
func (d *directory) entryFor(ctx context.Context, hub client.Reader, rollout *v1alpha1.FleetRollout) (*entry, error) {
	status := &rollout.Status
	version := footprintVersion{uid: rollout.UID, generation: rollout.Generation, attempt: status.Attempt, supply: d.library.Peek(rollout)}
	e := d.entries[rollout.Reference()]
	if e != nil && e.version == version {
		return e, nil
	}
	revisions, err := listRevisions(ctx, hub, rollout.Reference())
	if err != nil {
		return nil, err
	}
	supplied := version.supply
	if supplied == nil && supply.Uses(rollout, revisions) {
		supplied, err = d.library.Load(ctx, rollout)
		if err != nil {
			return nil, err
		}
	}
	if e == nil {
		e = &entry{}
		d.entries[rollout.Reference()] = e
	}
	e.version = version
	e.measure(rollout, revisions, cmp.Or(supplied, &work.Supply{}))
	return e, nil
}

// measure works out the footprint.
func (e *entry) measure(rollout *v1alpha1.FleetRollout, revisions []*v1alpha1.FleetRevision, supplied *work.Supply) {
	known := e.revisions
	e.revisions = make(map[revisionVersion]render.Claims, len(revisions))
	claimsOf := func(name string, spec *v1alpha1.FleetRevisionSpec, b *bundle.Bundle) render.Claims {
		version := revisionVersion{name: name}
		if b != nil {
			version.packs = len(b.Packs)
		}
		if known[version] != nil {
			e.revisions[version] = known[version]
		}
		if e.revisions[version] == nil {
			e.revisions[version] = revision.Claims(spec, b)
		}
		return e.revisions[version]
	}
	spec := &rollout.Spec
	current := []render.Claims{render.ClaimsOf(spec.ManifestWorkTemplate, spec.TargetNamespace)}
	e.onlyFor = nil
	if b := supplied.Wanted; b != nil {
		if status := &rollout.Status; status.RevisionName == revision.Name(rollout.Name, b.Hash) {
			e.onlyFor = new(status.Attempt)
		}
		wanted := &v1alpha1.FleetRevisionSpec{ManifestWorkTemplate: spec.ManifestWorkTemplate, TargetNamespace: spec.TargetNamespace}
		current = append(current, claimsOf(revision.Name(rollout.Name, b.Hash), wanted, b))
	}
	var earlier []render.Claims
	for _, stored := range revisions {
		claims := claimsOf(stored.Name, &stored.Spec, supplied.Bundles[stored.Name])
		if stored.Name == rollout.Status.RevisionName && !fleet.Withdraws(rollout.Status.RollbackCause) {
			current = append(current, claims)
		} else {
			earlier = append(earlier, claims)
		}
	}
	e.footprint = owner.FootprintOf(current, earlier, spec.ManifestWorkTemplate.DeleteOption)
}

// listing is another rollout that has an object in common with one.
type listing struct {
	// rollout has only its name if it is gone, and its works are not.
	rollout *v1alpha1.FleetRollout
	wants   sets.Set[string]
	onlyFor *v1alpha1.Attempt
	entry   *entry
}

// meeting returns those for a rollout that is in a pass. Until await says otherwise, a change to any asks for another pass.
func (d *directory) meeting(ctx context.Context, hub client.Reader, ref v1alpha1.RolloutReference) ([]listing, error) {
	rollouts, err := listRollouts(ctx, hub)
	if err != nil {
		return nil, err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if err := d.seed(ctx, hub); err != nil {
		return nil, err
	}
	existing := make(map[v1alpha1.RolloutReference]*v1alpha1.FleetRollout, len(rollouts))
	for i := range rollouts {
		rollout := &rollouts[i]
		existing[rollout.Reference()] = rollout
		if _, err := d.entryFor(ctx, hub, rollout); err != nil {
			return nil, err
		}
	}
	var found []listing
	awaited := sets.New[v1alpha1.RolloutReference]()
	for other, e := range d.entries {
		if other == ref || !d.running[ref].Meets(e.footprint) {
			continue
		}
		l := listing{rollout: existing[other], wants: e.footprint.Wants, onlyFor: e.onlyFor, entry: e}
		if l.rollout == nil {
			l = listing{rollout: named(other), entry: e}
		}
		found = append(found, l)
		awaited.Insert(other)
	}
	d.setAwaited(ref, awaited)
	return found, nil
}

func named(ref v1alpha1.RolloutReference) *v1alpha1.FleetRollout {
	rollout := &v1alpha1.FleetRollout{}
	rollout.Namespace = ref.Namespace
	rollout.Name = ref.Name
	return rollout
}

// seed needs the lock. Revisions are all that tells of a rollout which has left its works behind.
func (d *directory) seed(ctx context.Context, hub client.Reader) error {
	if d.seeded {
		return nil
	}
	var revisions v1alpha1.FleetRevisionList
	if err := hub.List(ctx, &revisions, client.UnsafeDisableDeepCopy); err != nil {
		return fmt.Errorf("listing FleetRevisions: %w", err)
	}
	for i := range revisions.Items {
		if ref, ok := v1alpha1.RolloutOf(revisions.Items[i].Labels); ok && d.entries[ref] == nil {
			if _, err := d.entryFor(ctx, hub, named(ref)); err != nil {
				return err
			}
		}
	}
	d.seeded = true
	return nil
}

// await narrows down the rollouts whose changes ask for a pass of one.
func (d *directory) await(rollout v1alpha1.RolloutReference, others sets.Set[v1alpha1.RolloutReference]) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.setAwaited(rollout, others)
}

func (d *directory) setAwaited(rollout v1alpha1.RolloutReference, others sets.Set[v1alpha1.RolloutReference]) {
	if len(others) == 0 {
		delete(d.awaited, rollout)
	} else {
		d.awaited[rollout] = others
	}
}

// awaiting returns the rollouts that await one.
func (d *directory) awaiting(rollout v1alpha1.RolloutReference) (found []v1alpha1.RolloutReference) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for other, awaited := range d.awaited {
		if awaited.Has(rollout) {
			found = append(found, other)
		}
	}
	return found
}

// forget is for a rollout that is gone.
func (d *directory) forget(ctx context.Context, hub client.Reader, rollout v1alpha1.RolloutReference) error {
	works, err := listWorks(ctx, hub, rollout)
	d.mu.Lock()
	defer d.mu.Unlock()
	delete(d.awaited, rollout)
	if err == nil && len(works) == 0 {
		delete(d.entries, rollout)
	}
	return err
}
