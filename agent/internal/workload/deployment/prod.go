package deployment

import (
	"context"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetwave/fleetwave/agent/internal/workload"
)

// proddedAnnotation means nothing. Any change to a ReplicaSet makes its controller try at once.
const proddedAnnotation = "fleetwave.io/prodded"

// Prod implements workload.Prodder.
func (c *control) Prod(ctx context.Context, now time.Time) (refused bool, err error) {
	stamp := now.UTC().Truncate(workload.ProdInterval).Format(time.RFC3339)
	for _, set := range c.sets {
		if set.lack.Refusal == "" || set.pods.Live >= set.size() {
			continue
		}
		refused = true
		if set.Annotations[proddedAnnotation] == stamp {
			continue
		}
		mark := func(rs *appsv1.ReplicaSet) { metav1.SetMetaDataAnnotation(&rs.ObjectMeta, proddedAnnotation, stamp) }
		if err := c.patchReplicaSet(ctx, set, mark); err != nil {
			return true, err
		}
	}
	return refused, nil
}
