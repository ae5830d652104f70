package dashboard_test

import (
	"context"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
	"github.com/fleetwave/fleetwave/hub/internal/ui/cli/input"
	"github.com/fleetwave/fleetwave/hub/internal/ui/dashboard"
)

var screenshot = flag.String("screenshot", "", "Write the page at 1,000 clusters to this PNG file.")

func hubWith(objects []client.Object) client.Client {
	return fake.NewClientBuilder().WithScheme(input.Scheme()).WithObjects(objects...).Build()
}

// page is a tab of headless Chromium on a dashboard.
type page struct {
	*WithT
	ctx    context.Context
	server *httptest.Server
}

func open(t *testing.T, hub client.Reader) *page {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(fixture.Program(t, "chromium")),
		chromedp.WindowSize(1400, 560),
		chromedp.DisableGPU,
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	p := &page{WithT: NewWithT(t), server: httptest.NewServer(dashboard.Handler(hub, "apps"))}
	t.Cleanup(p.server.Close)
	p.SetDefaultEventuallyTimeout(30 * time.Second)
	browser, end := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(end)
	p.ctx, end = chromedp.NewContext(browser)
	t.Cleanup(end)
	p.Expect(chromedp.Do(p.ctx, chromedp.Navigate(p.server.URL))).To(Succeed())
	return p
}

func evaluate[T any](p *page, format string, args ...any) func() (T, error) {
	return func() (T, error) { return chromedp.Run(p.ctx, chromedp.Evaluate[T](fmt.Sprintf(format, args...))) }
}

func (p *page) text(selector string) func() (string, error) {
	return evaluate[string](p, "document.querySelector(%q).innerText", selector)
}

func (p *page) count(selector string) func() (int, error) {
	return evaluate[int](p, "document.querySelectorAll(%q).length", selector)
}

func (p *page) click(cluster string) {
	p.Expect(chromedp.Do(p.ctx, chromedp.Click(chromedp.CSS(fmt.Sprintf(`.map a[href$="/%s"]`, cluster))))).To(Succeed())
}

func TestThreeClustersAreShownLiveAndTheirTextStaysText(t *testing.T) {
	const markup = `<img src=x onerror="document.title='injected'"><b id=injected>`
	objects := fixture.MidRollout(3, markup)
	hub := hubWith(objects)
	p := open(t, hub)
	p.Eventually(p.text(".map")).Should(MatchRegexp(`^c0001\s+c0002\s+c0003$`))
	p.Expect(p.text("#headline")()).To(And(ContainSubstring("1 of 3 clusters succeeded"), ContainSubstring("fleetwave wait store -n apps")))
	p.Expect(p.text("#clusters")()).To(ContainSubstring(markup))
	p.Expect(p.count("#injected, #clusters img")()).To(BeZero())

	p.click("c0003")
	p.Eventually(p.text("#clusters")).Should(MatchRegexp(
		`(?s)c0003.*batch 2 of 3.*4 of 10 pods.*25% of traffic.*tag beta: 100%.*good.*error-rate.*0.002 → 0.004`))

	rollout := objects[0].(*v1alpha1.FleetRollout)
	rollout.Status.Stages[0].ClusterStates = "SFS"
	p.Expect(hub.Update(t.Context(), rollout)).To(Succeed())
	p.Eventually(p.count(".map .Succeeded")).Should(Equal(2))
	fetched := evaluate[[]string](p, "performance.getEntriesByType('resource').map(e => e.name)")
	p.Expect(fetched()).To(HaveEach(HavePrefix(p.server.URL + "/")))

	p.server.Close()
	p.Eventually(p.text("#error")).Should(ContainSubstring("may be out of date"))
}

func TestHoldsAndRequestsAreShownAndTheirTextStaysText(t *testing.T) {
	const markup = `<b id=injected>`
	objects := fixture.MidRollout(3, "it broke")
	rollout := objects[0].(*v1alpha1.FleetRollout)
	rollout.Status.Stages[0].WaitsFor = "the words of an older hub"
	hub := hubWith(objects)
	p := open(t, hub)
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
	p.Eventually(p.text("#requests")).Should(MatchRegexp(
		`(?s)no answer yet\s+abort\s+by alice.*refused\s+skip\s+by bob` + markup + `, .*2030.*not so`))
	p.Expect(p.text("#headline")()).To(MatchRegexp(`paused\s+a pause` + markup))
	p.Expect(p.text("#stages")()).To(And(
		MatchRegexp(`approval\s+fleetwave approve store prod -n apps --attempt x7k2m9qv4d`),
		MatchRegexp(`no agent\s+a, b, c and 1 more\s+it has no agent\s+until .*2031`),
		Not(ContainSubstring("older hub"))))
	p.Expect(p.count("#injected")()).To(BeZero())

	p.click("c0002")
	p.Eventually(p.count("#clusters .release")).Should(Equal(1))
	p.Expect(p.text("#clusters .release")()).NotTo(ContainSubstring("it broke"), "the cluster's message quotes it already")
}

func TestAThousandClustersFitOnePage(t *testing.T) {
	p := open(t, hubWith(fixture.MidRollout(1000, "batch 2 of 3: metric error-rate: 0.12 is above 0.01; reverting")))
	p.Eventually(p.count(".map .cell")).Should(Equal(1000))
	for selector, n := range map[string]int{".group": 10, ".map .Succeeded": 333, ".map .Failed": 1, ".map .Progressing": 50} {
		p.Expect(p.count(selector)()).To(Equal(n), selector)
	}
	p.click("c0334")
	p.Eventually(p.text("#clusters")).Should(MatchRegexp(`(?s)c0334.*failed.*breach.*0.004 → 0.09 → 0.12`))
	p.Expect(chromedp.Do(p.ctx, chromedp.EmulateViewport(1400, 560))).To(Succeed())
	bottom := evaluate[int](p, "document.querySelector('.group:last-child').getBoundingClientRect().bottom | 0")
	p.Expect(bottom()).To(BeNumerically("<", 560))
	if *screenshot != "" {
		picture, err := chromedp.Run(p.ctx, chromedp.CaptureScreenshot())
		p.Expect(err).NotTo(HaveOccurred())
		p.Expect(os.WriteFile(*screenshot, picture, 0o644)).To(Succeed())
	}
}

func TestItAnswersOnlyReadsThatNameLoopback(t *testing.T) {
	handler := dashboard.Handler(hubWith(fixture.MidRollout(3, "failed")), "apps")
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
