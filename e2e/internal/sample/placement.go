package sample

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
)

// Named selects clusters by name.
func Named(clusters ...string) metav1.LabelSelector {
	return metav1.LabelSelector{
		MatchExpressions: []metav1.LabelSelectorRequirement{{Key: "name", Operator: metav1.LabelSelectorOpIn, Values: clusters}},
	}
}

// Only is a Placement's choice of those clusters.
func Only(clusters ...string) []clusterv1beta1.ClusterPredicate {
	return []clusterv1beta1.ClusterPredicate{{RequiredClusterSelector: clusterv1beta1.ClusterSelector{LabelSelector: Named(clusters...)}}}
}

// Placement chooses some clusters, in the namespace default.
func Placement(name string, clusters ...string) *clusterv1beta1.Placement {
	return &clusterv1beta1.Placement{
		ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: name},
		Spec:       clusterv1beta1.PlacementSpec{Predicates: Only(clusters...)},
	}
}
