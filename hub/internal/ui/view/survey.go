package view

import (
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/clusterstates"
	"github.com/fleetwave/fleetwave/hub/internal/fleet"
	"github.com/fleetwave/fleetwave/hub/internal/wording"
)

// Health is how a rollout's clusters are now.
type Health struct {
	// Worst is the reason of the condition Healthy.
	Worst   v1alpha1.Health `json:"worst"`
	Message string          `json:"message"`
	v1alpha1.HealthCounts
}

// Running is what some clusters run now.
type Running struct {
	v1alpha1.RunningSet
	// Description words the revisions and the images.
	Description string `json:"description"`
	// Clusters names them, as far as the stages do. A list of rollouts leaves it out.
	Clusters []string `json:"clusters,omitempty"`
}

// healthOf returns nil under a hub that is too old to tell.
func healthOf(status *v1alpha1.FleetRolloutStatus) *Health {
	healthy := meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionHealthy)
	if healthy == nil {
		return nil
	}
	health := &Health{Worst: v1alpha1.Health(healthy.Reason), Message: healthy.Message}
	if status.Health != nil {
		health.HealthCounts = status.Health.HealthCounts
	}
	return health
}

// RunningOf returns an entry for each set of clusters that run the same.
func RunningOf(status *v1alpha1.FleetRolloutStatus) (all []Running) {
	if status.Running != nil {
		for _, set := range status.Running.Sets {
			all = append(all, described(set))
		}
	}
	return all
}

func described(set v1alpha1.RunningSet) Running {
	return Running{RunningSet: set, Description: wording.Running(set)}
}

// runningRevisionsOf makes do with the attempt's revision under an older hub, unless that is being taken back.
func runningRevisionsOf(status *v1alpha1.FleetRolloutStatus) string {
	switch {
	case status.Running != nil:
		return status.Running.Revisions
	case healthOf(status) != nil, status.Revision == 0:
		return ""
	case fleet.Withdraws(status.RollbackCause) && status.Completed != nil:
		return strconv.FormatInt(status.Completed.Revision, 10)
	default:
		return strconv.FormatInt(status.Revision, 10)
	}
}

// addSurvey gives each cluster of the stages its health and its revisions, and each of r.Running the names of its clusters.
func (r *Rollout) addSurvey(status *v1alpha1.FleetRolloutStatus) {
	runs := func(m *Member, set int) {
		if set >= 0 && set < len(r.Running) {
			m.Revisions = r.Running[set].Revisions
			r.Running[set].Clusters = append(r.Running[set].Clusters, m.Name)
		}
	}
	for i := range r.Stages {
		stage := &r.Stages[i]
		placed := stage.placed()
		for j, health := range clusterstates.Health.Parse(status.Stages[i].ClusterHealth, len(placed)) {
			placed[j].Health = health
		}
		for j, set := range clusterstates.Sets.Parse(status.Stages[i].ClusterSets, len(placed)) {
			runs(placed[j], set)
		}
		for _, c := range status.Unplaced {
			if c.Stage != stage.Name {
				continue
			}
			m := Member{Name: c.Name, State: c.State, Health: c.Health}
			if c.RunningSet != nil {
				runs(&m, int(*c.RunningSet))
			}
			stage.Unplaced = append(stage.Unplaced, m)
		}
	}
	for _, running := range r.Running {
		slices.Sort(running.Clusters)
	}
}

// addFailedAttempt marks the clusters that had failed, whose states are by now those of the rollback.
func (r *Rollout) addFailedAttempt(failed *v1alpha1.FailedAttempt) {
	r.FailedAttempt = failed
	if failed == nil {
		return
	}
	for _, m := range r.members() {
		m.FailedBefore = slices.ContainsFunc(failed.Clusters, func(c v1alpha1.FailedCluster) bool { return c.Name == m.Name })
	}
}

// runningOn returns nil if the cluster runs nothing that the hub knows of.
func (r *Rollout) runningOn(cluster string) *Running {
	for _, running := range r.Running {
		if _, found := slices.BinarySearch(running.Clusters, cluster); found {
			running.Clusters, running.ClusterCount = nil, 1
			return &running
		}
	}
	return nil
}
