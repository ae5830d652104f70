package cloneset

import (
	"encoding/json"
	"os"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/fleetwave/fleetwave/pkg/batch"
)

func TestAPercentageComesClosestToThePodsHeldBack(t *testing.T) {
	g := NewWithT(t)
	raw, err := os.ReadFile("testdata/partition-percent.json")
	g.Expect(err).NotTo(HaveOccurred())
	var table struct {
		Cases []struct {
			StableReplicas, AllReplicas, PodsHeldBackByThatPartition int32
			Batch, WantPartition                                     intstr.IntOrString
		}
	}
	g.Expect(json.Unmarshal(raw, &table)).To(Succeed())
	g.Expect(table.Cases).NotTo(BeEmpty())

	for row, c := range table.Cases {
		percent := percentage(c.StableReplicas, c.AllReplicas, c.Batch.String() == "100%")
		g.Expect(percent).To(Equal(c.WantPartition), "row %d", row)
		g.Expect(batch.Pods(&percent, c.AllReplicas)).To(Equal(c.PodsHeldBackByThatPartition), "row %d", row)

		held := max(0, min(c.StableReplicas, c.AllReplicas))
		want := intstr.FromInt32(held)
		if c.PodsHeldBackByThatPartition == held {
			want = c.WantPartition
		}
		g.Expect(Partition(c.AllReplicas, c.AllReplicas-held)).To(Equal(want), "row %d: an inexact percentage is not written", row)
	}
}
