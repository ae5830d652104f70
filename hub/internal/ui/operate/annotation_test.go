package operate_test

import (
	"slices"
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
	"github.com/fleetwave/fleetwave/hub/internal/ui/operate"
)

// newOlderHub answers no requests. It has the clusters a and b, three revisions, and a removal of four that waits.
func newOlderHub(t *testing.T) *hub {
	revisions := []client.Object{storedRevision("v1", 1, 1), storedRevision("v2", 2, 0), storedRevision("v3", 3, 0)}
	h := newHub(t, slices.Concat(revisions, fixture.Cluster("a", nil)[:1], fixture.Cluster("b", nil)[:1])...)
	h.edit(func(r *v1alpha1.FleetRollout) {
		r.Status.Requests = nil
		r.Status.SuggestedActions = []v1alpha1.OperatorAction{{Name: "confirm-removal", AttemptID: "two", Argument: "4"}}
	})
	return h
}

func restore(r *v1alpha1.FleetRollout) {
	setReason(r, v1alpha1.ConditionStalled, v1alpha1.ReasonHubRestored)
	r.Status.SuggestedActions = []v1alpha1.OperatorAction{{Name: "retry", AttemptID: "ahead"}}
}

func complete(r *v1alpha1.FleetRollout) {
	setReason(r, v1alpha1.ConditionReady, v1alpha1.ReasonSucceeded)
	r.Status.Outcome = v1alpha1.OutcomeCompleted
}

func rollBackOnAbort(r *v1alpha1.FleetRollout) {
	r.Status.LastAborted = r.Status.Attempt
	r.Status.RollbackCause = v1alpha1.RollbackOnAbort
	startAttemptThree(r)
}

func skip(clusters ...string) operate.Order {
	return operate.Order{Action: v1alpha1.ActionSkip, Clusters: clusters}
}

func TestAnOlderHubIsGivenAnnotations(t *testing.T) {
	for _, tc := range []struct {
		order      operate.Order
		key, value string
		effect     func(*v1alpha1.FleetRollout)
	}{
		{pause, v1alpha1.PauseAnnotation, "two", func(r *v1alpha1.FleetRollout) { r.Status.Actions.Paused = true }},
		{operate.Order{Action: v1alpha1.ActionResume}, v1alpha1.ResumeAnnotation, "two", func(r *v1alpha1.FleetRollout) {
			r.Status.Actions.Paused = false
		}},
		{operate.Order{Action: v1alpha1.ActionAbort}, v1alpha1.AbortAnnotation, "two", rollBackOnAbort},
		{operate.Order{Action: v1alpha1.ActionRetry}, v1alpha1.RetryAnnotation, "two", startAttemptThree},
		{skip("b", "a"), v1alpha1.SkipAnnotation, "two/a,b", func(r *v1alpha1.FleetRollout) {
			r.Status.Actions.SkippedClusters = []string{"a", "b"}
		}},
		{operate.Order{Action: v1alpha1.ActionUndo}, v1alpha1.UndoAnnotation, "two/1", func(r *v1alpha1.FleetRollout) {
			startAttemptThree(r)
			r.Status.Revision = 1
		}},
		{operate.Order{Action: v1alpha1.ActionConfirmRemoval}, v1alpha1.ConfirmRemovalAnnotation, "two/4", func(r *v1alpha1.FleetRollout) {
			r.Status.RemovalConfirmedTime = new(metav1.NowMicro())
		}},
	} {
		h := newOlderHub(t)
		h.edit(func(r *v1alpha1.FleetRollout) { r.Status.Actions.Paused = tc.order.Action == v1alpha1.ActionResume })
		h.Expect(h.give(tc.order)).To(end(operate.Pending, "on record, but the hub has not acted"), tc.key)
		h.Expect(h.rollout().Annotations).To(Equal(map[string]string{tc.key: tc.value}))
		h.afterWrite = h.editing(tc.effect)
		h.Expect(h.give(tc.order)).To(end(operate.Applied, tc.key))
		h.Expect(h.requests()).To(BeEmpty())
	}
}

