package controller

import (
	"fmt"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/addon"
	"github.com/fleetwave/fleetwave/hub/internal/fleet"
	"github.com/fleetwave/fleetwave/hub/internal/proof"
)

// No honest report comes near this attempt, and one that did would leave no number to go on with.
const implausibleAttempt = 1 << 32

// facts turns what was observed into what package fleet plans with.
func (r *Reconciler) facts(rollout *v1alpha1.FleetRollout, seen *observation) fleet.Facts {
	facts := fleet.Facts{
		Rollout: rollout, Stages: seen.stages, Approvals: seen.approvals, RemovalGrace: r.removalGrace, Replies: r.gates.Replies(client.ObjectKeyFromObject(rollout)),
		Clusters: make(map[string]fleet.Cluster, len(seen.works)), Revisions: make(map[string]fleet.Revision, len(seen.revisions)),
	}
	if seen.invalid != nil {
		facts.InvalidSpec = seen.invalid.Error()
	} else {
		facts.Wanted = seen.wanted.revision.Name
	}
	for name, stored := range seen.revisions {
		revision := fleet.Revision{Number: stored.Spec.Revision, CompletedAttempt: stored.Status.CompletedAttempt}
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
	}

	current, spec := r.stored(seen, rollout.Status.RevisionName), r.stored(seen, rollout.Status.SpecRevisionName)
	var completed *parsedRevision
	if rollout.Status.Completed != nil {
		completed = r.stored(seen, rollout.Status.Completed.RevisionName)
	}
	for name := range seen.selected {
		c := facts.Clusters[name]
		c.Reachable, c.Selected = reachable(seen.clusters[name]), true
		if c.Inputs, c.Unrenderable = current.inputsFor(seen.clusters[name]); c.Record == nil {
			c.InstallInputs, c.Uninstallable = completed.inputsFor(seen.clusters[name])
			if inputs, problem := spec.inputsFor(seen.clusters[name]); problem == "" {
				c.SpecInputs = &inputs
			}
		}
		facts.Clusters[name] = c
	}
	for name, c := range facts.Clusters {
		if c.NoAgent = addon.Absence(name, seen.addOns[name]); c.NoAgent != "" {
			facts.Clusters[name] = c
		}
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
	cluster := fleet.Cluster{Reachable: reachable(o.clusters[name])}
	switch {
	case work.DeletionTimestamp != nil:
		cluster.Unusable = fmt.Sprintf("ManifestWork %s is being deleted", work.Name)
		return cluster
	case work.unreadable != nil:
		cluster.Unusable = fmt.Sprintf("ManifestWork %s: annotation %s: %v; restore it, or delete the work", work.Name, recordAnnotation, work.unreadable)
		return cluster
	}
	report := o.reports[name]
	cluster.Record, cluster.Applied = &work.state.Record, proof.Seen(work.ManifestWork, work.Generation)
	cluster.Verdict = proof.Judge(work.ManifestWork, report, proof.Expected{Attempt: work.state.Attempt, Releases: work.state.Releases, Kept: work.state.Kept})
	if work.edited() && cluster.Verdict.Outcome == proof.Healthy {
		cluster.Verdict = proof.Verdict{Outcome: proof.Pending, Message: fmt.Sprintf("someone else changed ManifestWork %s", work.Name)}
	}
	if report != nil {
		for _, release := range report.Status.Releases {
			cluster.Reported = append(cluster.Reported, release.WorkloadRef)
		}
	}
	return cluster
}
