package cli_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	coordinationv1 "k8s.io/api/coordination/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
	"github.com/fleetwave/fleetwave/pkg/condition"
)

func TestTheNextCommandIsTheOneThatHelps(t *testing.T) {
	type status = v1alpha1.FleetRolloutStatus
	const ofAttempt = " -n apps --attempt x7k2m9qv4d"
	for name, c := range map[string]struct {
		state, reason string
		suggested     []string
		edit          func(*status)
		want          []string
	}{
		"a halt": {
			state: v1alpha1.ConditionStalled, reason: v1alpha1.ReasonHalted, suggested: []string{"approve", "retry"},
			edit: func(s *status) { s.Completed = &v1alpha1.RevisionAttempt{Revision: 1} },
			want: []string{"fleetwave status store c0002 -n apps", "fleetwave abort store" + ofAttempt, "fleetwave retry store" + ofAttempt},
		},
		"a halt with no baseline": {
			state: v1alpha1.ConditionStalled, reason: v1alpha1.ReasonHalted, suggested: []string{"retry"},
			want: []string{"fleetwave status store c0002 -n apps", "fleetwave retry store" + ofAttempt},
		},
		"a rollback that has ended": {
			state: v1alpha1.ConditionStalled, reason: v1alpha1.ReasonRolledBack, suggested: []string{"retry"},
			want: []string{"fleetwave history store 2 -n apps", "fleetwave retry store" + ofAttempt},
		},
		"a pause before an approval": {
			state: v1alpha1.ConditionReconciling, reason: v1alpha1.ReasonPaused, suggested: []string{"approve", "resume"},
			want: []string{"fleetwave resume store" + ofAttempt},
		},
		"an object that is refused": {
			state: v1alpha1.ConditionReconciling, reason: v1alpha1.ReasonBlocked, suggested: []string{"skip"},
			edit: func(s *status) { s.Clusters[1].Reason = v1alpha1.ClusterNotApplied },
			want: []string{"fleetwave plan -f FILE -n apps", "fleetwave skip store" + ofAttempt},
		},
		"an undo": {
			state: v1alpha1.ConditionReconciling, reason: v1alpha1.ReasonProgressing,
			edit: func(s *status) { s.SpecRevisionName = "store-other" },
			want: []string{"fleetwave wait store -n apps --revision 2"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			objects, status := midRollout(3)
			condition.Set(&status.Conditions, 0, c.state, c.reason, "so it is")
			for _, action := range c.suggested {
				status.SuggestedActions = append(status.SuggestedActions, v1alpha1.OperatorAction{Name: action, AttemptID: status.Attempt.ID})
			}
			if c.edit != nil {
				c.edit(status)
			}
			s := newShell(t, objects...)
			s.Expect(s.viewed().Next).To(Equal(c.want))
		})
	}
}

func TestACommandThatIsShownReachesTheSameHubAndHasNoCredential(t *testing.T) {
	objects, _ := midRollout(300)
	s := newShell(t, objects...)
	const flags = ` -n apps --kubeconfig /etc/hub.yaml --context 'it'\''s;prod'` + "\n"
	s.Expect(s.ok("fleetwave status store -n apps --kubeconfig /etc/hub.yaml --context it's;prod --token s3cret")).To(And(
		says("Next: fleetwave wait store"+flags, "fleetwave status store CLUSTER"+flags), Not(says("s3cret"))))
}

func TestAStatusThatNoControllerKeepsUpDoesNotLookLive(t *testing.T) {
	for name, lease := range map[string]*coordinationv1.Lease{
		"stopped": fixture.HubLease("fleetwave-system", "", time.Now()),
		"killed":  fixture.HubLease("fleetwave-system", "pod-1", time.Now().Add(-time.Minute)),
	} {
		t.Run(name, func(t *testing.T) {
			objects, _ := midRollout(3)
			s := newShell(t, append(objects, lease)...)
			s.Expect(s.ok("fleetwave status store -n apps")).To(And(
				says("store  HubNotRunning", "fleetwave-hub is not running", "The last status was Progressing", "Next: kubectl get pods"),
				Not(says("fleetwave wait"))))
			s.Expect(s.ok("fleetwave list -A")).To(says("HubNotRunning"))
			s.Expect(s.run("fleetwave wait store -n apps --timeout 0")).To(And(HaveField("Code", 3), HaveField("Out", says("is not running"))))

			s.Expect(s.hub.Create(t.Context(), fixture.HubLease("moved", "pod-2", time.Now()))).To(Succeed())
			s.Expect(s.viewed()).To(And(HaveField("Reason", v1alpha1.ReasonProgressing), HaveField("Controller.Running", true)))
		})
	}
}
