package controller

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fleet"
	"github.com/fleetwave/fleetwave/hub/internal/work"
	"github.com/fleetwave/fleetwave/pkg/condition"
)

// event logs and records. Events that differ only in their message are merged, so action and related keep them apart.
func (r *Reconciler) event(
	ctx context.Context, rollout *v1alpha1.FleetRollout, related runtime.Object, eventType, reason, action, message string,
) {
	const maxAction = 128
	ctrl.LoggerFrom(ctx).Info("Rollout changed", "reason", reason, "message", message)
	note := condition.Shorten(message, condition.MaxMessage)
	r.recorder.Eventf(rollout, related, eventType, reason, condition.Shorten(action, maxAction), "%s", note)
}

func (r *Reconciler) announce(ctx context.Context, rollout *v1alpha1.FleetRollout, event fleet.Event) {
	eventType := corev1.EventTypeNormal
	if event.Warning {
		eventType = corev1.EventTypeWarning
	}
	reason := string(event.Kind)
	action := "Reconcile"
	switch event.Kind {
	case fleet.StateChanged:
		reason = event.Reason
	case fleet.WaveOpened:
		action = "Open " + event.Subject
	case fleet.GlassBroken:
		action = "Record " + event.Subject
	case fleet.RequestApplied, fleet.RequestRefused:
		action = "Answer " + event.Subject
	}
	r.event(ctx, rollout, nil, eventType, reason, action, event.Message)
}

// announceCluster tells of a cluster whose writes have been made, if they are news.
func (r *Reconciler) announceCluster(ctx context.Context, rollout *v1alpha1.FleetRollout, plan work.ClusterPlan) {
	if plan.Removes {
		message := plan.Cluster + ": left the Placement, so its ManifestWork is deleted"
		r.event(ctx, rollout, plan.Writes[0].Stub(), corev1.EventTypeNormal, "ClusterRemoved", "Remove", message)
	}
	if plan.Failure != "" {
		r.event(ctx, rollout, plan.Writes[0].Stub(), corev1.EventTypeWarning, "ClusterFailed", "Judge", plan.Cluster+": "+plan.Failure)
	}
}
