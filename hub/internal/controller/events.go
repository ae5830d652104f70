package controller

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/wording"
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

// announce records a new attempt, a new wave, and a new reason in the conditions. A cluster that merely starts or
// succeeds gets no Event, since that would double the hub's writes.
func (r *Reconciler) announce(ctx context.Context, rollout *v1alpha1.FleetRollout, before v1alpha1.FleetRolloutStatus) {
	now := rollout.Status
	current := condition.Current(now.Conditions)
	reason, message := current.Reason, current.Message
	if now.Attempt != before.Attempt {
		r.event(ctx, rollout, nil, corev1.EventTypeNormal, "AttemptStarted", "Reconcile", message)
		return
	}
	if by := now.Actions.ExpeditedBy; by != before.Actions.ExpeditedBy {
		r.event(ctx, rollout, nil, corev1.EventTypeNormal, "Expedited", "Reconcile", fmt.Sprintf("revision %d: expedited by %s", now.Revision, by))
	}
	for _, stage := range now.Stages {
		approved := ""
		if stage.ApprovedBy != "" {
			approved = ", approved by " + stage.ApprovedBy
		}
		same := slices.ContainsFunc(before.Stages, func(old v1alpha1.StageStatus) bool { return old.Name == stage.Name && old.Wave == stage.Wave })
		if stage.Wave != "" && !same && !rollout.Spec.Paused {
			r.event(ctx, rollout, nil, corev1.EventTypeNormal, "WaveOpened", "Open "+stage.Name,
				fmt.Sprintf("revision %d: stage %s: %s%s; %s", now.Revision, stage.Name, stage.Wave, approved, wording.Tally(stage.Summary)))
		}
	}
	if reason != condition.Current(before.Conditions).Reason && reason != v1alpha1.ReasonProgressing {
		eventType := corev1.EventTypeNormal
		if meta.IsStatusConditionTrue(now.Conditions, v1alpha1.ConditionStalled) || reason == v1alpha1.ReasonBlocked {
			eventType = corev1.EventTypeWarning
		}
		r.event(ctx, rollout, nil, eventType, reason, "Reconcile", message)
	}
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
