package route

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/fleetwave/fleetwave/agent/internal/traffic"
	"github.com/fleetwave/fleetwave/agent/internal/workload/manifest"
)

// splitsAnnotation holds the split of each release, by its name, as JSON.
const splitsAnnotation = "fleetwave.io/splits"

// httpRoute is one route, as the release of a Service sees it.
type httpRoute struct {
	*gatewayv1.HTTPRoute
	service string
	splits  map[string]traffic.Split
	// plain are the live rules without any release's split.
	plain traffic.Rules
	// leaving is true if it is to be put back while the release's other routes stay split.
	leaving bool
	// unfit is true if a split would break it, and pinned if it has the release's split already.
	unfit, pinned bool
}

func parse(live *gatewayv1.HTTPRoute, service string) *httpRoute {
	r := &httpRoute{HTTPRoute: live, service: service, splits: map[string]traffic.Split{}}
	// Notes that cannot be read count as none, and each release then writes its own again.
	var noted map[string]traffic.Split
	_ = json.Unmarshal([]byte(live.Annotations[splitsAnnotation]), &noted)
	maps.Copy(r.splits, noted)
	maps.DeleteFunc(r.splits, func(_ string, split traffic.Split) bool { return !split.Valid() })
	r.plain = traffic.Rules{Namespace: live.Namespace, List: live.Spec.Rules}.Join(service)
	for _, split := range r.splits {
		r.plain = r.plain.Join(split.Service)
	}
	return r
}

// rivals returns the rules of the other routes that serve one of a route's hostnames on one of its listeners. Between
// different hostnames, the more specific wins whatever the rules.
func rivals(route *gatewayv1.HTTPRoute, all []gatewayv1.HTTPRoute) (rules []gatewayv1.HTTPRouteRule) {
	for _, other := range all {
		sharesHost := len(route.Spec.Hostnames)+len(other.Spec.Hostnames) == 0 ||
			sets.New(route.Spec.Hostnames...).HasAny(other.Spec.Hostnames...)
		sharesListener := slices.ContainsFunc(route.Spec.ParentRefs, func(a gatewayv1.ParentReference) bool {
			return slices.ContainsFunc(other.Spec.ParentRefs, func(b gatewayv1.ParentReference) bool {
				return sameParent(a, b, route.Namespace) && overlap(a, b)
			})
		})
		if other.Name != route.Name && sharesHost && sharesListener {
			rules = append(rules, other.Spec.Rules...)
		}
	}
	return rules
}

func (r *httpRoute) sends() bool { return len(r.plain.Ports(r.service)) > 0 }

func (r *httpRoute) splitOf(release string) *traffic.Split {
	if split, noted := r.splits[release]; noted {
		return &split
	}
	return nil
}

// partIn returns what the route should have of a release's split.
func (r *httpRoute) partIn(split *traffic.Split) *traffic.Split {
	if r.leaving || r.unfit && !r.pinned {
		return nil
	}
	return split
}

// besides returns the splits of all other releases.
func (r *httpRoute) besides(release string) map[string]traffic.Split {
	splits := maps.Clone(r.splits)
	delete(splits, release)
	return splits
}

func (r *httpRoute) intact() bool {
	return equality.Semantic.DeepEqual(render(r.plain, r.splits).List, r.Spec.Rules)
}

func (r *httpRoute) faults(release string) (faults []string) {
	if !r.sends() {
		faults = append(faults, fmt.Sprintf("HTTPRoute %s has no backend for Service %s", r.Name, r.service))
	}
	for _, other := range slices.Sorted(maps.Keys(r.besides(release))) {
		if r.splits[other].Service == r.service {
			faults = append(faults, fmt.Sprintf("BatchRelease %s is splitting Service %s", other, r.service))
		}
	}
	return faults
}

// asWritten has only the labels and annotations that the wanted manifest sets. The others are not the release's to put back.
func (r *httpRoute) asWritten(wanted *runtime.RawExtension) (*runtime.RawExtension, error) {
	written := &gatewayv1.HTTPRoute{Spec: *r.Spec.DeepCopy()}
	written.Spec.Rules = r.plain.List
	labels, annotations := keysOf(wanted)
	written.Labels = only(r.Labels, labels)
	written.Annotations = only(r.Annotations, annotations)
	raw, err := json.Marshal(written)
	return &runtime.RawExtension{Raw: raw}, err
}

// keysOf returns those of the labels and annotations that some manifests set.
func keysOf(manifests ...*runtime.RawExtension) (labels, annotations []string) {
	for _, raw := range manifests {
		var object metav1.PartialObjectMetadata
		// One that cannot be read has set none.
		if raw != nil && json.Unmarshal(raw.Raw, &object) == nil {
			labels = slices.AppendSeq(labels, maps.Keys(object.Labels))
			annotations = slices.AppendSeq(annotations, maps.Keys(object.Annotations))
		}
	}
	return labels, annotations
}

func only(values map[string]string, keys []string) map[string]string {
	values = maps.Clone(values)
	maps.DeleteFunc(values, func(key, _ string) bool { return !slices.Contains(keys, key) })
	return values
}

func render(rules traffic.Rules, splits map[string]traffic.Split) traffic.Rules {
	for _, release := range slices.Sorted(maps.Keys(splits)) {
		rules = rules.Apply(splits[release])
	}
	return rules
}

func (c *Control) write(ctx context.Context, live *httpRoute, order traffic.Order) error {
	route, rules := live.DeepCopy(), live.plain
	if given := order.Manifests[live.Name]; given != nil {
		var wanted gatewayv1.HTTPRoute
		if err := json.Unmarshal(given.Raw, &wanted); err != nil {
			return err
		}
		route.Spec = wanted.Spec
		rules.List = wanted.Spec.Rules
		stable := traffic.StableManifests(c.release.Status.Stable)
		labels, annotations := keysOf(traffic.WantedManifests(c.release.Spec)[live.Name], stable[live.Name])
		route.Labels = manifest.Merged(manifest.Merged(route.Labels, nil, labels...), wanted.Labels)
		route.Annotations = manifest.Merged(manifest.Merged(route.Annotations, nil, annotations...), wanted.Annotations)
	}

	splits := live.besides(c.release.Name)
	if split := live.partIn(order.Split); split != nil {
		splits[c.release.Name] = *split
	}
	route.Spec.Rules = render(rules, splits).List
	route.Annotations = manifest.Merged(route.Annotations, nil, splitsAnnotation)
	if len(splits) > 0 {
		raw, err := json.Marshal(splits)
		if err != nil {
			return err
		}
		route.Annotations[splitsAnnotation] = string(raw)
	}
	if equality.Semantic.DeepEqual(route, live.HTTPRoute) {
		return nil
	}
	return c.clients.Cached.Patch(ctx, route, client.MergeFromWithOptions(live.HTTPRoute, client.MergeFromWithOptimisticLock{}))
}
