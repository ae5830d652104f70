package fleet_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fleet"
)

type requestSpec = v1alpha1.RolloutRequestSpec

// ask makes a request as the CLI would from the stored status, and returns its name. The hub has yet to see it.
func (w *world) ask(spec requestSpec) string {
	status := w.Rollout.Status
	if spec.AttemptID == "" {
		spec.AttemptID = status.Attempt.ID
	}
	if (spec.Action == v1alpha1.ActionRetry || spec.Action == v1alpha1.ActionUndo) && status.Requests != nil {
		spec.SeenAnswers = new(status.Requests.Answered)
	}
	w.asked++
	name := fmt.Sprint("request", w.asked)
	spec.Rollout = w.Rollout.Name
	spec.RequestedBy = "author of " + name
	meta := metav1.ObjectMeta{Name: name, UID: types.UID(name), ResourceVersion: fmt.Sprint(w.asked), CreationTimestamp: metav1.NewTime(w.now)}
	// A cache lists them in any order.
	w.Requests = slices.Insert(w.Requests, 0, v1alpha1.RolloutRequest{ObjectMeta: meta, Spec: spec})
	return name
}

func (w *world) askFor(action v1alpha1.Action, clusters ...string) string {
	return w.ask(requestSpec{Action: action, Clusters: clusters})
}

func (w *world) requestNamed(name string) *v1alpha1.RolloutRequest {
	return &w.Requests[slices.IndexFunc(w.Requests, func(r v1alpha1.RolloutRequest) bool { return r.Name == name })]
}

func (w *world) deliver() {
	delivery := fleet.Deliver(w.Rollout, w.Requests, w.now)
	for _, request := range delivery.Answered {
		*w.requestNamed(request.Name) = *request
	}
	for _, request := range delivery.Obsolete {
		w.Requests = slices.DeleteFunc(w.Requests, func(r v1alpha1.RolloutRequest) bool { return r.Name == request.Name })
	}
}

func (w *world) expectApplied(request, message string) {
	w.t.Helper()
	w.Expect(w.requestNamed(request).Status).To(And(
		HaveField("Result", v1alpha1.RequestApplied), HaveField("Message", ContainSubstring(message))))
}

func (w *world) expectRefused(request string, reason v1alpha1.RefusalReason, message string) {
	w.t.Helper()
	w.Expect(w.requestNamed(request).Status).To(And(
		HaveField("Result", v1alpha1.RequestRefused), HaveField("Reason", reason), HaveField("Message", ContainSubstring(message))))
}

// midRelease has a in flight on v2.
func midRelease(t *testing.T) *world {
	w := installed(t, oneByOne, "a b c d")
	w.release("v2")
	return w
}

func TestTwoSkipsAtOnceBothCount(t *testing.T) {
	w := midRelease(t)
	first := w.askFor(v1alpha1.ActionSkip, "b")
	second := w.askFor(v1alpha1.ActionSkip, "c")
	w.settle()
	w.expectApplied(first, "skipped: b")
	w.expectApplied(second, "skipped: c")
	w.Expect(w.Rollout.Status.Actions.SkippedClusters).To(ConsistOf("b", "c"))
	w.Expect(w.Rollout.Status.Requests.Recent).To(HaveExactElements(
		HaveField("RequestedBy", "author of "+first), HaveField("RequestedBy", "author of "+second)))
}

func TestARetryDoesNotEndAPauseThatItsAuthorHasNotSeen(t *testing.T) {
	w := midRelease(t)
	pause := w.askFor(v1alpha1.ActionPause)
	retry := w.askFor(v1alpha1.ActionRetry)
	w.settle()
	w.expectApplied(pause, "paused")
	w.expectRefused(retry, v1alpha1.RefusedOvertaken, "would end the pause by author of "+pause)
	w.Expect(w.order("a").Paused).To(BeTrue())

	retry = w.askFor(v1alpha1.ActionRetry)
	w.Expect(w.settle()).To(ConsistOf("a"))
	w.expectApplied(retry, "attempt 3 releases revision 2; that ends the pause")
}

func TestAPauseThatComesJustAfterARetryIsRefused(t *testing.T) {
	w := midRelease(t)
	retry := w.askFor(v1alpha1.ActionRetry)
	pause := w.askFor(v1alpha1.ActionPause)
	w.settle()
	w.expectApplied(retry, "attempt 3")
	w.expectRefused(pause, v1alpha1.RefusedAttemptOver, "attempt id2 is over; the rollout is at attempt id3")
	w.Expect(w.Rollout.Status.Actions.Paused).To(BeFalse())
}

func TestAnAbortGoesBeforeEveryOtherRequest(t *testing.T) {
	w := midRelease(t)
	retry := w.askFor(v1alpha1.ActionRetry)
	abort := w.askFor(v1alpha1.ActionAbort)
	again := w.askFor(v1alpha1.ActionAbort)
	w.settle()
	w.expectApplied(abort, "attempt 2 is aborted, and attempt 3 rolls it back")
	w.expectApplied(again, "already")
	w.expectRefused(retry, v1alpha1.RefusedAttemptOver, "rollback")
	w.Expect(w.Rollout.Status.Attempt.Number).To(BeEquivalentTo(3))

	again = w.askFor(v1alpha1.ActionAbort)
	w.settle()
	w.expectApplied(again, "attempt 3 was a rollback, and attempt 4 tries it again")

	w = newWorld(t, oneByOne, "a b")
	w.release("v1")
	retry = w.askFor(v1alpha1.ActionRetry)
	abort = w.askFor(v1alpha1.ActionAbort)
	w.settle()
	w.expectApplied(abort, "no baseline")
	w.expectRefused(retry, v1alpha1.RefusedOvertaken, "would end the abort")
}

