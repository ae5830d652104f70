package fleet_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

const fourEyes = `require: {approval: Once, approverNotAuthor: true}`

func (w *world) sign(author string) []string {
	metav1.SetMetaDataAnnotation(&w.Rollout.ObjectMeta, v1alpha1.AuthorAnnotation, author)
	return w.settle()
}

func (w *world) approveAs(approver string) []string {
	w.grant(v1alpha1.RolloutApprovalSpec{Stage: "prod"})
	w.Approvals[len(w.Approvals)-1].Spec.ApprovedBy = approver
	return w.settle()
}

func TestFloorsBindAllARetryAndAnExpedite(t *testing.T) {
	w := installed(t, allAtOnce, "a b")
	w.govern(`{` + onlyA + `, require: {approval: Once, minSuccessTime: 10m}}`)
	w.Expect(w.release("v2")).To(BeEmpty())
	w.expectState(reconciling, v1alpha1.ReasonAwaitingApproval, "approval, under policy p1: fleetwave approve web prod")
	w.Expect(w.approve(v1alpha1.RolloutApprovalSpec{Expedite: true})).To(BeEmpty())
	w.Expect(w.finish(w.approveAs("lead"))).To(ConsistOf("a", "b"))
	w.Expect(w.Rollout.Status.Summary.Soaking).To(BeEquivalentTo(2))
	w.after(10 * time.Minute)
	w.expectState(v1alpha1.ConditionReady, v1alpha1.ReasonSucceeded, "")
	w.Expect(w.act(v1alpha1.RetryAnnotation)).To(BeEmpty())
}

func TestApprovalIsAskedForBeforeTheWindowOpens(t *testing.T) {
	w := installed(t, allAtOnce, "a")
	w.govern(`{` + nights + `, require: {approval: Once}}`)
	w.release("v2")
	w.expectState(reconciling, v1alpha1.ReasonAwaitingApproval, "")
	w.Expect(w.approveAs("lead")).To(BeEmpty())
	w.expectState(reconciling, v1alpha1.ReasonClosed, "")
	w.Expect(w.after(untilNight)).To(ConsistOf("a"))
}

func TestNeitherTheRevisionsAuthorNorTheLastWriterMayApprove(t *testing.T) {
	w := installed(t, allAtOnce, "a")
	w.govern(fourEyes)
	w.release("v2")
	w.Expect(w.approveAs("ann")).To(BeEmpty())
	w.expectState(reconciling, v1alpha1.ReasonAwaitingApproval, "waits for the annotation fleetwave.io/author")
	w.Expect(w.sign("ann")).To(BeEmpty())
	w.Expect(w.sign("bob")).To(BeEmpty())
	w.Expect(w.approveAs("bob")).To(BeEmpty())
	w.expectState(reconciling, v1alpha1.ReasonAwaitingApproval, "approval by someone other than ann or bob")

	w.act(v1alpha1.RetryAnnotation)
	w.Expect(w.approveAs("ann")).To(BeEmpty())
	w.Expect(w.approveAs("cy")).To(ConsistOf("a"))
}

func TestWhoAsksForAnUndoIsItsAuthor(t *testing.T) {
	w := installed(t, allAtOnce, "a")
	w.sign("ann")
	w.finish(w.release("v2"))
	w.govern(fourEyes)
	undo := w.ask(requestSpec{Action: v1alpha1.ActionUndo, Revision: 1})
	w.Expect(w.settle()).To(BeEmpty())
	w.Expect(w.approveAs("author of " + undo)).To(BeEmpty())
	w.Expect(w.approveAs("ann")).To(ConsistOf("a"))
}

func TestARevisionThatCompletedElsewhereIsNotInstalledPastAFloor(t *testing.T) {
	w := installed(t, allAtOnce, "b")
	w.govern(`{` + onlyA + `, require: {approval: Once}}`)
	w.release("v2")
	w.finish(w.act(v1alpha1.AbortAnnotation))
	w.Expect(w.place("a b")).To(BeEmpty())
	w.expectDetail("a", v1alpha1.ClusterWaiting, "its install waits for approval, under policy p1")
	w.Expect(w.Rollout.Status.SuggestedActions).To(ContainElement(*w.lift(v1alpha1.ActionApprove, "prod")))
	w.Expect(w.approveAs("lead")).To(ConsistOf("a"))
}
