// Package survey sums up what each cluster of a rollout runs now and how it is, whatever became of the last attempt. The result
// is for people: no decision reads it, and its size does not grow with the fleet by more than two letters for a cluster.
package survey

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/clusterstates"
)

const maxUnplaced = 100

// Cluster is what is known of one.
type Cluster struct {
	Name string
	// Stage is an index in status.stages. Placed is true if that stage's decisions list the cluster.
	Stage  int
	Placed bool
	State  v1alpha1.ClusterState
	// Health is empty for a cluster that is not counted. Cause is empty for one that is healthy or in flight.
	Health           v1alpha1.Health
	Cause            string
	UnreachableSince *metav1.Time
	// Runs is nil if it runs nothing that the hub knows of.
	Runs *Content
}

// Record puts a survey in a status that has its stages. The clusters that are placed must be in the order of their names.
func Record(status *v1alpha1.FleetRolloutStatus, clusters []Cluster, now time.Time) {
	var setOf func(*Content) int
	status.Running, setOf = runningOf(clusters)
	status.Health = healthOf(clusters, status.Stages)
	setCondition(status, conditionOf(status.Health), now)

	health := make([][]v1alpha1.Health, len(status.Stages))
	sets := make([][]int, len(status.Stages))
	status.Unplaced = nil
	for i := range clusters {
		switch c := &clusters[i]; {
		case c.Placed:
			health[c.Stage] = append(health[c.Stage], c.Health)
			sets[c.Stage] = append(sets[c.Stage], setOf(c.Runs))
		case len(status.Unplaced) < maxUnplaced:
			unplaced := v1alpha1.UnplacedCluster{Name: c.Name, Stage: status.Stages[c.Stage].Name, State: c.State, Health: c.Health}
			if set := setOf(c.Runs); set != clusterstates.NoSet {
				unplaced.RunningSet = new(int32(set))
			}
			status.Unplaced = append(status.Unplaced, unplaced)
		}
	}
	for i := range status.Stages {
		status.Stages[i].ClusterHealth = clusterstates.Health.Format(health[i])
		status.Stages[i].ClusterSets = clusterstates.Sets.Format(sets[i])
	}
}

// Withdraw is for a status that is written with no survey, in which the last one would look like a fresh one.
func Withdraw(status *v1alpha1.FleetRolloutStatus, now time.Time) {
	const message = "the hub does not judge the clusters while it makes no plan for them"
	erase(status)
	setCondition(status, metav1.Condition{Status: metav1.ConditionUnknown, Reason: string(v1alpha1.HealthUnknown), Message: message}, now)
}

// Without returns a copy of a status that has nothing of a survey.
func Without(full v1alpha1.FleetRolloutStatus) v1alpha1.FleetRolloutStatus {
	status := full
	status.Stages = slices.Clone(full.Stages)
	status.Conditions = slices.Clone(full.Conditions)
	meta.RemoveStatusCondition(&status.Conditions, v1alpha1.ConditionHealthy)
	erase(&status)
	return status
}

func erase(status *v1alpha1.FleetRolloutStatus) {
	status.Running, status.Health, status.Unplaced = nil, nil, nil
	for i := range status.Stages {
		status.Stages[i].ClusterHealth, status.Stages[i].ClusterSets = "", ""
	}
}

func setCondition(status *v1alpha1.FleetRolloutStatus, c metav1.Condition, now time.Time) {
	c.Type = v1alpha1.ConditionHealthy
	c.ObservedGeneration = status.ObservedGeneration
	c.LastTransitionTime = metav1.NewTime(now.Truncate(time.Second))
	meta.SetStatusCondition(&status.Conditions, c)
}
