package controller

import (
	"slices"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fleet"
	"github.com/fleetwave/fleetwave/hub/internal/proof"
)

// bridging reports whether a cluster's pods may be other than those of what it is sent, so that its Services must go on
// selecting them. A work whose rendering needed no bridge is not looked at again.
func (w *sentWork) bridging(order fleet.Order) bool {
	if w == nil {
		return false
	}
	return order.Start || order.Record.Reverted != w.state.Reverted || w.state.Bridged != "" && !w.arrived
}

// acrossBridges notes whether the pods have arrived. A cluster is not healthy until its Services have followed them.
func (w *sentWork) acrossBridges(verdict proof.Verdict, report *v1alpha1.ClusterRolloutStatus) proof.Verdict {
	if w.state.Bridged == "" {
		return verdict
	}
	w.arrived = verdict.Outcome == proof.Healthy && !w.edited()
	if w.state.Reverted {
		// Workloads that are not released go back at their own pace.
		others := proof.Judge(w.ManifestWork, nil, proof.Expected{Kept: w.state.Kept})
		w.arrived = others.Outcome == proof.Healthy && report != nil && !slices.ContainsFunc(report.Status.Releases, notReverted)
	}
	switch {
	case verdict.Outcome == proof.Healthy:
		return proof.Verdict{Outcome: proof.Pending, Message: "moving its Services and autoscalers to the new pods"}
	case verdict.Outcome == proof.Pending && verdict.Message != proof.Unapplied:
		verdict.Message += "; meanwhile its Services keep the pods that serve now"
	}
	return verdict
}

func notReverted(r v1alpha1.ReleaseReport) bool {
	return r.RollingState != v1alpha1.RolloutFailed || r.Failure == nil || r.Failure.Action != v1alpha1.FailureRevert
}
