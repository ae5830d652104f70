package dashboard_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
	"github.com/fleetwave/fleetwave/hub/internal/ui/cli/input"
	"github.com/fleetwave/fleetwave/pkg/condition"
)

func hubWith(objects []client.Object) client.Client {
	return fake.NewClientBuilder().WithScheme(input.Scheme()).WithObjects(objects...).Build()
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

// withController gives each headline that a dashboard sends the field controller.
func withController(dashboard http.Handler, controller string) http.HandlerFunc {
	type headline map[string]json.RawMessage
	return func(w http.ResponseWriter, r *http.Request) {
		reply := httptest.NewRecorder()
		dashboard.ServeHTTP(reply, r)
		encoder := json.NewEncoder(w)
		switch {
		case r.URL.Path == "/api/rollouts":
			all := fixture.Decode[[]headline](reply.Body.String())
			for _, one := range all {
				one["controller"] = json.RawMessage(controller)
			}
			_ = encoder.Encode(all)
		case strings.HasPrefix(r.URL.Path, "/api/"):
			one := fixture.Decode[headline](reply.Body.String())
			one["controller"] = json.RawMessage(controller)
			_ = encoder.Encode(one)
		default:
			dashboard.ServeHTTP(w, r)
		}
	}
}
