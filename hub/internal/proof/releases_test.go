package proof_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
	"github.com/fleetwave/fleetwave/hub/internal/proof"
)

func TestTheReleaseThatIsStuckSpeaksForItsSiblings(t *testing.T) {
	const (
		initializing = `phase: Progressing, rollingState: initializing, rolloutStrategy: IncreaseFirst`
		rolling      = `phase: Progressing, rollingState: rollingInBatches, rolloutStrategy: IncreaseFirst, totalBatches: 3`
		through      = rolling + `, batchRollingState: batchReady, currentBatch: 2`
		finalising   = `phase: Progressing, rollingState: finalising, batchRollingState: batchReady, totalBatches: 1`
		timedOut     = `phase: Failed, rolloutStrategy: IncreaseFirst, failure: {reason: ProgressDeadlineExceeded}`
	)
	for name, c := range map[string]struct{ stuck, other string }{
		"it has no workload":           {`phase: Progressing, rollingState: locatingTargetApp`, initializing},
		"its gates cannot be run":      {`phase: Progressing, rollingState: verifyingSpec`, initializing},
		"it waits for a Job":           {initializing, through},
		"the other comes after it":     {initializing, initializing + `, awaitsRelease: true`},
		"it pauses in its last batch":  {through, through + `, awaitsRelease: true`},
		"it pauses in its first":       {rolling + `, batchRollingState: batchReady`, through},
		"its pod is not ready":         {rolling + `, upgradedReplicas: 1`, rolling},
		"its metric has no data":       {rolling + `, gates: [{type: metric, lastOutcome: NoData}]`, rolling},
		"its last hook fails":          {finalising + `, gates: [{type: finalize-rollout, lastOutcome: Error}]`, finalising},
		"both ran out of time":         {`phase: Failed, failure: {reason: WorkloadNotFound}`, timedOut},
		"the other ran out of time":    {`phase: Failed, failure: {reason: SiblingFailed}`, timedOut},
		"it ran out of time in a roll": {timedOut + `, totalBatches: 3`, `phase: Failed, failure: {reason: SiblingFailed}`},
	} {
		attempt := v1alpha1.Attempt{Number: 2, ID: "b"}
		stuck := fixture.Decode[v1alpha1.ReleaseReport](`{workloadRef: {name: stuck}, ` + c.stuck + `}`)
		other := fixture.Decode[v1alpha1.ReleaseReport](`{workloadRef: {name: other}, ` + c.other + `}`)
		stuck.Attempt, other.Attempt = &attempt, &attempt
		for _, releases := range [][]v1alpha1.ReleaseReport{{stuck, other}, {other, stuck}} {
			report := &v1alpha1.ClusterRolloutStatus{Status: v1alpha1.ClusterReport{Releases: releases}}
			NewWithT(t).Expect(proof.Judge(healthyWork(), report, proof.Expected{Attempt: attempt, Releases: 2})).To(
				And(HaveField("Release", "stuck"), HaveField("Message", HavePrefix("stuck: "))), name)
		}
	}
}

func TestAReleaseThatWaitsForOneThatIsNotReportedIsNotQuoted(t *testing.T) {
	report := fixture.Decode[*v1alpha1.ClusterRolloutStatus](`{status: {releases: [
		{attempt: {number: 2, id: b}, phase: Progressing, rollingState: initializing, message: waiting for its sibling}]}}`)
	verdict := proof.Judge(healthyWork(), report, proof.Expected{Attempt: v1alpha1.Attempt{Number: 2, ID: "b"}, Releases: 2})
	NewWithT(t).Expect(verdict).To(Equal(pending("waiting for fleetwave-agent to report on attempt 2")))
}
