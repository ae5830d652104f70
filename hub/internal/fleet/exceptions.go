package fleet

import (
	"fmt"
	"strings"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// namedInMessage leaves room in a message for the cause and the way on.
const namedInMessage = 3

// noteRollbackOutcome ends a rollback once each cluster is back, or is an exception that the status names.
func (p *planner) noteRollbackOutcome() {
	p.Status.Outcome, p.Status.NotRolledBack = "", nil
	if !p.wavesDone() {
		return
	}
	var exceptions v1alpha1.NotRolledBack
	for _, m := range p.members {
		if p.isBack(m) {
			continue
		}
		reason := p.exception(m)
		if reason == "" {
			return
		}
		exceptions.Total++
		if len(exceptions.Clusters) < maxDetails {
			exceptions.Clusters = append(exceptions.Clusters, v1alpha1.RollbackException{Name: m.name, Reason: reason})
		}
	}
	p.Status.Outcome = v1alpha1.OutcomeRolledBack
	if exceptions.Total > 0 {
		p.Status.NotRolledBack = &exceptions
	}
}

// isBack reports whether a cluster is known to run nothing that the rollback withdraws.
func (p *planner) isBack(m *member) bool {
	if p.onAttempt(m) {
		return m.finished
	}
	return m.Unusable == "" && !p.touched(m)
}

// exception says why a rollback does not wait for a cluster that is not back, or returns "" if it does.
func (p *planner) exception(m *member) v1alpha1.RollbackExceptionReason {
	switch sent := p.onAttempt(m); {
	case m.skipped:
		return v1alpha1.ExceptionSkipped
	case !sent && !p.returns(m):
		return v1alpha1.ExceptionNoBaseline
	case !m.Reachable && (!sent || m.record.Install):
		return v1alpha1.ExceptionUnreachable
	case sent && m.record.Failure != "":
		return v1alpha1.ExceptionFailed
	default:
		return ""
	}
}

// notBack words the exceptions, as in "; not back: a (Unreachable), b (NoBaseline)".
func notBack(exceptions *v1alpha1.NotRolledBack) string {
	if exceptions == nil {
		return ""
	}
	var names []string
	for _, c := range exceptions.Clusters[:min(len(exceptions.Clusters), namedInMessage)] {
		names = append(names, fmt.Sprintf("%s (%s)", c.Name, c.Reason))
	}
	if more := int(exceptions.Total) - len(names); more > 0 {
		names = append(names, fmt.Sprintf("and %d more", more))
	}
	return "; not back: " + strings.Join(names, ", ")
}
