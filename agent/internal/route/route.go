// Package route reads and writes a release's HTTPRoute, and the Services that it is split over.
//
// Several releases may share a route. Each notes its split in an annotation, and every write renders all of them onto
// the route as its author wrote it, under the route's resourceVersion. So no writer undoes another's work.
package route

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/fleetwave/fleetwave/agent/internal/traffic"
	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/agent/internal/workload/manifest"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// splitsAnnotation holds the split of each release, by its name, as JSON.
const splitsAnnotation = "fleetwave.io/splits"

// Kind is that of a route.
var Kind = schema.GroupVersion(gatewayv1.GroupVersion).WithKind("HTTPRoute")

// Names returns a release's route and Service: those that it has split, or else those of its spec, or "" for none.
func Names(release *v1alpha1.BatchRelease) (route, service string) {
	if split := release.Status.Traffic; split != nil {
		return split.HTTPRoute, split.Service
	} else if spec := release.Spec.Traffic; spec != nil {
		return spec.HTTPRoute, spec.Service
	}
	return "", ""
}

// Control acts on a route as it was observed.
type Control struct {
	Facts traffic.Facts

	clients manifest.Clients
	release *v1alpha1.BatchRelease
	// route and service are nil if they are missing.
	route       *gatewayv1.HTTPRoute
	service     *corev1.Service
	serviceName string
	ours        []corev1.Service
	splits      map[string]traffic.Split
}

// Observe reads a release's route and Services. The pods are its workload's.
func Observe(ctx context.Context, clients manifest.Clients, release *v1alpha1.BatchRelease, pods []workload.Pod) (*Control, error) {
	name, service := Names(release)
	c := &Control{clients: clients, release: release, serviceName: service, route: &gatewayv1.HTTPRoute{}, splits: map[string]traffic.Split{}}
	var failures []string
	switch err := clients.Live.Get(ctx, client.ObjectKey{Namespace: release.Namespace, Name: name}, c.route); {
	case meta.IsNoMatchError(err):
		c.route, failures = nil, []string{fmt.Sprintf("HTTPRoute %s does not exist, since this cluster has no Gateway API", name)}
	case apierrors.IsNotFound(err):
		c.route, failures = nil, []string{fmt.Sprintf("HTTPRoute %s does not exist", name)}
	case err != nil:
		return nil, fmt.Errorf("reading HTTPRoute %s: %w", name, err)
	default:
		if failures, err = c.observeRoute(); err != nil {
			return nil, err
		}
	}
	more, err := c.observeServices(ctx, pods)
	c.Facts.Failed = strings.Join(append(failures, more...), ", and ")
	return c, err
}

func (c *Control) observeRoute() (failures []string, err error) {
	f := &c.Facts
	// Notes that cannot be read count as none, and each release then writes its own again.
	var noted map[string]traffic.Split
	_ = json.Unmarshal([]byte(c.route.Annotations[splitsAnnotation]), &noted)
	maps.Copy(c.splits, noted)
	maps.DeleteFunc(c.splits, func(_ string, split traffic.Split) bool { return !split.Valid() })
	if split, ok := c.splits[c.release.Name]; ok {
		f.Split = &split
	}
	plain := c.joined()
	f.UID, f.Routes = c.route.UID, plain.Naming(c.serviceName) > 0
	f.Intact = equality.Semantic.DeepEqual(render(plain, c.splits), c.route.Spec.Rules)
	if !f.Routes {
		failures = append(failures, fmt.Sprintf("HTTPRoute %s has no backend for Service %s", c.route.Name, c.serviceName))
	}
	needed := len(plain.List)
	for _, tag := range ptr.Deref(c.release.Spec.Traffic, v1alpha1.Traffic{}).Tags {
		if tag.Visibility != v1alpha1.TagClusterLocal {
			needed += plain.Naming(c.serviceName)
		}
	}
	if needed > traffic.MaxRules {
		failures = append(failures, fmt.Sprintf("HTTPRoute %s would need %d rules for the tags, and may have %d", c.route.Name, needed, traffic.MaxRules))
	}
	for other, split := range c.splits {
		if other != c.release.Name && split.Service == c.serviceName {
			failures = append(failures, fmt.Sprintf("BatchRelease %s is splitting Service %s", other, c.serviceName))
		}
	}
	if rejection := c.judge(); rejection != "" {
		f.Rejected, failures = true, append(failures, rejection)
	}

	written := &gatewayv1.HTTPRoute{Spec: *c.route.Spec.DeepCopy()}
	written.Spec.Rules = plain.List
	// The other labels and annotations are not the release's to put back.
	labels, annotations := keysOf(c.release.Spec.Route)
	written.Labels, written.Annotations = only(c.route.Labels, labels), only(c.route.Annotations, annotations)
	f.AsWritten = &runtime.RawExtension{}
	f.AsWritten.Raw, err = json.Marshal(written)
	return failures, err
}

