package route

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/agent/internal/traffic"
	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/agent/internal/workload/manifest"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

func (c *Control) observeServices(ctx context.Context, pods []workload.Pod) (failures []string, err error) {
	c.service = &corev1.Service{}
	switch err := c.clients.Live.Get(ctx, client.ObjectKey{Namespace: c.release.Namespace, Name: c.serviceName}, c.service); {
	case apierrors.IsNotFound(err):
		c.service = nil
		failures = []string{fmt.Sprintf("Service %s does not exist", c.serviceName)}
	case err != nil:
		return nil, fmt.Errorf("reading Service %s: %w", c.serviceName, err)
	case len(c.service.Spec.Selector) == 0 || slices.ContainsFunc(pods, func(pod workload.Pod) bool {
		return !labels.SelectorFromSet(c.service.Spec.Selector).Matches(labels.Set(pod.Labels))
	}):
		c.service = nil
		failures = []string{fmt.Sprintf("Service %s does not select all of the workload's pods", c.serviceName)}
	}
	if c.release.Status.Traffic == nil {
		return failures, nil
	}

	// An EndpointSlice has its Service's labels.
	ours := []client.ListOption{client.InNamespace(c.release.Namespace), client.MatchingLabels{v1alpha1.HeldByLabel: c.release.Name}}
	var services corev1.ServiceList
	var endpoints discoveryv1.EndpointSliceList
	for _, list := range []client.ObjectList{&services, &endpoints} {
		if err := c.clients.Live.List(ctx, list, ours...); err != nil {
			return nil, fmt.Errorf("listing the release's Services: %w", err)
		}
	}
	c.ours = services.Items
	c.Facts.Endpoints = map[string]int{}
	for _, service := range c.ours {
		c.Facts.Endpoints[service.Name] = 0
		for _, slice := range endpoints.Items {
			for _, endpoint := range slice.Endpoints {
				if slice.Labels[discoveryv1.LabelServiceName] == service.Name && ptr.Deref(endpoint.Conditions.Ready, true) {
					c.Facts.Endpoints[service.Name]++
				}
			}
		}
	}
	if split := c.Facts.Split; c.service != nil && split != nil && len(split.Backends) == 1 {
		c.Facts.Lingering, err = c.lingers(ctx)
	}
	return failures, err
}

func (c *Control) lingers(ctx context.Context) (bool, error) {
	var endpoints discoveryv1.EndpointSliceList
	pods := metav1.PartialObjectMetadataList{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "PodList"}}
	namespace := client.InNamespace(c.service.Namespace)
	if err := errors.Join(
		c.clients.Live.List(ctx, &endpoints, namespace, client.MatchingLabels{discoveryv1.LabelServiceName: c.service.Name}),
		c.clients.Live.List(ctx, &pods, namespace, client.MatchingLabels(c.service.Spec.Selector)),
	); err != nil {
		return false, fmt.Errorf("reading the endpoints of Service %s: %w", c.service.Name, err)
	}
	live := map[types.UID]bool{}
	for _, pod := range pods.Items {
		live[pod.UID] = pod.DeletionTimestamp == nil
	}
	return slices.ContainsFunc(endpoints.Items, func(slice discoveryv1.EndpointSlice) bool {
		return slices.ContainsFunc(slice.Endpoints, func(e discoveryv1.Endpoint) bool {
			return ptr.Deref(e.Conditions.Ready, true) && e.TargetRef != nil && !live[e.TargetRef.UID]
		})
	}), nil
}

// ensureServices gives them no owner: a foreground deletion of the release would take them from under the route.
func (c *Control) ensureServices(ctx context.Context, order traffic.Order) error {
	if c.service == nil {
		return nil
	}
	var errs []error
	for _, name := range slices.Sorted(maps.Keys(order.Services)) {
		follow := func(service *corev1.Service) {
			spec := c.service.Spec.DeepCopy()
			for i := range spec.Ports {
				spec.Ports[i].NodePort = 0
			}
			service.Spec.Ports = spec.Ports
			service.Spec.Selector = manifest.Merged(spec.Selector, map[string]string{order.Label: order.Services[name]})
			service.Spec.SessionAffinity = spec.SessionAffinity
			service.Spec.SessionAffinityConfig = spec.SessionAffinityConfig
			service.Annotations = withBackendAnnotations(service.Annotations, c.service.Annotations)
			service.Spec.IPFamilyPolicy = spec.IPFamilyPolicy
			service.Spec.IPFamilies = spec.IPFamilies
		}
		var err error
		if i := slices.IndexFunc(c.ours, func(s corev1.Service) bool { return s.Name == name }); i >= 0 {
			err = manifest.Patch(ctx, c.clients, &c.ours[i], follow)
		} else {
			service := &corev1.Service{}
			service.Namespace = c.release.Namespace
			service.Name = name
			service.Labels = map[string]string{v1alpha1.HeldByLabel: c.release.Name}
			follow(service)
			err = c.clients.Cached.Create(ctx, service)
		}
		if err != nil {
			errs = append(errs, fmt.Errorf("writing Service %s: %w", name, err))
		}
	}
	return errors.Join(errs...)
}

func (c *Control) pruneServices(ctx context.Context, order traffic.Order) error {
	for i, service := range c.ours {
		if _, wanted := order.Services[service.Name]; order.Prune && !wanted {
			if err := c.clients.Cached.Delete(ctx, &c.ours[i], client.Preconditions{UID: &service.UID}); client.IgnoreNotFound(err) != nil {
				return fmt.Errorf("deleting Service %s: %w", service.Name, err)
			}
		}
	}
	return nil
}
