package controller_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/ui/cli"
	"github.com/fleetwave/fleetwave/hub/internal/ui/cli/input"
	"github.com/fleetwave/fleetwave/hub/internal/ui/view"
)

// This file gives the CLI's commands to a running controller, under the roles that the chart has for people.

type person struct {
	*hub
	client client.Client
	// typed is what they answer a question with.
	typed string
}

func impersonating(user string, groups ...string) (client.Client, error) {
	config := rest.CopyConfig(asAdmin)
	config.Impersonate = rest.ImpersonationConfig{UserName: user, Groups: groups}
	return client.New(config, client.Options{Scheme: input.Scheme()})
}

func (h *hub) as(role string) person {
	h.create(&rbacv1.RoleBinding{
		ObjectMeta: metav1.ObjectMeta{Namespace: h.Namespace, Name: role},
		RoleRef:    rbacv1.RoleRef{Kind: "ClusterRole", Name: "fleetwave-" + role},
		Subjects:   []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: role}},
	})
	h.Eventually(func() (bool, error) {
		review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
			User: role, ResourceAttributes: &authorizationv1.ResourceAttributes{
				Namespace: h.Namespace, Verb: "get", Group: "fleetwave.io", Resource: "fleetrollouts",
			},
		}}
		err := admin.Create(h.ctx, review)
		return review.Status.Allowed, err
	}).Should(BeTrue())
	c, err := impersonating(role)
	h.Expect(err).NotTo(HaveOccurred())
	return person{hub: h, client: c}
}

type result struct {
	Code   int
	Output string
}

// begin starts a command in the test's namespace.
func (p person) begin(line string) <-chan result {
	done := make(chan result, 1)
	go func() {
		var out strings.Builder
		app := cli.App{IOStreams: genericiooptions.IOStreams{In: strings.NewReader(p.typed), Out: &out, ErrOut: &out}, Hub: p.client}
		code := app.Run(p.ctx, append(strings.Fields(line), "-n", p.Namespace))
		done <- result{code, out.String()}
	}()
	return done
}

// expect runs a command, and checks its exit code and what it printed.
func (p person) expect(code int, line, phrase string) {
	p.t.Helper()
	got := <-p.begin(line)
	p.Expect(got.Code).To(Equal(code), got.Output)
	p.Expect(got.Output).To(ContainSubstring(phrase))
}

// next is the last command that status would tell them to type, which is the hub's own suggestion.
func (p person) next() string {
	p.t.Helper()
	next := view.Viewer{}.HeadlineOf(p.rollout()).Next
	p.Expect(next).NotTo(BeEmpty())
	return next[len(next)-1]
}

func TestAnAuthorPausesSkipsRetriesAbortsAndUndoes(t *testing.T) {
	h := newHub(t, "a b")
	author := h.as("author")
	h.install(released("v1"))
	author.expect(0, "fleetwave wait store", "2 of 2 clusters succeeded")
	author.expect(1, "fleetwave abort store", "nothing to abort")
	author.expect(1, "fleetwave undo store", "completed no other revision")
	author.expect(1, "fleetwave pause store", "nothing to pause")

	h.submit(released("v2"), oneByOne)
	h.await("v2", "a")
	author.expect(3, "fleetwave wait store --timeout 100ms", "timed out after 100ms")
	author.expect(0, "fleetwave pause store", "Paused")
	author.expect(0, author.next(), "Progressing")
	h.fail("v2", "a", v1alpha1.FailureRevert)
	author.expect(2, "fleetwave wait store", "Next: fleetwave retry store")
	author.expect(0, "fleetwave status store", "0/2  1 failed")

	retry := author.next()
	author.expect(0, retry, "revision 2")
	author.expect(1, retry, "is over")
	author.expect(3, "fleetwave wait store --timeout 0", "Progressing")
	author.expect(0, "fleetwave skip store "+h.cluster("a"), "1 skipped")
	author.expect(1, "fleetwave skip store typo", "no cluster of this rollout")
	h.pass("v2", "b")
	author.expect(0, "fleetwave wait store", "1 of 2 clusters succeeded")

	author.expect(1, "fleetwave undo store 9", "revision 9 is not stored")
	author.expect(0, "fleetwave undo store", "revision 1")
	h.await("v1", "a")
	author.expect(0, "fleetwave abort store", "RollingBack")
}

