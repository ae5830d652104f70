package deployment

import (
	"context"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

func (c *control) observeLeftovers(ctx context.Context) error {
	var sets appsv1.ReplicaSetList
	held := client.MatchingLabels{v1alpha1.HeldByLabel: c.Release.Name}
	if err := c.Live.List(ctx, &sets, client.InNamespace(c.Release.Namespace), held); err != nil {
		return fmt.Errorf("listing ReplicaSets: %w", err)
	}
	for i := range sets.Items {
		if rs := &sets.Items[i]; rs.DeletionTimestamp == nil && c.hides(rs) {
			c.sets = append(c.sets, &replicaSet{ReplicaSet: rs})
			c.Known.Leftovers = true
		}
	}
	return nil
}

func (c *control) Discard(ctx context.Context) error {
	for _, set := range c.sets {
		if err := c.Cached.Delete(ctx, set.ReplicaSet, client.Preconditions{UID: &set.UID}); client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	return nil
}
