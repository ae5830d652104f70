package long_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/e2e/internal/be"
	"github.com/fleetwave/fleetwave/e2e/internal/bed"
	"github.com/fleetwave/fleetwave/e2e/internal/team"
)

// expectApprovalDue checks that an attempt waits for one, and has sent nothing.
func (f flags) expectApprovalDue(attempt int64, unchanged modes) {
	GinkgoHelper()
	Eventually(f.Rollout).Should(And(be.Reconciling(v1alpha1.ReasonAwaitingApproval), HaveField("Status.Attempt.Number", attempt)))
	f.expectToStay(unchanged)
}

func soaking(clusters int32) OmegaMatcher { return HaveField("Status.Summary.Soaking", clusters) }

var _ = Describe("Floors", changeControl, func() {
	It("bind the strategy All, and an author who asks for no approval", func() {
		t := team.New()
		p := t.Policy("require: {approval: Once, minSuccessTime: 1h}")
		f := newFlags(t, cluster1, cluster2)
		f.Spec.PlacementRefs[0].Approval = v1alpha1.ApproveNone
		allAtOnce(f.App).Create()
		f.expectApprovalDue(1, modes{})
		Expect(t.Author.Runs("status", f.Name)).To(ContainSubstring(p.Name))
		Expect(t.Author.Fails("approve", f.Name)).To(ContainSubstring("rolloutapprovals"))

		t.Approver.Runs("approve", f.Name)
		Eventually(f.Rollout).Should(soaking(2))
		Consistently(f.Rollout).Should(And(soaking(2), HaveField("Status.Outcome", BeEmpty())))

		p.Set("require: {approval: Once, minSuccessTime: 1s}")
		Eventually(f.Rollout).Should(be.Ready("2 of 2"))
		Expect(f.Rollout.Now().Status.Stages[0].ApprovedBy).To(Equal(t.Approver.Name))
	})

	It("bind an undo and a retry, but no rollback", func() {
		t := team.New()
		f := installFlags(t, cluster1)
		f.submit(v2)
		Eventually(f.Rollout).Should(be.Ready("revision 2"))
		t.Policy("require: {approval: Once, minSuccessTime: 1h}")

		t.Author.Runs("undo", f.Name)
		f.expectApprovalDue(3, modes{cluster1: v2})
		t.Approver.Runs("approve", f.Name)
		Eventually(f.Rollout).Should(soaking(1))
		Expect(f.modes()).To(Equal(modes{cluster1: v1}))

		t.Author.Runs("abort", f.Name)
		Eventually(f.Rollout).Should(be.Stalled(v1alpha1.ReasonRolledBack))
		t.Author.Runs("retry", f.Name)
		f.expectApprovalDue(5, modes{cluster1: v2})
	})

	It("are not lowered by an expedite, which opens no freeze either", func() {
		t := team.New()
		f := installFlags(t, cluster1, cluster2)
		t.Policy("require: {approval: Once, minSuccessTime: 1h}")
		freeze := t.Policy(frozen)
		f.submit(v2)
		Eventually(f.Rollout).Should(HaveField("Status.Revision", int64(2)))
		t.Approver.Runs("expedite", f.Name)
		Expect(f.Rollout.Now().Status.Actions.ExpeditedBy).To(Equal(t.Approver.Name))
		f.expectApprovalDue(2, modes{cluster1: v1, cluster2: v1})

		t.Approver.Runs("approve", f.Name)
		Eventually(f.Rollout).Should(be.Reconciling(v1alpha1.ReasonClosed, freeze.Name))
		f.expectToStay(modes{cluster1: v1, cluster2: v1})

		freeze.Delete()
		Eventually(f.Rollout).Should(soaking(1))
		f.expectToStay(modes{cluster1: v2, cluster2: v1})
	})

	DescribeTable("hold a joiner until its stage is approved", func(rolledBack bool) {
		t := team.New()
		f := installFlags(t, cluster1)
		if rolledBack {
			f.Progressive().MinSuccessTime.Duration = time.Hour
			f.submit(v2)
			Eventually(f.Rollout).Should(soaking(1))
			t.Author.Runs("abort", f.Name)
			Eventually(f.Rollout).Should(be.Stalled(v1alpha1.ReasonRolledBack))
		}
		t.Policy("%s, require: {approval: Once}", only(cluster2))
		place(f.App, cluster1, cluster2)
		Eventually(f.Rollout).Should(HaveField("Status.SuggestedActions", ContainElement(HaveField("Name", string(v1alpha1.ActionApprove)))))
		f.expectToStay(modes{cluster1: v1})

		t.Approver.Runs("approve", f.Name)
		Eventually(f.modes).Should(Equal(modes{cluster1: v1, cluster2: v1}))
	}, Entry("after a completion", false), Entry("after a rollback", true))

	It("can ask for an approver who is not the author, whom a rollout must then name truly", func() {
		t := team.New()
		t.Author.Give("fleetwave-approver")
		t.Policy("require: {approval: Once, approverNotAuthor: true}")
		f := newFlags(t, cluster1)
		f.Create()
		Eventually(f.Rollout).Should(And(be.Reconciling(v1alpha1.ReasonAwaitingApproval, v1alpha1.AuthorAnnotation),
			HaveField("Status.Holds", ContainElement(HaveField("Kind", v1alpha1.HoldUnknownAuthor)))))

		signAs := func(p *team.Person) func(*metav1.ObjectMeta) {
			return func(meta *metav1.ObjectMeta) { metav1.SetMetaDataAnnotation(meta, v1alpha1.AuthorAnnotation, p.Name) }
		}
		Expect(f.Rollout.TryEdit(t.Author, func(r *v1alpha1.FleetRollout) { signAs(t.Approver)(&r.ObjectMeta) })).To(
			MatchError(be.Saying(v1alpha1.AuthorAnnotation, t.Author.Name)))
		t.Author.Runs("author", f.Name)
		Eventually(f.Rollout).Should(HaveField("Status.Holds", ConsistOf(HaveField("Kind", v1alpha1.HoldApproval))))

		By("counting no approval of the author's, with the CLI or without")
		Expect(t.Author.Fails("approve", f.Name)).To(ContainSubstring("author"))
		Expect(t.Author.Create(ctx, &v1alpha1.RolloutApproval{ObjectMeta: f.Meta(), Spec: v1alpha1.RolloutApprovalSpec{
			Rollout: f.Name, AttemptID: f.Rollout.Now().Status.Attempt.ID, Stage: f.Name, ApprovedBy: t.Author.Name,
		}})).To(Succeed())
		f.expectApprovalDue(1, modes{})
		t.Approver.Runs("approve", f.Name)
		Eventually(f.Rollout).Should(And(be.Ready(), HaveField("Status.Author", t.Author.Name)))

		By("refusing a change that leaves another's name on it")
		t.Approver.Give("fleetwave-author")
		f.Author = t.Approver
		f.config.Data["mode"] = v2
		Expect(f.Rollout.TryEdit(t.Approver, func(r *v1alpha1.FleetRollout) { r.Spec = f.FullSpec() })).To(
			MatchError(be.Saying(v1alpha1.AuthorAnnotation, t.Approver.Name)))
		applyWith(f.App, signAs(t.Approver))
		f.expectApprovalDue(2, modes{cluster1: v1})
		t.Author.Runs("approve", f.Name)
		Eventually(f.modes).Should(Equal(modes{cluster1: v2}))
	})
})

