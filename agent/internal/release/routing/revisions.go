package routing

import (
	"maps"
	"slices"

	"github.com/fleetwave/fleetwave/agent/internal/traffic"
	"github.com/fleetwave/fleetwave/agent/internal/workload"
)

// revision is the live pods of one template.
type revision struct {
	role  workload.Role
	ready int32
	// serves is true if its Service has a ready endpoint too. Only then may its share rise.
	serves bool
}

// revisions are by the value of the label that tells them apart.
type revisions map[string]revision

// revisionsOf takes the user's Service, and the ready endpoints of the release's own.
func revisionsOf(f *workload.Facts, service string, endpoints map[string]int) revisions {
	all := revisions{}
	for _, pod := range f.Members {
		name := pod.Labels[f.RevisionLabel]
		r := all[name]
		r.role = pod.Role
		if pod.Ready {
			r.ready++
		}
		all[name] = r
	}
	for name, r := range all {
		r.serves = r.ready > 0 && endpoints[traffic.RevisionService(service, name)] > 0
		all[name] = r
	}
	return all
}

func (all revisions) names() []string { return slices.Sorted(maps.Keys(all)) }

// serving returns the revision of a role that has the most Ready pods, or "" if none serves.
func (all revisions) serving(role workload.Role) (best string) {
	for _, name := range all.names() {
		if r := all[name]; r.role == role && r.serves && (best == "" || r.ready > all[best].ready) {
			best = name
		}
	}
	return best
}

func (all revisions) updatedShare(group traffic.Group) (share int32) {
	for name, r := range all {
		if r.role == workload.Updated {
			share += traffic.Share(group, name)
		}
	}
	return share
}

// byPods returns the split that the user's own Service gives to so many Ready pods. It is nil until every revision's Service can
// do as much.
func (all revisions) byPods(service string, total int32) []traffic.Group {
	age := map[workload.Role]int{workload.Stable: 2, workload.Superseded: 1}
	names := all.names()
	slices.SortStableFunc(names, func(a, b string) int { return age[all[b].role] - age[all[a].role] })
	var group traffic.Group
	for _, name := range names {
		switch r := all[name]; {
		case r.ready == 0:
		case !r.serves:
			return nil
		case group.Percent == 0:
			group = traffic.Whole(service, "", name)
		default:
			oldest, share := group.Revisions[0], 100*r.ready/max(total, r.ready)
			group = traffic.Lower(traffic.Raise(group, name, 1), oldest.Name, oldest.Percent-share, name)
		}
	}
	if group.Percent == 0 {
		return nil
	}
	return []traffic.Group{group}
}
