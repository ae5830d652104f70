package fleet_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fleet"
)

func TestTheEndOfTheGlassAsksForAPassUnderThePolicies(t *testing.T) {
	w := installed(t, allAtOnce, "a")
	w.govern(`{` + nights + `}`)
	w.Exemptions = []v1alpha1.RolloutExemption{{Spec: v1alpha1.RolloutExemptionSpec{AttemptID: w.Rollout.Status.Attempt.ID}}}
	w.plan()
	w.storeStatus(w.last.Status)
	w.plan()
	w.Expect(w.last.Status.Actions.BrokenGlass.Ended).To(BeTrue())
	w.Expect(w.last.RecheckAfter).To(Equal(time.Millisecond))
}

func TestASkippedClusterDoesNotKeepTheGlassBroken(t *testing.T) {
	w := installed(t, allAtOnce, "a b")
	w.govern(`{` + nights + `}`)
	w.release("v2")
	w.Expect(w.breakGlass()).To(ConsistOf("a", "b"))
	w.annotate(v1alpha1.SkipAnnotation, "b")
	w.report(healthy, "a")
	w.Expect(fleet.BrokenGlass(w.Rollout)).To(BeNil())
}
