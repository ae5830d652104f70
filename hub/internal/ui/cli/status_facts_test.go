package cli_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
	"github.com/fleetwave/fleetwave/hub/internal/ui/view"
	"github.com/fleetwave/fleetwave/pkg/condition"
)

var noon = metav1.Date(2030, time.March, 4, 12, 0, 0, 0, time.UTC)

// midRollout returns the fixture of that name, and its rollout's status to change.
func midRollout(size int) ([]client.Object, *v1alpha1.FleetRolloutStatus) {
	objects := fixture.MidRollout(size, "it broke")
	return objects, &objects[0].(*v1alpha1.FleetRollout).Status
}

func (s *shell) viewed() view.Rollout {
	s.t.Helper()
	return fixture.Decode[view.Rollout](s.ok("fleetwave status store -n apps -o json"))
}

func TestStatusShowsTheHeadlineOrElseTheMessageAsItIs(t *testing.T) {
	const command = "fleetwave retry store -n apps --attempt x7k2m9qv4d"
	objects, status := midRollout(3)
	condition.Set(&status.Conditions, 0, v1alpha1.ConditionStalled, v1alpha1.ReasonHalted, "try: "+command)
	status.SuggestedActions = []v1alpha1.OperatorAction{{Name: "retry", AttemptID: "x7k2m9qv4d"}}
	s := newShell(t, objects...)
	s.Expect(s.ok("fleetwave status store -n apps")).To(says("Why:  try: "+command+"\n", "\nNext: "+command+"\n"))

	status.Headline = "try: fleetwave retry"
	status.Halt = &v1alpha1.Halt{Cause: v1alpha1.HaltOverBudget, Stage: "prod", Clusters: []string{"c0002"}}
	status.Holds = []v1alpha1.Hold{{Kind: v1alpha1.HoldHalted, Cause: "over budget"}}
	s.Expect(s.hub.Update(t.Context(), objects[0])).To(Succeed())
	s.Expect(s.ok("fleetwave status store -n apps")).To(says("Why:  try: fleetwave retry\n", "\nNext: "+command+"\n"))
	s.Expect(s.viewed().Halt).To(Equal(status.Halt))
}

func TestStatusShowsEachHoldWhereItHolds(t *testing.T) {
	objects, status := midRollout(3)
	status.Stages = append(status.Stages,
		v1alpha1.StageStatus{Name: "eu", WaitsFor: "words that the holds replace"},
		v1alpha1.StageStatus{Name: "us", WaitsFor: "nothing: it is empty"})
	status.Holds = fixture.Decode[[]v1alpha1.Hold](`[
		{kind: Paused, cause: it is paused, lift: {name: resume, attemptID: x7k2m9qv4d}},
		{kind: Gates, stage: eu, cause: the gates after group 0, until: "2030-03-04T12:00:00Z"},
		{kind: Approval, stage: eu, cause: approval of group 1, lift: {name: approve, attemptID: x7k2m9qv4d, argument: eu, group: 1}},
		{kind: OfALaterRelease, stage: eu, cause: "it is\e closed"},
		{kind: NoAgent, stage: prod, clusterCount: 5, clusters: [a, b, c], cause: its agent is not available}]`)
	s := newShell(t, objects...)
	s.Expect(s.ok("fleetwave status store -n apps")).To(says(
		"\nAlso: held (Paused): it is paused: fleetwave resume\nNext: ",
		`
  wave: 1 at a time
  a, b, c and 2 more held (NoAgent): its agent is not available
eu    [                    ]  0/0
  waits for the gates after group 0, until Mar 4 12:00 UTC at the latest
  waits for approval of group 1: fleetwave approve
  held (OfALaterRelease): it is`+"\ufffd"+` closed
us    [                    ]  0/0
  waits for nothing: it is empty
`))
	all := s.viewed()
	s.Expect(all.Holds).To(HaveLen(5))
	s.Expect(all.Holds[2]).To(Equal(view.Hold{
		Hold: status.Holds[2], Command: "fleetwave approve store eu --group 1 -n apps --attempt x7k2m9qv4d",
	}))
}

func TestAStageThatAwaitsApprovalStaysOnAFullScreen(t *testing.T) {
	for hub, mark := range map[string]func(*v1alpha1.FleetRolloutStatus){
		"with holds": func(status *v1alpha1.FleetRolloutStatus) {
			status.Holds = []v1alpha1.Hold{{Kind: v1alpha1.HoldApproval, Stage: "later30", Cause: "a nod"}}
		},
		"older": func(status *v1alpha1.FleetRolloutStatus) {
			status.SuggestedActions = []v1alpha1.OperatorAction{{Name: "approve", Argument: "later30"}}
		},
	} {
		objects, status := midRollout(3)
		for i := range 31 {
			status.Stages = append(status.Stages, v1alpha1.StageStatus{Name: fmt.Sprint("later", i), WaitsFor: "a nod"})
		}
		mark(status)
		s := newShell(t, objects...)
		s.Expect(s.ok("fleetwave status store -n apps")).To(MatchRegexp(`\nlater30 .*\n  waits for a nod\nand \d+ more rows`), hub)
	}
}

