package dashboard_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
)

func TestPoliciesAndDependenciesAreShownAndTheirTextStaysText(t *testing.T) {
	const markup = `<b id=injected>`
	objects := fixture.MidRollout(3, "it broke")
	rollout := objects[0].(*v1alpha1.FleetRollout)
	fixture.Hold(rollout, v1alpha1.ReasonClosed, "peak"+markup)
	rollout.Status.Author = "alice" + markup
	rollout.Status.Stages[0].Floors = fixture.Decode[*v1alpha1.StageFloors](
		`{policies: [production], approval: Once, approverNotAuthor: true}`)
	hub := hubWith(append(objects, standing("db", v1alpha1.ConditionReconciling, v1alpha1.ReasonProgressing)))
	p := openStore(t, hub, desktop)
	const closed = "closed by policy production until Mon 22:00 Europe/Berlin (peak" + markup + ")"
	p.Expect(p.texts("#rollouts :is(h2, b)")()).To(Equal([]string{"Under way (1)", "db", "Waiting their turn (1)", "store"}))
	p.Expect(p.text(card("store"))()).To(ContainSubstring(closed))
	p.Expect(p.text("#headline")()).To(MatchRegexp(`policies\s+production\s+the author is alice` + markup))
	p.Expect(p.text("#stages")()).To(And(
		ContainSubstring(closed), MatchRegexp(`opens .*2131`), Not(ContainSubstring("at the latest")),
		MatchRegexp(`floors\s+under policy production, needs an approval, not by the author`)))
	p.Expect(p.count("#injected")()).To(BeZero())

	fixture.Hold(rollout, v1alpha1.ReasonAwaitingDependency, "")
	fixture.Hold(rollout, v1alpha1.ReasonSuspended, "fire")
	rollout.Status.Actions.BrokenGlass = fixture.Decode[*v1alpha1.BrokenGlass](
		`{by: bob, reason: "hotfix` + markup + `", time: "2030-06-15T12:00:00Z"}`)
	p.Expect(hub.Update(t.Context(), rollout)).To(Succeed())
	p.poll()
	p.Eventually(p.text("#headline")).Should(And(
		MatchRegexp(`stop switch\s+policy production\s+3 releases told to pause, of which 1 unconfirmed`),
		MatchRegexp(`glass broken\s+hotfix`+markup+`\s+by bob, .*2030`),
		MatchRegexp(`depends on\s+platform/certs\s+version=2\s+apps/db`)))
	p.Eventually(p.text("#rollouts h2")).Should(Equal("Needs a person (1)"))
	p.Expect(p.count("#injected")()).To(BeZero())

	p.pressSlash()
	p.press("production")
	p.Eventually(p.texts("#rollouts b")).Should(Equal([]string{"store"}))
	p.click(`#headline a[href="#apps/db"]`)
	p.Eventually(p.text("#headline h2")).Should(Equal("db"))
}
