package solo

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/e2e/internal/bed"
	"github.com/fleetwave/fleetwave/e2e/internal/handle"
)

// Resize scales the workload as someone other than its author would.
func (s *Solo) Resize(size int) {
	GinkgoHelper()
	if !s.Kind.OnNodes {
		patch := fmt.Appendf(nil, `{"spec":{"replicas":%d}}`, size)
		Expect(s.Client().Patch(bed.Ctx, s.Kind.Like(s.Web), client.RawPatch(types.MergePatchType, patch))).To(Succeed())
		return
	}
	growPool(size)
	if len(s.LivePods()) > 0 {
		s.Excuse()
	}
	for i, node := range pool {
		has := node.Labels[s.Namespace] == "true"
		if want := i < size; has != want {
			patch := fmt.Appendf(nil, `{"metadata":{"labels":{%q:"%t"}}}`, s.Namespace, want)
			Expect(s.Client().Patch(bed.Ctx, node, client.RawPatch(types.MergePatchType, patch))).To(Succeed())
		}
	}
}

// pool has more nodes in the first cluster, whose taint keeps all but DaemonSets off. Each process has its own, so a spec
// may take one down while others run.
var pool []*corev1.Node

func growPool(size int) {
	GinkgoHelper()
	cluster := bed.Fleet.Clusters[bed.Cluster1]
	had := len(pool)
	for len(pool) < size {
		node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprintf("pool%d-%02d", GinkgoParallelProcess(), len(pool))}}
		node.Spec.Taints = []corev1.Taint{{Key: "pool", Effect: corev1.TaintEffectNoSchedule}}
		Expect(cluster.Create(bed.Ctx, node)).To(Succeed())
		pool = append(pool, node)
	}
	for _, node := range pool[had:] {
		Eventually(handle.Of[corev1.Node](cluster, "", node.Name)).Should(HaveField("Status.Conditions", Not(BeEmpty())))
	}
}
