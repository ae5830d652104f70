package dashboard_test

import (
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/clusterstates"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
)

// everyState returns a rollout whose clusters go through all the states in turn, and rollouts in other states.
func everyState(size int) []client.Object {
	objects := fixture.MidRollout(size, "it broke")
	status := statusOf(objects)
	status.Summary = v1alpha1.ClusterCounts{}
	states := make([]v1alpha1.ClusterState, size)
	for i := range states {
		states[i] = clusterstates.All[i%len(clusterstates.All)]
		clusterstates.Count(&status.Summary, states[i])
	}
	status.Stages[0].Summary = status.Summary
	status.Stages[0].ClusterStates = clusterstates.Format(states)
	status.Stages[0].Gates = fixture.Decode[[]v1alpha1.GateStatus](`[
		{type: metric, name: uptime, lastOutcome: Good, values: ["0.998", "0.997"], min: "0.995", passedAfterGroup: 0},
		{type: metric, name: breached, lastOutcome: Breach, values: ["0.1", "0.7"], min: "0", max: "0.5"},
		{type: metric, name: erring, lastOutcome: Error, message: status 503, values: ["0.002"], max: "0.01"},
		{type: metric, name: silent, lastOutcome: NoData, message: the query matched nothing, values: ["0.002"]},
		{type: metric, name: new, max: "1"},
		{type: post-group, name: smoke, lastOutcome: Good, message: status 200}]`)
	for i, state := range clusterstates.All {
		status.Clusters = append(status.Clusters, v1alpha1.ClusterDetail{Name: string(rune('a' + i)), Stage: "prod", State: state})
	}
	return append(objects,
		standing("halted", v1alpha1.ConditionStalled, v1alpha1.ReasonHalted),
		standing("paused", v1alpha1.ConditionReconciling, v1alpha1.ReasonPaused),
		standing("other", v1alpha1.ConditionReady, v1alpha1.ReasonSucceeded))
}

// inEachScheme looks at the page in light and in dark.
func (p *page) inEachScheme(look func(scheme string)) {
	backgrounds := map[string]bool{}
	for _, scheme := range []string{"light", "dark"} {
		media := emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}}
		p.Expect(chromedp.Call(p.ctx, emulation.SetEmulatedMedia, media)).Error().NotTo(HaveOccurred())
		background, err := evaluate[string](p, "getComputedStyle(document.body).backgroundColor")()
		p.Expect(err).NotTo(HaveOccurred())
		backgrounds[background] = true
		look(scheme)
	}
	p.Expect(backgrounds).To(HaveLen(2))
}

func TestAllTextHasEnoughContrastInLightAndDark(t *testing.T) {
	p := openStore(t, hubWith(everyState(9)), desktop)
	expectReadable := func(including string) {
		p.Eventually(p.text("body")).Should(ContainSubstring(including))
		p.inEachScheme(func(scheme string) {
			contrasts, err := evaluate[map[string]float64](p, "textContrasts()")()
			p.Expect(contrasts, err).To(HaveKey(ContainSubstring(including)))
			for text, contrast := range contrasts {
				p.Expect(contrast).To(BeNumerically(">=", 4.5), "%q in %s", text, scheme)
			}
		})
	}
	expectReadable("c0009")
	p.server.Close()
	p.poll()
	expectReadable("out of date")
}

func TestEachStateHasAShapeOfItsOwnThatTheLegendNames(t *testing.T) {
	type mark struct {
		Label    string  `json:"label"`
		Shape    string  `json:"shape"`
		Contrast float64 `json:"contrast"`
	}
	// The clusters of a small fleet are drawn with their names.
	for _, size := range []int{9, 45} {
		p := openStore(t, hubWith(everyState(size)), desktop)
		p.inEachScheme(func(scheme string) {
			legend, err := evaluate[[]mark](p, "marks('.legend > *')")()
			p.Expect(err).NotTo(HaveOccurred())
			stateOf := map[string]string{}
			for _, entry := range legend {
				_, stateOf[entry.Shape], _ = strings.Cut(entry.Label, " ")
				p.Expect(entry.Contrast).To(BeNumerically(">=", 3), "%s in %s", entry.Label, scheme)
			}
			p.Expect(stateOf).To(HaveLen(len(clusterstates.All)))
			cells, err := evaluate[[]mark](p, "marks('.map a')")()
			p.Expect(cells, err).To(HaveLen(size))
			for _, cluster := range cells {
				p.Expect(cluster.Label).To(HaveSuffix(": " + stateOf[cluster.Shape]))
			}
		})
	}
}

func TestWhatABarShowsIsAlsoSaidInWords(t *testing.T) {
	p := openStore(t, hubWith(twoRollouts()), desktop)
	p.Expect(p.text(card("store"))()).To(ContainSubstring("1 of 3, 1 failed, 1 progressing"))
	p.Expect(p.text("#stages")()).To(ContainSubstring("1 of 3, 1 failed, 1 progressing"))
	p.click(cell("c0002"))
	p.Eventually(p.text(".release")).Should(MatchRegexp(`^Deployment web\s+failed`))
}

func TestAGatesRowGivesItsOwnFindingAndItsRange(t *testing.T) {
	objects := everyState(9)
	gatesOf(objects, "c0004")[0] = fixture.Decode[v1alpha1.GateResult](
		`{type: metric, name: latency, lastOutcome: Error, message: no answer in 15s, values: ["0.2"], max: "0.3"}`)
	p := openStore(t, hubWith(objects), desktop)
	p.Expect(p.texts("#stages .gate")()).To(Equal([]string{
		"passed uptime 0.998 → 0.997 · allowed: at least 0.995 · after group 0",
		"breach breached 0.1 → 0.7 · allowed: 0 to 0.5",
		"error erring status 503 · allowed: at most 0.01",
		"no data silent the query matched nothing",
		"waiting new allowed: at most 1",
		"good smoke status 200",
	}))
	p.follow("#apps/store/c0004")
	p.Eventually(p.texts("#clusters .gate")).Should(Equal([]string{"error latency no answer in 15s · allowed: at most 0.3"}))
}

func TestLongNamesFitAPhoneAndEachClusterFitsAFinger(t *testing.T) {
	long := strings.Repeat("w", 63)
	objects := append(fixture.MidRollout(200, long+long), standing(long, v1alpha1.ConditionStalled, v1alpha1.ReasonMembershipUncertain))
	p := open(t, hubWith(objects), phone, "")
	for _, view := range []struct{ address, shows string }{
		{"#", "2 rollouts"}, {"#apps/" + long, "the message of"}, {"#apps/store/c0067", "batch 2 of 3"}, {"#apps/store", "group 1"},
	} {
		p.follow(view.address)
		p.Eventually(p.text("body")).Should(ContainSubstring(view.shows))
		p.Expect(evaluate[bool](p, "scrollsSideways()")()).To(BeFalse(), view.address)
	}
	sides := evaluate[[]float64](p, "[...document.querySelectorAll('.map a')].flatMap(e => [e.offsetWidth, e.offsetHeight])")
	p.Expect(sides()).To(HaveEach(BeNumerically(">=", 24)))
}
