package manifest

import (
	"context"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// FindStranded sets Known.Stranded, for a release that has yet to move a pod. It needs Known.Members.
func (v *View[P]) FindStranded(ctx context.Context) error {
	f, status := &v.Known, v.Release.Status
	begun := status.RollingState == v1alpha1.RollingInBatches && status.TargetGeneration == f.Desired.Template
	if !f.ChangesPods || begun || len(f.Members) == 0 {
		return nil
	}
	before, after := v.Template(v.Stable), v.Template(v.Desired)
	lostPorts := portNames(before.Spec).Difference(portNames(after.Spec))
	if maps.Equal(before.Labels, after.Labels) && len(lostPorts) == 0 {
		return nil
	}
	var services corev1.ServiceList
	if err := v.Live.List(ctx, &services, client.InNamespace(v.Release.Namespace)); err != nil {
		return fmt.Errorf("listing Services: %w", err)
	}
	for _, service := range services.Items {
		lack := lackFor(service, after, lostPorts)
		if lack == "" || !selects(service, before) || v.isSeenTo(service) {
			continue
		}
		served, err := v.othersServe(ctx, service)
		if err != nil {
			return err
		}
		if !served {
			f.Stranded = fmt.Sprintf("Service %s would lose its pods, since the new ones lack %s", service.Name, lack)
			return nil
		}
	}
	return nil
}

func portNames(spec corev1.PodSpec) sets.Set[string] {
	names := sets.New[string]()
	for _, container := range slices.Concat(spec.InitContainers, spec.Containers) {
		for _, port := range container.Ports {
			names.Insert(port.Name)
		}
	}
	return names.Delete("")
}

func selects(service corev1.Service, template corev1.PodTemplateSpec) bool {
	selector := service.Spec.Selector
	return len(selector) > 0 && labels.SelectorFromSet(selector).Matches(labels.Set(template.Labels))
}

// lackFor names what keeps a template's pods from serving a Service, or returns "".
func lackFor(service corev1.Service, template corev1.PodTemplateSpec, lostPorts sets.Set[string]) string {
	if !selects(service, template) {
		return "the labels " + labels.FormatLabels(service.Spec.Selector)
	}
	for _, port := range service.Spec.Ports {
		if port.TargetPort.Type == intstr.String && lostPorts.Has(port.TargetPort.StrVal) {
			return "a port named " + port.TargetPort.StrVal
		}
	}
	return ""
}

// isSeenTo is true of a Service that may go without pods, or that a release or the hub keeps serving. One that came in
// the same ManifestWork as the release shares its owner.
func (v *View[P]) isSeenTo(service corev1.Service) bool {
	_, held := service.Labels[v1alpha1.HeldByLabel]
	delivered := slices.ContainsFunc(service.OwnerReferences, func(owner metav1.OwnerReference) bool {
		return slices.ContainsFunc(v.Release.OwnerReferences, func(own metav1.OwnerReference) bool { return own.UID == owner.UID })
	})
	return held || delivered || service.Annotations[v1alpha1.KeepServingAnnotation] == "false"
}

// othersServe reports whether a Service has a Ready pod that is not this workload's.
func (v *View[P]) othersServe(ctx context.Context, service corev1.Service) (bool, error) {
	var pods corev1.PodList
	if err := v.Live.List(ctx, &pods, client.InNamespace(service.Namespace), client.MatchingLabels(service.Spec.Selector)); err != nil {
		return false, fmt.Errorf("listing the pods of Service %s: %w", service.Name, err)
	}
	return slices.ContainsFunc(pods.Items, func(pod corev1.Pod) bool {
		return pod.DeletionTimestamp == nil && workload.IsReady(&pod) && !v.Known.Selector.Matches(labels.Set(pod.Labels))
	}), nil
}
