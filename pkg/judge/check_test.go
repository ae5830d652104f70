package judge

import (
	"math"
	"testing"

	. "github.com/onsi/gomega"
)

func TestOneSampleGivesTheWorkedValues(t *testing.T) {
	g := NewWithT(t)
	e, err := Test{Tolerance: 1}.Add(Evidence{}, Sample{Counts: Counts{NewEvents: 12, NewTotal: 600, OldEvents: 27, OldTotal: 5400}})
	g.Expect(err).NotTo(HaveOccurred())
	for i, want := range []float64{1.7147, 2.9628, 4.6007, 6.4033, 2.5987} {
		g.Expect(e.state.Fail[i]).To(BeNumerically("~", want, 5e-5))
	}
	g.Expect(math.Log(meanLikelihood(e.state.Fail, 1))).To(BeNumerically("~", 4.9996, 5e-5))
}

func TestTheSharesOfTheFalseAlarmsAddUpToOne(t *testing.T) {
	for _, fleet := range []struct{ reported, planned int }{{1, 1}, {2, 2}, {20, 20}, {1000, 1000}} {
		sums := make([]sum, fleet.reported)
		for i := range sums {
			sums[i].pairs = leastPairs
		}
		alarm, _, _ := weigh(sums, fleet.planned)
		NewWithT(t).Expect(alarm).To(BeNumerically("~", 1, 1e-9))
	}
}
