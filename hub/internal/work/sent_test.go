package work

import (
	"encoding/json"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
	"github.com/fleetwave/fleetwave/hub/internal/fleet"
	"github.com/fleetwave/fleetwave/hub/internal/wave"
)

func annotated(record string) *sent {
	return read(&workv1.ManifestWork{ObjectMeta: metav1.ObjectMeta{Annotations: map[string]string{"fleetwave.io/record": record}}})
}

// Works carry this form. A build may add fields, but must go on reading these.
func TestStoredRecordStaysReadable(t *testing.T) {
	const stored = `{"attempt":{"number":7,"id":"k2xq9"},"revision":"store-c3","inputs":"name=a\u0026overrides=0.2",
		"copies":"1f 2e","firstSent":6,
		"dispatch":41,"install":true,"rollback":true,"stage":"prod",
		"group":{"groupName":"canary","groupIndex":2},
		"stable":{"revision":"store-b2"},"baseline":{"revision":"store-a1"},"previous":{"revision":"store-d4"},"keepsSecrets":true,"shared":"3d",
		"handingBack":[{"apiVersion":"apps/v1","kind":"Deployment","namespace":"shop","name":"web"}],
		"since":"2030-03-01T12:00:00.5Z","healthySince":"2030-03-01T12:01:00.5Z","failure":"web: no progress","reverted":true,
		"leftAt":"2030-03-01T12:02:00.5Z","spec":"9da406cb8ee18a1f","generation":9,"releases":2,"kept":3,"orphansSince":8}`
	g := NewWithT(t)
	since := time.Date(2030, time.March, 1, 12, 0, 0, 5e8, time.UTC)
	work := annotated(stored)
	g.Expect(work.unreadable).NotTo(HaveOccurred())
	g.Expect(work.state).To(Equal(state{
		Record: fleet.Record{
			Attempt: v1alpha1.Attempt{Number: 7, ID: "k2xq9"}, Dispatch: 41, Install: true, Rollback: true,
			Variant: fleet.Variant{Revision: "store-c3", Inputs: "name=a&overrides=0.2", Copies: "1f 2e", FirstSent: 6},
			Stage:   "prod", Group: wave.GroupKey{GroupName: "canary", GroupIndex: 2}, KeepsSecrets: true, Shared: "3d",
			Stable: fleet.Variant{Revision: "store-b2"}, Baseline: fleet.Variant{Revision: "store-a1"},
			Previous:    fleet.Variant{Revision: "store-d4"},
			HandingBack: []v1alpha1.WorkloadReference{fixture.Web}, Failure: "web: no progress", Reverted: true,
			Since: since, HealthySince: since.Add(time.Minute), LeftAt: since.Add(2 * time.Minute),
		},
		Spec: "9da406cb8ee18a1f", Generation: 9, Releases: 2, Kept: 3, OrphansSince: 8,
	}))
	g.Expect(json.Marshal(work.state)).To(MatchJSON(stored))
}

func TestRecordMustBeCompleteButMayHaveLaterFields(t *testing.T) {
	g := NewWithT(t)
	g.Expect(annotated(`{"revision":"r","dispatch":1,"addedLater":true}`).unreadable).NotTo(HaveOccurred())
	for _, record := range []string{``, `{`, `{"dispatch":1}`, `{"revision":"r"}`, `{"revision":"r","dispatch":1,"kept":-1}`} {
		g.Expect(annotated(record).unreadable).To(HaveOccurred(), record)
	}
}
