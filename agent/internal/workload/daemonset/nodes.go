package daemonset

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/agent/internal/workload/manifest"
	"github.com/fleetwave/fleetwave/agent/internal/workload/replace"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// TrimNode is a cache transform that keeps only what Survey reads of a node.
func TrimNode(object any) (any, error) {
	node, ok := object.(*corev1.Node)
	if !ok {
		return object, nil
	}
	ready := slices.DeleteFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool { return c.Type != corev1.NodeReady })
	return &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: node.Name, UID: node.UID, ResourceVersion: node.ResourceVersion},
		Spec:       corev1.NodeSpec{Taints: node.Spec.Taints},
		Status:     corev1.NodeStatus{Conditions: ready},
	}, nil
}

// Survey leaves out the old pods whose replacements could not start.
func (driver) Survey(ctx context.Context, view *manifest.View[*appsv1.DaemonSet], pods []workload.Pod) (replace.Roster, error) {
	f := &view.Known
	roster := replace.Roster{ByHand: view.Object.Spec.UpdateStrategy.Type == appsv1.OnDeleteDaemonSetStrategyType}
	slices.SortFunc(pods, func(a, b workload.Pod) int { return cmp.Compare(nodeOf(a), nodeOf(b)) })
	for _, pod := range pods {
		var node corev1.Node
		if err := view.Cached.Get(ctx, client.ObjectKey{Name: nodeOf(pod)}, &node); client.IgnoreNotFound(err) != nil {
			return roster, fmt.Errorf("reading node %s: %w", nodeOf(pod), err)
		}
		ready := slices.ContainsFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool {
			return c.Status == corev1.ConditionTrue && c.Type == corev1.NodeReady
		})
		// The native controller leaves a repelled pod running, but does not count its node.
		repelled := repels(ctx, node, pod)
		switch {
		case node.Name == "":
		case ready && !repelled:
			roster.Pods = append(roster.Pods, pod)
		case pod.Role == workload.Updated:
			// The updated pod may be what took its node down, so it keeps its place in the batch.
			pod.Ready = false
			f.Pods.Updated.Cause = "node " + node.Name + " is not Ready or is tainted, since it got " + pod.Name
			if repelled {
				f.Size++
			}
			roster.Pods = append(roster.Pods, pod)
		case repelled:
			f.SkippedNodes = append(f.SkippedNodes, node.Name)
		default:
			f.SkippedNodes = append(f.SkippedNodes, node.Name)
			f.Size = max(0, f.Size-1)
		}
	}
	if len(f.SkippedNodes) > 0 {
		// With every node skipped, nothing could prove the revision.
		f.Size = max(1, f.Size)
	}
	f.Desired.Size = f.Size
	f.Stable.Size = f.Size

	// The native controller acts on a change of nodes at once, under OnDelete too. Turning between two templates that
	// differ in them would add and remove pods at every move.
	if f.ChangesPods && !equality.Semantic.DeepEqual(placement(view.Desired), placement(view.Stable)) {
		f.Desired.Pace.Strategy = v1alpha1.Native
		if view.Desired.Spec.UpdateStrategy.Type == appsv1.OnDeleteDaemonSetStrategyType {
			f.Invalid = "spec.workload.spec.updateStrategy: a change to nodeSelector, nodeAffinity or tolerations " +
				"goes by the DaemonSet's own update, so it needs RollingUpdate"
		}
	}
	return roster, nil
}

// nodeOf also knows the node of a pod that is not scheduled yet, which the native controller pins by affinity.
func nodeOf(pod workload.Pod) string {
	if affinity := requiredNodes(pod.Spec); pod.Spec.NodeName == "" && affinity != nil {
		for _, term := range affinity.NodeSelectorTerms {
			for _, field := range term.MatchFields {
				if len(field.Values) == 1 {
					return field.Values[0]
				}
			}
		}
	}
	return pod.Spec.NodeName
}

func requiredNodes(spec corev1.PodSpec) *corev1.NodeSelector {
	if spec.Affinity == nil || spec.Affinity.NodeAffinity == nil {
		return nil
	}
	return spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution
}

func repels(ctx context.Context, node corev1.Node, pod workload.Pod) bool {
	return slices.ContainsFunc(node.Spec.Taints, func(taint corev1.Taint) bool {
		return taint.Effect != corev1.TaintEffectPreferNoSchedule && !slices.ContainsFunc(pod.Spec.Tolerations, func(t corev1.Toleration) bool {
			return t.ToleratesTaint(ctrllog.FromContext(ctx), &taint, true)
		})
	})
}

// placement returns the part of a DaemonSet's pod that decides its nodes.
func placement(d *appsv1.DaemonSet) corev1.PodSpec {
	spec := d.Spec.Template.Spec
	return corev1.PodSpec{NodeName: spec.NodeName, NodeSelector: spec.NodeSelector, Tolerations: spec.Tolerations, Affinity: &corev1.Affinity{
		NodeAffinity: &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: requiredNodes(spec)},
	}}
}
