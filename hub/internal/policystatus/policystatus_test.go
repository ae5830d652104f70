package policystatus_test

import (
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
	"github.com/fleetwave/fleetwave/hub/internal/policy"
	"github.com/fleetwave/fleetwave/hub/internal/policystatus"
)

const (
	mornings = `windows: [{start: "0 6 * * *", duration: 2h}]`
	evenings = `windows: [{start: "0 18 * * *", duration: 2h}]`
)

var now = time.Date(2030, time.March, 1, 12, 0, 0, 0, time.UTC)

// hubWith has two clusters, one rollout of team a, and policies that are named p1, p2 and so on.
func hubWith(specs ...string) ([]v1alpha1.RolloutPolicy, policystatus.Facts) {
	var objects []v1alpha1.RolloutPolicy
	for i, spec := range specs {
		name := fmt.Sprint("p", i+1)
		objects = append(objects, v1alpha1.RolloutPolicy{
			ObjectMeta: metav1.ObjectMeta{Name: name, UID: types.UID(name), Generation: 2}, Spec: fixture.Decode[v1alpha1.RolloutPolicySpec](spec),
		})
	}
	return objects, policystatus.Facts{
		Book: policy.NewBook(objects),
		Clusters: map[string]*clusterv1.ManagedCluster{
			"east": {ObjectMeta: metav1.ObjectMeta{Annotations: map[string]string{"zone": "Asia/Tokyo"}}},
			"west": {},
		},
		Rollouts: []policystatus.Rollout{{Subject: policy.Subject{NamespaceLabels: labels.Set{"team": "a"}}}},
	}
}

func TestTheStatusNamesWhatClosesClusters(t *testing.T) {
	for _, c := range []struct {
		specs           []string
		reason, message string
	}{
		{[]string{mornings}, v1alpha1.ReasonInForce, "2 of the hub's clusters"},
		{[]string{`clusterSelector: {matchLabels: {env: prod}}`}, v1alpha1.ReasonInForce, "it selects no cluster"},
		{[]string{`windows: [{start: "0 6 * * MOM", duration: 2h}]`}, v1alpha1.ReasonInvalidSpec, "spec.windows[0].start"},
		{[]string{`{timeZone: {fromAnnotation: zone}, ` + mornings + `}`}, v1alpha1.ReasonUnknownZone, "west: it has no annotation zone"},
		{[]string{mornings, evenings}, v1alpha1.ReasonNoWindow, "2 of 2 clusters have no window; east: closed by policies p1 and p2"},
		{[]string{mornings, `{namespaceSelector: {matchLabels: {team: a}}, ` + evenings + `}`}, v1alpha1.ReasonNoWindow, "p1 and p2"},
		{[]string{mornings, `{namespaceSelector: {matchLabels: {team: b}}, ` + evenings + `}`}, v1alpha1.ReasonInForce, ""},
	} {
		objects, facts := hubWith(c.specs...)
		status := policystatus.Of(&objects[0], facts.Book.Policies[0], facts, now)
		NewWithT(t).Expect(status.Conditions).To(
			ConsistOf(And(HaveField("Reason", c.reason), HaveField("Message", ContainSubstring(c.message)))), "%v", c.specs)
	}
}

func TestAStopSwitchCountsOnlyTheRolloutsThatHaveBeenToldOfIt(t *testing.T) {
	g := NewWithT(t)
	objects, facts := hubWith(`suspend: true`)
	caught := v1alpha1.SuspendedReleases{Paused: 3, Unconfirmed: 1}
	control := &v1alpha1.ChangeControlStatus{Suspensions: []v1alpha1.RolloutSuspension{{Policy: "p1", SuspendedReleases: caught}}}
	facts.Rollouts = []policystatus.Rollout{
		{Control: control, PlannedWith: facts.Book},
		{PlannedWith: facts.Book},
		{Control: control, PlannedWith: policy.NewBook(nil)},
		{},
	}
	g.Expect(policystatus.Of(&objects[0], facts.Book.Policies[0], facts, now).Suspension).To(
		Equal(&v1alpha1.PolicySuspension{Since: metav1.NewTime(now), PendingRollouts: 2, SuspendedReleases: caught}))
}