func TestARequestThatCannotTakeEffectSaysWhy(t *testing.T) {
	for name, c := range map[string]struct {
		before  func(*world)
		spec    requestSpec
		reason  v1alpha1.RefusalReason
		message string
	}{
		"another attempt": {
			spec: requestSpec{Action: v1alpha1.ActionPause, AttemptID: "id1"}, reason: v1alpha1.RefusedAttemptOver, message: "id1 is over",
		},
		"an unknown cluster beside a known one": {
			spec:   requestSpec{Action: v1alpha1.ActionSkip, Clusters: []string{"b", "typo"}},
			reason: v1alpha1.RefusedNotPossible, message: `spec.clusters[1]: "typo"`,
		},
		"an unknown revision": {
			spec: requestSpec{Action: v1alpha1.ActionUndo, Revision: 7}, reason: v1alpha1.RefusedNotPossible, message: "revision 7 is not stored",
		},
		"nothing to confirm": {
			spec: requestSpec{Action: v1alpha1.ActionConfirmRemoval, Count: 2}, reason: v1alpha1.RefusedNotPossible, message: "no removal waits",
		},
		"a resume under spec.paused": {
			before: func(w *world) { w.setPaused(true) },
			spec:   requestSpec{Action: v1alpha1.ActionResume}, reason: v1alpha1.RefusedNotPossible, message: "spec.paused",
		},
		"an abort of what is complete": {
			before: func(w *world) { w.finish([]string{"a"}) },
			spec:   requestSpec{Action: v1alpha1.ActionAbort}, reason: v1alpha1.RefusedAlreadyComplete, message: "fleetwave undo",
		},
		"an undo to a revision that cannot be sent": {
			before: func(w *world) { w.Unstartable = "b: no value for cluster.labels.region" },
			spec:   requestSpec{Action: v1alpha1.ActionUndo, Revision: 1}, reason: v1alpha1.RefusedNotPossible, message: "b: no value",
		},
		"a retry of a spec with a mistake": {
			before: func(w *world) {
				w.Wanted = ""
				w.InvalidSpec = "spec.overrides[0]: no such object"
			},
			spec: requestSpec{Action: v1alpha1.ActionRetry}, reason: v1alpha1.RefusedInvalidSpec, message: "spec.overrides[0]",
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := midRelease(t)
			if c.before != nil {
				c.before(w)
			}
			request := w.ask(c.spec)
			w.Expect(w.settle()).To(BeEmpty())
			w.expectRefused(request, c.reason, c.message)
			w.Expect(w.Rollout.Status).To(And(HaveField("Attempt.ID", "id2"), HaveField("Actions", BeZero())))
		})
	}
}

func TestARequestUndoesAndConfirmsAsAnAnnotationDoes(t *testing.T) {
	w := installed(t, allAtOnce, "a b c d e f g h i")
	w.finish(w.release("v2"))
	undo := w.ask(requestSpec{Action: v1alpha1.ActionUndo, Revision: 1})
	w.finish(w.settle())
	w.expectApplied(undo, "attempt 3 releases revision 1")
	w.Expect(w.sent()).To(HaveEach("v1"))

	w.place("a b c d e")
	w.after(grace)
	wrong := w.ask(requestSpec{Action: v1alpha1.ActionConfirmRemoval, Count: 3})
	w.settle()
	right := w.ask(requestSpec{Action: v1alpha1.ActionConfirmRemoval, Count: 4})
	w.plan()
	w.Expect(w.last.Orders).To(HaveEach(HaveField("Remove", false)), "nothing goes before the answer is stored")
	w.settle()
	w.expectRefused(wrong, v1alpha1.RefusedNotPossible, "4 clusters wait for removal, not 3")
	w.expectApplied(right, "confirmed")
	w.Expect(w.sent()).To(HaveLen(5))
}

func TestARequestTakesEffectOnceThoughItsAnswerCannotBeDelivered(t *testing.T) {
	w := midRelease(t)
	w.askFor(v1alpha1.ActionPause)
	for range 30 {
		w.askFor(v1alpha1.ActionResume)
	}
	for range 40 {
		w.plan()
		w.storeStatus(w.last.Status)
	}
	w.Expect(w.Rollout.Status.Requests.Answered).To(BeEquivalentTo(20), "the log is full")

	for range 40 {
		w.plan()
		w.storeStatus(w.last.Status)
		w.deliver()
	}
	w.Expect(w.Rollout.Status.Requests.Answered).To(BeEquivalentTo(31))
	w.Expect(w.Requests).To(And(HaveLen(31), HaveEach(HaveField("Status.Result", v1alpha1.RequestApplied))))
	w.Expect(fleet.Deliver(w.Rollout, w.Requests, w.now).RecheckAfter).To(Equal(time.Minute))
	w.after(time.Minute)
	w.Expect(w.Requests).To(HaveLen(20))
	w.Expect(w.Rollout.Status.Actions.Paused).To(BeFalse())
}

func TestARequestForNoRolloutIsRefused(t *testing.T) {
	w := midRelease(t)
	w.askFor(v1alpha1.ActionPause)
	w.Expect(fleet.Deliver(nil, w.Requests, w.now).Answered).To(ConsistOf(HaveField("Status.Reason", v1alpha1.RefusedNoSuchRollout)))
}
