package cli_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/pkg/condition"
)

func TestAHeldRevisionDoesNotHideHowTheOneThatIsWaitedForEnded(t *testing.T) {
	objects, status := midRollout(3)
	condition.Set(&status.Conditions, 0, v1alpha1.ConditionReconciling, v1alpha1.ReasonPaused, "a newer revision is queued")
	status.Outcome = v1alpha1.OutcomeHalted
	s := newShell(t, objects...)
	const wait = "fleetwave wait store -n apps --revision 2 --timeout 0"
	s.Expect(s.run(wait)).To(And(HaveField("Code", 2), HaveField("Err", says("store has failed"))))

	status.Outcome = v1alpha1.OutcomeCompleted
	status.Completed = new(status.RevisionAttempt)
	status.Summary = v1alpha1.ClusterCounts{Total: 3, Succeeded: 2, Failed: 1}
	s.Expect(s.hub.Update(t.Context(), objects[0])).To(Succeed())
	s.Expect(s.run(wait)).To(And(HaveField("Code", 0), HaveField("Err", says("not every cluster runs it: 2/3  1 failed"))))
}

func TestAWaitAfterAnUndoLastsUntilTheRevisionIsTheBaseline(t *testing.T) {
	objects, status := midRollout(3)
	condition.Set(&status.Conditions, 0, v1alpha1.ConditionReconciling, v1alpha1.ReasonProgressing, "making it their baseline")
	status.SpecRevisionName = "store-other"
	status.Outcome = v1alpha1.OutcomeCompleted
	status.Completed = new(status.RevisionAttempt)
	s := newShell(t, objects...)
	const wait = "fleetwave wait store -n apps --revision 2"
	s.Expect(s.run(wait + " --timeout 0")).To(And(HaveField("Code", 3), HaveField("Out", says("Next: "+wait))))

	condition.Set(&status.Conditions, 0, v1alpha1.ConditionReady, v1alpha1.ReasonSucceeded, "3 of 3 clusters succeeded")
	s.Expect(s.hub.Update(t.Context(), objects[0])).To(Succeed())
	s.Expect(s.run(wait + " --timeout 0")).To(HaveField("Code", 0))
}
