package routing

import (
	"maps"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetwave/fleetwave/agent/internal/release/pods"
	"github.com/fleetwave/fleetwave/agent/internal/traffic"
	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

var roleNames = map[workload.Role]v1alpha1.RevisionRole{
	workload.Updated: v1alpha1.RevisionLatest, workload.Stable: v1alpha1.RevisionStable, workload.Superseded: v1alpha1.RevisionSuperseded,
}

// sharing moves the shares in the step's own copy of the status. Its first group is the untagged traffic.
type sharing struct {
	routes    Routes
	revisions revisions
	demand    Demand
}

func (s sharing) shareOut() {
	status, f := s.routes.Status, s.routes.Workload
	before := tagged(status.Groups)
	if len(status.Groups) == 0 || !traffic.Groups(status.Groups).Valid() {
		status.Groups = s.revisions.byPods(status.Service, olderReady(f)+f.Pods.Updated.Ready)
	}
	if len(status.Groups) > 0 {
		status.Groups[0] = s.rescued(status.Groups[0])
		if s.routes.Course.GoesBack {
			status.Groups[0] = s.retreated(status.Groups[0])
		} else {
			status.Groups[0] = s.advanced(status.Groups[0])
		}
		s.retire()
		status.Groups = s.withTags(status.Groups[0])
	}
	if !maps.Equal(before, tagged(status.Groups)) {
		// A ClusterLocal tag changes nothing in the route, but its callers need as long to follow.
		status.AcceptedTime = nil
	}
}

// tagged returns the revision of each tag.
func tagged(groups []traffic.Group) map[string]string {
	byTag := map[string]string{}
	for _, group := range groups {
		if group.Tag != "" {
			byTag[group.Tag] = traffic.Largest(group)
		}
	}
	return byTag
}

// caps returns the most that the updated revision may have, and the part of that which its pods back.
func (s sharing) caps() (allowed, backed int32) {
	return s.demand.Cap.given(s.revisions.updatedShare(s.routes.Status.Groups[0]))
}

// heir returns the revision that takes over another's share, or "" if none can. In need, the updated one may exceed its
// cap, unless that is 0.
func (s sharing) heir(of string, inNeed bool) string {
	for _, role := range []workload.Role{workload.Stable, workload.Superseded} {
		if name := s.revisions.serving(role); name != "" && name != of && (inNeed || s.revisions[of].role != workload.Stable) {
			return name
		}
	}
	allowed, _ := s.caps()
	if inNeed && (allowed > 0 || s.routes.Standing.Failed) || allowed == 100 && !s.routes.Course.GoesBack {
		return s.revisions.serving(workload.Updated)
	}
	return ""
}

// rescued gives what a revision cannot serve to one that can.
func (s sharing) rescued(group traffic.Group) traffic.Group {
	for _, share := range group.Revisions {
		if s.revisions[share.Name].ready == 0 {
			group = traffic.Lower(group, share.Name, 0, s.heir(share.Name, true))
		}
	}
	return group
}

// retreated gives the stable revision as much as its pods back, with no pace.
func (s sharing) retreated(group traffic.Group) traffic.Group {
	stable, f := s.revisions.serving(workload.Stable), s.routes.Workload
	if stable == "" {
		return group
	}
	group = traffic.Raise(group, stable, 100*min(f.Pods.Stable.Available, f.Size)/max(1, f.Size))
	return traffic.Group{Name: group.Name, Percent: group.Percent, Revisions: group.Revisions}
}

// advanced takes the updated revision toward its cap.
func (s sharing) advanced(group traffic.Group) traffic.Group {
	updated := s.revisions.serving(workload.Updated)
	allowed, backed := s.caps()
	share := traffic.Share(group, updated)
	// Once the older revisions have given up all their traffic, they are on their way out, and get none back for a dip.
	if share > allowed || share > backed && share < 100 {
		group = traffic.Lower(group, updated, backed, s.heir(updated, false))
	}
	rising := updated != "" && share < backed && !s.demand.NoRise && !s.routes.Failed()
	if !rising {
		group.NextStepTime = nil
		return group
	}
	// No step outruns the gateway.
	if s.routes.Status.AcceptedTime == nil || !s.routes.hasShares() {
		return group
	}
	return s.raised(group, updated, backed)
}

// raised takes one step of the rolloutDuration, if one is due, as far as a limit.
func (s sharing) raised(group traffic.Group, updated string, limit int32) traffic.Group {
	clock := s.routes.Clock
	var duration time.Duration
	if d := s.routes.Spec.RolloutDuration; d != nil && !s.routes.Standing.Promoted {
		duration = d.Duration
	}
	if newest := group.Revisions[len(group.Revisions)-1].Name == updated; newest && group.NextStepTime == nil {
		if group.StepPercent > 0 {
			// It has waited at a cap, and that time does not count.
			group.NextStepTime = &metav1.MicroTime{Time: clock.Stamp().Add(group.StepInterval.Duration)}
		} else if group.StartTime != nil && clock.Now.Sub(group.StartTime.Time) > duration/2 {
			group.StartTime = clock.Stamp()
		}
	}
	goal := traffic.Groups{traffic.Whole(group.Name, "", updated)}
	proposed, wakeAt := traffic.Groups{group}.ObserveReady(duration, clock.Now).Step(goal, duration, clock.Now)
	clock.WakeAt(wakeAt)
	next := traffic.Raise(group, updated, min(limit, traffic.Share(proposed[0], updated)))
	if len(next.Revisions) > 1 {
		proposed[0].Revisions = next.Revisions
		next = proposed[0]
	}
	return next
}

// retire takes the share from a revision whose last Ready pod the wanted move may remove.
func (s sharing) retire() {
	if s.demand.Wanted.Verb != workload.VerbMove || !s.routes.AtCap(s.demand.Cap) {
		return
	}
	status, f := s.routes.Status, s.routes.Workload
	to := pods.Destination(s.demand.Wanted.Move, s.routes.Course.RemovesFirst, f)
	for _, name := range s.revisions.names() {
		r := s.revisions[name]
		mayLoseLast := r.ready == 1 && *to.Of(r.role) < f.PodsOf(r.role).Ready
		// The stable revision is the last of the older ones to go.
		if !mayLoseLast || r.role == workload.Stable && f.Pods.Superseded.Ready > 0 {
			continue
		}
		// Two superseded revisions must not pass a share back and forth.
		if heir := s.heir(name, false); s.revisions[heir].role != r.role || s.revisions[heir].ready > 1 || heir < name {
			status.Groups[0] = traffic.Lower(status.Groups[0], name, 0, heir)
		}
	}
}

// withTags adds a group for each tag, and gives each share its role.
func (s sharing) withTags(untagged traffic.Group) []traffic.Group {
	groups := []traffic.Group{untagged}
	for _, tag := range s.routes.Spec.Tags {
		name := s.revisionFor(tag, untagged)
		if name == "" {
			name = traffic.Largest(untagged)
		}
		groups = append(groups, traffic.Whole(untagged.Name, tag.Name, name))
	}
	for _, group := range groups {
		for i, share := range group.Revisions {
			group.Revisions[i].Role = roleNames[s.revisions[share.Name].role]
		}
	}
	return groups
}

// revisionFor returns "" if the revision that a tag asks for cannot have it.
func (s sharing) revisionFor(tag v1alpha1.TrafficTag, untagged traffic.Group) string {
	switch stable := s.revisions.serving(workload.Stable); {
	case s.routes.Course.GoesBack:
		return stable
	case tag.Revision != v1alpha1.RevisionStable:
		return s.revisions.serving(workload.Updated)
	case traffic.Share(untagged, stable) == 0 && s.demand.ReplacesAll:
		// A stable revision that is about to lose its last pod gives up its tags with its traffic.
		return ""
	default:
		return stable
	}
}
