package fleet_test

import (
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/e2e/internal/app"
	"github.com/fleetwave/fleetwave/e2e/internal/be"
	"github.com/fleetwave/fleetwave/e2e/internal/bed"
	"github.com/fleetwave/fleetwave/e2e/internal/sample"
	"github.com/fleetwave/fleetwave/e2e/internal/sandbox"
)

func requestsOf(a *app.App) []v1alpha1.RolloutRequest {
	GinkgoHelper()
	var list v1alpha1.RolloutRequestList
	Expect(bed.Fleet.Hub.List(ctx, &list, client.InNamespace(metav1.NamespaceDefault))).To(Succeed())
	return slices.DeleteFunc(list.Items, func(r v1alpha1.RolloutRequest) bool { return r.Spec.Rollout != a.Name })
}

func startAction(a *app.App, action v1alpha1.Action, args ...string) *gexec.Session {
	GinkgoHelper()
	return bed.StartCLI("hub", "", append([]string{string(action), a.Name, "--timeout", "1m"}, args...)...)
}

// heldInFirstBatch returns an app whose second revision waits on the first cluster.
func heldInFirstBatch(clusters ...string) *app.App {
	GinkgoHelper()
	a := app.New(clusters...).Install()
	sample.HoldAt(a.Release(), 1)
	a.Submit(v2)
	Eventually(a.Rollout).Should(be.Progressing("pausing"))
	return a
}

// halted returns an app whose second attempt has failed. Any further attempt at that revision fails at once too.
func halted() *app.App {
	GinkgoHelper()
	a := app.New(cluster1).Install()
	a.Submit("Invalid:name")
	Eventually(a.Rollout).Should(be.Stalled(v1alpha1.ReasonHalted, "reverted"))
	return a
}

// race gives two actions with the CLI, and returns which of them it says took effect. The hub is stopped until both have
// asked, so neither can have seen the other. Each exit code must agree with the hub's answer, and a refusal must give its cause.
func race(a *app.App, actions ...v1alpha1.Action) (applied map[v1alpha1.Action]bool) {
	GinkgoHelper()
	start := bed.Stop("hub-controller")
	commands := map[v1alpha1.Action]*gexec.Session{}
	for _, action := range actions {
		commands[action] = startAction(a, action)
	}
	Eventually(requestsOf).WithArguments(a).Should(HaveLen(len(actions)))
	start()
	Eventually(requestsOf).WithArguments(a).Should(HaveEach(HaveField("Status.Result", Not(BeEmpty()))))

	applied = map[v1alpha1.Action]bool{}
	for _, request := range requestsOf(a) {
		command := commands[request.Spec.Action]
		Eventually(command).Should(gexec.Exit())
		if request.Status.Result == v1alpha1.RequestApplied {
			Expect(command.ExitCode()).To(BeZero(), "%s", request.Spec.Action)
			applied[request.Spec.Action] = true
			continue
		}
		Expect(command.ExitCode()).NotTo(BeZero(), "%s", request.Spec.Action)
		Expect(request.Status.Reason).To(BeElementOf(v1alpha1.RefusedAttemptOver, v1alpha1.RefusedOvertaken))
		Expect(request.Status.Message).NotTo(BeEmpty())
		Expect(string(command.Err.Contents())).To(be.Saying("refused", request.Status.Message))
	}
	Expect(applied).NotTo(BeEmpty(), "whichever came first has nothing in its way")
	return applied
}

