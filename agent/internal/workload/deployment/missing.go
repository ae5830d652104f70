package deployment

import (
	"context"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

func (c *control) observeMissing(ctx context.Context) error {
	c.facts.Missing = true
	var sets appsv1.ReplicaSetList
	if err := c.live.List(ctx, &sets, client.InNamespace(c.release.Namespace), client.MatchingLabels{v1alpha1.HeldByLabel: c.release.Name}); err != nil {
		return fmt.Errorf("listing ReplicaSets: %w", err)
	}
	for i := range sets.Items {
		if rs := &sets.Items[i]; rs.DeletionTimestamp == nil && metav1.IsControlledBy(rs, c.release) {
			c.sets, c.facts.Leftovers = append(c.sets, &replicaSet{ReplicaSet: rs}), true
		}
	}

	var err error
	if c.desired, err = decodeDesired(c.release); err != nil {
		c.facts.Invalid = err.Error()
	} else if c.release.DeletionTimestamp == nil {
		err := client.IgnoreAlreadyExists(c.client.Create(ctx, c.desired.DeepCopy(), client.DryRunAll))
		if !refused(err) {
			return err
		}
		c.facts.Invalid = "spec.workload: " + err.Error()
	}
	return nil
}

func (c *control) Create(ctx context.Context) error {
	manifest := c.desired
	if c.release.Status.Stable != nil {
		var err error
		if manifest, err = c.decodeStable(); err != nil {
			return err
		}
	}
	return client.IgnoreAlreadyExists(c.client.Create(ctx, manifest))
}

func (c *control) Discard(ctx context.Context) error {
	for _, set := range c.sets {
		if err := c.client.Delete(ctx, set.ReplicaSet, client.Preconditions{UID: &set.UID}); client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	return nil
}
