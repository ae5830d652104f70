// Package team gives a spec a namespace of its own on the hub, people with the chart's roles, and RolloutPolicies that bind no other spec.
package team

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1beta2 "open-cluster-management.io/api/cluster/v1beta2"
	"sigs.k8s.io/yaml"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/e2e/internal/app"
	"github.com/fleetwave/fleetwave/e2e/internal/bed"
	"github.com/fleetwave/fleetwave/e2e/internal/handle"
	"github.com/fleetwave/fleetwave/e2e/internal/promise"
)

// Team is a namespace whose Placements can select every cluster, and the people who have a say in it.
type Team struct {
	// Name is that of the namespace.
	Name string
	// Each has just one role: fleetwave-author, fleetwave-approver, fleetwave-policy-owner and fleetwave-break-glass.
	Author, Approver, Owner, Breaker *Person
}

// New makes one. Its namespace outlasts the spec, since emptying one costs the hub much CPU.
func New() *Team {
	GinkgoHelper()
	name := bed.NewName()
	Expect(bed.Fleet.Hub.Create(bed.Ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}})).To(Succeed())
	bed.Create(bed.Fleet.Hub, &clusterv1beta2.ManagedClusterSetBinding{
		ObjectMeta: metav1.ObjectMeta{Namespace: name, Name: "global"}, Spec: clusterv1beta2.ManagedClusterSetBindingSpec{ClusterSet: "global"},
	})
	return &Team{
		Name:     name,
		Author:   newPerson(name, "author").Give("fleetwave-author"),
		Approver: newPerson(name, "approver").Give("fleetwave-approver"),
		Owner:    newPerson(name, "owner").GiveEverywhere("fleetwave-policy-owner"),
		Breaker:  newPerson(name, "breaker").Give("fleetwave-break-glass"),
	}
}

// App returns one of the Author's, which releases two pods, one and then the other. It is not created yet.
func (t *Team) App(clusters ...string) *app.App {
	GinkgoHelper()
	a := app.NewIn(t.Name, t.Author, clusters...)
	a.Web.Spec.Replicas = new(int32(2))
	plan := &a.Release().RolloutPlan
	plan.RolloutBatches = []v1alpha1.RolloutBatch{plan.RolloutBatches[0], {}}
	Eventually(a.Placement).Should(HaveField("Status.NumberOfSelectedClusters", BeEquivalentTo(len(clusters))))
	return a
}

// Flights returns those that the team's rollouts have had, as the promise watcher has seen them.
func (t *Team) Flights() promise.Flights {
	GinkgoHelper()
	flights, err := bed.Watcher.Flights(t.Name)
	Expect(err).NotTo(HaveOccurred())
	return flights
}

// Policy is a RolloutPolicy that binds only one team.
type Policy struct {
	Name   string
	Object handle.To[*v1alpha1.RolloutPolicy]
	team   *Team
}

// Policy has the Owner create one, and waits until the hub has seen it. The format gives the fields of its spec, as YAML on one line.
func (t *Team) Policy(format string, args ...any) *Policy {
	GinkgoHelper()
	p := t.PolicyNamed(bed.NewName())
	bed.Create(t.Owner, &v1alpha1.RolloutPolicy{ObjectMeta: metav1.ObjectMeta{Name: p.Name}, Spec: t.spec(format, args...)})
	p.awaitHub()
	return p
}

// PolicyNamed returns one that is made in another way.
func (t *Team) PolicyNamed(name string) *Policy {
	return &Policy{Name: name, Object: handle.Of[v1alpha1.RolloutPolicy](bed.Fleet.Hub, "", name), team: t}
}

func (t *Team) spec(format string, args ...any) v1alpha1.RolloutPolicySpec {
	GinkgoHelper()
	spec := v1alpha1.RolloutPolicySpec{
		NamespaceSelector: &metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelMetadataName: t.Name}},
	}
	Expect(yaml.UnmarshalStrict([]byte("{"+fmt.Sprintf(format, args...)+"}"), &spec)).To(Succeed())
	return spec
}

// Set has the Owner replace its spec, and waits until the hub has seen that.
func (p *Policy) Set(format string, args ...any) {
	GinkgoHelper()
	p.Object.Edit(p.team.Owner, func(policy *v1alpha1.RolloutPolicy) { policy.Spec = p.team.spec(format, args...) })
	p.awaitHub()
}

// Delete has the Owner delete it.
func (p *Policy) Delete() {
	GinkgoHelper()
	Expect(p.team.Owner.Delete(bed.Ctx, p.Object.Now())).To(Succeed())
}

// Status reads it afresh each time that it is called, as Eventually does.
func (p *Policy) Status() v1alpha1.RolloutPolicyStatus {
	GinkgoHelper()
	return p.Object.Now().Status
}

func (p *Policy) awaitHub() {
	GinkgoHelper()
	Eventually(p.Status).Should(HaveField("ObservedGeneration", p.Object.Now().Generation))
}
