package wording

import (
	"fmt"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// Overlap words one, without its clusters.
func Overlap(o v1alpha1.Overlap) string {
	objects := SomeOf(o.Objects, o.ObjectCount)
	other := fmt.Sprintf("FleetRollout %s/%s", o.Rollout.Namespace, o.Rollout.Name)
	switch o.State {
	case v1alpha1.OverlapWaiting:
		return fmt.Sprintf("waits for %s to let go of %s", other, objects)
	case v1alpha1.OverlapDiffers:
		return fmt.Sprintf("%s has sent other content for %s, which this rollout shares", other, objects)
	case v1alpha1.OverlapContested:
		return fmt.Sprintf("%s also writes %s", other, objects)
	case v1alpha1.OverlapHandingOver:
		return fmt.Sprintf("waits for %s to take over %s", other, objects)
	default:
		return fmt.Sprintf("shares %s with %s", objects, other)
	}
}

// OverlapIn words one with its clusters.
func OverlapIn(o v1alpha1.Overlap) string {
	return SomeOf(o.Clusters, o.ClusterCount) + ": " + Overlap(o)
}

// OverlapRemarks tells of the first overlap that no hold does, unless all is well with it.
func OverlapRemarks(overlaps []v1alpha1.Overlap) []Remark {
	for _, o := range overlaps {
		if o.State != v1alpha1.OverlapWaiting && o.State != v1alpha1.OverlapShared {
			return []Remark{{Text: OverlapIn(o)}}
		}
	}
	return nil
}
