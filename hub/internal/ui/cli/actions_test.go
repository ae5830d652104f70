package cli_test

import (
	"context"
	"testing"

	. "github.com/onsi/gomega"
	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
)

// answering gives each request the same answer as it is made, or with the zero value none.
type answering struct {
	client.Client
	answer v1alpha1.Answer
	asked  []v1alpha1.RolloutRequestSpec
}

func (a *answering) Create(ctx context.Context, object client.Object, options ...client.CreateOption) error {
	switch made := object.(type) {
	case *authenticationv1.SelfSubjectReview:
		made.Status.UserInfo.Username = "alice"
		return nil
	case *v1alpha1.RolloutRequest:
		made.Status = a.answer
		a.asked = append(a.asked, made.Spec)
	}
	return a.Client.Create(ctx, object, options...)
}

func newAnsweringShell(t *testing.T) (*shell, *answering) {
	objects := fixture.MidRollout(3, "failed")
	objects[0].(*v1alpha1.FleetRollout).Status.Requests = &v1alpha1.RequestLog{}
	s := newShell(t, objects...)
	hub := &answering{Client: s.hub}
	s.hub = hub
	return s, hub
}

func TestTheExitCodeSaysWhetherAnActionTookEffect(t *testing.T) {
	s, hub := newAnsweringShell(t)
	s.Expect(s.run("fleetwave pause store -n apps --timeout 1ms")).To(And(
		HaveField("Code", 3), HaveField("Out", ""), HaveField("Err", says("timed out after 1ms", "the request to pause is withdrawn"))))
	s.Expect(s.run("fleetwave pause store -n apps --timeout 0")).To(And(HaveField("Code", 3), HaveField("Err", says("stays in the queue"))))

	hub.answer = v1alpha1.Answer{Result: v1alpha1.RequestRefused, Message: "there is no cluster c9"}
	s.Expect(s.run("fleetwave skip store c9 -n apps")).To(Equal(result{Code: 1, Err: "error: skip was refused: there is no cluster c9\n"}))

	hub.answer = v1alpha1.Answer{Result: v1alpha1.RequestApplied, Message: "c0002 is\x1b skipped"}
	s.Expect(s.ok("fleetwave skip store c0002 -n apps")).To(HavePrefix("Applied: c0002 is\ufffd skipped\nProgressing: revision 2: "))
}

func TestAnActionTakesItsArguments(t *testing.T) {
	s, hub := newAnsweringShell(t)
	hub.answer = v1alpha1.Answer{Result: v1alpha1.RequestApplied}
	s.ok("fleetwave skip store a,b c -n apps")
	s.ok("fleetwave undo store 4 -n apps")
	s.ok("fleetwave confirm-removal store 5 -n apps --attempt x7k2m9qv4d")
	for line, phrase := range map[string]string{
		"undo store 0":                `no revision "0"`,
		"undo store v1":               `no revision "v1"`,
		"confirm-removal store 0":     "COUNT must be a number of clusters",
		"confirm-removal store all":   "COUNT must be a number of clusters",
		"skip store a,":               `no cluster ""`,
		"skip store":                  "usage: fleetwave skip NAME CLUSTER...",
		"retry store --attempt older": "attempt older is over",
	} {
		s.Expect(s.run("fleetwave -n apps " + line)).To(fails(phrase))
	}
	s.Expect(hub.asked).To(HaveExactElements(
		HaveField("Clusters", []string{"a", "b", "c"}), HaveField("Revision", int64(4)), HaveField("Count", int32(5))))
}

func TestApprovingAGroupThatDoesNotExistIsAnError(t *testing.T) {
	objects := fixture.MidRollout(300, "failed")
	objects[0].(*v1alpha1.FleetRollout).Spec.PlacementRefs[0].Approval = v1alpha1.ApprovePerGroup
	s := newShell(t, objects...)
	s.hub = &answering{Client: s.hub}
	s.Expect(s.run("fleetwave approve store prod --group 7 -n apps")).To(fails("stage prod has no group 7; its groups are 0, 1, 2"))
	s.Expect(s.ok("fleetwave approve store prod --group 2 -n apps")).To(HavePrefix("Applied: group 2 of stage prod is approved\n"))
}

func TestReleaseActionsNameTheRelease(t *testing.T) {
	br := &v1alpha1.BatchRelease{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "web"}}
	br.Status.RolloutID = "abc"
	s := newShell(t, br)
	for _, verb := range []string{"promote", "abort", "retry"} {
		s.Expect(s.run("fleetwave release " + verb + " web -n shop --timeout 0")).To(And(
			HaveField("Code", 3), HaveField("Err", says(verb+" is on record, but the agent has not acted"))))
		s.Expect(s.hub.Get(t.Context(), client.ObjectKeyFromObject(br), br)).To(Succeed())
		s.Expect(br.Annotations).To(HaveKeyWithValue("fleetwave.io/"+verb, "abc"))
	}
	br.Spec.Fleet = &v1alpha1.FleetLink{Rollout: v1alpha1.RolloutReference{Name: "store"}}
	br.Status.Failure = &v1alpha1.ReleaseFailure{Action: v1alpha1.FailureRevert}
	s.Expect(s.hub.Update(t.Context(), br)).To(Succeed())
	s.Expect(s.ok("fleetwave release abort web -n shop")).To(HavePrefix("Applied: the agent has begun to abort release abc"))
	s.Expect(s.run("fleetwave release retry web -n shop")).To(fails("fleetwave retry store"))
}
