package release_test

import (
	"fmt"
	"maps"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"github.com/fleetwave/fleetwave/agent/internal/release"
	"github.com/fleetwave/fleetwave/agent/internal/traffic"
	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

const drainDelay = 3 * time.Second

// gateway is a route, and a gateway that accepts each change after one delay and serves it after another.
type gateway struct {
	acceptAfter, serveAfter time.Duration
	failed, unfit           string
	leftOut                 []string
	lingering               bool
	// writes has each split that the route has had, and services those that exist.
	writes   []write
	services map[string]string
	// manifests has what each route was given, and key the last one's. It rejects a manifest called "bad".
	manifests map[string]string
	key       string
}

type write struct {
	split *traffic.Split
	at    time.Time
}

func (m *model) withGateway(acceptAfter time.Duration, tags ...v1alpha1.TrafficTag) *model {
	m.gateway = &gateway{
		acceptAfter: acceptAfter, serveAfter: acceptAfter + drainDelay,
		writes: []write{{}}, services: map[string]string{}, manifests: map[string]string{},
	}
	m.br.Spec.Traffic = &v1alpha1.Traffic{HTTPRoute: "web", Service: "web", DrainDelay: &metav1.Duration{Duration: drainDelay}, Tags: tags}
	return m
}

func (g *gateway) lastWrite() write { return g.writes[len(g.writes)-1] }

func (m *model) observeRoute(f *release.Facts) {
	g := m.gateway
	f.RevisionLabel = "revision"
	for _, template := range m.templates() {
		role := workload.Superseded
		if template == m.stable() {
			role = workload.Stable
		} else if template == m.desired() {
			role = workload.Updated
		}
		// One labelled pod stands for all, since the shares only count them.
		pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{"revision": template}, DeletionTimestamp: &metav1.Time{}}}
		for i := range m.sets[template].size {
			f.Members = append(f.Members, workload.Pod{Pod: pod, Role: role, Ready: i < m.sets[template].ready})
		}
	}
	f.Route = traffic.Facts{
		Failed: g.failed, Routes: g.failed == "", Split: g.lastWrite().split, Intact: true, Observed: true,
		Lingering: g.lingering, Endpoints: map[string]int{},
	}
	f.Route.Unfit = g.unfit
	f.Route.LeftOut = g.leftOut
	f.RouteWritten = g.key
	f.Route.UIDs = map[string]types.UID{}
	f.Route.AsWritten = traffic.Manifests{}
	for _, name := range m.br.Spec.Traffic.HTTPRoutes() {
		f.Route.UIDs[name] = types.UID(name)
		f.Route.AsWritten[name] = &runtime.RawExtension{Raw: []byte(g.manifests[name])}
		if g.manifests[name] == "bad" {
			f.Route.Rejected = true
			f.Route.Failed = "it is rejected"
		}
	}
	if m.now.Before(g.lastWrite().at.Add(g.acceptAfter)) {
		f.Route.Observed = false
		f.Route.Pending = "not accepted yet"
	}
	for name, template := range g.services {
		f.Route.Endpoints[name] = int(m.set(template).ready)
	}
}

func (m *model) writeRoute(next release.Decision) {
	g, order := m.gateway, next.Route
	if order == nil {
		return
	}
	for name, manifest := range order.Manifests {
		g.manifests[name] = string(manifest.Raw)
		g.key = next.RouteKey
	}
	if order.Prune {
		clear(g.services)
	}
	maps.Copy(g.services, order.Services)
	if fmt.Sprint(order.Split) != fmt.Sprint(g.lastWrite().split) {
		g.writes = append(g.writes, write{order.Split, *m.now})
	}
}

// inUse returns the splits that a request may follow now. A nil one is the route as its author wrote it.
func (m *model) inUse() (splits []*traffic.Split) {
	for i, w := range m.gateway.writes {
		if next := i + 1; next == len(m.gateway.writes) || m.now.Before(m.gateway.writes[next].at.Add(m.gateway.serveAfter)) {
			splits = append(splits, w.split)
		}
	}
	return splits
}

// reaches returns the Services that a request may go to now.
func (m *model) reaches() map[string]bool {
	services := map[string]bool{}
	for _, split := range m.inUse() {
		if split == nil {
			continue
		}
		for _, backend := range split.Backends {
			services[backend.Service] = true
		}
		for _, tag := range split.Tags {
			services[tag.Service] = true
		}
	}
	return services
}

// shares returns each template's percent in the route as it is written, and for each tag, "tag=template".
func (m *model) shares() map[string]int32 {
	shares := map[string]int32{}
	if split := m.gateway.lastWrite().split; split != nil {
		for _, backend := range split.Backends {
			shares[m.gateway.services[backend.Service]] = backend.Percent
		}
		for _, tag := range split.Tags {
			shares[tag.Name+"="+m.gateway.services[tag.Service]] = 100
		}
	}
	return shares
}

// seconds lets time pass, with pods that start at once.
func (m *model) seconds(n int) {
	for range n {
		for range 12 {
			m.carryOut(m.decide())
			m.start(m.size)
		}
		*m.now = m.now.Add(time.Second)
	}
}
