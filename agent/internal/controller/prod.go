package controller

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// prod has refused pods tried again while a release is under way. It takes the wait until the next reconcile, and may shorten it.
func (r *Reconciler) prod(
	ctx context.Context, br *v1alpha1.BatchRelease, control workload.Control, wait time.Duration,
) (time.Duration, error) {
	prodder, can := control.(workload.Prodder)
	if !can || !meta.IsStatusConditionTrue(br.Status.Conditions, v1alpha1.ConditionReconciling) {
		return wait, nil
	}
	refused, err := prodder.Prod(ctx, r.clock.Now())
	if refused && (wait == 0 || wait > workload.ProdInterval) {
		wait = workload.ProdInterval
	}
	return wait, client.IgnoreNotFound(err)
}
