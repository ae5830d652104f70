package view

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fleet"
)

// Flight is a rollout with clusters in flight.
type Flight struct {
	v1alpha1.RolloutReference
	Revision int64 `json:"revision"`
	// RollingBack is true if they are being taken back from that revision, or to their baselines.
	RollingBack bool `json:"rollingBack,omitempty"`
	// ClusterCount is how many are progressing or soaking, and Clusters names those that its status does.
	ClusterCount int32    `json:"clusterCount"`
	Clusters     []string `json:"clusters,omitempty"`
}

// Waiter is a rollout with clusters that are due, and do not start.
type Waiter struct {
	v1alpha1.RolloutReference
	// Holds leaves out the wait of one stage for another.
	Holds []Hold `json:"holds,omitempty"`
	// Deletion is what a rollout that is being deleted waits for. Such a one has no holds.
	Deletion string `json:"deletion,omitempty"`
}

// Exempt is a rollout with an exemption in force.
type Exempt struct {
	v1alpha1.RolloutReference
	BrokenGlass v1alpha1.BrokenGlass `json:"brokenGlass"`
}

func (s *Schedule) addRollout(ctx context.Context, v Viewer, rollout *v1alpha1.FleetRollout, named []string) error {
	if glass := fleet.BrokenGlass(rollout); glass != nil {
		s.Exempt = append(s.Exempt, Exempt{RolloutReference: rollout.Reference(), BrokenGlass: *glass})
	}
	headline := v.HeadlineOf(rollout)
	if headline.Reason == v1alpha1.ReasonDeleting {
		return s.addDeletion(ctx, v, rollout, headline.Message, named)
	}
	status := &rollout.Status
	flight := Flight{
		RolloutReference: rollout.Reference(), Revision: status.Revision, RollingBack: status.RollbackCause != "",
		ClusterCount: status.Summary.Progressing + status.Summary.Soaking,
	}
	for _, c := range status.Clusters {
		if isInFlight(c.State) {
			flight.Clusters = append(flight.Clusters, c.Name)
		}
	}
	holds := slices.DeleteFunc(holdsOf(rollout, headline), func(h Hold) bool { return h.Kind == v1alpha1.HoldEarlierStage })

	if len(named) > 0 && int(flight.ClusterCount)+len(holds) > 0 {
		found, readable, err := s.locate(ctx, v, rollout, named)
		if !readable {
			return err
		}
		flight.Clusters = nil
		for _, c := range found {
			if isInFlight(c.State) {
				flight.Clusters = append(flight.Clusters, c.Name)
			}
		}
		flight.ClusterCount = int32(len(flight.Clusters))
		holds = slices.DeleteFunc(holds, func(h Hold) bool {
			return !sets.New(h.Clusters...).HasAny(named...) && !slices.ContainsFunc(found, h.mayHold)
		})
	}

	if flight.ClusterCount > 0 {
		s.InFlight = append(s.InFlight, flight)
	}
	if len(holds) > 0 {
		s.Waiting = append(s.Waiting, Waiter{RolloutReference: rollout.Reference(), Holds: holds})
	}
	return nil
}

// addDeletion leaves out the counts of clusters in flight, which the hub keeps up only while closed clusters keep the rollout.
func (s *Schedule) addDeletion(ctx context.Context, v Viewer, rollout *v1alpha1.FleetRollout, message string, named []string) error {
	if len(named) > 0 {
		if found, _, err := s.locate(ctx, v, rollout, named); len(found) == 0 {
			return err
		}
	}
	s.Waiting = append(s.Waiting, Waiter{RolloutReference: rollout.Reference(), Deletion: message})
	return nil
}

// locate returns each named cluster that a rollout has, and whether that could be read.
func (s *Schedule) locate(
	ctx context.Context, v Viewer, rollout *v1alpha1.FleetRollout, named []string,
) ([]v1alpha1.ClusterDetail, bool, error) {
	members, err := Members(ctx, v.Hub, rollout)
	if err != nil {
		return nil, false, s.excuse(err, "rollouts in namespace "+rollout.Namespace+" are left out: you may not list its PlacementDecisions")
	}
	return locateIn(stagesOf(rollout, members), rollout.Status.Clusters, named), true, nil
}

func isInFlight(state v1alpha1.ClusterState) bool {
	return state == v1alpha1.ClusterProgressing || state == v1alpha1.ClusterSoaking
}

// locateIn returns the stage and the state of each named cluster that a rollout has.
func locateIn(stages []Stage, listed []v1alpha1.ClusterDetail, named []string) []v1alpha1.ClusterDetail {
	found := slices.DeleteFunc(slices.Clone(listed), func(c v1alpha1.ClusterDetail) bool { return !slices.Contains(named, c.Name) })
	for _, stage := range stages {
		for _, member := range stage.placed() {
			isListed := slices.ContainsFunc(found, func(c v1alpha1.ClusterDetail) bool { return c.Name == member.Name })
			if slices.Contains(named, member.Name) && !isListed {
				found = append(found, v1alpha1.ClusterDetail{Name: member.Name, Stage: stage.Name, State: member.State})
			}
		}
	}
	return found
}

// mayHold is true too if the hold counts more of the stage's clusters than it names.
func (h Hold) mayHold(c v1alpha1.ClusterDetail) bool {
	unnamed := h.ClusterCount == 0 || int(h.ClusterCount) > len(h.Clusters)
	return c.State == v1alpha1.ClusterWaiting && (h.Stage == "" || h.Stage == c.Stage) && unnamed
}
