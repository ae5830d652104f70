package manifest

import (
	"context"
	"encoding/json"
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
		served, err := v.othersServe(ctx, service, portsGivenUp(service, before, after))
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
// the same ManifestWork as the release shares its owner, and the owner of one in another of the cluster's parts is named like that.
func (v *View[P]) isSeenTo(service corev1.Service) bool {
	_, held := service.Labels[v1alpha1.HeldByLabel]
	delivered := slices.ContainsFunc(service.OwnerReferences, func(owner metav1.OwnerReference) bool {
		return slices.ContainsFunc(v.Release.OwnerReferences, func(own metav1.OwnerReference) bool { return sameDelivery(own, owner) })
	})
	return held || delivered || service.Annotations[v1alpha1.KeepServingAnnotation] == "false"
}

// sameDelivery relies on OCM, which ends the name of an AppliedManifestWork with that of its ManifestWork.
func sameDelivery(a, b metav1.OwnerReference) bool {
	firstOfA, _ := v1alpha1.SplitPartName(a.Name)
	firstOfB, _ := v1alpha1.SplitPartName(b.Name)
	return a.UID == b.UID || a.Kind == "AppliedManifestWork" && b.Kind == a.Kind && firstOfA == firstOfB
}

// portsGivenUp returns the named target ports of a Service that one template's pods serve and the next one's do not.
func portsGivenUp(service corev1.Service, before, after corev1.PodTemplateSpec) sets.Set[string] {
	named := sets.New[string]()
	for _, port := range service.Spec.Ports {
		named.Insert(port.TargetPort.StrVal)
	}
	served := named.Intersection(portNames(before.Spec))
	if selects(service, after) {
		return served.Difference(portNames(after.Spec))
	}
	return served
}

// othersServe reports whether a Service has a Ready pod with some named ports, which no release is about to take from it.
func (v *View[P]) othersServe(ctx context.Context, service corev1.Service, ports sets.Set[string]) (bool, error) {
	var pods corev1.PodList
	if err := v.Live.List(ctx, &pods, client.InNamespace(service.Namespace), client.MatchingLabels(service.Spec.Selector)); err != nil {
		return false, fmt.Errorf("listing the pods of Service %s: %w", service.Name, err)
	}
	leaving, err := v.leaving(ctx, service, ports)
	if err != nil {
		return false, err
	}
	return slices.ContainsFunc(pods.Items, func(pod corev1.Pod) bool {
		leaves := slices.ContainsFunc(leaving, func(selector labels.Selector) bool { return selector.Matches(labels.Set(pod.Labels)) })
		return pod.DeletionTimestamp == nil && workload.IsReady(&pod) && portNames(pod.Spec).IsSuperset(ports) && !leaves
	}), nil
}

// leaving returns the selectors of this workload, and of all released ones whose desired pods would not serve those ports.
func (v *View[P]) leaving(ctx context.Context, service corev1.Service, ports sets.Set[string]) ([]labels.Selector, error) {
	var releases v1alpha1.BatchReleaseList
	if err := v.Live.List(ctx, &releases, client.InNamespace(service.Namespace)); err != nil {
		return nil, fmt.Errorf("listing BatchReleases: %w", err)
	}
	selectors := []labels.Selector{v.Known.Selector}
	for _, release := range releases.Items {
		var desired struct {
			Spec struct {
				Selector *metav1.LabelSelector
				Template corev1.PodTemplateSpec
			}
		}
		// A manifest that cannot be read moves no pod.
		if json.Unmarshal(release.Spec.Workload.Raw, &desired) != nil {
			continue
		}
		stays := selects(service, desired.Spec.Template) && portNames(desired.Spec.Template.Spec).IsSuperset(ports)
		if selector, err := metav1.LabelSelectorAsSelector(desired.Spec.Selector); err == nil && !stays {
			selectors = append(selectors, selector)
		}
	}
	return selectors, nil
}
