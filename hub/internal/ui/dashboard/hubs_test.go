package dashboard_test

import (
	"fmt"
	"net/http"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
	"github.com/fleetwave/fleetwave/hub/internal/ui/cli/input"
	"github.com/fleetwave/fleetwave/pkg/condition"
)

func hubWith(objects []client.Object) client.Client {
	byName := func(o client.Object) []string { return []string{o.GetName()} }
	return fake.NewClientBuilder().WithScheme(input.Scheme()).WithObjects(objects...).
		WithIndex(&coordinationv1.Lease{}, metav1.ObjectNameField, byName).Build()
}

// standing returns a rollout of 12 clusters in some state.
func standing(name, state, reason string) *v1alpha1.FleetRollout {
	rollout := fixture.Rollout()
	rollout.Name = name
	rollout.Status.Revision = 1
	rollout.Status.Attempt.ID = "b4n8w2c6ht"
	rollout.Status.Summary = v1alpha1.ClusterCounts{Total: 12, Succeeded: 4, Waiting: 8}
	if state == v1alpha1.ConditionReady {
		rollout.Status.Summary = v1alpha1.ClusterCounts{Total: 12, Succeeded: 12}
	}
	condition.Set(&rollout.Status.Conditions, 0, state, reason, "the message of "+name)
	return rollout
}

// crowd returns store, with 1,000 clusters, and app1 to app300. All but a few of the last have finished.
func crowd() []client.Object {
	unfinished := map[int][2]string{
		289: {v1alpha1.ConditionReconciling, v1alpha1.ReasonMembershipUncertain},
		293: {v1alpha1.ConditionReconciling, v1alpha1.ReasonRollingBack},
		294: {v1alpha1.ConditionStalled, v1alpha1.ReasonRolledBack},
		295: {v1alpha1.ConditionReconciling, v1alpha1.ReasonPaused},
		296: {v1alpha1.ConditionReconciling, v1alpha1.ReasonBlocked},
		297: {v1alpha1.ConditionStalled, v1alpha1.ReasonHalted},
		298: {v1alpha1.ConditionReconciling, v1alpha1.ReasonAwaitingApproval},
	}
	objects := fixture.MidRollout(1000, "it broke")
	for i := 1; i <= 300; i++ {
		state, found := unfinished[i]
		if !found {
			state = [2]string{v1alpha1.ConditionReady, v1alpha1.ReasonSucceeded}
		}
		objects = append(objects, standing(fmt.Sprint("app", i), state[0], state[1]))
	}
	return objects
}

func statusOf(objects []client.Object) *v1alpha1.FleetRolloutStatus {
	return &objects[0].(*v1alpha1.FleetRollout).Status
}

// gatesOf returns those in a cluster's report, to change.
func gatesOf(objects []client.Object, cluster string) []v1alpha1.GateResult {
	for _, object := range objects {
		if report, ok := object.(*v1alpha1.ClusterRolloutStatus); ok && report.Namespace == cluster {
			return report.Status.Releases[0].Gates
		}
	}
	return nil
}

// hang answers nothing, as a suspended process does.
func hang(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }
