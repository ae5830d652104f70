package fleet_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fleet"
)

func (w *world) deleteRevision(name string) {
	if revision, exists := w.Revisions[name]; exists {
		revision.Deleting = true
		w.Revisions[name] = revision
	}
}

func TestTheDeletionOfARevisionWaitsWhileItIsInUse(t *testing.T) {
	w := installed(t, allAtOnce, "a away")
	w.setReachable("away", false)
	for _, revision := range []string{"v2", "v3", "v4"} {
		w.finish(w.release(revision))
	}
	w.release("v5")
	for name := range w.Revisions {
		w.deleteRevision(name)
	}
	w.settle()
	w.Expect(slices.Collect(maps.Keys(w.Revisions))).To(ConsistOf("v1", "v4", "v5"))
	w.expectState(reconciling, v1alpha1.ReasonProgressing, "the deletion of revision 4 waits while it is in use")

	w.Clusters["away"] = fleet.Cluster{Unusable: "its record is incomplete"}
	w.settle()
	w.Expect(w.Revisions).To(HaveKey("v1"))
	w.Clusters["away"] = fleet.Cluster{Unusable: "its work is being deleted", Deleting: true}
	w.settle()
	w.Expect(w.Revisions).NotTo(HaveKey("v1"))
}

func TestAWorkThatIsStuckTerminatingIsNamedAndKeepsNoRevision(t *testing.T) {
	for name, selected := range map[string]string{"dropped from the decisions": "a", "still selected": "a away"} {
		t.Run(name, func(t *testing.T) {
			w := installed(t, allAtOnce, "a away")
			w.Clusters["away"] = fleet.Cluster{Unusable: "ManifestWork web is being deleted", Deleting: true}
			w.place(selected)
			for i := 2; i <= 31; i++ {
				w.finish(w.release(fmt.Sprint("v", i)))
			}
			w.Expect(w.Revisions).To(HaveLen(11))
			w.expectState(ready, v1alpha1.ReasonSucceeded, "1 of 2 clusters succeeded, 1 unreachable")
			w.expectDetail("away", v1alpha1.ClusterUnreachable, "ManifestWork web is being deleted, which waits for the cluster to return")
		})
	}
}
