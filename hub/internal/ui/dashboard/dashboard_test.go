package dashboard_test

import (
	"flag"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
	"github.com/fleetwave/fleetwave/hub/internal/ui/dashboard"
	"github.com/fleetwave/fleetwave/hub/internal/ui/view"
)

var screenshot = flag.String("screenshot", "", "Write the page at 1,000 clusters to this PNG file.")

func TestThreeClustersAreShownLiveAndTheirTextStaysText(t *testing.T) {
	const markup = `<img src=x onerror="document.title='injected'"><b id=injected>`
	objects := fixture.MidRollout(3, markup)
	hub := hubWith(objects)
	p := open(t, hub, desktop, "")
	p.Eventually(p.text(".map")).Should(MatchRegexp(`^c0001\s+c0002\s+c0003$`))
	p.Expect(p.text("#headline")()).To(And(ContainSubstring("1 of 3 clusters succeeded"), ContainSubstring("fleetwave wait store -n apps")))
	p.Expect(p.text("#clusters")()).To(ContainSubstring(markup))
	p.Expect(p.count("#injected, #clusters img")()).To(BeZero())

	p.click(cell("c0003"))
	p.Eventually(p.text("#clusters")).Should(MatchRegexp(
		`(?s)c0003.*batch 2 of 3.*4 of 10 pods.*25% of traffic.*tag beta: 100%.*good.*error-rate.*0.002 → 0.004`))

	rollout := objects[0].(*v1alpha1.FleetRollout)
	rollout.Status.Stages[0].ClusterStates = "SFS"
	p.Expect(hub.Update(t.Context(), rollout)).To(Succeed())
	p.Eventually(p.count(".map .Succeeded")).Should(Equal(2))
	fetched := evaluate[[]string](p, "performance.getEntriesByType('resource').map(e => e.name)")
	p.Expect(fetched()).To(HaveEach(HavePrefix(p.server.URL + "/")))
}

func TestHoldsAndRequestsAreShownAndTheirTextStaysText(t *testing.T) {
	const markup = `<b id=injected>`
	objects := fixture.MidRollout(3, "it broke")
	rollout := objects[0].(*v1alpha1.FleetRollout)
	rollout.Status.Stages[0].WaitsFor = "the words of an older hub"
	hub := hubWith(objects)
	p := open(t, hub, desktop, "")
	p.Eventually(p.text("#stages")).Should(ContainSubstring("waits for the words of an older hub"))
	p.Expect(p.text("#requests")()).To(BeEmpty())

	rollout.Status.Holds = fixture.Decode[[]v1alpha1.Hold](`[
		{kind: Paused, cause: "a pause` + markup + `"},
		{kind: Approval, stage: prod, cause: approval, lift: {name: approve, attemptID: x7k2m9qv4d, argument: prod}},
		{kind: NoAgent, stage: prod, clusterCount: 4, clusters: [a, b, c], cause: it has no agent, until: "2031-06-15T12:00:00Z"}]`)
	rollout.Status.Requests = fixture.Decode[*v1alpha1.RequestLog](`{answered: 1, recent: [
		{name: one, uid: one, action: skip, requestedBy: "bob` + markup + `", time: "2030-06-15T12:00:00Z", result: Refused, message: not so}]}`)
	p.Expect(hub.Create(t.Context(), fixture.Decode[*v1alpha1.RolloutRequest](
		`{metadata: {namespace: apps, name: two}, spec: {rollout: store, action: abort, requestedBy: alice}}`))).To(Succeed())
	p.Expect(hub.Update(t.Context(), rollout)).To(Succeed())
	p.poll()
	p.Eventually(p.text("#requests")).Should(MatchRegexp(
		`(?s)no answer yet\s+abort\s+by alice.*refused\s+skip\s+by bob` + markup + `, .*2030.*not so`))
	p.Expect(p.text("#headline")()).To(MatchRegexp(`paused\s+a pause` + markup))
	p.Expect(p.text("#stages")()).To(And(
		MatchRegexp(`approval\s+fleetwave approve store prod -n apps --attempt x7k2m9qv4d`),
		MatchRegexp(`no agent\s+a, b, c and 1 more\s+it has no agent\s+until .*2031`),
		Not(ContainSubstring("older hub"))))
	p.Expect(p.count("#injected")()).To(BeZero())

	p.click(cell("c0002"))
	p.Eventually(p.count("#clusters .release")).Should(Equal(1))
	p.Expect(p.text("#clusters .release")()).NotTo(ContainSubstring("it broke"), "the cluster's message quotes it already")
}

func TestAThousandClustersFitOnePage(t *testing.T) {
	objects := append(fixture.MidRollout(1000, "batch 2 of 3: metric error-rate: 0.12 is above 0.01; reverting"),
		standing("billing", v1alpha1.ConditionReconciling, v1alpha1.ReasonAwaitingApproval),
		standing("ingress", v1alpha1.ConditionReady, v1alpha1.ReasonSucceeded),
		standing("search", v1alpha1.ConditionReady, v1alpha1.ReasonSucceeded))
	gatesOf(objects, "c0334")[0].Max = "0.01"
	p := open(t, hubWith(objects), desktop, "#apps/store")
	p.Eventually(p.count(".map .cell")).Should(Equal(1000))
	for selector, n := range map[string]int{".group": 10, ".map .Succeeded": 333, ".map .Failed": 1, ".map .Progressing": 50} {
		p.Expect(p.count(selector)()).To(Equal(n), selector)
	}
	p.click(cell("c0334"))
	p.Eventually(p.text("#clusters")).Should(MatchRegexp(`(?s)c0334.*failed.*breach.*0.004 → 0.09 → 0.12`))
	p.Expect(p.inView(".group:last-child")()).To(BeTrue())
	if *screenshot != "" {
		picture, err := chromedp.Run(p.ctx, chromedp.CaptureScreenshot())
		p.Expect(err).NotTo(HaveOccurred())
		p.Expect(os.WriteFile(*screenshot, picture, 0o644)).To(Succeed())
	}
}

func TestItAnswersOnlyReadsThatNameLoopback(t *testing.T) {
	handler := dashboard.Handler(view.Viewer{Hub: hubWith(fixture.MidRollout(3, "failed"))}, "apps")
	for request, code := range map[string]int{
		"GET http://localhost:8427/":                                   http.StatusOK,
		"GET http://[::1]:9/api/rollouts/apps/store":                   http.StatusOK,
		"GET http://example.com:8427/api/rollouts":                     http.StatusForbidden,
		"GET http://localhost.example.com/":                            http.StatusForbidden,
		"POST http://localhost/api/rollouts/apps/store":                http.StatusMethodNotAllowed,
		"GET http://localhost/api/rollouts/other/store":                http.StatusNotFound,
		"GET http://localhost/api/rollouts/apps/store?cluster=unknown": http.StatusNotFound,
	} {
		method, address, _ := strings.Cut(request, " ")
		reply := httptest.NewRecorder()
		handler.ServeHTTP(reply, httptest.NewRequest(method, address, nil))
		NewWithT(t).Expect(reply.Code).To(Equal(code), request)
	}
}
