package batch_test

import (
	"encoding/json"
	"math"
	"testing"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/pkg/batch"
)

func FuzzSizes(f *testing.F) {
	f.Add(`{"rolloutBatches":[{"replicas":1},{"replicas":"40%","maxUnavailable":"10%"},{}]}`, int32(10))
	f.Add(`{"rolloutBatches":[{"upTo":"28%"},{"podList":["a"]},{"upTo":7,"trafficPercent":50}]}`, int32(25))
	f.Add(`{"numBatches":3}`, int32(2))
	f.Add(`{"numBatches":2000000000}`, int32(2))
	f.Add(`{"rolloutBatches":[{"replicas":"100%"},{"replicas":"100%"},{}]}`, int32(math.MaxInt32))
	f.Fuzz(func(t *testing.T, text string, size int32) {
		var plan v1alpha1.RolloutPlan
		if json.Unmarshal([]byte(text), &plan) != nil || size < 0 || batch.Check(plan, field.NewPath("plan")) != nil {
			return
		}
		var total int32
		for i, b := range batch.Sizes(plan, size) {
			if b.Total < total || b.Total > size || b.MaxUnavailable < 0 || b.MaxUnavailable > size {
				t.Fatalf("batch %d of %d pods is %+v, after a total of %d", i, size, b, total)
			}
			total = b.Total
		}
		if total != size {
			t.Fatalf("the last batch has %d of %d pods", total, size)
		}
	})
}
