package report

import (
	"testing"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/pkg/condition"
)

var rollout = v1alpha1.RolloutReference{Namespace: "shop", Name: "store"}

// releaseOf is in a state on an attempt. A reason makes it a failure.
func releaseOf(name string, attempt int64, state v1alpha1.RollingState, reason string) v1alpha1.BatchRelease {
	var br v1alpha1.BatchRelease
	br.Namespace = "shop"
	br.Name = name
	br.Labels = rollout.Labels()
	br.Spec.WorkloadRef.Name = name
	br.Spec.Fleet = &v1alpha1.FleetLink{Rollout: rollout}
	br.Status.Attempt = &v1alpha1.Attempt{Number: attempt, ID: "id"}
	br.Status.RollingState = state
	if reason != "" {
		br.Status.Failure = &v1alpha1.ReleaseFailure{Reason: reason}
	}
	condition.Set(&br.Status.Conditions, 1, v1alpha1.ConditionReconciling, v1alpha1.ReasonProgressing, string(state))
	return br
}

func TestTheWorstReleaseDecidesThePhase(t *testing.T) {
	done := releaseOf("a", 2, v1alpha1.RolloutSucceed, "")
	for _, tc := range []struct {
		first, second v1alpha1.BatchRelease
		phase         v1alpha1.ReportPhase
		message       string
	}{
		{done, releaseOf("b", 2, v1alpha1.RolloutSucceed, ""), v1alpha1.ReportSucceeded, "a: rolloutSucceed"},
		{done, releaseOf("b", 2, v1alpha1.RollingInBatches, ""), v1alpha1.ReportProgressing, "b: rollingInBatches"},
		{done, releaseOf("b", 1, v1alpha1.RolloutSucceed, ""), v1alpha1.ReportProgressing, "b: rolloutSucceed"},
		{done, releaseOf("b", 1, v1alpha1.RolloutFailed, v1alpha1.ReasonInvalidSpec), v1alpha1.ReportProgressing, "b: rolloutFailed"},
		{
			releaseOf("a", 2, v1alpha1.RolloutFailed, v1alpha1.ReasonSiblingFailed),
			releaseOf("b", 2, v1alpha1.RolloutFailing, v1alpha1.ReasonProgressDeadlineExceeded),
			v1alpha1.ReportFailed, "b: rolloutFailing",
		},
	} {
		for _, releases := range [][]v1alpha1.BatchRelease{{tc.first, tc.second}, {tc.second, tc.first}} {
			got := Build(releases)
			if got.Phase != tc.phase || got.Message != tc.message || got.Attempt.Number != 2 || got.Releases[0].WorkloadRef.Name != "a" {
				t.Errorf("want %s with %q on attempt 2, got %+v", tc.phase, tc.message, got)
			}
		}
	}
}
