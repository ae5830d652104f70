package work

import (
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/addon"
	"github.com/fleetwave/fleetwave/hub/internal/fleet"
	"github.com/fleetwave/fleetwave/hub/internal/proof"
	"github.com/fleetwave/fleetwave/hub/internal/survey"
)

// surveyed is what the survey has worked out about one version of a work.
type surveyed struct {
	// finding is by the version of the report.
	finding lastAnswer[string, proof.Finding]
	running lastAnswer[runningKey, *survey.Content]
}

type surveyedKey struct{ work *sent }

func (v *View) surveyedOf(work *sent) *surveyed {
	return remember(v.memo, surveyedKey{work}, func() *surveyed { return &surveyed{} })
}

// Survey adds to a decision's statuses what each cluster runs, and how it is.
func (v *View) Survey(decision *fleet.Decision, now time.Time) {
	if decision.Seats == nil {
		survey.Withdraw(&decision.Status, now)
		return
	}
	clusters := make([]survey.Cluster, len(decision.Seats))
	for i := range decision.Seats {
		clusters[i] = v.lookAt(&decision.Seats[i])
	}
	survey.Record(&decision.Status, clusters, now)
	if decision.Completion != nil {
		survey.Record(decision.Completion, clusters, now)
	}
}

func (v *View) lookAt(seat *fleet.Seat) survey.Cluster {
	c := survey.Cluster{Name: seat.Cluster, Stage: seat.Stage, Placed: seat.Placed, State: seat.State}
	work, report := v.layout.works[c.Name], v.layout.reports[c.Name]
	// What a cluster runs once the rollout has let go of it is for the next owner to say.
	yielded := seat.Record != nil && seat.Record.Ownership.Yielded && !seat.Started
	if work != nil && seat.Record != nil && !yielded {
		c.Runs = v.runningOn(seat, work, report)
	}
	switch cluster := v.clusters[c.Name]; {
	case cluster == nil:
		c.Health, c.Cause = v1alpha1.HealthUnreachable, "the hub has no such ManagedCluster"
	case !fleet.Reachable(cluster):
		c.Health, c.Cause = v1alpha1.HealthUnreachable, "OCM does not count it as available"
		if available := meta.FindStatusCondition(cluster.Status.Conditions, clusterv1.ManagedClusterConditionAvailable); available != nil {
			c.UnreachableSince = available.LastTransitionTime.DeepCopy()
		}
	case yielded:
		c.Health, c.Cause = v1alpha1.HealthUnknown, "the rollout has let go of its objects, for another to take over"
	case seat.InFlight:
		c.Health = v1alpha1.HealthUnknown
	case work != nil:
		found := v.findingOn(work, report)
		c.Health, c.Cause = found.Health, v.hideQuoting(found.Cause, found.Quote)
	}
	return c
}

// findingOn is for a reachable cluster that is not in flight.
func (v *View) findingOn(work *sent, report *v1alpha1.ClusterRolloutStatus) proof.Finding {
	if unusable := work.evidenceWith(report).cluster.Unusable; unusable != "" {
		return proof.Finding{Health: v1alpha1.HealthUnknown, Cause: unusable}
	}
	if work.state.Releases > 0 && v.Agents != nil {
		if absence := addon.Absence(work.Namespace, v.Agents.AddOns[work.Namespace]); absence != "" {
			// Nothing keeps its report true.
			return examine(work, nil, 0).Or(proof.Finding{Health: v1alpha1.HealthUnknown, Cause: absence})
		}
	}
	return v.surveyedOf(work).finding.to(versionOf(report), func() proof.Finding { return examine(work, report, work.state.Releases) })
}

func examine(work *sent, report *v1alpha1.ClusterRolloutStatus, releases int) proof.Finding {
	found := proof.Examine(work.ManifestWork, report, proof.Expected{Releases: releases, Kept: work.state.Kept})
	if work.unsettled() {
		found = found.Or(proof.Finding{Health: v1alpha1.HealthDrifted, Cause: work.lack()})
	}
	if work.edited() {
		return found.Or(proof.Finding{Health: v1alpha1.HealthDrifted, Cause: "someone else changed ManifestWork " + work.Name})
	}
	return found
}

func versionOf(report *v1alpha1.ClusterRolloutStatus) string {
	if report == nil {
		return "none"
	}
	return report.ResourceVersion
}
