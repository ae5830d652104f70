package deployment

import (
	"slices"
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/agent/internal/workload/manifest"
)

func TestASuccessorAdoptsFirstTheReplicaSetThatMayBeScaledUp(t *testing.T) {
	stable := corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: labels.Set{"tier": "front"}}}
	set := func(tier, revision string, size int32) client.Object {
		rs := &appsv1.ReplicaSet{Spec: appsv1.ReplicaSetSpec{Replicas: &size}, Status: appsv1.ReplicaSetStatus{ReadyReplicas: size}}
		rs.Annotations = map[string]string{manifest.RevisionAnnotation: revision}
		rs.Spec.Template.Labels = labels.Set{"tier": tier, appsv1.DefaultDeploymentUniqueLabelKey: "hash"}
		return rs
	}
	for name, c := range map[string]struct{ first, second client.Object }{
		"a new revision":                      {set("front", "1", 2), set("front", "", 8)},
		"one that was the template before":    {set("front", "10", 2), set("front", "9", 8)},
		"one that a successor has been given": {set("front", "3", 2), set("edge", "4", 8)},
		"an empty stable one":                 {set("front", "", 10), set("front", "1", 0)},
		"two that are superseded":             {set("front", "", 9), set("front", "", 1)},
	} {
		sets := []client.Object{c.second, c.first}
		slices.SortStableFunc(sets, func(a, b client.Object) int { return fields{}.Dependents()[0].Compare(stable, a, b) })
		NewWithT(t).Expect(sets[0]).To(BeIdenticalTo(c.first), name)
	}
}
