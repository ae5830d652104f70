package clusterstates_test

import (
	"slices"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/clusterstates"
)

func TestTheFormatIsFixed(t *testing.T) {
	g := NewWithT(t)
	states := append(slices.Repeat([]v1alpha1.ClusterState{v1alpha1.ClusterSucceeded}, 39),
		"Succeeded", "RolledBack", "Failed", "Soaking", "Progressing", "Unreachable", "Skipped", "Untouched", "Waiting", "Waiting")
	g.Expect(clusterstates.Format(states)).To(Equal("S40RFKPUXNW2"))
	g.Expect(clusterstates.Parse("S40RFKPUXNW2", len(states))).To(Equal(states))
}

func TestAListThatDoesNotFitSaysNothing(t *testing.T) {
	for _, list := range []string{"", "S2", "S4", "S3?", "S0W3", "Q3", "S99999999999999999999"} {
		NewWithT(t).Expect(clusterstates.Parse(list, 3)).To(BeNil(), list)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("S40RFKPUXNW2", uint16(49))
	f.Fuzz(func(t *testing.T, list string, clusters uint16) {
		states := clusterstates.Parse(list, int(clusters))
		again := clusterstates.Parse(clusterstates.Format(states), int(clusters))
		if !slices.Equal(states, again) || states != nil && len(states) != int(clusters) {
			t.Fatalf("%q gives %v, and then %v", list, states, again)
		}
	})
}
