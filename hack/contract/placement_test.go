package contract_test

import (
	"fmt"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1alpha1 "open-cluster-management.io/api/cluster/v1alpha1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	clusterv1beta2 "open-cluster-management.io/api/cluster/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	satisfied     = clusterv1beta1.PlacementConditionSatisfied
	misconfigured = clusterv1beta1.PlacementConditionMisconfigured
)

var tolerateUnreachable = []clusterv1beta1.Toleration{
	{Key: clusterv1.ManagedClusterTaintUnreachable, Operator: clusterv1beta1.TolerationOpExists},
}

func in(key string, values ...string) []metav1.LabelSelectorRequirement {
	return []metav1.LabelSelectorRequirement{{Key: key, Operator: metav1.LabelSelectorOpIn, Values: values}}
}

func where(label string, values ...string) []clusterv1beta1.ClusterPredicate {
	return []clusterv1beta1.ClusterPredicate{{RequiredClusterSelector: clusterv1beta1.ClusterSelector{
		LabelSelector: metav1.LabelSelector{MatchExpressions: in(label, values...)},
	}}}
}

func place(namespace string, spec clusterv1beta1.PlacementSpec) *clusterv1beta1.Placement {
	GinkgoHelper()
	return create(hub, &clusterv1beta1.Placement{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, GenerateName: "p-"}, Spec: spec})
}

type decision struct {
	Index, Group string
	Clusters     []string
}

func decisions(placement *clusterv1beta1.Placement) func() ([]decision, error) {
	return func() ([]decision, error) {
		var list clusterv1beta1.PlacementDecisionList
		err := hub.List(ctx, &list, client.InNamespace(placement.Namespace), client.MatchingLabels{clusterv1beta1.PlacementLabel: placement.Name})
		found := make([]decision, len(list.Items))
		for i, item := range list.Items {
			found[i] = decision{
				Index: item.Labels[clusterv1beta1.DecisionGroupIndexLabel],
				Group: item.Labels[clusterv1beta1.DecisionGroupNameLabel],
			}
			for _, member := range item.Status.Decisions {
				found[i].Clusters = append(found[i].Clusters, member.ClusterName)
			}
		}
		return found, err
	}
}

func selected(placement *clusterv1beta1.Placement) func() ([]string, error) {
	return func() (clusters []string, err error) {
		found, err := decisions(placement)()
		for _, d := range found {
			clusters = append(clusters, d.Clusters...)
		}
		return clusters, err
	}
}

