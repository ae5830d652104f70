package supply

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"k8s.io/utils/ptr"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/render"
	"github.com/fleetwave/fleetwave/hub/internal/revision"
	"github.com/fleetwave/fleetwave/hub/internal/source"
	"github.com/fleetwave/fleetwave/hub/internal/source/resolve"
	"github.com/fleetwave/fleetwave/hub/internal/work"
)

// resolution is the making of the spec's bundle. All but fresh and completed is begun anew when the spec or anything that it reads changes.
type resolution struct {
	// version is the generation, with the versions of what the spec reads.
	version   string
	specHash  string
	overrides render.Overrides
	// invalid is a mistake in the spec that shows without its source.
	invalid error
	// config is nil if it cannot be read.
	config *resolve.Config

	job *job[resolve.Result]
	// clusters are those that the last job was given.
	clusters resolve.Clusters
	fault    *source.Fault
	retry    retry
	// fresh is not stored yet. completed names the revision that the fleet had last completed when its job began.
	fresh     resolve.Result
	completed string
}

func (r *resolution) readable() bool { return r.invalid == nil && r.config != nil }

// resolveSpec says in a supply how the spec stands.
func (s *Shelf) resolveSpec(ctx context.Context, supply *work.Supply) error {
	r, rollout := &s.resolution, s.history.Rollout
	if !rollout.Spec.HasReferences() || rollout.DeletionTimestamp != nil {
		r.job.stop()
		*r = resolution{}
		return nil
	}
	if err := s.readSpec(ctx); err != nil {
		return err
	}
	if r.job.ended() {
		r.fresh, r.fault = r.job.result, nil
		r.retry.at = s.library.hub.Clock.Now().Add(lastingRetry)
		if r.job.err != nil {
			r.fault = faultOf(r.job.err)
			r.retry.after(r.fault, s.library.hub.Clock.Now())
		}
		r.job = nil
	}
	if b := r.fresh.Bundle; b != nil && len(b.Generated) > 0 && r.completed != completedName(rollout) {
		// It has waited behind a revision, whose made-up values are now the ones to keep.
		r.fresh, r.retry = resolve.Result{}, retry{}
	}
	supply.SpecHash, supply.Invalid, supply.Fault = r.specHash, r.invalid, r.fault
	if !r.readable() {
		return nil
	}
	supply.Wanted = s.history.Match(r.config, r.specHash)
	if supply.Wanted != nil || !r.config.Made(r.fresh.Bundle, r.specHash) {
		r.fresh = resolve.Result{}
	}
	supply.Wanted = cmp.Or(supply.Wanted, r.fresh.Bundle)
	if supply.Wanted != nil {
		supply.Fault = nil
	} else if lost := s.lost(); lost != nil {
		supply.Fault = lost
	}
	return nil
}

// readSpec reads the Secrets and ConfigMaps only if their metadata shows a change.
func (s *Shelf) readSpec(ctx context.Context) error {
	rollout := s.history.Rollout
	version := fmt.Sprint(rollout.Generation)
	for _, ref := range resolve.References(&rollout.Spec) {
		own, err := s.library.hub.Metadata.Version(ctx, rollout.Namespace, ref)
		if err != nil {
			return err
		}
		version += " " + own
	}
	last := &s.resolution
	if version == last.version {
		return nil
	}
	next := resolution{version: version, fresh: last.fresh, completed: last.completed}
	var err error
	next.specHash, err = revision.SpecHash(rollout)
	if err != nil {
		return err
	}
	next.overrides, next.invalid = render.ParseOverrides(rollout.Spec.Overrides, rollout.Spec.Source)
	next.config, err = resolve.ReadConfig(ctx, s.library.hub.Live, rollout)
	next.fault, _ = errors.AsType[*source.Fault](err)
	if err != nil && next.fault == nil {
		return err
	}
	last.job.stop()
	*last = next
	return nil
}

// lost returns a fault if the clusters were sent this very spec, and what it gave is gone. To resolve it again would pick up a tag that has
// moved, and make up new passwords, with nobody having asked for a change.
func (s *Shelf) lost() *source.Fault {
	name, specHash := s.lastOfSpec()
	if specHash != s.resolution.specHash || s.history.Rollout.Spec.Source == nil || s.history.Bundles[name] != nil {
		return nil
	}
	return &source.Fault{Cause: source.Lost, Message: fmt.Sprintf(
		"the Secrets that hold the content of FleetRevision %s are gone; restore them, or change the spec to have the source resolved again",
		name)}
}

// lastOfSpec returns the revision that the spec last had. A backup may have brought back the revisions, and no status.
func (s *Shelf) lastOfSpec() (name, specHash string) {
	status := &s.history.Rollout.Status
	if status.SpecRevisionName != "" || len(s.history.Revisions) == 0 {
		return status.SpecRevisionName, ptr.Deref(status.Source, v1alpha1.SourceStatus{}).SpecHash
	}
	newest := slices.MaxFunc(slices.Collect(maps.Values(s.history.Revisions)), func(a, b *v1alpha1.FleetRevision) int {
		return cmp.Compare(a.Spec.Revision, b.Spec.Revision)
	})
	return newest.Name, ptr.Deref(newest.Spec.References, v1alpha1.RevisionReferences{}).SpecHash
}

func completedName(rollout *v1alpha1.FleetRollout) string {
	return ptr.Deref(rollout.Status.Completed, v1alpha1.RevisionAttempt{}).RevisionName
}

func (s *Shelf) orderResolution(ctx context.Context, needs Needs) time.Duration {
	r, supply := &s.resolution, s.Supply()
	// Other clusters may get other objects, and so make the revision valid.
	wanted := supply.Wanted == nil || needs.Invalid && supply.Wanted == r.fresh.Bundle
	if !wanted || r.job != nil || !r.readable() || s.lost() != nil {
		return 0
	}
	fleet, known := needs.Fleet()
	if !known && source.ChartOf(&s.history.Rollout.Spec) != nil {
		return 0
	}
	clusters := resolve.ClustersOf(r.overrides, fleet)
	sameInputs := maps.EqualFunc(clusters, r.clusters, func(string, string) bool { return true })
	if wait := r.retry.at.Sub(s.library.hub.Clock.Now()); wait > 0 && sameInputs {
		return wait
	}
	r.clusters, r.completed = clusters, completedName(s.history.Rollout)
	history, config, resolver := s.history, r.config, s.library.resolver
	r.job = start(ctx, s.wake(), func(ctx context.Context) (resolve.Result, error) {
		return resolver.Resolve(ctx, history, config, clusters)
	})
	return 0
}
