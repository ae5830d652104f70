package controller

import (
	"context"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/pkg/condition"
)

const (
	reasonDriftUndone = "DriftUndone"
	// maxDriftFields is how many an Event names.
	maxDriftFields = 8
)

// announceUndone logs and records the fields that were put back, if there are any.
func (r *Reconciler) announceUndone(ctx context.Context, br *v1alpha1.BatchRelease, fields []string) {
	if len(fields) == 0 {
		return
	}
	list := strings.Join(fields[:min(len(fields), maxDriftFields)], ", ")
	if more := len(fields) - maxDriftFields; more > 0 {
		list += fmt.Sprintf(" and %d more", more)
	}
	message := fmt.Sprintf("put back what something else had changed in %s: %s", br.Spec.WorkloadRef, list)
	ctrl.LoggerFrom(ctx).Info("Drift undone", "fields", fields)
	r.recorder.Eventf(br, nil, corev1.EventTypeWarning, reasonDriftUndone, "Restore", "%s", condition.Shorten(message, condition.MaxMessage))
}
