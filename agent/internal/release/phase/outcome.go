// Package phase decides what a release does in each of its states. A phase is a value with only the inputs that it needs. Its Step
// notes the release's progress in the status that is being drafted, and returns an Outcome: what to say, what the pods should do,
// or why the release fails. No phase acts on the traffic or sets a condition.
package phase

import (
	"slices"
	"strings"

	"github.com/fleetwave/fleetwave/agent/internal/podlabel"
	"github.com/fleetwave/fleetwave/agent/internal/release/gates"
	"github.com/fleetwave/fleetwave/agent/internal/release/routing"
	"github.com/fleetwave/fleetwave/agent/internal/release/timer"
	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// Outcome is what a phase has decided.
type Outcome struct {
	Report Report
	// Failure ends the release. Fail turns it into the outcome that follows.
	Failure *Failure
	// Wanted is what the pods should do, if the traffic permits.
	Wanted  workload.Action
	Labels  []podlabel.Patch
	Notices []gates.Call
	// Advanced is true if the release entered another state.
	Advanced bool
	// AwaitsRoute is true if nothing else keeps the first batch from starting.
	AwaitsRoute bool
	// Deletable is true once a release that is being deleted has nothing left to undo.
	Deletable bool
}

// Report is what the status is to say.
type Report struct {
	// Condition is the type of the one that is true.
	Condition, Reason, Message string
	// WithRefusal adds the error that keeps the release from moving, if there is one.
	WithRefusal bool
}

// Text returns the message, given the error of the last action and the traffic's warnings.
func (r Report) Text(refused string, warnings []string) string {
	message := r.Message
	if r.WithRefusal {
		message = withRefusal(message, refused)
	}
	return strings.Join(slices.Concat([]string{message}, warnings), "; ")
}

func withRefusal(message, refused string) string {
	if refused == "" {
		return message
	}
	return message + "; " + refused
}

// Then adds what was decided next in the same step. That has the last word.
func (o Outcome) Then(next Outcome) Outcome {
	if next.Report.Condition != "" {
		o.Report = next.Report
	}
	if next.Failure != nil {
		o.Failure = next.Failure
	}
	if next.Wanted.Verb != workload.VerbNone {
		o.Wanted = next.Wanted
	}
	o.Labels = slices.Concat(o.Labels, next.Labels)
	o.Notices = slices.Concat(o.Notices, next.Notices)
	o.Advanced = o.Advanced || next.Advanced
	o.AwaitsRoute = o.AwaitsRoute || next.AwaitsRoute
	o.Deletable = o.Deletable || next.Deletable
	return o
}

func (o Outcome) withRefusal() Outcome {
	o.Report.WithRefusal = true
	return o
}

func reconciling(reason, message string) Outcome {
	return Outcome{Report: Report{Condition: v1alpha1.ConditionReconciling, Reason: reason, Message: message}}
}

func stalled(reason, message string) Outcome {
	return Outcome{Report: Report{Condition: v1alpha1.ConditionStalled, Reason: reason, Message: message}}
}

func progressing(message string) Outcome {
	return reconciling(v1alpha1.ReasonProgressing, message).withRefusal()
}

// waiting says what the release waits for. A route that has failed stalls it, until someone mends that or the deadline
// passes: the route can arrive just after the release that names it.
func waiting(routes routing.Routes, message string) Outcome {
	if routes.Failed() && routes.Troubled() {
		return stalled(v1alpha1.ReasonRouteFailed, message).withRefusal()
	}
	return progressing(message)
}

// enter moves to another state, which counts as progress.
func enter(status *v1alpha1.BatchReleaseStatus, deadline *timer.Deadline, state v1alpha1.RollingState, message string) Outcome {
	status.RollingState = state
	deadline.Progressed()
	return progressing(message).Then(Outcome{Advanced: true})
}

// paused stops the clocks and says so.
func paused(deadline *timer.Deadline, board *gates.Board, where string) Outcome {
	deadline.Suspend()
	board.Suspend()
	return reconciling(v1alpha1.ReasonPaused, "paused "+where+", until it is resumed")
}

// EndNotices tells the finalize gates that a release is over, if it had begun.
func EndNotices(status *v1alpha1.BatchReleaseStatus, g gates.Gates) Outcome {
	if status.RolloutStrategy == "" {
		return Outcome{}
	}
	return Outcome{Notices: g.EndNotices()}
}
