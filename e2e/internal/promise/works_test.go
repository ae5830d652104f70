package promise

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
	clusterv1alpha1 "open-cluster-management.io/api/cluster/v1alpha1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

func TestTheWorksOfAClusterAreJudgedAsOne(t *testing.T) {
	const (
		web     = `{"kind": "Deployment", "metadata": {"namespace": "shop", "name": "web"}}`
		config  = `{"kind": "ConfigMap"}`
		tooMany = "b made 2 clusters in flight, where the strategy allows 1"
	)
	shop := v1alpha1.RolloutReference{Namespace: "default", Name: "shop"}
	later := func(cluster string, number, kept int, manifest string) *workv1.ManifestWork {
		work := &workv1.ManifestWork{ObjectMeta: metav1.ObjectMeta{
			Namespace: cluster, Name: shop.PartName(number), Labels: shop.Labels(),
			Annotations: map[string]string{partAnnotation: fmt.Sprintf(`{"kept": %d}`, kept)},
		}}
		work.Spec.Workload.Manifests = []workv1.Manifest{{RawExtension: runtime.RawExtension{Raw: []byte(manifest)}}}
		return work
	}
	first := func(cluster, owed string) *workv1.ManifestWork {
		work := later(cluster, 1, 0, config)
		work.Annotations[RecordAnnotation] = fmt.Sprintf(`{"stage": "all", "kept": -1, "parts": {"owed": %q}}`, owed)
		return work
	}
	for name, c := range map[string]struct {
		works []*workv1.ManifestWork
		want  []string
	}{
		"all is sent, and needs no pod":     {works: []*workv1.ManifestWork{first("a", "")}},
		"objects are held back":             {[]*workv1.ManifestWork{first("a", "objects")}, []string{tooMany}},
		"a later part's workload is absent": {[]*workv1.ManifestWork{later("a", 2, 0, web), first("a", "")}, []string{tooMany}},
		"that workload is only kept":        {works: []*workv1.ManifestWork{later("a", 2, 1, web), first("a", "")}},
		"a part is too large": {
			[]*workv1.ManifestWork{later("a", 2, 0, config+strings.Repeat(" ", maxWorkBytes))}, []string{"where OCM takes 512000"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			w := &Watcher{fleetSize: 2, workloads: map[Workload]*workload{}, rollouts: map[v1alpha1.RolloutReference]*rollout{}}
			w.rollout(shop).stages = []v1alpha1.Stage{{Name: "all", RolloutStrategy: clusterv1alpha1.RolloutStrategy{
				Type: clusterv1alpha1.Progressive, Progressive: &clusterv1alpha1.RolloutProgressive{MaxConcurrency: intstr.FromInt32(1)},
			}}}
			for _, work := range append(c.works, first("b", "")) {
				g.Expect(w.noteWork(work, false)).To(Succeed())
				w.noteFinished()
			}
			g.Expect(w.breaches).To(HaveLen(len(c.want)))
			for i, want := range c.want {
				g.Expect(w.breaches[i].text).To(HaveSuffix(want))
			}
		})
	}
}
