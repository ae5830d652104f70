package deployment

import (
	"context"
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/agent/internal/workload/manifest"
)

func (c *control) Apply(ctx context.Context) error {
	if err := c.returnReplicaSets(ctx); err != nil {
		return err
	}
	return c.Edit(ctx, c.WriteDesired)
}

func (c *control) HandBack(ctx context.Context, oneStep bool) error {
	// The native controller's own count is the proof that it takes the pods for the template's, and will restart none.
	if status := c.Object.Status; c.Known.Held && (!c.Known.Settled || status.UpdatedReplicas != status.Replicas) {
		return nil
	}
	if err := c.returnReplicaSets(ctx); err != nil {
		return err
	}
	mixes := !manifest.SameTemplate(c.Object.Spec.Template, c.Stable.Spec.Template) ||
		slices.ContainsFunc(c.sets, func(rs *replicaSet) bool { return rs.role != workload.Stable && (rs.running || rs.size() > 0) })
	return c.Edit(ctx, func(d *appsv1.Deployment) {
		c.WriteStable(d)
		if oneStep && mixes {
			d.Spec.Strategy = appsv1.DeploymentStrategy{Type: appsv1.RecreateDeploymentStrategyType}
		}
	})
}

// returnReplicaSets leaves the ReplicaSets of a held Deployment as the native controller would have.
func (c *control) returnReplicaSets(ctx context.Context) error {
	if err := c.refitPods(ctx); err != nil || !c.Known.Held {
		return err
	}
	for _, set := range c.sets {
		var err error
		switch {
		case set.UID == "":
		case set.role != workload.Stable && set.size() == 0 && set.Annotations[manifest.RevisionAnnotation] == "":
			// It was never the Deployment's template, so it is no part of its history.
			err = client.IgnoreNotFound(c.Cached.Delete(ctx, set.ReplicaSet, client.Preconditions{UID: &set.UID}))
		default:
			err = c.patchReplicaSet(ctx, set, func(rs *appsv1.ReplicaSet) {
				c.setOwner(rs, false)
				if set.size() > 0 {
					// With another number here, the native controller would take every later change for a scale.
					metav1.SetMetaDataAnnotation(&rs.ObjectMeta, desiredReplicasAnnotation, strconv.Itoa(int(c.Known.Size)))
				}
			})
		}
		if err != nil {
			return err
		}
	}
	return nil
}