// keysOf returns those of the labels and annotations that some manifests set.
func keysOf(manifests ...*runtime.RawExtension) (labels, annotations []string) {
	for _, raw := range manifests {
		var object metav1.PartialObjectMetadata
		// One that cannot be read has set none.
		if raw != nil && json.Unmarshal(raw.Raw, &object) == nil {
			labels, annotations = slices.AppendSeq(labels, maps.Keys(object.Labels)), slices.AppendSeq(annotations, maps.Keys(object.Annotations))
		}
	}
	return labels, annotations
}

func only(values map[string]string, keys []string) map[string]string {
	values = maps.Clone(values)
	maps.DeleteFunc(values, func(key, _ string) bool { return !slices.Contains(keys, key) })
	return values
}

// joined returns the live rules without any release's split.
func (c *Control) joined() traffic.Rules {
	rules := traffic.Rules{Namespace: c.route.Namespace, List: c.route.Spec.Rules}.Join(c.serviceName)
	for _, split := range c.splits {
		rules = rules.Join(split.Service)
	}
	return rules
}

func render(rules traffic.Rules, splits map[string]traffic.Split) []gatewayv1.HTTPRouteRule {
	for _, release := range slices.Sorted(maps.Keys(splits)) {
		rules = rules.Apply(splits[release])
	}
	return rules.List
}

// Apply deletes Services only once the route does not name them. One that cannot be made does not stop the weights,
// which may have to fall: none rises for a Service that has no endpoint.
func (c *Control) Apply(ctx context.Context, order traffic.Order) error {
	servicesErr := c.ensureServices(ctx, order)
	if c.route != nil {
		if err := c.writeRoute(ctx, order); err != nil {
			return errors.Join(servicesErr, fmt.Errorf("writing HTTPRoute %s: %w", c.route.Name, err))
		}
	}
	return errors.Join(servicesErr, c.pruneServices(ctx, order))
}

func (c *Control) writeRoute(ctx context.Context, order traffic.Order) error {
	route, rules := c.route.DeepCopy(), c.joined()
	if order.Manifest != nil {
		var wanted gatewayv1.HTTPRoute
		if err := json.Unmarshal(order.Manifest.Raw, &wanted); err != nil {
			return err
		}
		route.Spec, rules.List = wanted.Spec, wanted.Spec.Rules
		labels, annotations := keysOf(c.release.Spec.Route, ptr.Deref(c.release.Status.Stable, v1alpha1.StableWorkload{}).Route)
		route.Labels = manifest.Merged(manifest.Merged(route.Labels, nil, labels...), wanted.Labels)
		route.Annotations = manifest.Merged(manifest.Merged(route.Annotations, nil, annotations...), wanted.Annotations)
	}

	splits := maps.Clone(c.splits)
	if delete(splits, c.release.Name); order.Split != nil {
		splits[c.release.Name] = *order.Split
	}
	route.Spec.Rules, route.Annotations = render(rules, splits), manifest.Merged(route.Annotations, nil, splitsAnnotation)
	if len(splits) > 0 {
		raw, err := json.Marshal(splits)
		if err != nil {
			return err
		}
		route.Annotations[splitsAnnotation] = string(raw)
	}
	if equality.Semantic.DeepEqual(route, c.route) {
		return nil
	}
	return c.clients.Cached.Patch(ctx, route, client.MergeFromWithOptions(c.route, client.MergeFromWithOptimisticLock{}))
}
