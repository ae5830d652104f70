package view

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/render"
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

// Heirs returns, by the name of each object, another rollout that wants it in some cluster of this one's.
func (v Viewer) Heirs(ctx context.Context, rollout *v1alpha1.FleetRollout) (map[string]v1alpha1.RolloutReference, error) {
	others, _, err := OtherRollouts(ctx, v.Hub, rollout.Reference())
	if err != nil || len(others) == 0 {
		return nil, err
	}
	own := render.ClaimsOf(rollout.Spec.ManifestWorkTemplate, rollout.Spec.TargetNamespace)
	heirs := map[string]v1alpha1.RolloutReference{}
	for _, other := range others {
		var common []string
		for id, claim := range render.ClaimsOf(other.Spec.ManifestWorkTemplate, other.Spec.TargetNamespace) {
			if _, found := own[id]; found && other.DeletionTimestamp == nil {
				common = append(common, claim.Name)
			}
		}
		if len(common) == 0 {
			continue
		}
		meet, err := v.selectAnyAlike(ctx, rollout, other)
		if err != nil {
			return nil, err
		}
		for _, name := range common {
			if meet {
				heirs[name] = other.Reference()
			}
		}
	}
	return heirs, nil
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
