package controller

import (
	"fmt"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fleet"
	"github.com/fleetwave/fleetwave/hub/internal/proof"
)

// No honest report comes near this attempt, and one that did would leave no number to go on with.
const implausibleAttempt = 1 << 32

// facts turns what was observed into what package fleet plans with.
func (r *Reconciler) facts(rollout *v1alpha1.FleetRollout, seen *observation) fleet.Facts {
	facts := fleet.Facts{
		Rollout: seen.memory.withHeld(rollout), Stages: seen.stages, Approvals: seen.approvals, RemovalGrace: r.removalGrace, Replies: r.gates.Replies(client.ObjectKeyFromObject(rollout)),
		Clusters: make(map[string]fleet.Cluster, len(seen.works)), Revisions: make(map[string]fleet.Revision, len(seen.revisions)),
	}
	if seen.invalid != nil {
		facts.InvalidSpec = seen.invalid.Error()
	} else {
		facts.Wanted = seen.wanted.revision.Name
	}
	for name, stored := range seen.revisions {
		revision := fleet.Revision{Number: stored.Spec.Revision, CompletedAttempt: stored.Status.CompletedAttempt}
		revision.Deleting = stored.DeletionTimestamp != nil
		for _, release := range stored.Spec.Releases {
			revision.Workloads = append(revision.Workloads, release.WorkloadRef)
		}
		facts.Revisions[name] = revision
	}
	for name, work := range seen.works {
		if facts.Clusters[name] = seen.cluster(name, work); work.state.Attempt.Number > facts.Sent.Number {
			facts.Sent = work.state.Attempt
		}
	}
	for _, report := range seen.reports {
		if attempt := report.Status.Attempt; attempt != nil && attempt.Number > facts.Reported.Number && attempt.Number < implausibleAttempt {
			facts.Reported = *attempt
		}
		facts.Interrupted = facts.Interrupted || proof.Interrupted(report, rollout.Status.Attempt)
	}

	current, spec := seen.stored(rollout.Status.RevisionName), seen.stored(rollout.Status.SpecRevisionName)
	var completed *parsedRevision
	if rollout.Status.Completed != nil {
		completed = seen.stored(rollout.Status.Completed.RevisionName)
	}
	for name := range seen.selected {
		c := facts.Clusters[name]
		c.Reachable, c.Selected = fleet.Reachable(seen.clusters[name]), true
		if c.Inputs, c.Unrenderable = current.inputsFor(seen.clusters[name]); c.Record == nil {
			c.InstallInputs, c.Uninstallable = completed.inputsFor(seen.clusters[name])
			if inputs, problem := spec.inputsFor(seen.clusters[name]); problem == "" {
				c.SpecInputs = &inputs
			}
		}
		facts.Clusters[name] = c
	}
	seen.noteHazards(rollout, facts)
	if seen.addOns != nil {
		seen.noteAgents(rollout, facts.Clusters)
	}
	return facts
}

// selected yields each cluster that a stage's decisions list.
func (o *observation) selected(yield func(string) bool) {
	for _, stage := range o.stages {
		for _, clusters := range stage.Decisions {
			for name := range clusters {
				if !yield(name) {
					return
				}
			}
		}
	}
}

func (o *observation) cluster(name string, work *sentWork) fleet.Cluster {
	report, version := o.reports[name], "none"
	if report != nil {
		version = report.ResourceVersion
	}
	if work.judgedWith != version {
		work.judged, work.judgedWith = work.judge(report), version
	}
	cluster := work.judged
	cluster.Reachable = fleet.Reachable(o.clusters[name])
	return cluster
}

// judge returns the facts that a work and its report give.
func (w *sentWork) judge(report *v1alpha1.ClusterRolloutStatus) (cluster fleet.Cluster) {
	switch {
	case w.DeletionTimestamp != nil:
		return fleet.Cluster{Unusable: fmt.Sprintf("ManifestWork %s is being deleted", w.Name), Deleting: true}
	case w.unreadable != nil:
		return fleet.Cluster{Unusable: fmt.Sprintf("ManifestWork %s: annotation %s: %v; restore it, or delete the work", w.Name, recordAnnotation, w.unreadable)}
	}
	cluster.Record, cluster.Applied = &w.state.Record, proof.Seen(w.ManifestWork, w.Generation)
	expected := proof.Expected{Attempt: w.state.Attempt, Releases: w.state.Releases, Kept: w.state.Kept, Rollback: w.state.Rollback}
	cluster.Verdict = proof.Judge(w.ManifestWork, report, expected)
	cluster.Verdict = w.qualify(cluster.Verdict, report)
	if w.edited() && cluster.Verdict.Outcome == proof.Healthy {
		cluster.Verdict = proof.Verdict{Outcome: proof.Pending, Message: fmt.Sprintf("someone else changed ManifestWork %s", w.Name)}
	}
	if report != nil {
		for _, release := range report.Status.Releases {
			cluster.Reported = append(cluster.Reported, release.WorkloadRef)
		}
	}
	return cluster
}
