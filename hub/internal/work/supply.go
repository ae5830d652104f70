package work

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"k8s.io/utils/ptr"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fleet"
	"github.com/fleetwave/fleetwave/hub/internal/render"
	sources "github.com/fleetwave/fleetwave/hub/internal/source"
	"github.com/fleetwave/fleetwave/hub/internal/source/bundle"
	"github.com/fleetwave/fleetwave/hub/internal/wording"
	"github.com/fleetwave/fleetwave/pkg/condition"
)

const (
	maxNotes         = 20
	maxSourceMessage = 1024
)

// Supply is what the references of a rollout and of its revisions have given so far. It is never changed.
type Supply struct {
	// Bundles are those that are stored, by the name of their revision.
	Bundles map[string]*bundle.Bundle
	// SpecHash is "" if the spec has no references.
	SpecHash string
	// Wanted is the spec's bundle. While it is nil, Invalid or Fault may say why; with neither, it is being made.
	Wanted  *bundle.Bundle
	Invalid error
	Fault   *sources.Fault
	// Unrenderable has the renderings that were asked for, and failed.
	Unrenderable map[Rendering]*sources.Fault
}

// Equal takes nil for the other.
func (s *Supply) Equal(other *Supply) bool {
	return other != nil && s.SpecHash == other.SpecHash && s.Wanted == other.Wanted && errors.Is(s.Invalid, other.Invalid) &&
		ptr.Equal(s.Fault, other.Fault) && maps.Equal(s.Bundles, other.Bundles) && maps.EqualFunc(s.Unrenderable, other.Unrenderable, ptr.Equal)
}

// Rendering names that of a stored revision's chart for some inputs.
type Rendering struct {
	Revision string
	Inputs   render.ChartInputs
}

// Unrendered returns the renderings that Facts has found reachable clusters to lack.
func (v *View) Unrendered() []Rendering {
	return slices.SortedFunc(maps.Keys(v.unrendered), func(a, b Rendering) int {
		return cmp.Or(cmp.Compare(a.Revision, b.Revision), cmp.Compare(a.Inputs, b.Inputs))
	})
}

// Fleet returns the clusters that a new revision must be rendered for before it starts. It is false while those are not known.
func (v *View) Fleet(facts Facts) (clusters []*clusterv1.ManagedCluster, known bool) {
	for name, c := range facts.Clusters {
		if c.Selected && c.Reachable && !c.Leaving {
			clusters = append(clusters, v.clusters[name])
		}
	}
	return clusters, !undecided(facts.Stages)
}

// undecided reports whether the stages select no cluster only because their decisions are yet to come.
func undecided(stages []fleet.Stage) bool {
	for range selected(stages) {
		return false
	}
	return slices.ContainsFunc(stages, func(stage fleet.Stage) bool { return stage.Uncertain != "" })
}

// noteSource is for a spec with references. Until they are resolved, the fleet goes on as if the spec had not changed.
func (v *View) noteSource(facts *fleet.Facts) {
	r, status := &v.revisions, &facts.Rollout.Status
	facts.Source = v.sourceStatus(facts, status)
	if facts.Source == nil {
		return
	}
	facts.OnlyConfig = facts.Source.SpecHash == r.supply.SpecHash
	switch {
	case !r.unresolved() || facts.InvalidSpec != "":
	case status.SpecRevisionName == "":
		facts.InvalidSpec, facts.AwaitsFirstSource = facts.Source.Message, true
	default:
		facts.Wanted = status.SpecRevisionName
	}
}

// sourceStatus returns what belongs in a status, or nil for a spec with no references.
func (v *View) sourceStatus(facts *fleet.Facts, status *v1alpha1.FleetRolloutStatus) *v1alpha1.SourceStatus {
	r := &v.revisions
	if r.supply.SpecHash == "" {
		return nil
	}
	found := &v1alpha1.SourceStatus{}
	switch b, last := r.bundleOf(status.SpecRevisionName), facts.Rollout.Status.Source; {
	case b != nil:
		found.SpecHash, found.Digest, found.Generated, found.Notes = b.SpecHash, b.Digest, b.Generated, b.Notes[:min(len(b.Notes), maxNotes)]
	case last != nil:
		found.SpecHash, found.Digest = last.SpecHash, last.Digest
	}
	switch {
	case r.unresolved() && r.fault != nil:
		found.State, found.Cause, found.Message = v1alpha1.SourceFailed, string(r.fault.Cause), r.fault.Message
	case r.unresolved() && sources.ChartOf(&facts.Rollout.Spec) != nil && undecided(facts.Stages):
		found.State, found.Message = v1alpha1.SourceResolving, "waiting for the Placements' decisions, to render the chart for their clusters"
	case r.unresolved():
		found.State, found.Message = v1alpha1.SourceResolving, wording.Resolving(&facts.Rollout.Spec, found.SpecHash == r.supply.SpecHash)
	case r.wanted.err != nil:
		found.State, found.Cause, found.Message = v1alpha1.SourceFailed, v1alpha1.ReasonInvalidSpec, r.wanted.err.Error()
	case r.wanted.revision.Name != status.SpecRevisionName:
		found.State = v1alpha1.SourceQueued
	default:
		found.State = v1alpha1.SourceResolved
	}
	if found.State == v1alpha1.SourceFailed && r.supply.Wanted != nil {
		// It is about the manifests, and may quote them.
		found.Message = v.discretion.hide(found.Message)
	}
	found.Message = condition.Shorten(found.Message, maxSourceMessage)
	return found
}
