package operate_test

import (
	"testing"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/ui/operate"
)

func TestAnActionOnAReleaseSaysWhatItsAgentDid(t *testing.T) {
	type change = func(*v1alpha1.BatchRelease)
	var (
		nothing   = func(*v1alpha1.BatchRelease) {}
		lastBatch = func(r *v1alpha1.BatchRelease) { r.Status.CurrentBatch = 2 }
		succeed   = func(r *v1alpha1.BatchRelease) { r.Status.RollingState = v1alpha1.RolloutSucceed }
		revert    = func(r *v1alpha1.BatchRelease) {
			r.Status.Failure = &v1alpha1.ReleaseFailure{Action: v1alpha1.FailureRevert}
		}
		restart   = func(r *v1alpha1.BatchRelease) { r.Status.RolloutID = "def" }
		unstarted = func(r *v1alpha1.BatchRelease) { r.Status.RolloutID = "" }
		inFleet   = func(r *v1alpha1.BatchRelease) {
			r.Spec.Fleet = &v1alpha1.FleetLink{Rollout: v1alpha1.RolloutReference(store)}
		}
	)
	for name, tc := range map[string]struct {
		action v1alpha1.Action
		// after is what the agent does once it is annotated. If it is nil, nothing may be written.
		before, after change
		want          types.GomegaMatcher
	}{
		"a promotion":                     {operate.ActionPromote, nothing, lastBatch, end(operate.Applied, "promote release abc")},
		"a promotion in the last batch":   {operate.ActionPromote, lastBatch, succeed, end(operate.Applied, "promote release abc")},
		"an abort":                        {v1alpha1.ActionAbort, nothing, revert, end(operate.Applied, "abort release abc")},
		"a retry":                         {v1alpha1.ActionRetry, revert, restart, end(operate.Applied, "retry release abc")},
		"an agent that is down":           {operate.ActionPromote, lastBatch, nothing, end(operate.Pending, "the agent has not acted")},
		"an abort that comes too late":    {v1alpha1.ActionAbort, nothing, succeed, end(operate.Refused, "succeeded already")},
		"an abort of a replaced release":  {v1alpha1.ActionAbort, nothing, restart, end(operate.Refused, "release def began first")},
		"a promotion of a failed release": {operate.ActionPromote, revert, nil, end(operate.Refused, "nothing to promote")},
		"an abort of a finished release":  {v1alpha1.ActionAbort, succeed, nil, end(operate.Refused, "succeeded already")},
		"a release that has not started":  {v1alpha1.ActionAbort, unstarted, nil, end(operate.Refused, "no agent has started")},
		"a retry of a fleet's release":    {v1alpha1.ActionRetry, inFleet, nil, end(operate.Refused, "fleetwave retry store -n apps")},
	} {
		t.Run(name, func(t *testing.T) {
			release := &v1alpha1.BatchRelease{}
			release.Name = "web"
			release.Status.RolloutID = "abc"
			release.Status.TotalBatches = 3
			tc.before(release)
			h := newHub(t, release)
			key := client.ObjectKeyFromObject(release)
			h.afterWrite = func(client.Object) error {
				h.Expect(tc.after).NotTo(BeNil(), "it was annotated")
				h.Expect(h.stored.Get(h.ctx, key, release)).To(Succeed())
				h.Expect(release.Annotations).To(Equal(map[string]string{"fleetwave.io/" + string(tc.action): "abc"}))
				tc.after(release)
				return h.stored.Update(h.ctx, release)
			}
			h.Expect(h.operator().GiveRelease(h.ctx, key, tc.action)).To(tc.want)
		})
	}
}
