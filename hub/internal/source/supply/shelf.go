package supply

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/revision"
	"github.com/fleetwave/fleetwave/hub/internal/source/bundle"
	"github.com/fleetwave/fleetwave/hub/internal/source/resolve"
	"github.com/fleetwave/fleetwave/hub/internal/source/store"
	"github.com/fleetwave/fleetwave/hub/internal/work"
)

// strayLifetime is how long Secrets stay whose revision the hub has never seen. A backup may be in the middle of restoring it.
const strayLifetime = time.Hour

// Shelf is what the library has for one rollout. It belongs to the worker that has the rollout. Its methods do nothing for nil.
type Shelf struct {
	library *Library
	uid     types.UID
	// supply is replaced only if it changes, and is what other workers read.
	supply atomic.Pointer[work.Supply]

	// history is that of this pass. Its maps are replaced and never changed, since jobs read them.
	history resolve.History
	// secrets are those that hold bundles. loadedFrom names those that there were when they were last read, or is nil.
	secrets    []metav1.PartialObjectMetadata
	loadedFrom sets.Set[string]
	// known has the revisions that have been seen stored.
	known sets.Set[string]

	resolution resolution
	extension  extension
}

// Supply returns what a pass plans with.
func (s *Shelf) Supply() *work.Supply {
	if s == nil {
		return nil
	}
	return s.supply.Load()
}

func (s *Shelf) refresh(ctx context.Context, rollout *v1alpha1.FleetRollout, revisions []*v1alpha1.FleetRevision) (err error) {
	// The pass goes on to change the rollout.
	s.history.Rollout = rollout.DeepCopy()
	s.history.Revisions = map[string]*v1alpha1.FleetRevision{}
	for _, stored := range revisions {
		if !store.OfPredecessor(stored, rollout) {
			s.history.Revisions[stored.Name] = stored
		}
	}
	s.known = s.known.Union(sets.KeySet(s.history.Revisions))
	s.secrets, err = s.library.hub.Metadata.Stored(ctx, rollout.Reference())
	if err != nil {
		return err
	}
	s.takeExtension()
	if err := s.load(ctx); err != nil {
		return err
	}
	next := &work.Supply{Bundles: s.history.Bundles, Unrenderable: s.extension.faults}
	if err := s.resolveSpec(ctx, next); err != nil {
		return err
	}
	if !next.Equal(s.supply.Load()) {
		s.supply.Store(next)
	}
	return nil
}

// load reads the Secrets once, since only this process writes them, and again if some appear that it has not written.
func (s *Shelf) load(ctx context.Context) error {
	present := sets.New[string]()
	appeared := false
	for i := range s.secrets {
		secret := &s.secrets[i]
		present.Insert(secret.Name)
		appeared = appeared || !s.loadedFrom.Has(secret.Name) && s.history.Bundles[s.revisionOf(secret)] == nil
	}
	if s.loadedFrom != nil && !appeared {
		return nil
	}
	loaded, err := store.Load(ctx, s.library.hub.Live, s.history.Rollout)
	if err != nil {
		return err
	}
	for name, known := range s.history.Bundles {
		if loaded[name] == nil || len(loaded[name].Packs) <= len(known.Packs) {
			loaded[name] = known
		}
	}
	s.history.Bundles, s.loadedFrom = loaded, present
	return nil
}

func (s *Shelf) revisionOf(secret metav1.Object) string {
	return revision.Name(s.history.Rollout.Name, secret.GetLabels()[v1alpha1.StoredContentLabel])
}

func (s *Shelf) put(b *bundle.Bundle) {
	s.history.Bundles = maps.Clone(s.history.Bundles)
	s.history.Bundles[revision.Name(s.history.Rollout.Name, b.Hash)] = b
}

// Needs is what a pass has found out.
type Needs struct {
	// Fleet returns the clusters that a new revision is to be rendered for, or false while that is not known.
	Fleet func() ([]*clusterv1.ManagedCluster, bool)
	// Invalid is true if the spec's bundle gives no valid revision.
	Invalid bool
	// Renderings are those that stored revisions lack.
	Renderings []work.Rendering
}

// Order starts what has to be fetched or built. It returns how soon something that has failed is to be tried again, or 0.
func (s *Shelf) Order(ctx context.Context, needs Needs) time.Duration {
	if s == nil {
		return 0
	}
	waits := slices.DeleteFunc([]time.Duration{s.orderResolution(ctx, needs), s.orderExtension(ctx, needs.Renderings)},
		func(wait time.Duration) bool { return wait <= 0 })
	if len(waits) == 0 {
		return 0
	}
	return slices.Min(waits)
}

// Save stores the spec's bundle, unless it is. That must come before its FleetRevision.
func (s *Shelf) Save(ctx context.Context) error {
	if s == nil || s.resolution.fresh.Bundle == nil || s.resolution.fresh.Bundle != s.Supply().Wanted {
		return nil
	}
	fresh := s.resolution.fresh
	secrets, err := store.Secrets(s.history.Rollout.Reference(), fresh.Bundle, fresh.Chart)
	if err != nil {
		return err
	}
	if err := s.library.create(ctx, s.history.Rollout, secrets); err != nil {
		return err
	}
	s.put(fresh.Bundle)
	s.resolution.fresh = resolve.Result{}
	return nil
}

func (l *Library) create(ctx context.Context, rollout *v1alpha1.FleetRollout, secrets []*corev1.Secret) error {
	for _, secret := range secrets {
		revision.Claim(secret, rollout)
		if err := l.hub.Live.Create(ctx, secret); client.IgnoreAlreadyExists(err) != nil {
			return fmt.Errorf("storing the revision's content in Secrets: %w", err)
		}
	}
	return nil
}

// Sort divides the Secrets that hold bundles into those to keep and those to delete, and forgets the bundles of the latter. The cache's own
// objects are returned.
func (s *Shelf) Sort() (keep, obsolete []*metav1.PartialObjectMetadata) {
	if s == nil {
		return nil, nil
	}
	status := &s.history.Rollout.Status
	needed := sets.KeySet(s.history.Revisions).Insert(status.RevisionName, status.SpecRevisionName)
	if wanted := s.Supply().Wanted; wanted != nil {
		needed.Insert(revision.Name(s.history.Rollout.Name, wanted.Hash))
	}
	for i := range s.secrets {
		secret := &s.secrets[i]
		name := s.revisionOf(secret)
		outlived := s.known.Has(name) || s.library.hub.Clock.Since(secret.CreationTimestamp.Time) > strayLifetime
		if store.OfPredecessor(secret, s.history.Rollout) || outlived && !needed.Has(name) {
			obsolete = append(obsolete, secret)
			s.history.Bundles = maps.Clone(s.history.Bundles)
			delete(s.history.Bundles, name)
		} else {
			keep = append(keep, secret)
		}
	}
	return keep, obsolete
}

func (s *Shelf) wake() func() {
	key, wake := client.ObjectKeyFromObject(s.history.Rollout), s.library.hub.Wake
	return func() { wake(key) }
}

func (s *Shelf) stop() {
	s.resolution.job.stop()
	s.extension.job.stop()
}