func TestARoleThatMayOnlyPatchTheRolloutUsesAnnotations(t *testing.T) {
	h := newHub(t)
	h.beforeWrite = failing(errForbidden)
	h.Expect(h.operator().Give(h.ctx, store, pause)).Error().To(MatchError(ContainSubstring("pause needs the role fleetwave-operator")))

	h.beforeWrite = failingFor[*v1alpha1.RolloutRequest](errForbidden)
	h.afterWrite = h.editing(func(r *v1alpha1.FleetRollout) { r.Status.Actions.Paused = true })
	h.Expect(h.give(pause)).To(end(operate.Applied, v1alpha1.PauseAnnotation))
}

// racing has another order written between a command's read and its write.
func (h *hub) racing(other operate.Order) {
	h.beforeWrite = func(client.Object) error {
		h.beforeWrite = nil
		h.Expect(h.give(other)).To(HaveField("Outcome", operate.Pending))
		return nil
	}
}

func TestTwoSkipsByAnnotationAtOnceBothCount(t *testing.T) {
	h := newOlderHub(t)
	h.racing(skip("b"))
	h.give(skip("a"))
	h.Expect(h.rollout().Annotations).To(HaveKeyWithValue(v1alpha1.SkipAnnotation, "two/a,b"))
}

func TestOneUndoByAnnotationDoesNotOverwriteAnother(t *testing.T) {
	h := newOlderHub(t)
	h.edit(func(r *v1alpha1.FleetRollout) { r.Annotations = map[string]string{v1alpha1.UndoAnnotation: "two/typo"} })
	h.racing(operate.Order{Action: v1alpha1.ActionUndo, Revision: 3})
	h.Expect(h.give(operate.Order{Action: v1alpha1.ActionUndo})).To(beRefused(v1alpha1.RefusedOvertaken, "an undo to revision 3"))
	h.Expect(h.rollout().Annotations).To(HaveKeyWithValue(v1alpha1.UndoAnnotation, "two/3"))
}

func TestAnAnnotationThatAnotherAttemptOvertakesIsRefused(t *testing.T) {
	h := newOlderHub(t)
	h.beforeWrite = h.editing(startAttemptThree)
	h.Expect(h.give(pause)).To(beRefused(v1alpha1.RefusedAttemptOver, "pause had no effect, since attempt three began first"))
	h.Expect(h.rollout().Annotations).To(BeEmpty())

	for _, order := range []operate.Order{{Action: v1alpha1.ActionRetry}, {Action: v1alpha1.ActionUndo, Revision: 2}} {
		h = newOlderHub(t)
		h.afterWrite = h.editing(rollBackOnAbort)
		h.Expect(h.give(order)).To(beRefused(v1alpha1.RefusedAttemptOver, "had no effect"))
	}

	h = newOlderHub(t)
	h.afterWrite = h.editing(complete)
	h.Expect(h.give(operate.Order{Action: v1alpha1.ActionAbort})).To(beRefused(v1alpha1.RefusedAlreadyComplete, "nothing to abort"))
}

func TestAnAnnotationThatTheHubWouldPassOverIsNotWritten(t *testing.T) {
	h := newOlderHub(t)
	h.edit(complete)
	h.edit(func(r *v1alpha1.FleetRollout) { r.Spec.Paused = true })
	for phrase, order := range map[string]operate.Order{
		"spec.paused is true":                {Action: v1alpha1.ActionResume},
		"already complete":                   {Action: v1alpha1.ActionAbort},
		`no cluster "typo"`:                  skip("a", "typo"),
		"the stored ones are 1, 2, 3":        {Action: v1alpha1.ActionUndo, Revision: 9},
		"4 clusters wait for removal, not 3": {Action: v1alpha1.ActionConfirmRemoval, Count: 3},
	} {
		h.Expect(h.give(order)).To(end(operate.Refused, phrase))
	}
	h.edit(restore)
	h.Expect(h.give(pause)).To(beRefused(v1alpha1.RefusedHubRestored, "restored from a backup"))
	h.Expect(h.rollout().Annotations).To(BeEmpty())
}

func TestAClusterThatHaltedTheAttemptCanBeSkippedOnceItHasGone(t *testing.T) {
	h := newOlderHub(t)
	h.edit(func(r *v1alpha1.FleetRollout) { r.Status.Halt = &v1alpha1.Halt{Clusters: []string{"gone"}} })
	h.afterWrite = h.editing(func(r *v1alpha1.FleetRollout) { r.Status.Actions.SkippedClusters = []string{"gone"} })
	h.Expect(h.give(skip("gone"))).To(HaveField("Outcome", operate.Applied))
}
