package controller_test

import (
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
)

var restoredByVelero = map[string]string{"velero.io/restore-name": "nightly"}

// asEverywhere binds a role cluster-wide, and returns the user that has it once that user can read policies.
func (h *hub) asEverywhere(role string) (string, client.Client) {
	user := h.Namespace + "-" + role
	h.create(bindEverywhere(user, role))
	c, err := impersonating(user)
	h.Expect(err).NotTo(HaveOccurred())
	h.Eventually(func() error { return c.List(h.ctx, &v1alpha1.RolloutPolicyList{}) }).Should(Succeed())
	return user, c
}

func (h *hub) merge(c client.Client, object client.Object, patch string, options ...client.PatchOption) error {
	return c.Patch(h.ctx, object.DeepCopyObject().(client.Object), client.RawPatch(types.MergePatchType, []byte(patch)), options...)
}

func TestARolloutNamesNoAuthorButWhoeverChangedItsSpec(t *testing.T) {
	h := newHub(t, "a")
	author := h.as("author").client
	colleague := h.grant("colleague", "patch", "fleetwave.io", "fleetrollouts")
	rollout := plain("v1")
	rollout.Annotations = map[string]string{v1alpha1.AuthorAnnotation: "colleague"}
	h.Eventually(h.trying(author, rollout)).Should(MatchError(ContainSubstring("fleetwave.io/author must be your own user name, author: set")))
	rollout.Annotations[v1alpha1.AuthorAnnotation] = "author"
	h.Expect(author.Create(h.ctx, rollout)).To(Succeed())
	h.await("v1", "a")
	h.Expect(h.rollout().Finalizers).NotTo(BeEmpty())

	named := func(value string) string { return `"metadata":{"annotations":{"fleetwave.io/author":` + value + `}}` }
	const newSpec = `"spec":{"targetNamespace":"other"}`
	try := func(patch string) error { return h.merge(colleague, rollout, "{"+patch+"}", client.DryRunAll) }
	for _, patch := range []string{
		`"metadata":{"labels":{"version":"2"},"annotations":{"note":"hello"}}`,
		named(`null`), named(`null`) + "," + newSpec, named(`"colleague"`), named(`"colleague"`) + "," + newSpec,
	} {
		h.Eventually(try).WithArguments(patch).Should(Succeed(), patch)
	}
	for _, patch := range []string{newSpec, named(`"stranger"`), named(`""`), named(`"stranger"`) + "," + newSpec} {
		h.Expect(try(patch)).To(MatchError(ContainSubstring("must be your own user name, colleague")), patch)
	}
	h.Expect(h.merge(author, rollout, "{"+newSpec+"}", client.DryRunAll)).To(Succeed())

	h.Expect(h.merge(colleague, rollout, "{"+named(`null`)+"}")).To(Succeed())
	h.Expect(try(newSpec)).To(Succeed())
	h.Expect(try(named(`"author"`))).To(MatchError(ContainSubstring("must be your own user name, colleague")))

	h.Expect(h.merge(author, rollout, "{"+named(`"author"`)+"}")).To(Succeed())
	h.delete(rollout)
	h.expectGone()
}

func TestOnlyOneRoleBreaksTheGlassAndOnlyInItsHoldersName(t *testing.T) {
	h := idleHub(t)
	by := func(user string) *v1alpha1.RolloutExemption {
		return &v1alpha1.RolloutExemption{
			ObjectMeta: metav1.ObjectMeta{GenerateName: "store-"},
			Spec:       v1alpha1.RolloutExemptionSpec{Rollout: h.Name, AttemptID: "one", Reason: "outage", ExemptedBy: user},
		}
	}
	holder := h.as("break-glass").client
	h.Eventually(h.trying(holder, by("author"))).Should(MatchError(ContainSubstring("exemptedBy must be your own user name, break-glass")))
	h.Expect(h.trying(holder, by("break-glass"))()).To(Succeed())
	for _, role := range []string{"viewer", "approver", "operator", "on-call", "author", "policy-owner"} {
		reader := h.as(role).client
		h.Expect(h.trying(reader, by(role))()).To(MatchError(ContainSubstring(`cannot create resource "rolloutexemptions"`)), role)
		h.Expect(reader.List(h.ctx, &v1alpha1.RolloutExemptionList{}, client.InNamespace(h.Namespace))).To(Succeed(), role)
	}
}

// idlePolicy selects no rollout and no cluster, since every test's controller sees it.
func (h *hub) idlePolicy() *v1alpha1.RolloutPolicy {
	return fixture.Decode[*v1alpha1.RolloutPolicy](`{metadata: {name: ` + h.Namespace + `},
		spec: {clusterSelector: {matchLabels: {absent: label}}, rolloutSelector: {matchLabels: {absent: label}}}}`)
}

