package traffic

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// Manifests are those of routes, by their names. None is nil.
type Manifests map[string]*runtime.RawExtension

// WantedManifests returns those that a release carries for the routes that it names.
func WantedManifests(spec v1alpha1.BatchReleaseSpec) Manifests {
	manifests := Manifests{}
	if spec.Traffic != nil && spec.Route != nil {
		manifests[spec.Traffic.HTTPRoute] = spec.Route
	}
	for _, route := range spec.AdditionalRoutes {
		if slices.Contains(spec.Traffic.HTTPRoutes(), route.Name) {
			manifests[route.Name] = &route.Manifest
		}
	}
	return manifests
}

// StableManifests returns those that a revert goes back to.
func StableManifests(stable *v1alpha1.StableWorkload) Manifests {
	manifests := Manifests{}
	if stable == nil {
		return manifests
	}
	if stable.Route != nil {
		manifests[stable.RouteName] = stable.Route
	}
	for _, route := range stable.AdditionalRoutes {
		manifests[route.Name] = &route.Manifest
	}
	return manifests
}

// KeepStable gives a route a manifest to go back to, unless it has one.
func KeepStable(stable *v1alpha1.StableWorkload, name string, manifest *runtime.RawExtension) {
	switch {
	case StableManifests(stable)[name] != nil:
	case stable.Route == nil:
		stable.Route = manifest
		stable.RouteName = name
	default:
		stable.AdditionalRoutes = append(slices.Clip(stable.AdditionalRoutes), v1alpha1.RouteManifest{Name: name, Manifest: *manifest})
	}
}
