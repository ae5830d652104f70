package controller

import (
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// writesIn counts those of a status that changes every second, for ten minutes.
func writesIn(p *pace, rollout *v1alpha1.FleetRollout, now time.Time, change func(*v1alpha1.FleetRolloutStatus, int)) (writes int) {
	for second := range 600 {
		status := rollout.Status.DeepCopy()
		change(status, second)
		if p.holdBack(rollout, *status, now.Add(time.Duration(second)*time.Second)) == 0 {
			rollout.Status = *status
			writes++
		}
	}
	return writes
}

func TestFlappingCostsTheHubFourWritesAMinute(t *testing.T) {
	g, now := NewWithT(t), time.Now()
	rollout := &v1alpha1.FleetRollout{Status: v1alpha1.FleetRolloutStatus{Outcome: v1alpha1.OutcomeHalted}}
	g.Expect(writesIn(&pace{}, rollout, now, func(status *v1alpha1.FleetRolloutStatus, second int) {
		status.Health = &v1alpha1.FleetHealth{HealthCounts: v1alpha1.HealthCounts{Degraded: int32(second)}}
	})).To(Equal(40))
	g.Expect(writesIn(&pace{}, rollout, now, func(status *v1alpha1.FleetRolloutStatus, second int) {
		status.Clusters = []v1alpha1.ClusterDetail{{Message: fmt.Sprint(second)}}
	})).To(Equal(40 + promptRewordings))
}

func TestHealthThatWaitsGoesWithAnyOtherNews(t *testing.T) {
	g, p, now := NewWithT(t), &pace{}, time.Now()
	rollout := &v1alpha1.FleetRollout{}
	status := v1alpha1.FleetRolloutStatus{Health: &v1alpha1.FleetHealth{}}
	g.Expect(p.holdBack(rollout, status, now)).To(BeZero())
	rollout.Status = *status.DeepCopy()

	status.Health.Degraded = 1
	g.Expect(p.holdBack(rollout, status, now)).To(Equal(healthGap))
	status.Summary.Succeeded = 1
	g.Expect(p.holdBack(rollout, status, now)).To(BeZero())
}
