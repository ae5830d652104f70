package fleet

import (
	"cmp"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/pkg/condition"
)

const (
	// recentAnswers is how many the status keeps, and so how many answered requests stay.
	recentAnswers = 20
	// answerLifetime is how long an answered request stays in any case, so that its author can read it after a burst.
	answerLifetime = time.Minute
)

// waitingRequests returns those with no answer, in the order in which they are taken.
func (f Facts) waitingRequests() []*v1alpha1.RolloutRequest {
	var waiting []*v1alpha1.RolloutRequest
	for i := range f.Requests {
		request := &f.Requests[i]
		if request.Status.Result == "" && logged(f.Rollout.Status.Requests, request) == nil {
			waiting = append(waiting, request)
		}
	}
	urgency := func(request *v1alpha1.RolloutRequest) int {
		if request.Spec.Action == v1alpha1.ActionAbort && request.Spec.AttemptID == f.Rollout.Status.Attempt.ID {
			return 0
		}
		return 1
	}
	slices.SortFunc(waiting, func(a, b *v1alpha1.RolloutRequest) int {
		// A creation time has only seconds. A request that waits has not been written since, so its version tells the rest.
		return cmp.Or(
			cmp.Compare(urgency(a), urgency(b)),
			a.CreationTimestamp.Compare(b.CreationTimestamp.Time),
			cmp.Compare(len(a.ResourceVersion), len(b.ResourceVersion)),
			cmp.Compare(a.ResourceVersion, b.ResourceVersion),
		)
	})
	return waiting
}

// nextRequest returns the one to answer now, or nil. A pass takes only one, so that each finds what the last has done.
func (f Facts) nextRequest() *v1alpha1.RolloutRequest {
	waiting := f.waitingRequests()
	// A retry that would keep another request waiting is refused.
	if len(waiting) == 0 || len(waiting) == 1 && waiting[0].Spec.Action == v1alpha1.ActionRetry && f.defersRetry() {
		return nil
	}
	if log := f.Rollout.Status.Requests; log != nil && len(log.Recent) >= recentAnswers {
		// The oldest answer must reach its request before it leaves the log, or that request would be taken again.
		unanswered := func(r v1alpha1.RolloutRequest) bool { return r.UID == log.Recent[0].UID && r.Status.Result == "" }
		if slices.ContainsFunc(f.Requests, unanswered) {
			return nil
		}
	}
	return waiting[0]
}

// logged returns a request's entry, or nil.
func logged(log *v1alpha1.RequestLog, request *v1alpha1.RolloutRequest) *v1alpha1.AnsweredRequest {
	if log == nil {
		return nil
	}
	for i := range log.Recent {
		if log.Recent[i].UID == request.UID {
			return &log.Recent[i]
		}
	}
	return nil
}

// logAfter returns a copy of a log, with the answer to a request if that is not nil. The copy is never nil, which tells
// clients that this hub answers requests.
func logAfter(stored *v1alpha1.RequestLog, request *v1alpha1.RolloutRequest, answer v1alpha1.Answer, now time.Time) *v1alpha1.RequestLog {
	log := cmp.Or(stored.DeepCopy(), &v1alpha1.RequestLog{})
	if request == nil {
		return log
	}
	answer.Message = condition.Shorten(answer.Message, maxDetail)
	log.Answered++
	log.Recent = append(log.Recent, v1alpha1.AnsweredRequest{
		Name:        request.Name,
		UID:         request.UID,
		Action:      request.Spec.Action,
		RequestedBy: request.Spec.RequestedBy,
		Time:        metav1.NewTime(now).Rfc3339Copy(),
		Answer:      answer,
	})
	log.Recent = log.Recent[max(0, len(log.Recent)-recentAnswers):]
	return log
}

// Delivery is what to write to a rollout's requests.
type Delivery struct {
	// Answered are copies of requests, each with the status to store.
	Answered []*v1alpha1.RolloutRequest
	// Obsolete are to be deleted.
	Obsolete []*v1alpha1.RolloutRequest
	// RecheckAfter is when another becomes obsolete, or 0.
	RecheckAfter time.Duration
}

// Deliver hands the answers in a stored log to their requests. The rollout is nil if it does not exist.
func Deliver(rollout *v1alpha1.FleetRollout, requests []v1alpha1.RolloutRequest, now time.Time) Delivery {
	var log *v1alpha1.RequestLog
	if rollout != nil {
		log = rollout.Status.Requests
	}
	var d Delivery
	for i := range requests {
		request := requests[i].DeepCopy()
		entry := logged(log, request)
		lifeLeft := request.CreationTimestamp.Add(answerLifetime).Sub(now)
		switch waits := request.Status.Result == ""; {
		case waits && entry != nil:
			request.Status = entry.Answer
			d.Answered = append(d.Answered, request)
		case waits && (rollout == nil || rollout.DeletionTimestamp != nil):
			request.Status = refused(v1alpha1.RefusedNoSuchRollout, "FleetRollout %s does not exist, or is being deleted", request.Spec.Rollout)
			d.Answered = append(d.Answered, request)
		case waits, entry != nil:
		case lifeLeft <= 0:
			d.Obsolete = append(d.Obsolete, request)
		case d.RecheckAfter == 0 || lifeLeft < d.RecheckAfter:
			d.RecheckAfter = lifeLeft
		}
	}
	return d
}
