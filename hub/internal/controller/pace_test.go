package controller

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

func TestProgressWaitsButAFailureDoesNot(t *testing.T) {
	g := NewWithT(t)
	p := &pace{}
	now := time.Now()
	rollout := &v1alpha1.FleetRollout{}
	status := v1alpha1.FleetRolloutStatus{Summary: v1alpha1.ClusterCounts{Total: 1000}}
	g.Expect(p.holdBack(rollout, status, now)).To(BeZero())
	rollout.Status = status

	status.Summary.Succeeded = 3
	status.FinishedDispatches = "+3"
	g.Expect(p.holdBack(rollout, status, now)).To(Equal(maxStatusGap))
	rollout.ResourceVersion = "edited"
	g.Expect(p.withHeld(rollout).Status.FinishedDispatches).To(Equal("+3"))
	g.Expect(rollout.Status.FinishedDispatches).To(BeEmpty())

	status.Summary.Failed = 1
	g.Expect(p.holdBack(rollout, status, now)).To(BeZero())
	rollout.UID = "another"
	g.Expect(p.withHeld(rollout).Status.FinishedDispatches).To(BeEmpty())
}

func TestASmallRolloutGoesFirst(t *testing.T) {
	m := &memories{byRollout: map[types.NamespacedName]*memory{}}
	q := m.newQueue("", workqueue.DefaultTypedControllerRateLimiter[ctrl.Request]())
	defer q.ShutDown()
	m.of(types.NamespacedName{Name: "small"}).small.Store(true)
	for _, name := range []string{"large", "larger", "small"} {
		q.Add(ctrl.Request{NamespacedName: types.NamespacedName{Name: name}})
	}
	g := NewWithT(t)
	g.Eventually(q.Len).Should(Equal(3))
	first, _ := q.Get()
	g.Expect(first.Name).To(Equal("small"))
}
