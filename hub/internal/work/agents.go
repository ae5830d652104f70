package work

import (
	"cmp"

	"k8s.io/apimachinery/pkg/util/sets"
	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/addon"
	"github.com/fleetwave/fleetwave/hub/internal/fleet"
)

// Agents is what the hub knows of each cluster's agent, by cluster.
type Agents struct {
	AddOns map[string]*addonv1alpha1.ManagedClusterAddOn
	// Features are those that it supports.
	Features map[string][]string
}

// NeedsAgents reports whether any revision has a release.
func (v *View) NeedsAgents() bool {
	for _, stored := range v.revisions.stored {
		if len(stored.Spec.Releases) > 0 {
			return true
		}
	}
	wanted := v.Wanted()
	return wanted != nil && len(wanted.Spec.Releases) > 0
}

// noteAgents says of each cluster why its agent cannot carry out the releases, if it cannot, and returns those that lack
// a feature. A rollback runs no gate, so it goes to an agent of any age.
func (v *View) noteAgents(facts fleet.Facts) (outdated sets.Set[string]) {
	outdated = sets.New[string]()
	status := &facts.Rollout.Status
	current := v.revisions.named(status.RevisionName)
	completed := v.revisions.completed(status)
	for name, c := range facts.Clusters {
		supported := v.Agents.Features[name]
		var shortfall, stable string
		switch {
		case c.Record == nil:
			shortfall = addon.Shortfall(v.revisions.featuresFor(completed, c.InstallInputs, ""), supported)
		case c.Record.Attempt == status.Attempt || c.Record.Reverted:
			stable = c.Record.Stable.Revision
		default:
			stable = c.Record.Revision
		}
		if shortfall == "" && status.RollbackCause == "" {
			shortfall = addon.Shortfall(v.revisions.featuresFor(current, c.Inputs, stable), supported)
		}
		if shortfall != "" {
			outdated.Insert(name)
		}
		c.NoAgent = cmp.Or(addon.Absence(name, v.Agents.AddOns[name]), shortfall)
		if c.NoAgent != "" {
			facts.Clusters[name] = c
		}
	}
	return outdated
}

// releasing reports whether a cluster's agent has yet to finish an attempt.
func releasing(report *v1alpha1.ClusterRolloutStatus, attempt v1alpha1.Attempt) bool {
	return report == nil || report.Status.Attempt == nil || *report.Status.Attempt != attempt ||
		report.Status.Phase == v1alpha1.ReportProgressing
}
