package release

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"github.com/fleetwave/fleetwave/agent/internal/traffic"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

const (
	defaultDrainDelay = 5 * time.Second
	// routePoll covers what raises no event: a Service's endpoints, and a route or Service that does not exist yet.
	routePoll = 250 * time.Millisecond
)

func (m *machine) tags() []v1alpha1.TrafficTag {
	if m.release.Spec.Traffic == nil {
		return nil
	}
	return m.release.Spec.Traffic.Tags
}

// split returns the shares of the status as the routes should have them.
func (m *machine) split() *traffic.Split {
	return traffic.Flatten(*m.Status.Traffic, ptr.Deref(m.release.Spec.Traffic, v1alpha1.Traffic{}))
}

func (m *machine) drainDelay() time.Duration {
	if spec := m.release.Spec.Traffic; spec != nil && spec.DrainDelay != nil {
		return spec.DrainDelay.Duration
	}
	return defaultDrainDelay
}

// goesBack is true while the release is taking pods to the stable revision, or has none of another.
func (m *machine) goesBack() bool {
	failure := m.Status.Failure
	return !m.facts.ChangesPods && failure == nil || failure != nil && failure.Action == v1alpha1.FailureRevert || m.release.DeletionTimestamp != nil
}

// overlaps is false where there is never a Ready pod of each revision to choose between.
func (m *machine) overlaps() bool { return m.facts.Size > 1 || m.facts.Size == 1 && !m.removesFirst() }

func (m *machine) wantsSplit() bool {
	return m.release.Spec.Traffic != nil && m.holds() && m.overlaps()
}

func (m *machine) canSplit() bool { return m.wantsSplit() && !m.forgoesSplit() }

// splits reports whether the route should be split now.
func (m *machine) splits() bool {
	spec, status, f := m.release.Spec.Traffic, m.Status.Traffic, m.facts
	switch {
	case spec == nil, f.Missing:
		return false
	case status == nil:
		started := m.Status.RollingState == v1alpha1.Initializing || m.Status.RollingState == v1alpha1.RollingInBatches
		// Whether a route is fit for a split shows only once it has its manifest.
		sound := m.routeWritten() && m.routeFailure()+f.Route.Pending == ""
		return started && m.canSplit() && f.Held && !m.goesBack() && sound && f.Pods.Stable.Ready+f.Pods.Superseded.Ready > 0
	case status.HTTPRoute != spec.HTTPRoute || status.Service != spec.Service:
		return false
	case f.Route.Unfit != "" && f.Route.Split == nil:
		// An unfit route that has lost its split does not get it back, so nothing may wait for that.
		return false
	case m.goesBack():
		others := f.Pods.Updated.Size + f.Pods.Superseded.Size + f.Pods.Updated.Live + f.Pods.Superseded.Live
		return len(status.Groups) > 0 && m.overlaps() && (others > 0 || f.Route.Lingering)
	default:
		// A newer revision that has no use for the split inherits it all the same, until it is about to move pods.
		moves := m.awaitsRoute || m.Status.BatchRollingState != ""
		return m.canSplit() || m.Status.RolloutStrategy == "" || len(status.Groups) > 0 && !moves
	}
}

// routeHas reports whether the route holds the shares that the status does.
func (m *machine) routeHas() bool {
	route := m.facts.Route
	return route.Intact && equality.Semantic.DeepEqual(route.Split, m.split())
}

// drained reports whether no request can still follow earlier shares, and otherwise asks to be woken then.
func (m *machine) drained() bool {
	accepted := m.Status.Traffic.AcceptedTime
	return !m.facts.Route.Routes || m.routeHas() && accepted != nil && m.reached(accepted.Add(m.drainDelay()))
}

// noteAcceptance starts the drain delay. On the way back any verdict will do, since no better route is to come.
func (m *machine) noteAcceptance() {
	status, route := m.Status.Traffic, m.facts.Route
	switch {
	case !m.routeHas():
		status.AcceptedTime = nil
	case status.AcceptedTime == nil && route.Observed && (route.Pending == "" && !route.Rejected || m.goesBack() || len(status.Groups) == 0):
		status.AcceptedTime = m.microNow()
		m.reached(m.now.Add(max(atOnce, m.drainDelay())))
	}
}

// routeRestored reports whether the routes are as their author wrote them, and the release's Services are gone.
func (m *machine) routeRestored() bool { return m.Status.Traffic == nil && len(m.writable()) == 0 }

// routeReady reports whether the first updated pod may start without getting traffic that is not meant for it.
func (m *machine) routeReady() bool {
	switch f := m.facts; {
	case !m.routeWritten():
		return false
	case !m.canSplit():
		return m.Status.Traffic == nil && m.routeTrouble() == ""
	case m.routeFailure() != "":
		return false
	case m.Status.Traffic == nil:
		return f.Route.Pending == "" && f.Pods.Stable.Ready+f.Pods.Superseded.Ready == 0
	default:
		return len(m.Status.Traffic.Groups) > 0 && m.drained()
	}
}

