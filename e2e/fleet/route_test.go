package fleet_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/e2e/internal/app"
	"github.com/fleetwave/fleetwave/e2e/internal/be"
	"github.com/fleetwave/fleetwave/e2e/internal/bed"
	"github.com/fleetwave/fleetwave/e2e/internal/gateway"
	"github.com/fleetwave/fleetwave/e2e/internal/handle"
	"github.com/fleetwave/fleetwave/e2e/internal/kinds"
	"github.com/fleetwave/fleetwave/e2e/internal/sample"
	"github.com/fleetwave/fleetwave/e2e/internal/site"
	"github.com/fleetwave/fleetwave/e2e/internal/solo"
)

var _ = Describe("A route", func() {
	It("is shared by two releases of a fleet, which report their shares, however often OCM applies the work again", func() {
		a := app.New(cluster1)
		web := a.On(cluster1)
		api := sample.Deployment(a.Name, "api", 4)
		gateway.NewMock(web)
		route := sample.Route(a.Name, sample.Rule("/", sample.Backend("web", 600), sample.Backend("api", 400)))
		second := sample.Route(a.Name, sample.ToWeb())
		second.Name = "second"
		a.Add(api, sample.Service(a.Name, "web"), sample.Service(a.Name, "api"), route, second)
		a.Spec.Releases = append(a.Spec.Releases, sample.Release(api))
		for i := range a.Spec.Releases {
			a.Spec.Releases[i].Traffic = sample.Traffic(a.Spec.Releases[i].WorkloadRef.Name, 0)
		}
		a.Release().Traffic.AdditionalHTTPRoutes = []string{second.Name}
		a.Release().Traffic.Tags = []v1alpha1.TrafficTag{{Name: "inside", Visibility: v1alpha1.TagClusterLocal}}
		a.Install()

		sample.HoldAt(&a.Spec.Releases[0], 1)
		sample.HoldAt(&a.Spec.Releases[1], 1)
		sample.SetImage(api, v3)
		route.Spec.Rules = append(route.Spec.Rules, sample.Rule("/new", sample.Backend("api", 1)))
		a.Submit(v2)
		resynced := func() []site.Weights {
			a.Resync()
			return web.Weights()
		}
		split := Equal([]site.Weights{{v1: 480 + 300, v2: 120, v3: 100}, {v1: 75, v3: 25}})
		Eventually(resynced).Should(split)
		Consistently(resynced).Should(split)
		Expect(handle.Of[gatewayv1.HTTPRoute](web.Client(), a.Name, second.Name).Now().Spec.Rules[0].BackendRefs).To(HaveLen(3))
		Expect(web.Reached("web-inside")).To(Equal(v2))
		share := func(tag string, role v1alpha1.RevisionRole, percent int32) OmegaMatcher {
			return And(HaveField("Tag", tag), HaveField("Role", role), HaveField("Percent", percent))
		}
		Eventually(a.Report(cluster1)).Should(HaveField("Status.Releases", ContainElement(HaveField("Traffic",
			ConsistOf(share("", v1alpha1.RevisionStable, 80), share("", v1alpha1.RevisionLatest, 20),
				share("inside", v1alpha1.RevisionLatest, 100))))))

		sample.HoldAt(&a.Spec.Releases[0], 0)
		sample.HoldAt(&a.Spec.Releases[1], 0)
		a.Apply()
		Eventually(func() (*v1alpha1.FleetRollout, error) {
			a.Resync()
			return a.Rollout()
		}).Should(be.Ready("revision 2"))
		web.ExpectRoute(route)

		By("taking a change to the route back with the pods")
		stable := route.DeepCopy()
		route.Spec.Rules = route.Spec.Rules[:1]
		sample.FailSoon(a.Release())
		a.Submit(broken)
		Eventually(a.Rollout).Should(be.Stalled(v1alpha1.ReasonHalted, "reverted"))
		Eventually(a.BatchRelease(cluster1, 1)).Should(HaveField("Status.RollingState", v1alpha1.RolloutFailed))
		web.ExpectRoute(stable)
	})

	It("on a cluster with no Gateway API stalls only the release that names it", func() {
		s := solo.NewOn(cluster3, kinds.Deployments).Install()
		bed.Create(s.Client(), sample.Service(s.Namespace, s.Name))
		s.Release.Traffic = sample.Traffic(s.Name, 0)
		s.Submit(v2)
		Eventually(s.Status).Should(be.Stalled(v1alpha1.ReasonRouteFailed, "this cluster has no Gateway API"))
		s.Release.Traffic = nil
		s.Finish()
	})
})
