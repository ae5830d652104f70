package controller_test

import (
	"testing"

	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

func TestAnOperatorMakesRequestsInTheirOwnNameAndChangesNoSpec(t *testing.T) {
	h := idleHub(t)
	operator := h.as("operator")
	h.submit(plain("v1"), allAtOnce)
	requestBy := func(user string) *v1alpha1.RolloutRequest {
		return &v1alpha1.RolloutRequest{
			ObjectMeta: metav1.ObjectMeta{GenerateName: "store-"},
			Spec:       v1alpha1.RolloutRequestSpec{Rollout: h.Name, AttemptID: "one", Action: v1alpha1.ActionPause, RequestedBy: user},
		}
	}
	h.Eventually(h.trying(operator.client, requestBy("author"))).Should(MatchError(ContainSubstring("must be your own user name, operator")))
	h.Expect(h.trying(h.as("author").client, requestBy("author"))()).To(Succeed())
	for _, role := range []string{"viewer", "approver"} {
		reader := h.as(role).client
		h.Expect(h.trying(reader, requestBy(role))()).To(MatchError(apierrors.IsForbidden, "IsForbidden"))
		h.Expect(reader.List(h.ctx, &v1alpha1.RolloutRequestList{}, client.InNamespace(h.Namespace))).To(Succeed())
	}

	rollout := h.rollout()
	rollout.Spec.Paused = true
	h.Expect(operator.client.Update(h.ctx, rollout)).To(MatchError(apierrors.IsForbidden, "IsForbidden"))
}

func TestACommandThatNoHubAnswersLeavesNoRequestBehind(t *testing.T) {
	h := idleHub(t)
	operator := h.as("operator")
	h.submit(plain("v1"), allAtOnce)
	rollout := h.rollout()
	rollout.Status.Attempt = v1alpha1.Attempt{Number: 1, ID: "one"}
	rollout.Status.Requests = &v1alpha1.RequestLog{}
	h.Expect(admin.Status().Update(h.ctx, rollout)).To(Succeed())

	for _, command := range []string{"pause store", "retry store", "skip store a b", "undo store 1", "confirm-removal store 4"} {
		operator.expect(3, "fleetwave "+command+" --timeout 1ms", "is withdrawn")
	}
	var left v1alpha1.RolloutRequestList
	h.Expect(admin.List(h.ctx, &left, client.InNamespace(h.Namespace))).To(Succeed())
	h.Expect(left.Items).To(BeEmpty())
}
