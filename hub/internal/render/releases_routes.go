package render

import (
	"encoding/json"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// routesOf returns all that a release names, the first route first.
func routesOf(release v1alpha1.Release) (routes []key) {
	for _, name := range release.Traffic.HTTPRoutes() {
		routes = append(routes, routeIn(release, name))
	}
	return routes
}

func routeIn(release v1alpha1.Release, name string) key {
	return key{GroupKind: routeKind, namespace: release.WorkloadRef.Namespace, name: name}
}

// carryRoutes gives a BatchRelease the manifests of those of its routes that the revision has, and that no other rollout writes.
func (in Input) carryRoutes(spec *v1alpha1.BatchReleaseSpec) {
	for i, k := range routesOf(spec.Release) {
		route, delivered := in.Revision.find(k)
		switch manifest := (runtime.RawExtension{Raw: route.raw}); {
		case !delivered, in.follows(k):
		case i == 0:
			spec.Route = &manifest
		default:
			spec.AdditionalRoutes = append(spec.AdditionalRoutes, v1alpha1.RouteManifest{Name: k.name, Manifest: manifest})
		}
	}
}

// trafficFor returns the live traffic for an older revision, without the routes that may have come with a later one.
func (c *Content) trafficFor(live, stored v1alpha1.Release) *v1alpha1.Traffic {
	later := func(name string) bool {
		_, delivered := c.find(routeIn(live, name))
		return !delivered && !slices.Contains(stored.Traffic.HTTPRoutes(), name)
	}
	traffic := live.Traffic.DeepCopy()
	switch {
	case traffic == nil:
	case later(traffic.HTTPRoute):
		traffic = stored.Traffic.DeepCopy()
	default:
		traffic.AdditionalHTTPRoutes = slices.DeleteFunc(traffic.AdditionalHTTPRoutes, later)
	}
	return traffic
}

// TrafficWarnings names what, of the template's own objects, a release's split would miss or break.
func (c *Content) TrafficWarnings() (warnings []string) {
	for i, release := range c.spec.Releases {
		for _, o := range c.objects {
			if release.Traffic == nil || o.Group != routeKind.Group {
				continue
			}
			for _, warning := range trafficWarnings(release, o) {
				warnings = append(warnings, fmt.Sprintf("%s: %s", releasesPath.Index(i).Child("traffic"), warning))
			}
		}
	}
	return warnings
}

func trafficWarnings(release v1alpha1.Release, o object) (warnings []string) {
	// Every kind of route has its rules' names and backends in the same place. The cluster refuses what cannot be read.
	var parsed struct {
		Spec struct {
			Rules []struct {
				Name        string                             `json:"name"`
				BackendRefs []gatewayv1.BackendObjectReference `json:"backendRefs"`
			} `json:"rules"`
			TargetRefs []gatewayv1.BackendObjectReference `json:"targetRefs"`
		} `json:"spec"`
	}
	if json.Unmarshal(o.raw, &parsed) != nil {
		return nil
	}
	service := release.Traffic.Service
	isService := func(ref gatewayv1.BackendObjectReference) bool {
		namespace := string(ptr.Deref(ref.Namespace, gatewayv1.Namespace(o.namespace)))
		return ptr.Deref(ref.Group, "") == "" && ptr.Deref(ref.Kind, "Service") == "Service" &&
			namespace == release.WorkloadRef.Namespace && string(ref.Name) == service
	}
	if slices.ContainsFunc(parsed.Spec.TargetRefs, isService) {
		return []string{fmt.Sprintf("%s applies to Service %s, and would not to the revisions' Services", o.key, service)}
	}
	tagged := slices.ContainsFunc(release.Traffic.Tags, func(t v1alpha1.TrafficTag) bool { return t.Visibility != v1alpha1.TagClusterLocal })
	for _, rule := range parsed.Spec.Rules {
		if !slices.ContainsFunc(rule.BackendRefs, isService) {
			continue
		}
		if !slices.Contains(routesOf(release), o.key) {
			return []string{leftOut(release, o.key)}
		}
		if tagged && rule.Name != "" && !slices.Contains(release.Traffic.TaggedRules, rule.Name) {
			warnings = append(warnings, fmt.Sprintf("tags skip rule %s of %s, which taggedRules leaves out", rule.Name, o.key))
		}
	}
	return warnings
}

func leftOut(release v1alpha1.Release, route key) string {
	advice := "add it to additionalHTTPRoutes"
	if route != routeIn(release, route.name) {
		advice = "only an HTTPRoute in the workload's namespace can be split"
	}
	return fmt.Sprintf("%s also sends to Service %s, and so to every revision; %s", route, release.Traffic.Service, advice)
}
