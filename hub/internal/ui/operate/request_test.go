package operate_test

import (
	"context"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/ui/operate"
	"github.com/fleetwave/fleetwave/hub/internal/ui/view"
)

var (
	pause = operate.Order{Action: v1alpha1.ActionPause}
	yes   = v1alpha1.Answer{Result: v1alpha1.RequestApplied, Message: "as you asked"}
)

// logging returns a hook that stores an answer in the rollout, as the hub does first.
func (h *hub) logging(answer v1alpha1.Answer) func(client.Object) error {
	return func(request client.Object) error {
		h.edit(func(rollout *v1alpha1.FleetRollout) {
			log := rollout.Status.Requests
			log.Answered++
			log.Recent = append(log.Recent, v1alpha1.AnsweredRequest{Name: request.GetName(), UID: request.GetUID(), Answer: answer})
		})
		return nil
	}
}

// copying returns a hook that puts an answer on the request alone.
func (h *hub) copying(answer v1alpha1.Answer) func(client.Object) error {
	return func(client.Object) error {
		request := h.requests()[0]
		request.Status = answer
		return h.stored.Update(context.Background(), &request)
	}
}

func TestARequestNamesItsAttemptItsAuthorAndItsArguments(t *testing.T) {
	seen := new(int64(7))
	for _, tc := range []struct {
		order operate.Order
		want  v1alpha1.RolloutRequestSpec
	}{
		{order: pause},
		{order: operate.Order{Action: v1alpha1.ActionResume, AttemptID: "two"}},
		{order: operate.Order{Action: v1alpha1.ActionAbort}},
		{operate.Order{Action: v1alpha1.ActionRetry}, v1alpha1.RolloutRequestSpec{SeenAnswers: seen}},
		{operate.Order{Action: v1alpha1.ActionSkip, Clusters: []string{"gone"}}, v1alpha1.RolloutRequestSpec{Clusters: []string{"gone"}}},
		{operate.Order{Action: v1alpha1.ActionUndo}, v1alpha1.RolloutRequestSpec{Revision: 1, SeenAnswers: seen}},
		{operate.Order{Action: v1alpha1.ActionUndo, Revision: 3}, v1alpha1.RolloutRequestSpec{Revision: 3, SeenAnswers: seen}},
		{operate.Order{Action: v1alpha1.ActionConfirmRemoval}, v1alpha1.RolloutRequestSpec{Count: 4}},
		{operate.Order{Action: v1alpha1.ActionConfirmRemoval, Count: 5}, v1alpha1.RolloutRequestSpec{Count: 5}},
	} {
		h := newHub(t, storedRevision("v1", 1, 5), storedRevision("v2", 2, 6), storedRevision("v3", 3, 4))
		h.edit(func(r *v1alpha1.FleetRollout) {
			r.Status.SuggestedActions = []v1alpha1.OperatorAction{{Name: "confirm-removal", AttemptID: "two", Argument: "4"}}
		})
		h.afterWrite = h.logging(yes)
		h.Expect(h.give(tc.order)).To(And(end(operate.Applied, yes.Message), HaveField("Rollout.Status.Requests.Answered", int64(8))))

		want := tc.want
		want.Rollout = "store"
		want.AttemptID = "two"
		want.Action = tc.order.Action
		want.RequestedBy = "alice"
		owner := metav1.OwnerReference{APIVersion: "fleetwave.io/v1alpha1", Kind: "FleetRollout", Name: "store", UID: "store-uid"}
		h.Expect(h.requests()).To(ConsistOf(And(HaveField("Spec", want), HaveField("OwnerReferences", ConsistOf(owner)))))
		h.Expect(h.rollout().Annotations).To(BeEmpty())
	}
}

func TestWhatCannotBeAskedIsRefusedWithNoRequest(t *testing.T) {
	h := newHub(t)
	h.Expect(h.give(operate.Order{Action: v1alpha1.ActionPause, AttemptID: "one"})).To(
		beRefused(v1alpha1.RefusedAttemptOver, "attempt one is over, and store is at attempt two"))
	for phrase, order := range map[string]operate.Order{
		"completed no other revision": {Action: v1alpha1.ActionUndo},
		"no removal waits":            {Action: v1alpha1.ActionConfirmRemoval},
		`no cluster ""`:               {Action: v1alpha1.ActionSkip, Clusters: []string{"a", ""}},
	} {
		h.Expect(h.give(order)).To(beRefused(v1alpha1.RefusedNotPossible, phrase))
	}
	h.edit(func(r *v1alpha1.FleetRollout) { r.Status.Attempt = v1alpha1.Attempt{} })
	h.Expect(h.give(pause)).To(beRefused(v1alpha1.RefusedNotPossible, "no attempt yet"))
	h.Expect(h.requests()).To(BeEmpty())
}

func TestARetryOfARestoredHubNamesTheAttemptThatItSuggests(t *testing.T) {
	h := newHub(t)
	h.edit(restore)
	h.afterWrite = h.logging(yes)
	h.Expect(h.give(operate.Order{Action: v1alpha1.ActionRetry, AttemptID: "ahead"})).To(end(operate.Applied, yes.Message))
	h.Expect(h.requests()).To(ConsistOf(HaveField("Spec.AttemptID", "ahead")))
}