var _ = Describe("Breaking the glass", changeControl, func() {
	It("needs a reason, is recorded, and passes every rule for one attempt", func() {
		t := team.New()
		f := installFlags(t, cluster2)
		takeTheSlot(t)
		t.Policy("%s, %s, require: {approval: Once, minSuccessTime: 1h}", only(cluster2), frozen)
		f.submit(v2)
		f.expectApprovalDue(2, modes{cluster2: v1})
		Expect(t.Breaker.Fails("break-glass", f.Name)).To(ContainSubstring("reason"))

		t.Breaker.Runs("break-glass", f.Name, "--reason", "Checkout is down")
		Eventually(f.Rollout).Should(And(be.Ready("revision 2"), HaveField("Status.Actions.BrokenGlass",
			And(HaveField("By", t.Breaker.Name), HaveField("Reason", "Checkout is down"), HaveField("Ended", true)))))
		Expect(f.modes()).To(Equal(modes{cluster2: v2}))
		record := be.Saying(t.Breaker.Name, "Checkout is down")
		Expect(t.Approver.Runs("status", f.Name)).To(record)
		Eventually(func() string {
			return bed.Kubectl("hub", "get", "events", "--namespace", t.Name, "--field-selector", "reason=GlassBroken")
		}).Should(record)

		f.submit(v3)
		f.expectApprovalDue(3, modes{cluster2: v2})
		Expect(t.Approver.Kubectl("", "get", "rolloutexemptions")).To(record)
	})

	It("passes a stop switch that was thrown before, but not one that is thrown after", func() {
		t := team.New()
		a := t.App(cluster1).Install()
		t.Policy("suspend: true")
		submitHeld(a)
		Eventually(a.Rollout).Should(be.Reconciling(v1alpha1.ReasonSuspended))
		t.Breaker.Runs("break-glass", a.Name, "--reason", "This is the fix")
		expectRunning(a, halfway, cluster1)

		later, _ := freezeTeam(t, 0)
		letGo(a)
		Eventually(a.Rollout).Should(be.Reconciling(v1alpha1.ReasonSuspended, later.Name))
		Consistently(a.On(cluster1).Running).Should(Equal(halfway))
	})

	It("is a right of its own, as is that to change a policy", func() {
		t := team.New()
		p := t.Policy(frozen)
		f := newFlags(t, cluster1)
		f.Create()
		Eventually(f.Rollout).Should(be.Reconciling(v1alpha1.ReasonClosed))
		for _, person := range []*team.Person{t.Author, t.Approver, t.Owner} {
			Expect(person.Fails("break-glass", f.Name, "--reason", "No time")).To(ContainSubstring("rolloutexemptions"), person.Name)
		}
		forbidden := MatchError(be.Saying("forbidden"))
		for _, person := range []*team.Person{t.Author, t.Approver, t.Breaker} {
			Expect(p.Object.TryEdit(person, func(p *v1alpha1.RolloutPolicy) { p.Spec.Freezes = nil })).To(forbidden, person.Name)
			Expect(person.Delete(ctx, p.Object.Now())).To(forbidden, person.Name)
		}
		for _, person := range []*team.Person{t.Owner, t.Breaker} {
			Expect(f.Rollout.TryEdit(person, func(r *v1alpha1.FleetRollout) { r.Spec.Paused = true })).To(forbidden, person.Name)
		}
		Expect(t.Breaker.Create(ctx, &v1alpha1.RolloutExemption{ObjectMeta: f.Meta(), Spec: v1alpha1.RolloutExemptionSpec{
			Rollout: f.Name, AttemptID: f.Rollout.Now().Status.Attempt.ID, Reason: "No time", ExemptedBy: t.Owner.Name,
		}})).To(MatchError(be.Saying("exemptedBy", t.Breaker.Name)))
		f.expectToStay(modes{})
	})
})