var _ = Describe("A Placement", func() {
	// Each spec has a namespace, and a cluster set of the same name that is bound to it.
	var namespace string
	BeforeEach(func() {
		namespace = newNamespace(hub)
		create(hub, &clusterv1beta2.ManagedClusterSet{ObjectMeta: metav1.ObjectMeta{Name: namespace}})
		create(hub, &clusterv1beta2.ManagedClusterSetBinding{
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: namespace},
			Spec:       clusterv1beta2.ManagedClusterSetBindingSpec{ClusterSet: namespace},
		})
	})
	// These clusters have no agent, so they are unreachable.
	join := func(id string, taints ...clusterv1.Taint) string {
		return create(hub, &clusterv1.ManagedCluster{
			ObjectMeta: metav1.ObjectMeta{
				Name:   namespace + "-" + id,
				Labels: map[string]string{clusterv1beta2.ClusterSetLabel: namespace, "id": id},
			},
			Spec: clusterv1.ManagedClusterSpec{Taints: taints},
		}).Name
	}
	placeHere := func(spec clusterv1beta1.PlacementSpec) *clusterv1beta1.Placement {
		spec.Tolerations = append(spec.Tolerations, tolerateUnreachable...)
		return place(namespace, spec)
	}
	count := func(n int) OmegaMatcher { return HaveField("Status.NumberOfSelectedClusters", BeEquivalentTo(n)) }

	It("selects by label, from the sets that are bound to its namespace", func() {
		a, b := join("a"), join("b")
		join("c")
		predicates := slices.Concat(where("id", "a"), where("id", "b"), where("name", "cluster1"))
		placement := placeHere(clusterv1beta1.PlacementSpec{Predicates: predicates})
		Eventually(selected(placement)).Should(ConsistOf(a, b))
		Eventually(latest(hub, placement)).Should(And(count(2), haveCondition(satisfied, "True"), haveCondition(misconfigured, "False")))

		Expect(hub.Delete(ctx, placement)).To(Succeed())
		Eventually(decisions(placement)).Should(BeEmpty())
	})

	It("selects by claim", func() {
		create(spoke, &clusterv1alpha1.ClusterClaim{
			ObjectMeta: metav1.ObjectMeta{Name: "region"},
			Spec:       clusterv1alpha1.ClusterClaimSpec{Value: "east"},
		})
		placement := place("default", clusterv1beta1.PlacementSpec{Predicates: []clusterv1beta1.ClusterPredicate{{
			RequiredClusterSelector: clusterv1beta1.ClusterSelector{
				ClaimSelector: clusterv1beta1.ClusterClaimSelector{MatchExpressions: in("region", "east")},
			},
		}}})
		Eventually(selected(placement)).Should(ConsistOf("cluster1"))
	})

	It("says why it selects nothing, and has one empty decision", func() {
		empty := placeHere(clusterv1beta1.PlacementSpec{Predicates: where("id", "none")})
		Eventually(latest(hub, empty)).Should(haveCondition(satisfied, "False", reason("AllManagedClusterSetsEmpty")))
		join("a")
		for want, placement := range map[string]*clusterv1beta1.Placement{
			"NoManagedClusterMatched":     empty,
			"NoIntersection":              placeHere(clusterv1beta1.PlacementSpec{ClusterSets: []string{"global"}}),
			"NoManagedClusterSetBindings": place(newNamespace(hub), clusterv1beta1.PlacementSpec{}),
		} {
			Eventually(latest(hub, placement)).Should(And(count(0), haveCondition(satisfied, "False", reason(want)),
				HaveField("Status.DecisionGroups", ConsistOf(HaveField("Decisions", HaveLen(1))))))
			Expect(decisions(placement)()).To(Equal([]decision{{Index: "0"}}))
		}
	})

	It("keeps to numberOfClusters, stays with its choice, and avoids the choice of others", func() {
		b := join("b")
		first := placeHere(clusterv1beta1.PlacementSpec{NumberOfClusters: new(int32(1))})
		Eventually(selected(first)).Should(ConsistOf(b))
		a := join("a")
		Consistently(selected(first), "500ms").Should(ConsistOf(b))
		c := join("c")
		second := placeHere(clusterv1beta1.PlacementSpec{NumberOfClusters: new(int32(1)), Predicates: where("id", "b", "c")})
		Eventually(selected(second)).Should(ConsistOf(c))

		edit(hub, first, func() { first.Spec.NumberOfClusters = new(int32(4)) })
		Eventually(latest(hub, first)).Should(And(count(3), haveCondition(satisfied, "False", reason("NotAllDecisionsScheduled"))))
		Expect(selected(first)()).To(ConsistOf(a, b, c))
	})

	It("minds taints, and tolerations that run out", func() {
		taint := func(key string, effect clusterv1.TaintEffect) clusterv1.Taint {
			return clusterv1.Taint{Key: key, Value: "yes", Effect: effect, TimeAdded: metav1.Now()}
		}
		join("barred", taint("gpu", clusterv1.TaintEffectNoSelect))
		join("closed", taint("full", clusterv1.TaintEffectNoSelectIfNew))
		shunned := join("shunned", taint("slow", clusterv1.TaintEffectPreferNoSelect))
		borne := join("borne", taint("edge", clusterv1.TaintEffectNoSelect))
		brief := join("brief", taint("flaky", clusterv1.TaintEffectNoSelect))
		placement := placeHere(clusterv1beta1.PlacementSpec{Tolerations: []clusterv1beta1.Toleration{
			{Key: "gpu", Value: "no"}, {Key: "edge", Value: "yes"}, {Key: "flaky", Value: "yes", TolerationSeconds: new(int64(4))},
		}})
		Eventually(selected(placement)).Should(ConsistOf(shunned, borne, brief))

		cluster := &clusterv1.ManagedCluster{ObjectMeta: metav1.ObjectMeta{Name: shunned}}
		edit(hub, cluster, func() {
			cluster.Spec.Taints = append(cluster.Spec.Taints, taint("full", clusterv1.TaintEffectNoSelectIfNew))
		})
		Eventually(selected(placement)).Should(ConsistOf(shunned, borne))
	})

	It("forms named groups first, then groups of the given size, and regroups", func() {
		a, b, c, d, e := join("a"), join("b"), join("c"), join("d"), join("e")
		named := func(name string, ids ...string) clusterv1beta1.DecisionGroup {
			return clusterv1beta1.DecisionGroup{GroupName: name, ClusterSelector: clusterv1beta1.GroupClusterSelector{
				LabelSelector: metav1.LabelSelector{MatchExpressions: in("id", ids...)},
			}}
		}
		groups := clusterv1beta1.GroupStrategy{
			DecisionGroups:           []clusterv1beta1.DecisionGroup{named("nobody", "z"), named("canary", "d"), named("early", "d", "b")},
			ClustersPerDecisionGroup: intstr.FromString("25%"),
		}
		placement := placeHere(clusterv1beta1.PlacementSpec{DecisionStrategy: clusterv1beta1.DecisionStrategy{GroupStrategy: groups}})
		Eventually(decisions(placement)).Should(Equal([]decision{
			{"0", "canary", []string{d}}, {"1", "early", []string{b}}, {"2", "", []string{a, c}}, {"3", "", []string{e}},
		}))
		name := func(i int) []string { return []string{fmt.Sprintf("%s-decision-%d", placement.Name, i)} }
		Eventually(latest(hub, placement)).Should(HaveField("Status.DecisionGroups", []clusterv1beta1.DecisionGroupStatus{
			{DecisionGroupIndex: 0, DecisionGroupName: "canary", Decisions: name(1), ClustersCount: 1},
			{DecisionGroupIndex: 1, DecisionGroupName: "early", Decisions: name(2), ClustersCount: 1},
			{DecisionGroupIndex: 2, Decisions: name(3), ClustersCount: 2},
			{DecisionGroupIndex: 3, Decisions: name(4), ClustersCount: 1},
		}))

		edit(hub, placement, func() {
			placement.Spec.DecisionStrategy.GroupStrategy = clusterv1beta1.GroupStrategy{ClustersPerDecisionGroup: intstr.FromInt32(3)}
		})
		Eventually(decisions(placement)).Should(Equal([]decision{{"0", "", []string{a, b, c}}, {"1", "", []string{d, e}}}))
	})

	It("puts 100 clusters in a decision", func() {
		for i := range 101 {
			join(fmt.Sprintf("%03d", i))
		}
		placement := placeHere(clusterv1beta1.PlacementSpec{})
		Eventually(latest(hub, placement)).Should(And(
			count(101),
			HaveField("Status.DecisionGroups", ConsistOf(HaveField("Decisions", HaveLen(2)))),
		))
		Eventually(decisions(placement)).Should(HaveExactElements(
			And(HaveField("Index", "0"), HaveField("Clusters", HaveLen(100))),
			And(HaveField("Index", "0"), HaveField("Clusters", HaveLen(1))),
		))
	})

	It("empties its decisions when misconfigured, with a status that agrees", func() {
		a := join("a")
		placement := placeHere(clusterv1beta1.PlacementSpec{})
		Eventually(selected(placement)).Should(ConsistOf(a))
		edit(hub, placement, func() { placement.Spec.Predicates = where("id") })
		Eventually(latest(hub, placement)).Should(And(count(0), haveCondition(misconfigured, "True"), haveCondition(satisfied, "False")))
		Eventually(decisions(placement)).Should(Equal([]decision{{Index: "0"}}))
	})

	It("loses its decisions, but not its count, when a group's selector is wrong", func() {
		a := join("a")
		placement := placeHere(clusterv1beta1.PlacementSpec{})
		Eventually(selected(placement)).Should(ConsistOf(a))
		edit(hub, placement, func() {
			placement.Spec.DecisionStrategy.GroupStrategy.DecisionGroups = []clusterv1beta1.DecisionGroup{{
				GroupName:       "canary",
				ClusterSelector: clusterv1beta1.GroupClusterSelector{LabelSelector: metav1.LabelSelector{MatchExpressions: in("id")}},
			}}
		})
		Eventually(latest(hub, placement)).Should(And(count(1), haveCondition(misconfigured, "True"), haveCondition(satisfied, "True"),
			HaveField("Status.DecisionGroups", BeEmpty())))
		Eventually(decisions(placement)).Should(BeEmpty())
	})

	It("is left alone while scheduling is disabled", func() {
		a := join("a")
		placement := create(hub, &clusterv1beta1.Placement{
			ObjectMeta: metav1.ObjectMeta{
				Namespace:   namespace,
				Name:        "manual",
				Annotations: map[string]string{clusterv1beta1.PlacementDisableAnnotation: "true"},
			},
			Spec: clusterv1beta1.PlacementSpec{Tolerations: tolerateUnreachable},
		})
		Consistently(decisions(placement), "500ms").Should(BeEmpty())
		edit(hub, placement, func() { placement.Annotations = nil })
		Eventually(selected(placement)).Should(ConsistOf(a))
	})

	It("is refused by the stand-in if it uses CEL", func() {
		skipWithRealOCM()
		placement := place("default", clusterv1beta1.PlacementSpec{Predicates: []clusterv1beta1.ClusterPredicate{{
			RequiredClusterSelector: clusterv1beta1.ClusterSelector{
				CelSelector: clusterv1beta1.ClusterCelSelector{CelExpressions: []string{"true"}},
			},
		}}})
		Eventually(latest(hub, placement)).Should(haveCondition(misconfigured, "True", HaveField("Message", ContainSubstring("OCM_BIN"))))
	})
})