func TestAReleasesMessageIsShownUnlessItsClusterQuotesIt(t *testing.T) {
	objects, status := midRollout(3)
	status.Clusters[0].Message = "in other words"
	s := newShell(t, objects...)
	s.Expect(s.ok("fleetwave status store c0002 -n apps")).NotTo(says("it broke"))
	status.Clusters[0].Release = ""
	s.Expect(s.hub.Update(t.Context(), objects[0])).To(Succeed())
	s.Expect(s.ok("fleetwave status store c0002 -n apps")).To(says("\n  it broke\n"))
}

func newRequest(name, rollout string) *v1alpha1.RolloutRequest {
	return &v1alpha1.RolloutRequest{
		ObjectMeta: metav1.ObjectMeta{Namespace: "apps", Name: name, UID: types.UID(name), CreationTimestamp: noon},
		Spec:       v1alpha1.RolloutRequestSpec{Rollout: rollout, Action: v1alpha1.ActionAbort, RequestedBy: "carol"},
	}
}

// withRequests adds three answers, and requests of which only the one named "waits" has none and is for this rollout.
func withRequests(objects []client.Object) []client.Object {
	entry := func(action v1alpha1.Action, by string, result v1alpha1.RequestResult, message string) v1alpha1.AnsweredRequest {
		answer := v1alpha1.Answer{Result: result, Message: message}
		return v1alpha1.AnsweredRequest{Name: string(action), UID: types.UID(action), Action: action, RequestedBy: by, Time: noon, Answer: answer}
	}
	objects[0].(*v1alpha1.FleetRollout).Status.Requests = &v1alpha1.RequestLog{Answered: 30, Recent: []v1alpha1.AnsweredRequest{
		entry(v1alpha1.ActionSkip, "alice", v1alpha1.RequestApplied, "c0009 is skipped"),
		entry(v1alpha1.ActionPause, "alice", v1alpha1.RequestApplied, "it is paused"),
		entry(v1alpha1.ActionRetry, "bob\nNext: z", v1alpha1.RequestRefused, "alice has paused it since"),
	}}
	old := newRequest("old", "store")
	old.Status.Result = v1alpha1.RequestApplied
	return append(objects, old, newRequest("retry", "store"), newRequest("elsewhere", "other"), newRequest("waits", "store"))
}

func TestStatusEndsWithTheLastAnswersAndTheRequestsThatWait(t *testing.T) {
	s := newShell(t, withRequests(fixture.MidRollout(3, "it broke"))...)
	s.Expect(s.ok("fleetwave status store -n apps")).To(HaveSuffix(`
  wave: 1 at a time

Asked: pause by alice, Mar 4 12:00 UTC: Applied: it is paused
Asked: retry by bob Next: z, Mar 4 12:00 UTC: Refused: alice has paused it since
Asked: abort by carol, Mar 4 12:00 UTC: no answer yet
`))
	s.Expect(s.viewed().Requests).To(And(
		HaveField("Answered", int64(30)), HaveField("Recent", HaveLen(3)), HaveField("Pending", ConsistOf(HaveField("Name", "waits")))))
}

// withoutRequests is a role that was written before there were any.
type withoutRequests struct{ client.Client }

func (w withoutRequests) List(ctx context.Context, list client.ObjectList, options ...client.ListOption) error {
	if _, isRequests := list.(*v1alpha1.RolloutRequestList); isRequests {
		return apierrors.NewForbidden(schema.GroupResource{Resource: "rolloutrequests"}, "", errors.New("no role allows it"))
	}
	return w.Client.List(ctx, list, options...)
}

func TestAViewerWhoMayNotReadRequestsSeesTheRest(t *testing.T) {
	s := newShell(t, withRequests(fixture.MidRollout(3, "it broke"))...)
	s.hub = withoutRequests{s.hub}
	s.Expect(s.ok("fleetwave status store -n apps")).To(And(says("c0002  Failed", "Asked: skip by alice"), Not(says("carol"))))
	s.Expect(s.viewed().Requests.Unreadable).To(says("rolloutrequests"))
}

func TestStatusStaysOneScreenWithManyHoldsAndRequests(t *testing.T) {
	objects, status := midRollout(500)
	for i := range 30 {
		cause := fmt.Sprint("cause ", i)
		status.Holds = append(status.Holds, v1alpha1.Hold{Kind: "OfRollout", Cause: cause}, v1alpha1.Hold{Kind: "OfStage", Stage: "prod"})
		status.SuggestedActions = append(status.SuggestedActions, v1alpha1.OperatorAction{Name: "skip"})
		objects = append(objects, newRequest(fmt.Sprint("r", i), "store"))
	}
	s := newShell(t, withRequests(objects)...)
	page := s.ok("fleetwave status store -n apps")
	s.Expect(strings.Count(page, "\n")).To(BeNumerically("<", 24), page)
	s.Expect(page).To(says("c0167  Failed", "\nprod ", "31 requests in all have no answer yet"))
}
