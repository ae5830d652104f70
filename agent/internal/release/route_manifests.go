package release

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/fleetwave/fleetwave/agent/internal/traffic"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// routeManifests returns those that the routes should have been given.
func (m *machine) routeManifests() traffic.Manifests {
	wanted := traffic.WantedManifests(m.release.Spec)
	reverts := m.Status.Failure != nil && m.Status.Failure.Action == v1alpha1.FailureRevert ||
		m.Status.RollingState == v1alpha1.RolloutDeleting
	switch status := m.Status.Traffic; {
	case len(wanted) == 0, m.isStale(), m.Status.Stable == nil, status != nil && status.HTTPRoute != m.release.Spec.Traffic.HTTPRoute:
		return nil
	case reverts && !m.committed():
		stable := traffic.StableManifests(m.Status.Stable)
		maps.DeleteFunc(stable, func(name string, _ *runtime.RawExtension) bool { return wanted[name] == nil })
		return stable
	case m.Status.RolloutStrategy == "":
		return nil
	default:
		return wanted
	}
}

// keysOf returns what stands for some manifests in the status, where commas part the keys.
func (m *machine) keysOf(manifests traffic.Manifests) (keys []string) {
	for _, name := range slices.Sorted(maps.Keys(manifests)) {
		keys = append(keys, m.keyOf(name, manifests[name]))
	}
	return keys
}

func (m *machine) keyOf(route string, manifest *runtime.RawExtension) string {
	return shortHash(fmt.Appendf(nil, "%s %s", manifest.Raw, m.facts.Route.UIDs[route]))
}

// sortManifests parts those that their routes have been given from the rest. Each is written once, so that an edit to the
// live route lasts until its manifest changes.
func (m *machine) sortManifests() (written, unwritten traffic.Manifests) {
	written, unwritten = traffic.Manifests{}, traffic.Manifests{}
	known := strings.Split(m.Status.AppliedRoute+","+m.facts.RouteWritten, ",")
	for name, manifest := range m.routeManifests() {
		if slices.Contains(known, m.keyOf(name, manifest)) {
			written[name] = manifest
		} else {
			unwritten[name] = manifest
		}
	}
	return written, unwritten
}

func (m *machine) routeWritten() bool {
	_, unwritten := m.sortManifests()
	return len(unwritten) == 0
}

// writable returns the manifests that are still to be written, of routes that exist.
func (m *machine) writable() traffic.Manifests {
	_, unwritten := m.sortManifests()
	maps.DeleteFunc(unwritten, func(name string, _ *runtime.RawExtension) bool { return m.facts.Route.UIDs[name] == "" })
	return unwritten
}

// changesRoute reports whether the release has given a route a manifest that no gateway has proved yet.
func (m *machine) changesRoute() bool {
	written, _ := m.sortManifests()
	stable := traffic.StableManifests(m.Status.Stable)
	for name, manifest := range written {
		if !equality.Semantic.DeepEqual(manifest, stable[name]) {
			return m.canFail()
		}
	}
	return false
}

// orderManifests notes the manifests that the routes have, and orders the others. From then on such a route may have
// either, so it has no key until the write is known to be done.
func (m *machine) orderManifests(order *traffic.Order) {
	written, _ := m.sortManifests()
	writable := m.writable()
	if len(written)+len(writable) > 0 {
		m.Status.AppliedRoute = strings.Join(m.keysOf(written), ",")
	}
	if len(writable) == 0 {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(writable)) {
		traffic.KeepStable(m.Status.Stable, name, m.facts.Route.AsWritten[name])
	}
	order.Manifests = writable
	m.Route, m.RouteKey = order, strings.Join(m.keysOf(writable), ",")
	m.reached(m.now.Add(atOnce))
}
