package deployment

import (
	"context"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/utils/ptr"

	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/agent/internal/workload/manifest"
)

// The native controller's annotations on a ReplicaSet.
const (
	desiredReplicasAnnotation = "deployment.kubernetes.io/desired-replicas"
	maxReplicasAnnotation     = "deployment.kubernetes.io/max-replicas"
)

// replicaSet is a ReplicaSet of the Deployment or of the release. It has no UID if it has yet to be created.
type replicaSet struct {
	*appsv1.ReplicaSet
	role    workload.Role
	members []workload.Pod
	pods    workload.Pods
	lack    manifest.Lack
	// surplus is true while it has more pods than its size, and running while it has any, terminating ones included.
	surplus, running bool
}

func (rs *replicaSet) size() int32 { return *rs.Spec.Replicas }

func (c *control) observeReplicaSets(ctx context.Context) (err error) {
	var sets appsv1.ReplicaSetList
	if err := c.List(ctx, &sets); err != nil {
		return fmt.Errorf("listing ReplicaSets: %w", err)
	}
	var pods corev1.PodList
	if err := c.List(ctx, &pods); err != nil {
		return fmt.Errorf("listing pods: %w", err)
	}

	// Of two with one template, the native controller takes the older. The sort is stable, and the list is by name.
	slices.SortStableFunc(sets.Items, func(a, b appsv1.ReplicaSet) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) })
	for i := range sets.Items {
		rs := &replicaSet{ReplicaSet: &sets.Items[i]}
		if rs.DeletionTimestamp == nil && (metav1.IsControlledBy(rs, c.Object) || c.hides(rs.ReplicaSet)) {
			own, err := c.podsOf(ctx, rs.ReplicaSet, pods.Items)
			if err != nil {
				return err
			}
			rs.count(own)
			c.sets = append(c.sets, rs)
		}
	}
	c.Known.Pods.Stable, err = c.assign(workload.Stable, c.Stable)
	if err != nil {
		return err
	}
	if c.Known.ChangesPods {
		c.Known.Pods.Updated, err = c.assign(workload.Updated, c.Desired)
		if err != nil {
			return err
		}
	}
	for _, rs := range c.sets {
		role := rs.role
		if role == workload.Superseded && rs.running && c.Restarting(rs.Spec.Template) {
			role = workload.Stable
		}
		for _, pod := range rs.members {
			pod.Role = role
			c.Known.Members = append(c.Known.Members, pod)
		}
		c.NoteGone(role, rs.lack.Gone...)
		if sum := c.Known.PodsOf(role); rs.role == workload.Superseded {
			sum.Size += rs.pods.Size
			sum.Live += rs.pods.Live
			sum.Ready += rs.pods.Ready
			sum.Available += rs.pods.Available
		}
	}
	for _, rs := range c.sets {
		if rs.role != workload.Superseded {
			c.Explain(ctx, rs.role, rs.lack)
		}
	}
	return nil
}

// assign gives a role to the ReplicaSet that has a manifest's template, or else to one that Move can create.
func (c *control) assign(r workload.Role, d *appsv1.Deployment) (workload.Pods, error) {
	for _, rs := range c.sets {
		if manifest.SameTemplate(rs.Spec.Template, d.Spec.Template) {
			rs.role = r
			return rs.pods, nil
		}
	}
	digest, err := manifest.Digest(d.Spec.Template)
	if err != nil {
		return workload.Pods{}, err
	}
	hash := rand.SafeEncodeString(digest[:10])
	template, selector := d.Spec.Template.DeepCopy(), d.Spec.Selector.DeepCopy()
	hashLabel := map[string]string{appsv1.DefaultDeploymentUniqueLabelKey: hash}
	template.Labels = manifest.Merged(template.Labels, hashLabel)
	selector.MatchLabels = manifest.Merged(selector.MatchLabels, hashLabel)
	const maxPrefix = 253 - len("-") - 10
	c.sets = append(c.sets, &replicaSet{role: r, ReplicaSet: &appsv1.ReplicaSet{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: c.Object.Namespace,
			Name:      c.Object.Name[:min(len(c.Object.Name), maxPrefix)] + "-" + hash,
			Labels:    c.selectable(template.Labels),
		},
		Spec: appsv1.ReplicaSetSpec{Replicas: ptr.To[int32](0), Selector: selector, Template: *template},
	}})
	return workload.Pods{}, nil
}

// count leaves out the pods that the ReplicaSet is about to delete.
func (rs *replicaSet) count(pods []corev1.Pod) {
	var live, ready int32
	for i := range pods {
		pod := &pods[i]
		if !metav1.IsControlledBy(pod, rs) {
			continue
		}
		rs.running = rs.running || !workload.Ended(pod)
		if pod.DeletionTimestamp != nil || workload.Ended(pod) {
			rs.lack.Gone = append(rs.lack.Gone, pod)
			continue
		}
		live++
		member := workload.Pod{Pod: pod, Ready: workload.IsReady(pod)}
		rs.members = append(rs.members, member)
		if member.Ready {
			ready++
		}
	}
	rs.surplus = live > rs.size()
	rs.pods.Size = rs.size()
	rs.pods.Live = min(live, rs.size())
	rs.pods.Ready = min(ready, rs.size())
	rs.pods.Available = rs.pods.Ready
	if rs.Spec.MinReadySeconds > 0 {
		rs.pods.Available = min(rs.pods.Ready, rs.Status.AvailableReplicas)
	}
	for _, condition := range rs.Status.Conditions {
		if condition.Type == appsv1.ReplicaSetReplicaFailure && condition.Status == corev1.ConditionTrue {
			rs.lack.Refusal = condition.Message
		}
	}
}

// setsObserved reports whether every size has taken effect. The ReplicaSet and Deployment controllers share a cache,
// so the latter then sees those sizes too.
func (c *control) setsObserved() bool {
	return !slices.ContainsFunc(c.sets, func(rs *replicaSet) bool {
		return rs.surplus || rs.Status.ObservedGeneration < rs.Generation
	})
}

func (c *control) patchReplicaSet(ctx context.Context, set *replicaSet, mutate func(*appsv1.ReplicaSet)) error {
	return manifest.Patch(ctx, c.Clients, set.ReplicaSet, mutate)
}
