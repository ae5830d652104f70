package dashboard_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
)

func twoRollouts() []client.Object {
	return append(fixture.MidRollout(3, "it broke"), standing("other", v1alpha1.ConditionReady, v1alpha1.ReasonSucceeded))
}

func (p *page) expectOutOfDate(cause string) {
	p.EventuallyWithOffset(1, p.text("#error")).Should(And(
		MatchRegexp(`may be out of date: it was loaded .*\d:\d\d`), ContainSubstring(cause)))
	p.Expect(p.inView("#error")()).WithOffset(1).To(BeTrue())
	p.Expect(p.isGrey(".map .Succeeded")()).WithOffset(1).To(BeTrue())
	p.Expect(p.isGrey(card("other"))()).WithOffset(1).To(BeTrue())
	p.Expect(evaluate[string](p, "document.title")()).WithOffset(1).To(HavePrefix("Out of date"))
}

func (p *page) expectLive() {
	p.EventuallyWithOffset(1, p.text("#error")).Should(BeEmpty())
	p.EventuallyWithOffset(1, p.isGrey(".map .Succeeded")).Should(BeFalse())
}

func openStore(t *testing.T, hub client.Reader, size screen) *page {
	p := open(t, hub, size, "#apps/store")
	p.Eventually(p.count(".map .cell")).ShouldNot(BeZero())
	p.Eventually(p.count(card("store"))).Should(Equal(1))
	return p
}

func TestAServerThatHangsIsNoticedAndAskedAgain(t *testing.T) {
	p := openStore(t, hubWith(twoRollouts()), desktop)
	before, err := p.text("#loaded")()
	p.Expect(before, err).To(MatchRegexp(`^Loaded \d+:\d\d:\d\d`))
	p.serve(hang)
	p.run("hurry()")
	p.poll()
	p.expectOutOfDate("does not answer")

	// The calls that hang never end, so only their timeout lets the page go on.
	p.serve(p.dashboard.ServeHTTP)
	p.expectLive()
	p.Expect(p.text("#loaded")()).NotTo(Equal(before))
}

func TestASlowAnswerIsStillShown(t *testing.T) {
	p := openStore(t, hubWith(twoRollouts()), desktop)
	p.serve(func(w http.ResponseWriter, r *http.Request) {
		// To the hurried page this is 8 s: late, and within the timeout.
		time.Sleep(800 * time.Millisecond)
		p.dashboard.ServeHTTP(w, r)
	})
	p.run("hurry()")
	p.follow("#apps/other")
	p.Eventually(p.text("#headline")).Should(ContainSubstring("the message of other"))
}

func TestEachFaultOfTheServerIsNamedOverGreyContent(t *testing.T) {
	onEachScreen(t, func(t *testing.T, size screen) {
		p := openStore(t, hubWith(twoRollouts()), size)
		for cause, handler := range map[string]http.HandlerFunc{
			"The hub cannot be read: <b>Unauthorized": func(w http.ResponseWriter, _ *http.Request) {
				http.Error(w, "<b>Unauthorized", http.StatusBadGateway)
			},
			"is not the dashboard's server": func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>") },
		} {
			p.serve(handler)
			p.poll()
			p.expectOutOfDate(cause)
			p.serve(p.dashboard.ServeHTTP)
			p.poll()
			p.expectLive()
		}
		p.server.Close()
		p.poll()
		p.expectOutOfDate("run fleetwave dashboard again")
	})
}

func TestAPageThatHasSleptIsGreyUntilItHasLoadedAgain(t *testing.T) {
	p := openStore(t, hubWith(twoRollouts()), desktop)
	p.serve(hang)
	p.run("{ const now = Date.now; Date.now = () => now() + 3600e3 }")
	p.poll()
	p.expectOutOfDate("has been in the background")
}

func TestOneRolloutIsNeverShownUnderTheAddressOfAnother(t *testing.T) {
	p := openStore(t, hubWith(twoRollouts()), desktop)
	p.serve(hang)
	p.click(cell("c0001"))
	p.Eventually(p.text("#clusters")).Should(And(ContainSubstring("Loading c0001"), Not(ContainSubstring("c0002"))))
	p.click(card("other"))
	p.Eventually(p.text("main")).Should(Equal("Loading apps/other…"))
}

func TestARolloutThatIsDeletedLeavesOnlyWordOfThat(t *testing.T) {
	onEachScreen(t, func(t *testing.T, size screen) {
		objects := twoRollouts()
		hub := hubWith(objects)
		p := openStore(t, hub, size)
		p.Expect(hub.Delete(t.Context(), objects[0])).To(Succeed())
		p.poll()
		p.Eventually(p.text("main")).Should(MatchRegexp(`^apps/store has been deleted\s+Show the rollouts that there are$`))
		p.click("main a")
		p.Eventually(p.inView(card("other"))).Should(BeTrue())
		p.Eventually(p.count(card("store"))).Should(BeZero())
	})
}

func TestALinkToNothingSaysWhatIsMissing(t *testing.T) {
	onEachScreen(t, func(t *testing.T, size screen) {
		p := openStore(t, hubWith(twoRollouts()), size)
		for _, c := range []struct{ address, says string }{
			{"#apps/other/c9", "other has no cluster c9"},
			{"#apps/gone", "apps/gone was not found"},
			{"#apps/gone2/c0001", "apps/gone2 was not found"},
			{"#team/store", "this dashboard shows the namespace apps"},
			{"#store", "#store names no rollout"},
			{"#../rollouts", "#../rollouts names no rollout"},
		} {
			p.follow(c.address)
			p.Eventually(p.text("main")).Should(ContainSubstring(c.says))
			p.Expect(p.text("main")()).NotTo(Or(ContainSubstring("fleetwave wait"), ContainSubstring("c0002")), c.address)
			p.Expect(p.text("#error")()).To(BeEmpty(), c.address)
		}
	})
}

func TestAStoppedHubControllerIsSaidOverTheListAndTheRollout(t *testing.T) {
	hub := hubWith(twoRollouts())
	p := open(t, hub, phone, "")
	p.Expect(p.text("#controller")()).To(BeEmpty())
	lease := fixture.HubLease("fleetwave-system", "", time.Date(2020, time.June, 15, 12, 0, 0, 0, time.UTC))
	p.Expect(hub.Create(t.Context(), lease)).To(Succeed())
	p.poll()
	p.Eventually(p.text("#controller")).Should(MatchRegexp(`^The hub controller is not running. It was last seen .*2020`))
	p.Expect(p.isGrey(card("other"))()).To(BeTrue())

	p.click(card("store"))
	p.Eventually(p.text("#headline")).Should(ContainSubstring("fleetwave-hub is not running"))
	p.Expect(p.inView("#controller")()).To(BeTrue())
	p.Expect(p.isGrey(".map .Succeeded")()).To(BeTrue())

	p.Expect(hub.Create(t.Context(), fixture.HubLease("moved", "pod-1", time.Now()))).To(Succeed())
	p.poll()
	p.Eventually(p.text("#controller")).Should(BeEmpty())
	p.expectLive()
}