// routeTrouble says what is wrong with the route, if the release depends on it.
func (m *machine) routeTrouble() string {
	switch route := m.facts.Route; {
	case !m.canSplit() && m.Status.Traffic == nil && m.routeWritten() && !m.changesRoute():
		return ""
	case m.routeFailure() != "":
		return "the route has failed: " + m.routeFailure()
	case route.Pending != "" && (m.Status.Traffic == nil || m.Status.Traffic.AcceptedTime == nil):
		return "the route is pending: " + route.Pending
	default:
		return ""
	}
}

// trafficNote words the shares and what they wait for, for the end of a message.
func (m *machine) trafficNote() string {
	status, note := m.Status.Traffic, ""
	if status != nil && len(status.Groups) > 0 && m.facts.ChangesPods {
		note = fmt.Sprintf("; %d%% of traffic", m.updatedShare())
	}
	if trouble := m.routeTrouble(); trouble != "" {
		note += "; " + trouble
	}
	return note
}

// deadlineReason blames the route for a missed deadline, if it is in trouble.
func (m *machine) deadlineReason() string {
	if m.routeTrouble() != "" {
		return v1alpha1.ReasonRouteFailed
	}
	return v1alpha1.ReasonProgressDeadlineExceeded
}

// steerRoute ends a step: it moves the shares, holds the step's move to what they allow, and orders the route.
func (m *machine) steerRoute() {
	order := traffic.Order{Label: m.facts.RevisionLabel}
	m.orderManifests(&order)
	m.warn()
	splits := m.splits()
	if spec := m.release.Spec.Traffic; splits && m.Status.Traffic == nil {
		m.Status.Traffic = &v1alpha1.TrafficStatus{HTTPRoute: spec.HTTPRoute, Service: spec.Service}
	}
	status := m.Status.Traffic
	if m.routeTrouble() != "" && m.underWay() {
		m.reached(m.now.Add(4 * routePoll))
	}
	if status == nil {
		return
	}

	if m.Route = &order; m.facts.Route.Lingering {
		m.reached(m.now.Add(routePoll))
	}
	if splits {
		tagged := m.tagged()
		if m.shareOut(); !maps.Equal(tagged, m.tagged()) {
			// A ClusterLocal tag changes nothing in the route, but its callers need as long to follow.
			status.AcceptedTime = nil
		}
		order.Services = m.services()
	} else {
		status.Groups = nil
	}
	m.noteAcceptance()
	if splits {
		m.followRoutes()
	}
	m.holdMove()
	// A Service goes only once no request can reach it.
	order.Split, order.Prune = m.split(), m.drained()
	if !splits && order.Prune && m.facts.Route.Split == nil {
		if m.reached(m.now.Add(atOnce)); len(m.facts.Route.Endpoints) == 0 {
			m.Status.Traffic = nil
		}
	}
}

// followRoutes takes a route into the split as soon as the spec names it, and lets one go once it has drained. The
// others stay split meanwhile.
func (m *machine) followRoutes() {
	status, wanted := m.Status.Traffic, m.release.Spec.Traffic.AdditionalHTTPRoutes
	routes := sets.New(wanted...)
	if !m.routeHas() || !m.drained() {
		routes.Insert(status.AdditionalHTTPRoutes...)
	}
	status.AdditionalHTTPRoutes = slices.Sorted(maps.Keys(routes))
}

// tagged returns the revision of each tag.
func (m *machine) tagged() map[string]string {
	revisions := map[string]string{}
	for _, group := range m.Status.Traffic.Groups {
		if group.Tag != "" {
			revisions[group.Tag] = traffic.Largest(group)
		}
	}
	return revisions
}

// services returns one for each revision that has pods or a share, and one for each tag.
func (m *machine) services() map[string]string {
	status, services := m.Status.Traffic, map[string]string{}
	for name, revision := range m.revisions() {
		if services[traffic.RevisionService(status.Service, name)] = name; revision.ready > 0 && !revision.serves {
			m.reached(m.now.Add(routePoll))
		}
	}
	for _, group := range status.Groups {
		for _, revision := range group.Revisions {
			name := traffic.RevisionService(status.Service, revision.Name)
			if group.Tag != "" {
				name = traffic.TagService(status.Service, group.Tag)
			}
			services[name] = cmp.Or(services[name], revision.Name)
		}
	}
	return services
}

// waiting says what the release waits for. A route that has failed stalls it, until someone mends that or the deadline
// passes: the route can arrive just after the release that names it.
func (m *machine) waiting(message string) {
	if m.routeFailure() != "" && m.routeTrouble() != "" {
		m.say(v1alpha1.ConditionStalled, v1alpha1.ReasonRouteFailed, m.withTrouble(message))
	} else {
		m.progressing(message)
	}
}
