package part

import (
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"

	"github.com/fleetwave/fleetwave/hub/internal/render"
)

// Wait is why a cluster has not been sent all of its goal. It is stored in the record, so later builds must read it.
type Wait string

// The first that applies is the one that is told of.
const (
	ForDeletion    Wait = "deletion"
	ForMove        Wait = "move"
	ForFoundations Wait = "foundations"
	ForObjects     Wait = "objects"
	ForPods        Wait = "pods"
	ForResume      Wait = "resume"
	// ForRevision is for a caller whose goal is only what the parts have, while they lack some of the revision.
	ForRevision Wait = "revision"
)

var waitOrder = []Wait{ForDeletion, ForMove, ForFoundations, ForObjects, ForPods, ForResume, ForRevision, ""}

// Pace says how a cluster may go on.
type Pace struct {
	// Halted sends it no further pods, and Suspended no further object at all.
	Halted, Suspended bool
	// Back is for a revert or a rollback, which goes on past an object that the cluster refuses. If the cluster is Unreachable too, it
	// waits for nothing, so that what is withdrawn is gone from the works before the cluster can read them.
	Back, Unreachable bool
	// Superseded is true if the releases that it has are of a revision that it did not finish.
	Superseded bool
	// Lenient lets pods go ahead of the objects that one of the application's own webhooks has to see, once those have been tried.
	Lenient bool
}

func (p Pace) hurries() bool { return p.Back && p.Unreachable }

// afterPods is the tier of a new webhook configuration that would keep its own server from being made.
const afterPods = render.Pods + 1

func (p *planner) tierOf(want *render.Piece) render.Tier {
	if want.Key.Group == admissionv1.GroupName && len(p.places[want.Key]) == 0 && p.goal.webhooks().barsItsServer(want) {
		return afterPods
	}
	return want.Tier
}

// findOpenTier returns the first of which the cluster has not applied all. No later one may be sent.
func (p *planner) findOpenTier() render.Tier {
	open := afterPods
	if p.pace.hurries() || len(p.goal.pieces) == 0 {
		return open
	}
	// Beside those that lead are the objects of an earlier revision, which may be broken.
	leads := p.goal.pieces[0].Leading
	var refused []*place
	for _, want := range p.goal.pieces {
		at, tier := p.home(want.Key), p.tierOf(want)
		switch {
		case want.Kept, leads && !want.Leading, tier >= open:
		case p.pace.Back && (p.doomed.Has(want.Key) || at != nil && at.part.ignored()):
		case at == nil, !at.is(want), !at.part.seen():
			open = tier
		case p.pace.Back, at.applied():
		case tier < render.Pods && at.refused():
			refused = append(refused, at)
		default:
			open = tier
		}
	}
	for _, at := range refused {
		if at.piece.Tier < open && !p.needsPods(at) {
			open = at.piece.Tier
		}
	}
	if open > render.Others && len(refused) > 0 {
		// The webhook's server may be among the pods that are sent first, so that has to be remembered.
		p.pace.Lenient = true
	}
	return open
}

// needsPods reports whether an object may be refused only because a webhook's new pods have yet to be sent.
func (p *planner) needsPods(at *place) bool {
	resource := at.status.ResourceMeta
	return slices.ContainsFunc(p.goal.webhooks().serversFor(resource.Group, resource.Resource), func(server *render.Piece) bool {
		sent := p.home(server.Key)
		if sent == nil {
			// A new webhook comes after the CRDs and Namespaces, so it is not what refuses those.
			return at.piece.Tier != render.Foundations
		}
		return p.pace.Lenient || sent.piece.Template == nil || sent.piece.Template.Sum != server.Template.Sum
	})
}

// gate returns what a piece must wait for, or "". at is nil for one that no part has.
func (p *planner) gate(want *render.Piece, at *place) Wait {
	tier := p.tierOf(want)
	switch {
	case want.Kept:
		return ""
	case at != nil && want.Release != nil && at.piece.Release != nil && want.Release.Attempt == at.piece.Release.Attempt:
		// This is a pause, a resumption or a change of plan.
		return ""
	case at != nil && !writes(want) && !at.piece.Kept && !at.wasRefused():
		// This changes no object. One that was refused may not exist, and would be made.
		return ""
	case tier > p.open:
		return []Wait{ForFoundations, ForObjects, ForPods}[p.open]
	case (tier >= render.Pods && p.pace.Halted || p.pace.Suspended) && !p.pace.Back:
		return ForResume
	default:
		return ""
	}
}

func (p *planner) await(wait Wait) {
	if slices.Index(waitOrder, wait) < slices.Index(waitOrder, p.owed) {
		p.owed = wait
	}
}
