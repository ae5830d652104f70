package work

import (
	"slices"
	"time"

	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/fleetwave/fleetwave/hub/internal/fleet"
	"github.com/fleetwave/fleetwave/hub/internal/render"
)

// sharingInterval is how often a cluster is checked for the end of a work that shares data with ours.
const sharingInterval = 5 * time.Minute

// Question asks for all the ManifestWorks of a cluster, to learn which objects with data have another owner. The hub
// caches only its own works, so a plan asks where it must: in a cluster that is new, and when due in one that had such
// an owner.
type Question struct {
	Cluster string
	content *render.Content
	layout  *layout
}

// Answer is what the works of a cluster say to a question.
type Answer struct {
	question Question
	known    bool
	shared   string
}

// Answer keeps none of the works. It may be called for several questions at once.
func (q Question) Answer(works []workv1.ManifestWork) Answer {
	others := slices.DeleteFunc(slices.Clone(works), func(work workv1.ManifestWork) bool { return q.layout.owns(&work) })
	return Answer{question: q, known: true, shared: q.content.SharedWith(others)}
}

// Unanswered is for a cluster whose works could not be listed. It starts nothing in this pass.
func (q Question) Unanswered() Answer { return Answer{question: q} }

// sharing has one pass's answers.
type sharing struct {
	composer *composer
	now      time.Time
	answers  map[Question]Answer
}

type lookKey struct{ cluster string }

// settle brings an order's list of shared objects up to date, and reports whether it can be carried out. If that takes a
// question, now or later, it tells the plan.
func (s *sharing) settle(order *fleet.Order, work *sent, plan *Plan) bool {
	if work != nil && work.state.Shared == "" || s.composer.deleteOption != nil {
		return true
	}
	view := s.composer.view
	lastLook := remember(view.memo, lookKey{order.Cluster}, func() *time.Time { return &time.Time{} })
	// An answer of this pass counts in each of its plans.
	due := lastLook.Equal(s.now) || s.now.Sub(*lastLook) >= sharingInterval
	if work != nil && !order.Start && !due {
		plan.Recheck(max(time.Second, sharingInterval-s.now.Sub(*lastLook)))
		return true
	}
	content := s.composer.content(order.Record.Variant)
	if content == nil || !content.HoldsData() {
		return true
	}
	question := Question{Cluster: order.Cluster, content: content, layout: &view.layout}
	answer, asked := s.answers[question]
	if !asked {
		plan.Questions = append(plan.Questions, question)
		return false
	}
	*lastLook = s.now
	if !answer.known {
		// What is known of a work that only changes will do, and its revert must not wait.
		return work != nil && !order.Start
	}
	order.Changed = order.Changed || answer.shared != order.Record.Shared
	order.Record.Shared = answer.shared
	if answer.shared != "" {
		plan.Recheck(sharingInterval)
	}
	return true
}
