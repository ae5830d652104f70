package controller

import (
	"runtime"
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/fleetwave/fleetwave/hub/internal/fixture"
)

func cachedPart(pools *partPools, since int64, tags ...string) *workv1.ManifestWork {
	work := &workv1.ManifestWork{}
	for _, tag := range tags {
		work.Spec.Workload.Manifests = append(work.Spec.Workload.Manifests, fixture.Manifests(fixture.Deployment(tag))...)
	}
	work.Status.ResourceStatus.Manifests = []workv1.ManifestCondition{
		{Conditions: []metav1.Condition{{Type: workv1.ManifestApplied, LastTransitionTime: metav1.Unix(since, 0)}}},
	}
	pools.share(work)
	return work
}

func TestPartsHoldWhatIsEqualOnceWhereverItIs(t *testing.T) {
	g, pools := NewWithT(t), newPartPools()
	first := cachedPart(pools, 1, "v1", "v2")
	cachedPart(pools, 2, "v3")
	other := cachedPart(pools, 3, "v2")
	g.Expect(&other.Spec.Workload.Manifests[0].Raw[0]).To(BeIdenticalTo(&first.Spec.Workload.Manifests[1].Raw[0]))
	g.Expect(&other.Status.ResourceStatus.Manifests[0]).To(BeIdenticalTo(&first.Status.ResourceStatus.Manifests[0]))
}

func TestWhatNoPartHasIsForgotten(t *testing.T) {
	pools := newPartPools()
	cachedPart(pools, 1, "v1")
	NewWithT(t).Eventually(func() (known int) {
		runtime.GC()
		for range pools.raws.slices.Range {
			known++
		}
		return known
	}).Should(BeZero())
}
