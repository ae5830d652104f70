package deployment

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/agent/internal/workload/manifest"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// A Deployment selects ReplicaSets by their own labels, and each of those has a selector of its own for its pods. So one that has been
// re-created can own and size a ReplicaSet whose pods its selector does not match.

var _ manifest.Recreatable[*appsv1.Deployment] = fields{}

// Succeed pauses it under Recreate, where it makes no ReplicaSet, and scales none of several.
func (fields) Succeed(successor, to *appsv1.Deployment) {
	successor.Spec.Selector = to.Spec.Selector
	successor.Spec.Paused = true
	successor.Spec.Strategy = appsv1.DeploymentStrategy{Type: appsv1.RecreateDeploymentStrategyType}
}

func (fields) Retain(*appsv1.Deployment) {}

func (fields) Dependents() []manifest.Dependents {
	return []manifest.Dependents{{List: &appsv1.ReplicaSetList{}, Parked: true, Compare: stableFirst}}
}

// stableFirst orders ReplicaSets for adoption. For as long as the Deployment sees only one with pods, it forces that to the full size.
//
// Whole templates cannot be compared here, since a reloader's marks are not stored. Of those with the stable labels, the stable one was
// the Deployment's template last. If it has no pods, the one that serves most comes first.
func stableFirst(stable corev1.PodTemplateSpec, a, b client.Object) int {
	merits := func(object client.Object) []int {
		rs := object.(*appsv1.ReplicaSet)
		revision := 0
		if maps.Equal(manifest.Merged(rs.Spec.Template.Labels, nil, appsv1.DefaultDeploymentUniqueLabelKey), stable.Labels) {
			// One that has never been the template has no number.
			revision, _ = strconv.Atoi(rs.Annotations[manifest.RevisionAnnotation])
		}
		return []int{min(1, int(*rs.Spec.Replicas)), revision, int(rs.Status.ReadyReplicas)}
	}
	return slices.Compare(merits(b), merits(a))
}

// heldTemplate is the stable one, or where the selector does not match that, one that is no ReplicaSet's.
func (c *control) heldTemplate() corev1.PodTemplateSpec {
	template := *c.Stable.Spec.Template.DeepCopy()
	if !c.Shapes.MakesStablePods(c.Shapes.Live) {
		template.Labels = c.Shapes.Live.Fit(template.Labels)
		metav1.SetMetaDataAnnotation(&template.ObjectMeta, v1alpha1.HeldByLabel, c.Release.Name)
	}
	return template
}

// selectable returns labels for a ReplicaSet, by which the Deployment selects it.
func (c *control) selectable(own map[string]string) map[string]string {
	if !c.Shapes.Matter {
		return manifest.Merged(own, nil)
	}
	return c.Shapes.Live.Fit(own)
}

// podsOf returns those of a ReplicaSet, given those that the Deployment's selector matches.
func (c *control) podsOf(ctx context.Context, rs *appsv1.ReplicaSet, selected []corev1.Pod) ([]corev1.Pod, error) {
	if !c.Shapes.Matter || c.Shapes.Live.Selects(rs.Spec.Template.Labels) {
		return selected, nil
	}
	selector, err := metav1.LabelSelectorAsSelector(rs.Spec.Selector)
	if err != nil {
		return nil, err
	}
	var pods corev1.PodList
	if err := c.Live.List(ctx, &pods, &client.ListOptions{Namespace: rs.Namespace, LabelSelector: selector}); err != nil {
		return nil, fmt.Errorf("listing the pods of ReplicaSet %s: %w", rs.Name, err)
	}
	return pods.Items, nil
}

// refitPods makes the Deployment's selector match each pod that its ReplicaSet would keep all the same. An autoscaler goes by that
// selector, and would take a part of the pods for all.
func (c *control) refitPods(ctx context.Context) error {
	if !c.Recreated() {
		return nil
	}
	for _, rs := range c.sets {
		selector, err := metav1.LabelSelectorAsSelector(rs.Spec.Selector)
		if err != nil {
			return err
		}
		for _, member := range rs.members {
			err := manifest.Patch(ctx, c.Clients, member.DeepCopy(), func(pod *corev1.Pod) {
				fitted := pod.DeepCopy()
				manifest.Refit(fitted, c.Shapes.Live)
				if selector.Matches(labels.Set(fitted.Labels)) {
					*pod = *fitted
				}
			})
			if client.IgnoreNotFound(err) != nil {
				return err
			}
		}
	}
	return nil
}

// obstacle says what needs the selector to match all pods, if some cannot be made to.
func (c *control) obstacle() string {
	if !c.Known.Recreation.ToDesired.Needed() || c.Shapes.Desired.KeepsPodsOf(c.Shapes.Stable) {
		return ""
	}
	const cause = "the old pods cannot be labelled to match the new spec.selector, so "
	switch {
	case c.Known.Autoscaled:
		return cause + "its autoscaler would see only some of the pods; give the Deployment a new name instead"
	case c.Known.Desired.Pace.Strategy == v1alpha1.Recreate:
		return cause + "the strategy Recreate would not wait for them to end; select by a new label, and leave the old one's value alone"
	default:
		return ""
	}
}