func TestOnlyAnApproverApprovesAndExpedites(t *testing.T) {
	h := newHub(t, "a", "b", "c")
	viewer := h.as("viewer")
	author := h.as("author")
	approver := h.as("approver")
	rollout := plain("v1")
	rollout.Spec.PlacementRefs[0].Approval = v1alpha1.ApprovePerGroup
	h.submit(rollout, byGroup)
	h.expectState(reconciling, v1alpha1.ReasonAwaitingApproval, "group 0")
	viewer.expect(0, "fleetwave status store", "waits for approval of group 0: fleetwave approve")
	viewer.expect(0, "fleetwave history store", "current")
	viewer.expect(1, "fleetwave pause store", "forbidden")
	author.expect(1, author.next(), "forbidden")
	approver.expect(1, "fleetwave pause store", "forbidden")
	approver.expect(1, "fleetwave approve store staging", `no stage "staging"`)

	approver.expect(0, approver.next(), "Progressing")
	h.pass("v1", "a")
	h.expectState(reconciling, v1alpha1.ReasonAwaitingApproval, "group 1")
	approver.expect(0, "fleetwave approve store", "Progressing")
	h.Expect(h.rollout().Status.Stages[0]).To(And(HaveField("ApprovedBy", "approver"), HaveField("ClusterStates", "SPW")))
	approver.expect(0, "fleetwave expedite store", "Progressing")
	h.pass("v1", "b", "c")
	viewer.expect(0, "fleetwave wait store", "3 of 3")
}

func TestConfirmRemovalTakesItsCountFromTheHub(t *testing.T) {
	h := newHub(t, "a b c d e")
	author := h.as("author")
	h.install(plain("v1"))
	author.expect(1, "fleetwave confirm-removal store", "no removal waits")
	h.place("a")
	h.expectState(ready, v1alpha1.ReasonSucceeded, "4 of 5 clusters left at once")
	author.expect(1, "fleetwave confirm-removal store 3", "4 clusters wait for removal, not 3")
	author.expect(0, author.next(), "Succeeded")
	h.Eventually(h.works).Should(HaveLen(1))
}

func TestWhoeverIsOnCallHoldsLaterRevisionsAndGoesBackInOneStep(t *testing.T) {
	h := newHub(t, "a")
	onCall := h.as("on-call")
	approved := func(tag string) *v1alpha1.FleetRollout {
		rollout := plain(tag)
		rollout.Spec.PlacementRefs[0].Approval = v1alpha1.ApproveOnce
		return rollout
	}
	h.install(plain("v1"))
	h.submit(approved("v2"), allAtOnce)
	h.expectState(reconciling, v1alpha1.ReasonAwaitingApproval, "revision 2")
	onCall.expect(0, "fleetwave approve store", "approved")
	h.pass("v2", "a")
	h.expectState(ready, v1alpha1.ReasonSucceeded, "revision 2")

	onCall.expect(0, "fleetwave pause store --hold", "later revisions are held")
	h.submit(approved("v3"), allAtOnce)
	h.expectState(reconciling, v1alpha1.ReasonPaused, "a newer revision is queued")
	onCall.expect(0, "fleetwave undo store --expedite", "is expedited")
	h.pass("v1", "a")
	onCall.expect(0, "fleetwave wait store --revision 1", "revision 1: 1 of 1")

	h.as("operator").expect(1, "fleetwave undo store 2 --expedite", "releases revision 2; later revisions are still held, but it is not")
	onCall.expect(0, "fleetwave resume store", "releases revision 3")
	h.expectState(reconciling, v1alpha1.ReasonAwaitingApproval, "revision 3")
}
