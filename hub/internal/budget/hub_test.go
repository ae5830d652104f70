package budget_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/yaml"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/budget"
	"github.com/fleetwave/fleetwave/hub/internal/policy"
)

const (
	oneInAll  = `{budgets: [{maxClusters: 1}]}`
	twoInAll  = `{budgets: [{maxClusters: 2}]}`
	oneInEach = `{budgets: [{maxClusters: 1, perLabel: region}]}`
)

// hub has the clusters eu1 to eu3 and us1 to us3, with the label region, and x1 and x2 with none. A rollout's name is its label team.
type hub struct {
	*WithT
	*budget.Ledger
	rules budget.Rules
	now   time.Time
	// news is that of the last Settle.
	news budget.News
}

func newHub(t *testing.T, specs ...string) *hub {
	h := &hub{WithT: NewWithT(t), Ledger: budget.NewLedger(), now: time.Date(2030, time.March, 1, 12, 0, 0, 0, time.UTC)}
	h.rules.Clusters = map[string]*clusterv1.ManagedCluster{"x1": {}, "x2": {}}
	h.addRegion("eu", 3)
	h.addRegion("us", 3)
	h.setPolicies(specs...)
	return h
}

func (h *hub) addRegion(region string, clusters int) (names []string) {
	for i := range clusters {
		names = append(names, fmt.Sprint(region, i+1))
		h.rules.Clusters[names[i]] = &clusterv1.ManagedCluster{ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{"region": region}}}
	}
	return names
}

// setPolicies names them p0, p1 and so on.
func (h *hub) setPolicies(specs ...string) {
	policies := make([]v1alpha1.RolloutPolicy, len(specs))
	for i, spec := range specs {
		policies[i].Name = fmt.Sprint("p", i)
		h.Expect(yaml.UnmarshalStrict([]byte(spec), &policies[i].Spec)).To(Succeed())
	}
	h.rules.Book = policy.NewBook(policies)
}

func named(name string) v1alpha1.RolloutReference {
	return v1alpha1.RolloutReference{Namespace: "apps", Name: name}
}

func subjectOf(name string) policy.Subject {
	return policy.Subject{Labels: map[string]string{"team": name}}
}

// held reads a list such as "eu1 eu2:Paused".
func held(clusters string) (all []budget.Held) {
	for cluster := range strings.FieldsSeq(clusters) {
		name, state, given := strings.Cut(cluster, ":")
		if !given {
			state = string(v1alpha1.SlotMoving)
		}
		all = append(all, budget.Held{Cluster: name, AttemptID: "id1", State: v1alpha1.SlotState(state)})
	}
	return all
}

func upTo(most int, clusters string) []budget.Want {
	return []budget.Want{{Clusters: strings.Fields(clusters), Max: most}}
}

func (h *hub) claim(name string, claim budget.Claim) budget.Grant {
	h.now = h.now.Add(time.Second)
	grant, news := h.Settle(h.rules, named(name), subjectOf(name), claim, h.now)
	h.news = news
	return grant
}

// settle is for a rollout that would start all that it wants.
func (h *hub) settle(name, holds, wants string) budget.Grant {
	claim := budget.Claim{Held: held(holds)}
	if wants != "" {
		claim.Wanted = upTo(len(strings.Fields(wants)), wants)
	}
	return h.claim(name, claim)
}

// restore enters a rollout whose status has a place in the queue, unless that is zero.
func (h *hub) restore(name, holds string, since time.Time) {
	rollout := &v1alpha1.FleetRollout{ObjectMeta: metav1.ObjectMeta{Namespace: "apps", Name: name}}
	if !since.IsZero() {
		rollout.Status.ChangeControl = &v1alpha1.ChangeControlStatus{AwaitsSlotSince: &metav1.MicroTime{Time: since}}
	}
	h.Restore(rollout, subjectOf(name), held(holds))
}

// waiters are those of the first policy.
func (h *hub) waiters() (names []string) {
	for _, waiter := range h.Usage(h.rules)["p0"].Waiters {
		names = append(names, waiter.Rollout.Name)
	}
	return names
}
