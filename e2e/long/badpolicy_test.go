package long_test

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/e2e/internal/be"
	"github.com/fleetwave/fleetwave/e2e/internal/team"
)

var _ = Describe("A policy with a mistake", changeControl, func() {
	It("is refused by kubectl apply where the schema can tell", func() {
		t := team.New()
		for field, spec := range map[string]string{
			"spec.windows[0].start":       `windows: [{start: "0 25 * * *", duration: 1h}]`,
			"spec.windows[0].duration":    `windows: [{start: "0 22 * * *", duration: 0s}]`,
			"spec.timeZone.name":          `timeZone: {name: berlin}`,
			"spec.freezes[0].until":       `freezes: [{name: peak, from: "2031-01-04T00:00:00Z", until: "2030-12-20T00:00:00Z"}]`,
			"spec.budgets[0].maxClusters": `budgets: [{maxClusters: 0}]`,
			"spec.rolloutSelector":        `require: {approval: Once}, rolloutSelector: {matchLabels: {tier: web}}`,
		} {
			file := fmt.Sprintf("{apiVersion: fleetwave.io/v1alpha1, kind: RolloutPolicy, metadata: {name: %s}, spec: {%s}}", t.Name, spec)
			Expect(t.Owner.Kubectl("---\n"+file, "apply", "--dry-run=server", "--filename=-")).Error().To(MatchError(be.Saying("invalid", field)))
		}
	})

	It("closes the clusters that it selects where the schema cannot, and says why", func() {
		t := team.New()
		f := newFlags(t, cluster1, cluster2)
		p := t.Policy(`%s, windows: [{start: "0 22 31 FEB *", duration: 744h}]`, only(cluster1))
		f.Create()
		expectClosed := func(phrases ...string) {
			GinkgoHelper()
			Eventually(p.Status).Should(notReady(v1alpha1.ReasonInvalidSpec, phrases...))
			Eventually(f.Rollout).Should(And(
				be.Reconciling(v1alpha1.ReasonBlocked, p.Name), be.Holding(v1alpha1.HoldInvalidPolicy, cluster1, phrases...)))
			f.expectToStay(modes{cluster2: v1})
		}
		expectClosed("spec.windows[0].start", "has no day 31")

		const always = `windows: [{start: "* * * * MON", duration: 744h}]`
		p.Set("%s, %s, timeZone: {name: Europe/Berlim}", only(cluster1), always)
		expectClosed("spec.timeZone.name", "Europe/Berlim")

		p.Set("%s, %s, timeZone: {name: Europe/Berlin}", only(cluster1), always)
		Eventually(f.Rollout).Should(be.Ready("2 of 2"))
		Expect(p.Object()).To(be.WithCondition(v1alpha1.ConditionReady, HaveField("Reason", v1alpha1.ReasonInForce)))
	})

	It("is reported if it leaves a cluster no window beside another", func() {
		t := team.New()
		byDay := t.Policy(`windows: [{start: "0 9 * * *", duration: 8h}]`)
		byNight := t.Policy(`%s, windows: [{start: "0 22 * * *", duration: 6h}]`, only(cluster1))
		f := newFlags(t, cluster1)
		f.Create()
		for _, p := range []*team.Policy{byDay, byNight} {
			Eventually(p.Status).Should(And(notReady(v1alpha1.ReasonNoWindow, cluster1), HaveField("NoWindow", sampling(cluster1))))
		}
		Eventually(f.Rollout).Should(And(be.Reconciling(v1alpha1.ReasonBlocked, "no window"),
			be.Holding(v1alpha1.HoldNoWindow, cluster1, byDay.Name, byNight.Name)))
		Expect(f.modes()).To(BeEmpty())

		byNight.Delete()
		Eventually(byDay.Status).Should(HaveField("NoWindow", BeNil()))
	})
})
