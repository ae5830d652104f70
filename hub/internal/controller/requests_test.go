package controller_test

import (
	"errors"
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

func (h *hub) requests() ([]v1alpha1.RolloutRequest, error) {
	var list v1alpha1.RolloutRequestList
	err := admin.List(h.ctx, &list, client.InNamespace(h.Namespace))
	return list.Items, err
}

func (h *hub) awaitRequests(count int) {
	h.t.Helper()
	h.Eventually(h.requests).Should(HaveLen(count))
}

func TestCommandsThatTheHubFindsAtOnceEachTakeEffectOrSayWhyNot(t *testing.T) {
	h := newHub(t, "a b c")
	author := h.as("author")
	h.install(released("v1"))
	h.submit(released("v2"), oneByOne)
	h.await("v2", "a")

	h.stop()
	var commands []<-chan result
	for i, line := range []string{"skip store " + h.cluster("b"), "skip store " + h.cluster("c"), "pause store", "retry store"} {
		commands = append(commands, author.begin("fleetwave "+line))
		h.awaitRequests(i + 1)
	}
	h.start(shortGrace)
	for _, command := range commands[:3] {
		h.Expect(<-command).To(HaveField("Code", 0))
	}
	h.Expect(<-commands[3]).To(And(HaveField("Code", 1), HaveField("Output", ContainSubstring("would end the skip by author"))))
	h.Expect(h.rollout().Status.Actions).To(And(HaveField("Paused", true), HaveField("SkippedClusters", HaveLen(2))))
	h.Eventually(h.requests).Should(HaveEach(HaveField("Status.Result", Not(BeEmpty()))))
	h.expectEvent("Normal", "RequestApplied", "pause by author")
	h.expectEvent("Normal", "RequestRefused", "retry by author")
}

func TestARequestTakesEffectOnceIfTheHubDiesBeforeItAnswers(t *testing.T) {
	h := newHub(t, "a")
	author := h.as("author")
	h.install(plain("v1"))

	held, reply := h.holdWrite(1)
	command := author.begin("fleetwave retry store")
	h.Eventually(held).Should(BeClosed())
	reply(errors.New("the hub has died"))
	h.stop()
	h.beforeWrite.Store(nil)
	h.start(shortGrace)

	h.Expect(<-command).To(HaveField("Code", 0))
	h.Eventually(h.requests).Should(ConsistOf(HaveField("Status.Result", v1alpha1.RequestApplied)))
	h.Expect(h.rollout().Status).To(And(HaveField("Attempt.Number", int64(2)), HaveField("Requests.Answered", int64(1))))
}

func TestARequestForARolloutThatDoesNotExistIsRefused(t *testing.T) {
	h := newHub(t, "a")
	h.Expect(h.as("author").client.Create(h.ctx, &v1alpha1.RolloutRequest{
		ObjectMeta: metav1.ObjectMeta{Namespace: h.Namespace, Name: "pause"},
		Spec:       v1alpha1.RolloutRequestSpec{Rollout: "typo", AttemptID: "any", Action: v1alpha1.ActionPause, RequestedBy: "author"},
	})).To(Succeed())
	h.Eventually(h.requests).Should(ConsistOf(HaveField("Status.Reason", v1alpha1.RefusedNoSuchRollout)))
}
