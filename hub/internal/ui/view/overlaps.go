package view

import (
	"context"
	"fmt"
	"maps"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/render"
	"github.com/fleetwave/fleetwave/hub/internal/revision"
	"github.com/fleetwave/fleetwave/hub/internal/source/store"
	"github.com/fleetwave/fleetwave/hub/internal/wording"
)

// Overlap is some objects that another rollout has too.
type Overlap struct {
	v1alpha1.Overlap
	Message string `json:"message"`
}

func overlapsOf(status *v1alpha1.FleetRolloutStatus) (overlaps []Overlap) {
	for _, o := range status.Overlaps {
		overlaps = append(overlaps, Overlap{Overlap: o, Message: wording.OverlapIn(o)})
	}
	return overlaps
}

// seeOther returns the command that shows the rollout which this one waits for, if it waits for one in that way.
func seeOther(status *v1alpha1.FleetRolloutStatus, state v1alpha1.OverlapState) []string {
	for _, o := range status.Overlaps {
		if o.State == state {
			return []string{fmt.Sprintf("fleetwave status %s -n %s", o.Rollout.Name, o.Rollout.Namespace)}
		}
	}
	return nil
}

// OtherRollouts returns all but one. For a person who may list only that one's namespace, it reports that they are not all.
func OtherRollouts(
	ctx context.Context, hub client.Reader, own v1alpha1.RolloutReference,
) (others []*v1alpha1.FleetRollout, all bool, err error) {
	var list v1alpha1.FleetRolloutList
	err = hub.List(ctx, &list)
	all = !apierrors.IsForbidden(err)
	if !all {
		err = hub.List(ctx, &list, client.InNamespace(own.Namespace))
	}
	for i := range list.Items {
		if list.Items[i].Reference() != own {
			others = append(others, &list.Items[i])
		}
	}
	if apierrors.IsForbidden(err) {
		return nil, false, nil
	}
	return others, all, err
}

// Reached returns the clusters that a rollout selects, and has sent something.
func Reached(ctx context.Context, hub client.Reader, rollout *v1alpha1.FleetRollout) (sets.Set[string], error) {
	members, err := Members(ctx, hub, rollout)
	if err != nil {
		return nil, err
	}
	r := &Rollout{Stages: stagesOf(rollout, members)}
	r.addSurvey(&rollout.Status)
	reached := sets.New[string]()
	for _, stage := range r.Stages {
		for _, group := range stage.Groups {
			for _, m := range group.Clusters {
				if len(m.Revisions) > 0 || m.State != v1alpha1.ClusterWaiting && m.State != v1alpha1.ClusterSkipped {
					reached.Insert(m.Name)
				}
			}
		}
	}
	return reached, nil
}

// Heirs are the other rollouts that want a rollout's objects, in some cluster of that one's.
type Heirs struct {
	// ByObject is by each object's kind and name.
	ByObject map[string]v1alpha1.RolloutReference
	// Possible are those for which the person cannot tell, since the objects of one or the other cannot be read.
	Possible []v1alpha1.RolloutReference
}

// Heirs goes by what each spec wants.
func (v Viewer) Heirs(ctx context.Context, rollout *v1alpha1.FleetRollout) (Heirs, error) {
	others, _, err := OtherRollouts(ctx, v.Hub, rollout.Reference())
	if err != nil || len(others) == 0 {
		return Heirs{}, err
	}
	own, ownAreAll, err := v.claimsOf(ctx, rollout)
	if err != nil {
		return Heirs{}, err
	}
	heirs := Heirs{ByObject: map[string]v1alpha1.RolloutReference{}}
	for _, other := range others {
		if other.DeletionTimestamp != nil {
			continue
		}
		theirs, theirsAreAll, err := v.claimsOf(ctx, other)
		if err != nil {
			return Heirs{}, err
		}
		maps.DeleteFunc(theirs, func(id string, _ render.Claim) bool { return own[id].Name == "" })
		certain := ownAreAll && theirsAreAll
		if len(theirs) == 0 && certain {
			continue
		}
		meet, err := v.selectAnyAlike(ctx, rollout, other)
		if err != nil {
			return Heirs{}, err
		}
		if !meet {
			continue
		}
		for _, claim := range theirs {
			heirs.ByObject[claim.Name] = other.Reference()
		}
		if !certain {
			heirs.Possible = append(heirs.Possible, other.Reference())
		}
	}
	return heirs, nil
}

// claimsOf has only those of the template if the references are not resolved, or if what they gave cannot be read.
func (v Viewer) claimsOf(ctx context.Context, rollout *v1alpha1.FleetRollout) (claims render.Claims, all bool, err error) {
	spec := &v1alpha1.FleetRevisionSpec{ManifestWorkTemplate: rollout.Spec.ManifestWorkTemplate, TargetNamespace: rollout.Spec.TargetNamespace}
	var bundles store.Bundles
	if ActedOnReferences(rollout) {
		bundles, err = ContentsOf(ctx, v.Hub, rollout).Bundles()
	}
	if err != nil && !IsUnreadable(err) {
		return nil, false, err
	}
	b := bundles[rollout.Status.SpecRevisionName]
	return revision.Claims(spec, b), b != nil || !rollout.Spec.HasReferences(), nil
}

// selectAnyAlike is false if the person may not read the decisions.
func (v Viewer) selectAnyAlike(ctx context.Context, a, b *v1alpha1.FleetRollout) (bool, error) {
	var selected [2]sets.Set[string]
	for i, rollout := range []*v1alpha1.FleetRollout{a, b} {
		members, err := Members(ctx, v.Hub, rollout)
		if err != nil && !apierrors.IsForbidden(err) {
			return false, err
		}
		for _, decisions := range members {
			selected[i] = decisions.GetClusters().Union(selected[i])
		}
	}
	return selected[0].Intersection(selected[1]).Len() > 0, nil
}
