package preview

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/policy"
	"github.com/fleetwave/fleetwave/hub/internal/wording"
)

// Selection is how much of the fleet a RolloutPolicy selects.
type Selection struct {
	Clusters int `json:"clusters"`
	OutOf    int `json:"outOf"`
}

// OfPolicy makes the checks of a RolloutPolicy that need no cluster.
func OfPolicy(object *v1alpha1.RolloutPolicy, now time.Time) (*Plan, error) {
	p := &Plan{Kind: KindPolicy, Name: object.Name, policy: policy.Read(object)}
	if p.policy.Invalid != nil {
		return nil, p.policy.Invalid
	}
	for i := range object.Spec.Windows {
		window := policy.Rule{Policy: p.policy, Zone: time.UTC}.Hours()
		window.Windows = window.Windows[i : i+1]
		if _, opens := window.NextOpen(now); !opens {
			p.warn("spec.windows[%d] does not open in the years to come", i)
		}
	}
	for _, freeze := range object.Spec.Freezes {
		if !freeze.Until.After(now) {
			p.warn("freeze %s is over", freeze.Name)
		}
	}
	if object.Spec.Suspend {
		p.warn("spec.suspend is true, so applying it stops the rollouts that it selects")
	}
	return p, nil
}

// policyOnHub finds the clusters that a policy would close for good, alone or with those that bind all of its rollouts too.
func (p *Plan) policyOnHub(ctx context.Context, hub client.Reader, given Given) error {
	var list clusterv1.ManagedClusterList
	// The files may have a later policy of its name.
	own := v1alpha1.RolloutPolicy{ObjectMeta: metav1.ObjectMeta{Name: p.Name}, Spec: *p.policy.Spec}
	given.Policies = append(slices.Clone(given.Policies), own)
	objects, err := readPolicies(ctx, hub, given)
	err = errors.Join(err, hub.List(ctx, &list))
	if apierrors.IsForbidden(err) {
		p.warn("it is not checked against the hub's clusters and other policies, " + needsClusterViewer)
		return nil
	}
	if err != nil {
		return err
	}
	selected := map[string]*clusterv1.ManagedCluster{}
	for i, c := range list.Items {
		if p.policy.Selects(&c) {
			selected[c.Name] = &list.Items[i]
		}
	}
	p.Selects = &Selection{Clusters: len(selected), OutOf: len(list.Items)}
	if len(selected) == 0 {
		p.warn("it selects no cluster")
		return nil
	}
	p.checkBudgets(slices.Collect(maps.Values(selected)))
	book := policy.NewBook(objects)
	p.checkFaults(book.Only(func(other *policy.Policy) bool { return other.Covers(p.policy) }, selected), selected)
	return nil
}

func (p *Plan) checkBudgets(selected []*clusterv1.ManagedCluster) {
	for i, budget := range p.policy.Spec.Budgets {
		labelled := func(c *clusterv1.ManagedCluster) bool { return c.Labels[budget.PerLabel] != "" }
		if budget.PerLabel != "" && !slices.ContainsFunc(selected, labelled) {
			p.warn("spec.budgets[%d].perLabel: none of its clusters has the label %s, so they all share one budget", i, budget.PerLabel)
		}
	}
}

func (p *Plan) checkFaults(binding *policy.Binding, selected map[string]*clusterv1.ManagedCluster) {
	now := time.Now()
	byCause := map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(selected)) {
		if closure := binding.ClassOf(name).At(now).Closure; closure != nil && closure.Until.IsZero() {
			byCause[closure.Cause] = append(byCause[closure.Cause], name)
		}
	}
	for _, cause := range slices.Sorted(maps.Keys(byCause)) {
		p.warn("%s: %s", wording.Few(byCause[cause]), cause)
	}
}
