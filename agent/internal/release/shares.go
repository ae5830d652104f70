package release

import (
	"maps"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/fleetwave/fleetwave/agent/internal/traffic"
	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/pkg/batch"
)

var roleNames = map[workload.Role]v1alpha1.RevisionRole{
	workload.Updated: v1alpha1.RevisionLatest, workload.Stable: v1alpha1.RevisionStable, workload.Superseded: v1alpha1.RevisionSuperseded,
}

// revision is the live pods of one template.
type revision struct {
	role  workload.Role
	ready int32
	// serves is true if its Service has a ready endpoint too. Only then may its share rise.
	serves bool
}

func (m *machine) revisions() map[string]revision {
	revisions := map[string]revision{}
	for _, pod := range m.facts.Members {
		name := pod.Labels[m.facts.RevisionLabel]
		r := revisions[name]
		if r.role = pod.Role; pod.Ready {
			r.ready++
		}
		revisions[name] = r
	}
	for name, r := range revisions {
		r.serves = r.ready > 0 && m.facts.Route.Endpoints[traffic.RevisionService(m.Status.Traffic.Service, name)] > 0
		revisions[name] = r
	}
	return revisions
}

// serving returns the revision of a role that has the most Ready pods, or "" if none serves.
func (m *machine) serving(role workload.Role) (best string) {
	revisions := m.revisions()
	for _, name := range slices.Sorted(maps.Keys(revisions)) {
		if r := revisions[name]; r.role == role && r.serves && (best == "" || r.ready > revisions[best].ready) {
			best = name
		}
	}
	return best
}

func (m *machine) updatedShare() (share int32) {
	for name, r := range m.revisions() {
		if r.role == workload.Updated {
			share += traffic.Share(m.Status.Traffic.Groups[0], name)
		}
	}
	return share
}

// removesFirst is true where an old pod goes before its replacement's share can rise.
func (m *machine) removesFirst() bool {
	pace := m.facts.Desired.Pace
	if m.goesBack() {
		pace = m.facts.Stable.Pace
	}
	return pace.Strategy != v1alpha1.IncreaseFirst || pace.Swaps
}

// batchCap returns the most that a batch lets the updated revision have.
func (m *machine) batchCap(batches []batch.Batch, index int32) int32 {
	return ptr.Deref(batch.Spec(m.plan, index).TrafficPercent, int32(100*int64(batches[index].Total)/int64(max(1, m.facts.Size))))
}

// caps returns the most that the open batch lets the updated revision have, and the part of that which its pods back.
func (m *machine) caps() (allowed, backed int32) {
	state := m.Status.RollingState
	if state != v1alpha1.RollingInBatches && state != v1alpha1.Finalising {
		// Before the batches, and under Hold, it keeps what it has.
		return m.updatedShare(), m.updatedShare()
	}
	batches, ready := m.batches(), m.facts.Pods.Updated.Available
	last := min(m.Status.CurrentBatch, int32(len(batches))-1)
	if m.Status.BatchRollingState == v1alpha1.BatchInitializing {
		last--
	}
	if last < 0 {
		return m.updatedShare(), m.updatedShare()
	}
	allowed = m.batchCap(batches, last)
	for i, b := range batches[:last+1] {
		if ready > 0 && b.Total > 0 {
			backed = max(backed, int32(int64(m.batchCap(batches, int32(i)))*int64(min(b.Total, ready+b.MaxUnavailable))/int64(b.Total)))
		}
	}
	return allowed, min(allowed, backed)
}

// atCap reports whether the updated revision has all the traffic that it may have now, and the route has followed.
func (m *machine) atCap() bool {
	if m.Status.Traffic == nil {
		return m.routeTrouble() == ""
	}
	if len(m.Status.Traffic.Groups) == 0 || !m.drained() {
		return false
	}
	_, backed := m.caps()
	return m.goesBack() || m.routeFailure() == "" && m.updatedShare() >= backed
}

// belowCap reports whether the updated revision lacks traffic that its batch should have, as after an edit to the plan.
func (m *machine) belowCap() bool {
	if !m.canSplit() {
		return false
	}
	if status := m.Status.Traffic; status == nil || len(status.Groups) == 0 || m.routeFailure() != "" {
		return m.routeFailure() != ""
	}
	_, backed := m.caps()
	return m.updatedShare() < backed
}

// trafficMoves reports whether the release only waits for a timer of the route's, during which its deadline stops.
func (m *machine) trafficMoves() bool {
	status := m.Status.Traffic
	if status == nil || status.AcceptedTime == nil || !m.routeHas() || m.routeFailure() != "" {
		return false
	}
	return !m.drained() || len(status.Groups) > 0 && status.Groups[0].NextStepTime != nil
}

