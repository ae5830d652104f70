package view

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
)

func TestTheOptInIsSuggestedWhereItIsLacking(t *testing.T) {
	const (
		refused    = "[{name: a, reason: ImmutableField, release: web}]"
		halted     = "status: {clusters: " + refused + "}"
		rolledBack = "status: {rollbackCause: Failure, failedAttempt: {clusters: " + refused + "}}"
	)
	for rollout, path := range map[string]string{
		"spec: {releases: [{workloadRef: {name: db}}, {workloadRef: {name: web}}]}, " + halted:   "/spec/releases/1/onImmutableChange",
		"spec: {releases: [{workloadRef: {name: db}}], releaseDefaults: {}}, " + rolledBack:      "/spec/releaseDefaults/onImmutableChange",
		"spec: {releases: [{workloadRef: {name: web}, onImmutableChange: Recreate}]}, " + halted: "",
		"spec: {releases: [{workloadRef: {name: web}}]}, status: {clusters: [{release: web}]}":   "",
	} {
		g := NewWithT(t)
		next := optIn(fixture.Decode[*v1alpha1.FleetRollout]("{" + rollout + "}"))
		if path == "" {
			g.Expect(next).To(BeEmpty(), rollout)
		} else {
			g.Expect(next).To(HaveExactElements(HavePrefix("fleetwave plan"), ContainSubstring(path)), rollout)
		}
	}
}
