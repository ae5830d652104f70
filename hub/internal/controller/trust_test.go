package controller_test

import (
	"testing"

	. "github.com/onsi/gomega"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1beta2 "open-cluster-management.io/api/cluster/v1beta2"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
)

// grant gives a user a right in the namespace, and returns that user's client.
func (h *hub) grant(user, verb, group, resource string, names ...string) client.Client {
	meta := metav1.ObjectMeta{Namespace: h.Namespace, Name: user + "-" + resource}
	h.create(&rbacv1.Role{
		ObjectMeta: meta, Rules: []rbacv1.PolicyRule{
			{Verbs: []string{verb}, APIGroups: []string{group}, Resources: []string{resource}, ResourceNames: names},
		},
	})
	h.create(&rbacv1.RoleBinding{
		ObjectMeta: meta, RoleRef: rbacv1.RoleRef{Kind: "Role", Name: meta.Name}, Subjects: []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: user}},
	})
	c, err := impersonating(user)
	h.Expect(err).NotTo(HaveOccurred())
	return c
}

func (h *hub) trying(c client.Client, object client.Object) func() error {
	object.SetNamespace(h.Namespace)
	return func() error { return c.Create(h.ctx, object.DeepCopyObject().(client.Object), client.DryRunAll) }
}

func TestAnAuthorNeedsTheRightsThatTheHubWouldLend(t *testing.T) {
	h := newHub(t, "a")
	author := h.grant("author", "create", "fleetwave.io", "fleetrollouts")
	rollout := plain("v1")
	h.Eventually(h.trying(author, rollout)).Should(Succeed())

	rollout.Spec.ManifestWorkTemplate.Executor = fixture.Decode[*workv1.ManifestWorkExecutor](
		`{subject: {type: ServiceAccount, serviceAccount: {namespace: ops, name: root}}}`)
	h.Eventually(h.trying(author, rollout)).Should(MatchError(ContainSubstring("executor needs the right execute-as")))
	h.grant("author", "execute-as", workv1.GroupName, "manifestworks", "system:serviceaccount:ops:root")
	h.Eventually(h.trying(author, rollout)).Should(Succeed())
	h.submit(rollout.DeepCopy(), allAtOnce)
	h.await("v1", "a")
	h.Expect(h.work("a").Spec.Executor).To(Equal(rollout.Spec.ManifestWorkTemplate.Executor))

	rollout.Name = "other"
	rollout.Spec.PlacementRefs[0].Gates = fixture.Decode[*v1alpha1.FleetGates](
		`{rolloutWebhooks: [{type: post-group, name: a, url: "http://a", headersFrom: {name: token}}]}`)
	h.Expect(h.trying(author, rollout)()).To(MatchError(ContainSubstring("needs the right to read Secrets")))
	hook := &rollout.Spec.PlacementRefs[0].Gates.RolloutWebhooks[0]
	hook.CAFrom = hook.HeadersFrom
	hook.HeadersFrom = nil
	h.Expect(h.trying(author, rollout)()).To(MatchError(ContainSubstring("needs the right to read Secrets")))
	h.grant("author", "get", "", "secrets")
	h.Eventually(h.trying(author, rollout)).Should(Succeed())
}

func TestATemplatesAuthorNeedsTheRightToReadEachOfItsSecrets(t *testing.T) {
	h := idleHub(t)
	author := h.grant("author", "create", "fleetwave.io", "metrictemplates")
	h.grant("author", "get", "", "secrets", "mine")
	try := func(secrets string) func() error {
		return h.trying(author, fixture.Decode[*v1alpha1.MetricTemplate](
			`{metadata: {name: errors}, spec: {query: up, provider: {type: prometheus, address: "http://a", `+secrets+`}}}`))
	}
	h.Eventually(try("")).Should(Succeed())
	h.Eventually(try("secretRef: {name: mine}, headersFrom: {name: mine}")).Should(Succeed())
	h.Eventually(try("secretRef: {name: other}, headersFrom: {name: mine}")).Should(MatchError(ContainSubstring("secretRef needs the right")))
	h.Eventually(try("headersFrom: {name: other}")).Should(MatchError(ContainSubstring("headersFrom needs the right")))
}

func TestAnApprovalNamesWhoMadeItAndGoesWithTheRollout(t *testing.T) {
	h := newHub(t, "a")
	rollout := released("v1")
	rollout.Spec.PlacementRefs[0].Approval = v1alpha1.ApproveOnce
	rollout.Spec.Releases[0].RolloutPlan.BatchPartition = new(int32(0))
	h.submit(rollout, allAtOnce)
	h.expectState(reconciling, v1alpha1.ReasonAwaitingApproval, "stage prod waits for approval")

	approver := h.grant("approver", "create", "fleetwave.io", "rolloutapprovals")
	approval := &v1alpha1.RolloutApproval{ObjectMeta: metav1.ObjectMeta{GenerateName: "store-"}, Spec: v1alpha1.RolloutApprovalSpec{
		Rollout: h.Name, AttemptID: h.rollout().Status.Attempt.ID, Stage: "prod", ApprovedBy: "someone-else",
	}}
	h.Eventually(h.trying(approver, approval)).Should(MatchError(ContainSubstring("must be your own user name, approver")))
	approval.Spec.ApprovedBy = "approver"
	h.Expect(approver.Create(h.ctx, approval.DeepCopy())).To(Succeed())
	h.await("v1", "a")
	h.Eventually(h.rollout).Should(HaveField("Status.Stages", ConsistOf(HaveField("ApprovedBy", "approver"))))

	approval.Spec.Stage = ""
	approval.Spec.Expedite = true
	h.Expect(approver.Create(h.ctx, approval)).To(Succeed())
	h.Eventually(func() *int32 { return h.release(h.work("a")).Spec.RolloutPlan.BatchPartition }).Should(BeNil())

	h.delete(h.rollout())
	h.expectGone()
	h.Expect(admin.Get(h.ctx, client.ObjectKeyFromObject(approval), approval)).To(MatchError(ContainSubstring("not found")))
}

func TestAClusterThatIsNotBoundIsSentNothing(t *testing.T) {
	h := idleHub(t, "a foreign")
	h.label("foreign", clusterv1beta2.ClusterSetLabel, "another-team")
	h.start(shortGrace)
	h.submit(plain("v1"), allAtOnce)
	h.expectState(reconciling, v1alpha1.ReasonMembershipUncertain, h.cluster("foreign")+", which no ManagedClusterSetBinding")
	h.expectOn("v1")
	h.label("foreign", clusterv1beta2.ClusterSetLabel, h.Namespace)
	h.expectOn("v1", "a", "foreign")
}
