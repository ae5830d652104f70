package fleet

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/wording"
)

// A removal of more clusters than this, and of more than a third of the fleet, is more likely a mistake than a wish.
const massRemoval = 3

// removal is what becomes of the clusters that have left.
type removal struct {
	// due has those whose works are deleted now.
	due sets.Set[string]
	// confirmedTime is the status's. Those that had left by then need no confirmation.
	confirmedTime *metav1.MicroTime
	// unconfirmed is how many keep their works until an operator confirms that number.
	unconfirmed int
	// confirmedNow is true if an operator just has.
	confirmedNow bool
	wakeAt       []time.Time
	remarks      []wording.Remark
}

// planRemovals removes the clusters that are through their grace period. It notes in their records when that began.
func planRemovals(s situation, holds holds, members members) removal {
	a := s.attempt
	r := removal{due: sets.New[string](), confirmedTime: s.facts.Rollout.Status.RemovalConfirmedTime.DeepCopy()}
	if !holds.membershipKnown() {
		return r
	}
	leavers, works := noteLeavers(members, a.now)
	waiting := len(slices.DeleteFunc(slices.Clone(leavers), r.confirmed))
	switch why := looksLikeAMistake(a.stages, waiting, works); {
	case why == "":
	case a.wishes.removalCount == waiting:
		r.confirmedTime = &metav1.MicroTime{Time: a.now.Truncate(time.Microsecond)}
		r.confirmedNow = true
	default:
		r.unconfirmed = waiting
		r.remarks = []wording.Remark{{Text: why + "; if that is meant", Next: a.suggest(v1alpha1.ActionConfirmRemoval, strconv.Itoa(waiting))}}
	}

	halted := len(holds.ofKind(v1alpha1.HoldHalted)) > 0
	for _, m := range leavers {
		graceEnds := m.record.LeftAt.Add(s.facts.RemovalGrace)
		switch {
		case r.confirmedNow:
			// The confirmation is stored first. Otherwise a request could be refused after it had deleted the works.
		case m.inFlight(), r.keeps(m), !holds.allow(a, m, removals):
		case halted && a.failedOn(m):
			// Its failure would go with its work, and the status could no longer say where the attempt failed.
		case a.now.Before(graceEnds):
			r.wakeAt = append(r.wakeAt, graceEnds)
		default:
			r.due.Insert(m.name)
		}
	}
	return r
}

func noteLeavers(all members, now time.Time) (leavers members, works int) {
	for _, m := range all {
		if m.record == nil {
			continue
		}
		works++
		if !m.left() {
			m.record.LeftAt = time.Time{}
			continue
		}
		if m.record.LeftAt.IsZero() {
			m.record.LeftAt = now
		}
		leavers = append(leavers, m)
	}
	return leavers, works
}

func (r removal) confirmed(m *member) bool {
	return r.confirmedTime != nil && !m.record.LeftAt.Truncate(time.Microsecond).After(r.confirmedTime.Time)
}

// keeps reports whether a leaver waits for an operator.
func (r removal) keeps(m *member) bool { return r.unconfirmed > 0 && !r.confirmed(m) }

// looksLikeAMistake says why a removal should wait for an operator, or returns "".
func looksLikeAMistake(stages []Stage, leavers, works int) string {
	// A record has only the stage at dispatch, so any empty Placement may be the one that lost a leaver.
	empty := slices.IndexFunc(stages, func(stage Stage) bool { return !stage.AllowEmpty && selectsNothing(stage) })
	switch {
	case leavers > massRemoval && 3*leavers > works:
		return fmt.Sprintf("%d of %d clusters left at once, so none is removed", leavers, works)
	case leavers > 0 && (empty >= 0 || leavers == works):
		return fmt.Sprintf("Placement %s selects no cluster, so none that left is removed", stages[max(0, empty)].Name)
	default:
		return ""
	}
}

func selectsNothing(stage Stage) bool {
	for _, clusters := range stage.Decisions {
		if len(clusters) > 0 {
			return false
		}
	}
	return true
}
