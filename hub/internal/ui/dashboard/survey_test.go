package dashboard_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/hub/internal/fixture"
)

func TestClustersThatFallIllAfterSuccessAreShownAsTheyAre(t *testing.T) {
	p := openStore(t, hubWith(fixture.Unwell()), desktop)
	p.Expect(p.text("#rollouts")()).To(MatchRegexp(`(?s)Needs a person.*store.*1 degraded\s+1 drifted\s+1 unreachable`))
	p.Expect(p.text("#headline")()).To(ContainSubstring("1 of 4 clusters are healthy"))
	for cluster, look := range map[string]string{"a": "Succeeded", "b": "Degraded", "c": "Drifted", "d": "Unreachable"} {
		p.Expect(p.count(cell(cluster)+"."+look)()).To(Equal(1), cluster)
	}
	p.Expect(p.texts(".legend > *")()).To(ContainElements("1 degraded", "1 drifted", "1 unreachable"))
	p.inEachScheme(func(scheme string) {
		p.Expect(evaluate[map[string]float64](p, "textContrasts()")()).To(HaveEach(BeNumerically(">=", 4.5)), scheme)
	})

	p.click(cell("b"))
	p.Eventually(p.text(".release")).Should(MatchRegexp(`^Deployment web\s+degraded\s+0 of 10 pods, 10 not ready`))
	p.Expect(p.count("#clusters .Succeeded")()).To(BeZero())

	p.click(cell("d"))
	p.Eventually(p.text("#clusters")).Should(MatchRegexp(`(?s)All clusters.*unreachable.*Last known to run revision 2.*Last heard .*2030`))
	p.Expect(p.count("#clusters .Succeeded")()).To(BeZero())
}

func TestEachClusterShowsItsOwnRevisionAndTheWorkloadThatFailedComesFirst(t *testing.T) {
	p := openStore(t, hubWith(fixture.HaltedTwice()), desktop)
	p.Expect(p.text(card("store"))()).To(ContainSubstring("runs revision 1, 2"))
	p.Expect(p.texts("#headline .runs")()).To(Equal([]string{
		"Runs b revision 1 (example.com/web:v1)", "Runs a revision 2 (example.com/web:v2)",
	}))
	p.Expect(evaluate[string](p, "document.querySelector(%q).ariaLabel", cell("b"))()).To(Equal("b: waiting, runs revision 1"))
	p.click(cell("a"))
	p.Eventually(p.texts(".release")).Should(HaveExactElements(HavePrefix("Deployment web failed batch 1 of 3"), HavePrefix("Deployment api")))
	p.Expect(p.text("#clusters")()).To(ContainSubstring("Runs revision 2 (example.com/web:v2)"))
}

func TestTheFailureOutlastsTheRollback(t *testing.T) {
	objects := fixture.RolledBack()
	failed := statusOf(objects).FailedAttempt
	failed.Stage, failed.Gates = "prod", failed.Clusters[0].Gates
	p := openStore(t, hubWith(objects), desktop)
	p.Expect(p.text(card("store"))()).To(ContainSubstring("runs revision 1"))
	p.Expect(p.text("#headline .failure")()).To(MatchRegexp(`(?s)Revision 2 failed the gates of stage prod.*0.004 → 0.25`))
	p.Expect(p.count(cell("b") + ".Failed")()).To(Equal(1))
	p.click(cell("b"))
	p.Eventually(p.text("#clusters")).Should(MatchRegexp(
		`(?s)All clusters.*failed on revision 2.*failed in batch 2 of 3.*breach\s+errors\s+0.004 → 0.25.*Runs revision 1`))
	p.Expect(p.count("#clusters .Succeeded, #clusters .release")()).To(BeZero())
}