func TestAStopSwitchNamesNobodyButWhoeverThrewIt(t *testing.T) {
	h := idleHub(t)
	name, owner := h.asEverywhere("fleetwave-policy-owner")
	refused := MatchError(ContainSubstring("spec.suspendedBy must be your own user name"))
	policy := h.idlePolicy()
	policy.Spec.Suspend = true
	policy.Spec.SuspendedBy = "someone-else"
	h.Eventually(func() error { return owner.Create(h.ctx, policy.DeepCopy(), client.DryRunAll) }).Should(refused)
	policy.Spec.SuspendedBy = name
	h.Expect(owner.Create(h.ctx, policy)).To(Succeed())

	h.Expect(h.merge(owner, policy, `{"spec":{"suspendedBy":"someone-else"}}`)).To(refused)
	h.Expect(h.merge(admin, policy, `{"spec":{"reason":"incident"}}`)).To(Succeed())
	h.Expect(h.merge(admin, policy, `{"spec":{"suspend":null}}`)).To(Succeed())
	h.Expect(h.merge(admin, policy, `{"spec":{"suspend":true}}`)).To(refused)
	h.Expect(h.merge(owner, policy, `{"spec":{"suspend":true}}`, client.DryRunAll)).To(Succeed())
	h.Expect(h.merge(admin, policy, `{"spec":{"suspend":true,"suspendedBy":null}}`)).To(Succeed())
	h.Expect(owner.Delete(h.ctx, policy)).To(Succeed())
}

func TestOnlyAPolicysOwnerWritesItAndNotEvenTheyChangeARollout(t *testing.T) {
	h := idleHub(t)
	_, owner := h.asEverywhere("fleetwave-policy-owner")
	_, viewer := h.asEverywhere("fleetwave-cluster-viewer")
	forbidden := MatchError(apierrors.IsForbidden, "IsForbidden")
	for _, other := range []client.Client{viewer, h.as("author").client, h.as("on-call").client, h.as("break-glass").client} {
		h.Expect(other.Create(h.ctx, h.idlePolicy(), client.DryRunAll)).To(forbidden)
	}
	h.Expect(viewer.List(h.ctx, &corev1.NamespaceList{})).To(Succeed())
	h.Expect(viewer.List(h.ctx, &v1alpha1.FleetRolloutList{})).To(forbidden)
	h.Expect(owner.List(h.ctx, &v1alpha1.FleetRolloutList{})).To(Succeed())
	h.Expect(h.trying(owner, plain("v1"))()).To(forbidden)
	policy := h.idlePolicy()
	h.Expect(owner.Create(h.ctx, policy)).To(Succeed())
	h.Expect(owner.Status().Update(h.ctx, policy)).To(forbidden)
	h.Expect(owner.Delete(h.ctx, policy)).To(Succeed())
}

func TestABackupKeepsItsNamesIfItsRestorerCouldWriteInThem(t *testing.T) {
	h := idleHub(t)
	rollout := plain("v1")
	rollout.Namespace = h.Namespace
	rollout.Annotations = map[string]string{v1alpha1.AuthorAnnotation: "someone-else"}
	policy := h.idlePolicy()
	policy.Spec.SuspendedBy = "someone-else"
	name, restorer := h.asEverywhere("fleetwave-policy-owner")
	h.grant(name, "create", "fleetwave.io", "fleetrollouts")
	refused := MatchError(ContainSubstring("must be your own user name"))
	restore := func(c client.Client, object client.Object) error {
		return c.Create(h.ctx, object.DeepCopyObject().(client.Object), client.DryRunAll)
	}
	for _, object := range []client.Object{rollout, policy} {
		h.Eventually(restore).WithArguments(admin, object).Should(refused)
		object.SetLabels(restoredByVelero)
		h.Eventually(restore).WithArguments(restorer, object).Should(refused)
	}

	h.create(&rbacv1.ClusterRole{
		ObjectMeta: metav1.ObjectMeta{Name: h.Namespace},
		Rules:      []rbacv1.PolicyRule{{Verbs: []string{"impersonate"}, APIGroups: []string{""}, Resources: []string{"users"}}},
	})
	binding := bindEverywhere(name, h.Namespace)
	binding.Name = h.Namespace
	h.create(binding)
	h.Eventually(restore).WithArguments(restorer, rollout).Should(Succeed())
	h.Expect(restore(restorer, policy)).To(Succeed())

	// The label stays on a restored object, and excuses no later write.
	h.create(rollout)
	h.Expect(h.merge(admin, rollout, `{"spec":{"targetNamespace":"other"}}`)).To(refused)
}