// shareOut moves the shares as far as the pods, the batch and the time allow.
func (m *machine) shareOut() {
	status := m.Status.Traffic
	if len(status.Groups) == 0 || !traffic.Groups(status.Groups).Valid() {
		if status.Groups = m.sharesByPods(); status.Groups == nil {
			return
		}
	}
	// What a revision cannot serve goes to one that can, before all else.
	group, revisions := status.Groups[0], m.revisions()
	for _, share := range group.Revisions {
		if revisions[share.Name].ready == 0 {
			group = traffic.Lower(group, share.Name, 0, m.heir(share.Name, true))
		}
	}
	status.Groups[0] = group
	if stable := m.serving(workload.Stable); !m.goesBack() {
		group = m.advance(group)
	} else if stable != "" {
		group = traffic.Raise(group, stable, 100*min(m.facts.Pods.Stable.Available, m.facts.Size)/max(1, m.facts.Size))
		group = traffic.Group{Name: group.Name, Percent: group.Percent, Revisions: group.Revisions}
	}
	status.Groups[0] = group
	m.retire()
	m.tag()
}

// sharesByPods returns the split that the user's own Service gives, once every revision's Service can do as much.
func (m *machine) sharesByPods() []traffic.Group {
	revisions := m.revisions()
	names := slices.Sorted(maps.Keys(revisions))
	slices.SortStableFunc(names, func(a, b string) int { return age(revisions[b].role) - age(revisions[a].role) })
	var group traffic.Group
	total := m.facts.Pods.Stable.Ready + m.facts.Pods.Updated.Ready + m.facts.Pods.Superseded.Ready
	for _, name := range names {
		switch r := revisions[name]; {
		case r.ready == 0:
		case !r.serves:
			return nil
		case group.Percent == 0:
			group = traffic.Whole(m.Status.Traffic.Service, "", name)
		default:
			group = traffic.Lower(traffic.Raise(group, name, 1), group.Revisions[0].Name, group.Revisions[0].Percent-100*r.ready/max(total, r.ready), name)
		}
	}
	if group.Percent == 0 {
		return nil
	}
	return []traffic.Group{group}
}

func age(role workload.Role) int {
	return map[workload.Role]int{workload.Stable: 2, workload.Superseded: 1}[role]
}

// heir returns the revision that takes over another's share, or "" if none can. In need, the new one may exceed its
// cap, unless that is 0.
func (m *machine) heir(of string, inNeed bool) string {
	for _, role := range []workload.Role{workload.Stable, workload.Superseded} {
		if name := m.serving(role); name != "" && name != of && (inNeed || m.revisions()[of].role != workload.Stable) {
			return name
		}
	}
	if allowed, _ := m.caps(); inNeed && (allowed > 0 || m.Status.Failure != nil) || allowed == 100 && !m.goesBack() {
		return m.serving(workload.Updated)
	}
	return ""
}

// advance takes the updated revision toward its cap.
func (m *machine) advance(group traffic.Group) traffic.Group {
	updated := m.serving(workload.Updated)
	allowed, backed := m.caps()
	share := traffic.Share(group, updated)
	// Once the older revisions have given up all their traffic, they are on their way out, and get none back for a dip.
	if share > allowed || share > backed && share < 100 {
		group = traffic.Lower(group, updated, backed, m.heir(updated, false))
	}
	rising := updated != "" && share < backed && !m.plan.Paused && !m.gates.Doubtful() && m.routeFailure() == ""
	if !rising {
		group.NextStepTime = nil
		return group
	}
	// No step outruns the gateway.
	if m.Status.Traffic.AcceptedTime == nil || !m.routeHas() {
		return group
	}

	var duration time.Duration
	if d := m.release.Spec.Traffic.RolloutDuration; d != nil && !m.promoted() {
		duration = d.Duration
	}
	if newest := group.Revisions[len(group.Revisions)-1].Name == updated; newest && group.NextStepTime == nil {
		if group.StepPercent > 0 {
			// It has waited at a cap, and that time does not count.
			group.NextStepTime = &metav1.MicroTime{Time: m.microNow().Add(group.StepInterval.Duration)}
		} else if group.StartTime != nil && m.now.Sub(group.StartTime.Time) > duration/2 {
			group.StartTime = m.microNow()
		}
	}
	proposed, wakeAt := traffic.Groups{group}.ObserveReady(duration, m.now).Step(traffic.Groups{traffic.Whole(group.Name, "", updated)}, duration, m.now)
	m.reached(wakeAt)
	next := traffic.Raise(group, updated, min(backed, traffic.Share(proposed[0], updated)))
	if len(next.Revisions) > 1 {
		proposed[0].Revisions = next.Revisions
		next = proposed[0]
	}
	return next
}

// tag gives each tag its revision, and each share its role.
func (m *machine) tag() {
	status, revisions := m.Status.Traffic, m.revisions()
	untagged := status.Groups[0]
	status.Groups = status.Groups[:1]
	for _, tag := range m.tags() {
		name := m.serving(workload.Updated)
		if tag.Revision == v1alpha1.RevisionStable || m.goesBack() {
			// A stable revision that is about to lose its last pod gives up its tags with its traffic.
			if name = m.serving(workload.Stable); !m.goesBack() && traffic.Share(untagged, name) == 0 && m.Status.AllowedReplicas >= m.facts.Size {
				name = ""
			}
		}
		if name == "" {
			name = traffic.Largest(untagged)
		}
		status.Groups = append(status.Groups, traffic.Whole(untagged.Name, tag.Name, name))
	}
	for _, group := range status.Groups {
		for i, share := range group.Revisions {
			group.Revisions[i].Role = roleNames[revisions[share.Name].role]
		}
	}
}
