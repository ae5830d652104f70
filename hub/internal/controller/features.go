package controller

import (
	"cmp"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/addon"
	"github.com/fleetwave/fleetwave/hub/internal/fleet"
	"github.com/fleetwave/fleetwave/hub/internal/proof"
	"github.com/fleetwave/fleetwave/hub/internal/render"
)

// featureKey is all that decides a revision's features. The spec's live releases are part of that.
type featureKey struct {
	spec           parsedKey
	inputs, stable string
}

// featuresFor returns none for what cannot be rendered, which is never sent.
func (o *observation) featuresFor(rollout *v1alpha1.FleetRollout, parsed *parsedRevision, inputs, stable string) []string {
	if parsed == nil {
		return nil
	}
	key := featureKey{spec: parsedKey{rollout.UID, rollout.Generation}, stable: stable}
	if inputs != "" && parsed.content.HasObjectsForAgent() {
		key.inputs = inputs
	}
	if known, ok := parsed.features.Get(key); ok {
		return known.([]string)
	}
	var before *render.Content
	if stored := o.stored(stable); stored != nil {
		before = stored.content
	}
	var features []string
	if content, err := parsed.content.With(key.inputs); err == nil {
		features, _ = content.Features(o.liveReleases(rollout), before)
	}
	parsed.features.Add(key, features)
	return features
}

// liveReleases has those from releaseDefaults too, unless the spec cannot be read.
func (o *observation) liveReleases(rollout *v1alpha1.FleetRollout) []v1alpha1.Release {
	if o.wanted == nil {
		return rollout.Spec.Releases
	}
	return o.wanted.revision.Spec.Releases
}

// noteAgents says of each cluster why its agent cannot carry out the releases, if it cannot. A rollback runs no gate,
// so it goes to an agent of any age.
func (o *observation) noteAgents(rollout *v1alpha1.FleetRollout, clusters map[string]fleet.Cluster) {
	o.outdated = map[string]bool{}
	current := o.stored(rollout.Status.RevisionName)
	var completed *parsedRevision
	if rollout.Status.Completed != nil {
		completed = o.stored(rollout.Status.Completed.RevisionName)
	}
	for name, c := range clusters {
		var shortfall, stable string
		switch {
		case c.Record == nil:
			shortfall = addon.Shortfall(o.featuresFor(rollout, completed, c.InstallInputs, ""), o.features[name])
		case c.Record.Attempt == rollout.Status.Attempt || c.Record.Reverted:
			stable = c.Record.Stable.Revision
		default:
			stable = c.Record.Revision
		}
		if rollout.Status.RollbackCause == "" {
			shortfall = cmp.Or(shortfall, addon.Shortfall(o.featuresFor(rollout, current, c.Inputs, stable), o.features[name]))
		}
		if shortfall != "" {
			o.outdated[name] = true
		}
		c.NoAgent = cmp.Or(addon.Absence(name, o.addOns[name]), shortfall)
		if c.NoAgent != "" {
			clusters[name] = c
		}
	}
}

// withheld reports whether a cluster must keep the releases that it has, because its agent would not understand the live ones.
func (o *observation) withheld(order fleet.Order) bool {
	return o.outdated[order.Cluster] && !order.Start && !order.Record.Rollback && !order.Record.Reverted
}

// releasing reports whether a cluster's agent has yet to finish an attempt.
func (o *observation) releasing(order fleet.Order) bool {
	report := o.reports[order.Cluster]
	return report == nil || report.Status.Attempt == nil || *report.Status.Attempt != order.Record.Attempt ||
		report.Status.Phase == v1alpha1.ReportProgressing
}

// understood doubts the success of an agent that did not see all that it was sent. That happens if one of the first
// release takes over from a later one that was killed, and so could not withdraw its ClusterAgentStatus.
func (w *sentWork) understood(verdict proof.Verdict, report *v1alpha1.ClusterRolloutStatus) proof.Verdict {
	if verdict.Outcome != proof.Healthy || w.state.Rollback || report == nil {
		return verdict
	}
	if shortfall := addon.Shortfall(w.state.Features, report.Status.Features); shortfall != "" {
		return proof.Verdict{Outcome: proof.Pending, Message: shortfall}
	}
	return verdict
}
