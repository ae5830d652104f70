package deployment

import (
	"context"
	"errors"
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// change is what a move asks of one ReplicaSet.
type change struct {
	rs   *replicaSet
	size int32
	// hidden and hide say whether it is out of the native controller's sight, now and afterwards.
	hidden, hide bool
}

func (ch change) needed() bool { return ch.size != ch.rs.size() || ch.hidden != ch.hide }

// visible reports whether the native controller would notice the change.
func (ch change) visible() bool {
	return ch.needed() && (!ch.hide || !ch.hidden && ch.rs.size() > 0)
}

func (c *control) Hold(ctx context.Context, size int32) error {
	if err := c.refitPods(ctx); err != nil {
		return err
	}
	return c.Edit(ctx, func(d *appsv1.Deployment) {
		if !c.Known.Held {
			d.Spec.Strategy = c.restingStrategy(size)
		}
		c.Claim(d, size)
		d.Spec.Paused = true
		d.Spec.Template = c.heldTemplate()
	})
}

// restingStrategy is the one under which the native controller finds the present sizes right.
func (c *control) restingStrategy(size int32) appsv1.DeploymentStrategy {
	surge := -size
	for _, rs := range c.sets {
		if metav1.IsControlledBy(rs, c.Object) {
			surge += rs.size()
		}
	}
	// The API server refuses a strategy in which both are 0.
	limits := &appsv1.RollingUpdateDeployment{MaxSurge: ptr.To(intstr.FromInt32(0)), MaxUnavailable: ptr.To(intstr.FromInt32(1))}
	if surge > 0 {
		limits = &appsv1.RollingUpdateDeployment{MaxSurge: ptr.To(intstr.FromInt32(surge)), MaxUnavailable: ptr.To(intstr.FromInt32(0))}
	}
	return appsv1.DeploymentStrategy{Type: appsv1.RollingUpdateDeploymentStrategyType, RollingUpdate: limits}
}

func (c *control) Move(ctx context.Context, move workload.Move) error {
	if err := errors.Join(c.refitPods(ctx), c.Cheapen(ctx, move.Listed)); err != nil {
		return err
	}
	to := move.To
	changes := c.changes(to, move.Listed)
	visible := slices.ContainsFunc(changes, change.visible)
	switch {
	case visible && c.Object.Spec.Strategy.Type != appsv1.RecreateDeploymentStrategyType:
		return c.Edit(ctx, func(d *appsv1.Deployment) {
			d.Spec.Strategy = appsv1.DeploymentStrategy{Type: appsv1.RecreateDeploymentStrategyType}
		})
	case !c.Observed():
		return nil
	case slices.ContainsFunc(changes, change.needed):
		return c.resize(ctx, changes, to)
	case !c.setsObserved():
		return nil
	default:
		return c.Edit(ctx, func(d *appsv1.Deployment) { d.Spec.Strategy = c.restingStrategy(c.Known.Size) })
	}
}

// changes divides the sizes over the ReplicaSets. Among superseded ones, pods that are not Ready go first, and then
// those that are listed.
func (c *control) changes(to workload.Sizes, listed []workload.Pod) []change {
	changes := make([]change, len(c.sets))
	keep := to.Superseded
	spare := c.Known.Pods.Superseded.Ready - keep
	for i, rs := range c.sets {
		ch := change{rs: rs, hidden: c.hides(rs.ReplicaSet)}
		switch rs.role {
		case workload.Stable:
			ch.size = to.Stable
		case workload.Updated:
			ch.size = to.Updated
		case workload.Superseded:
			ch.size = rs.pods.Ready
			for _, pod := range listed {
				if spare > 0 && ch.size > 0 && metav1.IsControlledBy(pod, rs) {
					ch.size--
					spare--
				}
			}
			ch.size = min(keep, ch.size)
			keep -= ch.size
		}
		ch.hide = ch.hidden
		if ch.size > 0 {
			ch.hide = rs.role != workload.Stable && to.Stable >= c.Known.Size
		}
		changes[i] = ch
	}
	return changes
}

// resize orders its writes so that the native controller does no harm, however few of them it has seen.
func (c *control) resize(ctx context.Context, changes []change, to workload.Sizes) error {
	total := to.Sum()
	shrinks := slices.ContainsFunc(changes, func(ch change) bool { return ch.size < ch.rs.size() })
	reveals := slices.ContainsFunc(changes, func(ch change) bool { return ch.visible() && !ch.hide && ch.rs.role != workload.Stable })
	steps := []func(change) error{
		// A full stable ReplicaSet must not look full when others come into sight.
		func(ch change) error {
			if !reveals || ch.rs.role != workload.Stable || ch.rs.UID == "" || ch.rs.size() < c.Known.Size {
				return nil
			}
			return c.patchReplicaSet(ctx, ch.rs, func(rs *appsv1.ReplicaSet) { delete(rs.Annotations, desiredReplicasAnnotation) })
		},
		// Each ReplicaSet that will have pods is active before any shrinks, or a lone one would be forced to full size.
		// Only this can take a workload above its ceiling: by one pod, until the shrink that follows.
		func(ch change) error {
			if ch.size == 0 || ch.rs.size() > 0 && (ch.hide || !ch.hidden) {
				return nil
			}
			size := ch.rs.size()
			if size == 0 && shrinks {
				size = 1
			} else if size == 0 {
				size = ch.size
			}
			return c.write(ctx, ch.rs, size, ch.hide, total)
		},
		func(ch change) error {
			if ch.size >= ch.rs.size() {
				return nil
			}
			return c.write(ctx, ch.rs, ch.size, c.hides(ch.rs.ReplicaSet), total)
		},
		// Growth waits for the pods that make room for it to go. Hiding a ReplicaSet makes the stable one grow.
		func(ch change) error {
			if shrinks || !c.setsObserved() || !ch.hide || ch.hidden {
				return nil
			}
			return c.write(ctx, ch.rs, ch.rs.size(), true, total)
		},
		func(ch change) error {
			if shrinks || !c.setsObserved() || ch.size <= ch.rs.size() {
				return nil
			}
			return c.write(ctx, ch.rs, ch.size, ch.hide, total)
		},
	}
	for _, step := range steps {
		for _, ch := range changes {
			if err := step(ch); err != nil {
				return err
			}
		}
	}
	return nil
}

// write sets a ReplicaSet's size and owner, with the annotations from which a native scale takes its proportions.
func (c *control) write(ctx context.Context, set *replicaSet, size int32, hidden bool, total int32) error {
	mutate := func(rs *appsv1.ReplicaSet) {
		rs.Spec.Replicas = &size
		switch set.role {
		case workload.Updated:
			rs.Spec.MinReadySeconds = c.Desired.Spec.MinReadySeconds
		case workload.Stable:
			rs.Spec.MinReadySeconds = c.Stable.Spec.MinReadySeconds
		}
		metav1.SetMetaDataAnnotation(&rs.ObjectMeta, desiredReplicasAnnotation, strconv.Itoa(int(c.Known.Size)))
		metav1.SetMetaDataAnnotation(&rs.ObjectMeta, maxReplicasAnnotation, strconv.Itoa(int(total)))
		c.setOwner(rs, hidden)
	}
	if set.UID != "" {
		return c.patchReplicaSet(ctx, set, mutate)
	}
	mutate(set.ReplicaSet)
	return c.Cached.Create(ctx, set.ReplicaSet)
}

// hides reports whether a ReplicaSet is one that a release keeps from the native controller.
func (c *control) hides(rs *appsv1.ReplicaSet) bool {
	owner := metav1.GetControllerOf(rs)
	underStable := owner != nil && owner.Kind == replicaSetKind.Kind && rs.Annotations[workloadAnnotation] == c.Release.Spec.WorkloadRef.Name
	return underStable || metav1.IsControlledBy(rs, c.Release)
}

// hideout returns the owner for a hidden ReplicaSet. Through the stable one, whatever follows a pod's owners still comes
// to the Deployment, as a VerticalPodAutoscaler must.
func (c *control) hideout(rs *appsv1.ReplicaSet) *metav1.OwnerReference {
	for _, set := range c.sets {
		if set.role == workload.Stable && set.UID != rs.UID && metav1.IsControlledBy(set, c.Object) {
			return metav1.NewControllerRef(set, replicaSetKind)
		}
	}
	return metav1.NewControllerRef(c.Release, releaseKind)
}

func (c *control) setOwner(rs *appsv1.ReplicaSet, hidden bool) {
	owner := metav1.NewControllerRef(c.Object, deploymentKind)
	delete(rs.Labels, v1alpha1.HeldByLabel)
	delete(rs.Annotations, workloadAnnotation)
	if hidden {
		owner = c.hideout(rs)
		metav1.SetMetaDataLabel(&rs.ObjectMeta, v1alpha1.HeldByLabel, c.Release.Name)
		metav1.SetMetaDataAnnotation(&rs.ObjectMeta, workloadAnnotation, c.Object.Name)
	}
	others := slices.DeleteFunc(rs.OwnerReferences, func(ref metav1.OwnerReference) bool { return ptr.Deref(ref.Controller, false) })
	rs.OwnerReferences = slices.Insert(others, 0, *owner)
}
