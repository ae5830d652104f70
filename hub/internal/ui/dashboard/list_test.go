package dashboard_test

import (
	"testing"

	"github.com/chromedp/chromedp/kb"
	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/hub/internal/fixture"
)

func TestThoseThatNeedAPersonComeFirst(t *testing.T) {
	p := open(t, hubWith(crowd()), desktop, "")
	p.Eventually(p.count("#rollouts a")).Should(Equal(301))
	listed, err := p.texts("#rollouts :is(h2, b)")()
	p.Expect(err).NotTo(HaveOccurred())
	p.Expect(listed[:13]).To(Equal([]string{
		"Needs a person (5)", "app298", "app297", "app295", "app296", "app294",
		"Under way (3)", "app289", "app293", "store",
		"Finished (293)", "app1", "app2",
	}))
	p.Eventually(p.text("#headline h2")).Should(Equal("app298"))
}

func TestWhatIsChosenAmongHundredsIsInView(t *testing.T) {
	hub := hubWith(crowd())
	onEachScreen(t, func(t *testing.T, size screen) {
		p := open(t, hub, size, "")
		p.click(card("app250"))
		p.Eventually(p.text("#headline h2")).Should(Equal("app250"))
		p.Expect(p.inView("#headline")()).To(BeTrue())
		p.Expect(p.inView("#loaded")()).To(BeTrue())
		if size == phone {
			p.click("#back")
		}
		p.Eventually(p.inView(card("app250"))).Should(BeTrue())

		p.click(card("store"))
		p.click(cell("c1000"))
		p.Eventually(p.text("#clusters .card")).Should(HavePrefix("c1000"))
		p.Expect(p.inView("#clusters .card")()).To(BeTrue())
		p.click("#clusters .back")
		p.Eventually(p.text("#clusters h3")).Should(Equal("Needs attention"))
		if size == phone {
			p.Expect(p.inView(cell("c1000"))()).To(BeTrue(), "the map is where it was left")
		}
	})
}

func TestALinkToARolloutShowsItsPlaceInTheList(t *testing.T) {
	p := open(t, hubWith(crowd()), desktop, "#apps/app200")
	p.Eventually(p.inView(card("app200") + "[aria-current]")).Should(BeTrue())
}

func TestSearchNarrowsTheListAndEnterOpensTheFirstMatch(t *testing.T) {
	hub := hubWith(crowd())
	onEachScreen(t, func(t *testing.T, size screen) {
		p := open(t, hub, size, "")
		p.pressSlash()
		p.press("Approval")
		p.Eventually(p.texts("#rollouts b")).Should(Equal([]string{"app298"}))
		p.press("x")
		p.Eventually(p.text("#matches")).Should(Equal("None of 301 matches"))

		p.run("document.activeElement.blur()")
		p.pressSlash()
		p.press("apps/app29 succ")
		p.Eventually(p.texts("#rollouts b")).Should(Equal([]string{"app29", "app290", "app291", "app292", "app299"}))
		p.Expect(p.text("#matches")()).To(Equal("5 of 301 match"))
		p.press(kb.Enter)
		p.Eventually(p.text("#headline h2")).Should(Equal("app29"))
	})
}

func TestAnEmptyPageGivesAFirstStepAndThenShowsItsResult(t *testing.T) {
	onEachScreen(t, func(t *testing.T, size screen) {
		hub := hubWith(nil)
		p := open(t, hub, size, "")
		p.Expect(p.texts("main code")()).To(ConsistOf(MatchRegexp(`^fleetwave create .* \| kubectl apply -f -$`), "fleetwave dashboard -A"))
		p.Expect(p.inView("main code")()).To(BeTrue())
		p.Expect(hub.Create(t.Context(), fixture.Rollout())).To(Succeed())
		p.poll()
		p.Eventually(p.inView(card("store"))).Should(BeTrue())
		p.Expect(p.text("body")()).NotTo(ContainSubstring("fleetwave create"))
	})
}