func TestEachCommandGetsItsOwnAnswer(t *testing.T) {
	h := newHub(t)
	no := v1alpha1.Answer{Result: v1alpha1.RequestRefused, Reason: v1alpha1.RefusedOvertaken, Message: "bob has paused it since"}
	h.afterWrite = func(client.Object) error {
		h.afterWrite = h.logging(yes)
		h.Expect(h.give(pause)).To(end(operate.Applied, yes.Message))
		for _, request := range h.requests() {
			if request.Spec.Action == v1alpha1.ActionRetry {
				return h.logging(no)(&request)
			}
		}
		return nil
	}
	h.Expect(h.give(operate.Order{Action: v1alpha1.ActionRetry})).To(beRefused(v1alpha1.RefusedOvertaken, no.Message))
}

func TestAnAnswerIsFoundInWhicheverPlaceHasIt(t *testing.T) {
	h := newHub(t)
	h.afterWrite = h.copying(yes)
	h.Expect(h.give(pause)).To(end(operate.Applied, yes.Message), "it has dropped out of the log")

	h = newHub(t)
	h.afterWrite = h.logging(yes)
	h.beforeGet = failingFor[*v1alpha1.RolloutRequest](errForbidden)
	h.Expect(h.give(pause)).To(end(operate.Applied, yes.Message), "the user may not read requests")
}

func TestTheWaitOutlastsAHubThatIsAway(t *testing.T) {
	h := newHub(t)
	h.timeout = time.Minute
	h.afterWrite = func(request client.Object) error {
		h.beforeGet = func(client.Object) error {
			if len(h.warnings) < 2 {
				return errAway
			}
			return nil
		}
		return h.logging(yes)(request)
	}
	h.Expect(h.give(pause)).To(end(operate.Applied, yes.Message))
	h.Expect(h.warnings).To(HaveLen(2))
}

func TestARequestWithNoAnswerInTimeIsWithdrawn(t *testing.T) {
	h := newHub(t)
	h.Expect(h.give(pause)).To(And(end(operate.Withdrawn, "withdrawn"), HaveField("Cause", MatchError(view.ErrTimedOut))))
	h.Expect(h.requests()).To(BeEmpty())
}

func TestAnInterruptWithdrawsTheRequest(t *testing.T) {
	h := newHub(t)
	h.timeout = time.Hour
	ctx, interrupt := context.WithCancel(h.ctx)
	defer interrupt()
	h.ctx = ctx
	h.beforeWrite = func(client.Object) error {
		interrupt()
		return nil
	}
	h.Expect(h.give(pause)).To(And(end(operate.Withdrawn, "withdrawn"), HaveField("Cause", MatchError(context.Canceled))))
	h.Expect(h.requests()).To(BeEmpty())
	h.Expect(h.warnings).To(BeEmpty())
}

func TestAnAnswerThatBeatsTheWithdrawalCounts(t *testing.T) {
	h := newHub(t)
	h.beforeDelete = h.logging(yes)
	h.Expect(h.give(pause)).To(end(operate.Applied, yes.Message))

	h = newHub(t)
	h.beforeDelete = h.copying(yes)
	h.Expect(h.give(pause)).To(end(operate.Applied, yes.Message))
	h.Expect(h.requests()).To(HaveLen(1), "an answered request stays on record")
}

func TestAnEditToARequestDoesNotStopItsWithdrawal(t *testing.T) {
	h := newHub(t)
	h.beforeDelete = func(request client.Object) error {
		h.beforeDelete = nil
		return h.copying(v1alpha1.Answer{})(request)
	}
	h.Expect(h.give(pause)).To(end(operate.Withdrawn, "withdrawn"))
	h.Expect(h.requests()).To(BeEmpty())
}

func TestAWithdrawalSaysNoMoreThanIsKnown(t *testing.T) {
	h := newHub(t)
	h.beforeDelete = failing(errForbidden)
	result := h.give(pause)
	h.Expect(result).To(end(operate.Pending, "may still take effect; see: kubectl get rolloutrequest "+h.requests()[0].Name))

	h = newHub(t)
	h.beforeDelete = func(client.Object) error {
		h.beforeGet = failing(errAway)
		return nil
	}
	h.Expect(h.give(pause)).To(end(operate.Unknown, "whether the hub took it first could not be read"))

	h = newHub(t)
	h.timeout = time.Hour
	h.afterWrite = func(request client.Object) error { return h.stored.Delete(h.ctx, request) }
	h.Expect(h.give(pause)).To(end(operate.Unknown, "deleted before any answer was seen"))
}

func TestARequestWhoseReplyIsLostMayTakeEffect(t *testing.T) {
	h := newHub(t)
	h.afterWrite = failing(errAway)
	h.Expect(h.give(pause)).To(And(end(operate.Unknown, "may still take effect"), HaveField("Cause", MatchError(errAway))))
}
