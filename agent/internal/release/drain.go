package release

import (
	"maps"
	"slices"

	"github.com/fleetwave/fleetwave/agent/internal/traffic"
	"github.com/fleetwave/fleetwave/agent/internal/workload"
)

var roles = []workload.Role{workload.Superseded, workload.Stable, workload.Updated}

// wantedSizes returns where the step's move leads. For a controller that swaps pods by itself, that includes the old
// pods which it will remove for the new.
func (m *machine) wantedSizes() (workload.Sizes, bool) {
	move := m.Action.Move
	if m.removesFirst() {
		other := workload.Stable
		if move.Back || move.To.Stable > m.facts.Pods.Stable.Size {
			other = workload.Updated
		}
		for _, role := range []workload.Role{workload.Superseded, other} {
			size := move.To.Of(role)
			*size -= min(*size, max(0, move.To.Sum()-m.facts.Size))
		}
	}
	return move.To, m.Action.Verb == Move
}

// retire takes the share from a revision whose last Ready pod the move may remove.
func (m *machine) retire() {
	to, moves := m.wantedSizes()
	status := m.Status.Traffic
	if !moves || !m.atCap() {
		return
	}
	revisions := m.revisions()
	for _, name := range slices.Sorted(maps.Keys(revisions)) {
		r := revisions[name]
		// The stable revision is the last of the older ones to go.
		if r.ready != 1 || *to.Of(r.role) >= m.facts.PodsOf(r.role).Ready || r.role == workload.Stable && m.facts.Pods.Superseded.Ready > 0 {
			continue
		}
		// Two superseded revisions must not pass a share back and forth.
		if heir := m.heir(name, false); revisions[heir].role != r.role || revisions[heir].ready > 1 || heir < name {
			status.Groups[0] = traffic.Lower(status.Groups[0], name, 0, heir)
		}
	}
}

// spare returns how many Ready pods of a role may go. None may until the shares have followed the pods and drained,
// and never the last of a revision that has traffic, whichever of the role's pods the controller picks.
func (m *machine) spare(role workload.Role) int32 {
	status, spare := m.Status.Traffic, m.facts.PodsOf(role).Ready
	if !m.facts.Route.Routes && m.goesBack() || len(status.Groups) == 0 && m.drained() && !m.splits() {
		return spare
	}
	if !m.atCap() && m.Status.Failure == nil || !m.drained() {
		return 0
	}
	for name, r := range m.revisions() {
		if r.role == role && r.ready > 0 && slices.ContainsFunc(status.Groups, func(g traffic.Group) bool { return traffic.Share(g, name) > 0 }) {
			spare = min(spare, r.ready-1)
		}
	}
	return spare
}

// holdMove cuts the step's move down to what the route allows. Growth that needed the room waits too.
func (m *machine) holdMove() {
	to, moves := m.wantedSizes()
	if !moves {
		return
	}
	now, ceiling := m.facts.Sizes(), m.Action.Move.Ceiling
	if m.removesFirst() {
		ceiling = m.facts.Size
	}
	for _, role := range roles {
		*to.Of(role) = max(*to.Of(role), m.facts.PodsOf(role).Ready-m.spare(role))
	}
	for _, role := range slices.Backward(roles) {
		size := to.Of(role)
		*size -= max(0, min(*size-*now.Of(role), to.Sum()-ceiling))
	}
	if m.routeFailure() != "" && !m.goesBack() {
		to.Updated = min(to.Updated, now.Updated)
	}
	m.Action.Move.To = to
}