var _ = Describe("Operators who act at once", func() {
	It("and skip a cluster each have both skipped", func() {
		a := heldInFirstBatch(cluster1, cluster2, cluster3)
		skips := []*gexec.Session{startAction(a, v1alpha1.ActionSkip, cluster2), startAction(a, v1alpha1.ActionSkip, cluster3)}
		for _, skip := range skips {
			Eventually(skip).Should(gexec.Exit(0))
		}
		Expect(a.Rollout.Now().Status.Actions.SkippedClusters).To(ConsistOf(cluster2, cluster3))

		sample.HoldAt(a.Release(), 0)
		a.Apply()
		Eventually(a.Rollout).Should(be.Ready("revision 2"))
		a.On(cluster1).ExpectPlain(a.Web)
		Expect(a.On(cluster2).History().Created(v2) + a.On(cluster3).History().Created(v2)).To(BeZero())
	})

	It("with a pause and a retry are each told the truth", Serial, func() {
		a := halted()
		applied := race(a, v1alpha1.ActionPause, v1alpha1.ActionRetry)
		attempt := int64(2)
		if applied[v1alpha1.ActionRetry] {
			attempt++
		}
		Consistently(a.Rollout).Should(And(
			HaveField("Status.Attempt.Number", attempt), HaveField("Status.Actions.Paused", applied[v1alpha1.ActionPause])))
	})

	It("with a retry and an abort are each told the truth, and the abort comes first", Serial, func() {
		a := halted()
		Expect(race(a, v1alpha1.ActionRetry, v1alpha1.ActionAbort)).To(Equal(map[v1alpha1.Action]bool{v1alpha1.ActionAbort: true}))
		Eventually(a.Rollout).Should(be.Stalled(v1alpha1.ReasonRolledBack))
		Expect(a.Rollout.Now().Status.Attempt.Number).To(BeEquivalentTo(3))
		Eventually(a.On(cluster1).Running).Should(Equal(pods{v1: 5}))
	})
})

var _ = Describe("The role fleetwave-operator", func() {
	It("can pause a rollout in its own name, but not in another's, and cannot edit it", func() {
		a := heldInFirstBatch(cluster1)
		user := "system:serviceaccount:default:" + a.Name
		bed.Create(bed.Fleet.Hub, &rbacv1.RoleBinding{
			ObjectMeta: a.Meta(),
			RoleRef:    rbacv1.RoleRef{Kind: "ClusterRole", Name: "fleetwave-operator"},
			Subjects:   []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: user}},
		})
		askAs := func(name string) (string, error) {
			manifest, err := yaml.Marshal(sample.Embed(&v1alpha1.RolloutRequest{ObjectMeta: a.Meta(), Spec: v1alpha1.RolloutRequestSpec{
				Rollout: a.Name, AttemptID: a.Rollout.Now().Status.Attempt.ID, Action: v1alpha1.ActionPause, RequestedBy: name,
			}}))
			Expect(err).NotTo(HaveOccurred())
			return bed.Fleet.Kubectl(ctx, "hub", string(manifest), "--as", user, "create", "--dry-run=server", "--filename=-")
		}
		Eventually(askAs).WithArguments(user).Should(be.Saying("created"))
		Expect(askAs("another")).Error().To(MatchError(be.Saying("ValidatingAdmissionPolicy", "requestedBy")))
		Expect(bed.Fleet.Kubectl(ctx, "hub", "", "--as", user, "patch", "fleetrollout", a.Name, "--type=merge",
			"--patch", `{"spec":{"paused":true}}`)).Error().To(MatchError(be.Saying("Forbidden", "cannot patch")))

		kubeconfig, err := bed.Fleet.KubeconfigAs("hub", metav1.NamespaceDefault, a.Name)
		Expect(err).NotTo(HaveOccurred())
		Expect(sandbox.Output(bed.Fleet.Beside(ctx, "fleetwave", "pause", a.Name, "--kubeconfig", kubeconfig))).Error().NotTo(HaveOccurred())
		Expect(a.Rollout()).To(And(be.Reconciling(v1alpha1.ReasonPaused), HaveField("Spec.Paused", false)))
		Expect(a.Rollout.Now().Status.Requests.Recent).To(ConsistOf(
			And(HaveField("Action", v1alpha1.ActionPause), HaveField("RequestedBy", user), HaveField("Result", v1alpha1.RequestApplied))))
	})
})
