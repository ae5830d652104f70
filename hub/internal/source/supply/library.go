// Package supply keeps each rollout's bundles at hand for the hub, and has new ones made in the background. A pass never waits for a
// registry or a build. It calls Refresh before it looks at the fleet, and Order once it knows what the clusters need.
package supply

import (
	"context"
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/source/resolve"
	"github.com/fleetwave/fleetwave/hub/internal/source/store"
	"github.com/fleetwave/fleetwave/hub/internal/work"
)

// Hub is what a library needs of its surroundings.
type Hub struct {
	// Live has no cache, and Metadata is one that holds only that of Secrets and ConfigMaps.
	Live     client.Client
	Metadata Metadata
	Fetcher  resolve.Fetcher
	Builder  resolve.Builder
	Clock    clock.PassiveClock
	// Wake asks for a pass of a rollout.
	Wake func(types.NamespacedName)
}

// Metadata tells of changes without reading any value.
type Metadata interface {
	// Version returns the resourceVersion of an object, or "" if it does not exist.
	Version(ctx context.Context, namespace string, ref resolve.Reference) (string, error)
	// Stored lists the Secrets that hold a rollout's bundles.
	Stored(ctx context.Context, rollout v1alpha1.RolloutReference) ([]metav1.PartialObjectMetadata, error)
}

// Library is shared by all workers. A restart fills it again from the Secrets.
type Library struct {
	hub      Hub
	resolver resolve.Resolver

	mu      sync.Mutex
	shelves map[v1alpha1.RolloutReference]*Shelf
}

// NewLibrary returns an empty one.
func NewLibrary(hub Hub) *Library {
	return &Library{
		hub:      hub,
		resolver: resolve.Resolver{Hub: hub.Live, Fetcher: newFetchQueue(hub.Fetcher), Builder: newBuildQueue(hub.Builder)},
		shelves:  map[v1alpha1.RolloutReference]*Shelf{},
	}
}

// Refresh brings a rollout's shelf up to date with its spec, its Secrets and what has been built. It returns nil for a rollout that has
// no references, and no revision with any.
func (l *Library) Refresh(ctx context.Context, rollout *v1alpha1.FleetRollout, revisions []*v1alpha1.FleetRevision) (*Shelf, error) {
	l.mu.Lock()
	shelf := l.shelves[rollout.Reference()]
	if shelf != nil && shelf.uid != rollout.UID {
		shelf.stop()
		shelf = nil
		delete(l.shelves, rollout.Reference())
	}
	if shelf == nil && Uses(rollout, revisions) {
		shelf = &Shelf{library: l, uid: rollout.UID}
		l.shelves[rollout.Reference()] = shelf
	}
	l.mu.Unlock()
	if shelf == nil {
		return nil, nil
	}
	return shelf, shelf.refresh(ctx, rollout, revisions)
}

// Uses reports whether a rollout or any of its revisions has references.
func Uses(rollout *v1alpha1.FleetRollout, revisions []*v1alpha1.FleetRevision) bool {
	return rollout.Spec.HasReferences() ||
		slices.ContainsFunc(revisions, func(r *v1alpha1.FleetRevision) bool { return r.Spec.References != nil })
}

// Peek returns what the last pass of a rollout had, or nil if it has had none, or has no references. Any worker may ask.
func (l *Library) Peek(rollout *v1alpha1.FleetRollout) *work.Supply {
	l.mu.Lock()
	defer l.mu.Unlock()
	if shelf := l.shelves[rollout.Reference()]; shelf != nil && shelf.uid == rollout.UID {
		return shelf.Supply()
	}
	return nil
}

// Load reads the stored bundles of a rollout that Peek knows nothing of.
func (l *Library) Load(ctx context.Context, rollout *v1alpha1.FleetRollout) (*work.Supply, error) {
	bundles, err := store.Load(ctx, l.hub.Live, rollout)
	return &work.Supply{Bundles: bundles}, err
}

// Forget is for a rollout that is gone. It must be called by the worker that has that rollout.
func (l *Library) Forget(rollout v1alpha1.RolloutReference) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if shelf := l.shelves[rollout]; shelf != nil {
		shelf.stop()
		delete(l.shelves, rollout)
	}
}
