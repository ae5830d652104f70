package placement

import (
	"errors"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
)

var errUnimplemented = errors.New("the sandbox's stand-in does not implement celSelector or prioritizerPolicy: set OCM_BIN to run OCM")

// filter keeps the clusters that match a predicate and whose taints are tolerated. It also returns the time until the
// first toleration runs out, or zero. An error means that the Placement is misconfigured.
func filter(spec clusterv1beta1.PlacementSpec, clusters []*clusterv1.ManagedCluster, current map[string]bool, now time.Time,
) (kept []*clusterv1.ManagedCluster, recheckAfter time.Duration, err error) {
	if len(spec.PrioritizerPolicy.Configurations) > 0 || spec.PrioritizerPolicy.Mode == clusterv1beta1.PrioritizerPolicyModeExact {
		return nil, 0, errUnimplemented
	}
	// OCM finds a mistake only when there is a cluster to apply it to.
	if len(clusters) == 0 {
		return nil, 0, nil
	}
	clusters, err = matchPredicates(spec.Predicates, clusters)
	if err != nil || len(clusters) == 0 {
		return nil, 0, err
	}
	for _, toleration := range spec.Tolerations {
		exists := toleration.Operator == clusterv1beta1.TolerationOpExists
		if exists && toleration.Value != "" || !exists && toleration.Key == "" {
			return nil, 0, errors.New("a toleration takes no value with the operator Exists, and needs a key with any other")
		}
	}
	for _, cluster := range clusters {
		barred := false
		for _, taint := range cluster.Spec.Taints {
			if taint.Effect == clusterv1.TaintEffectPreferNoSelect || taint.Effect == clusterv1.TaintEffectNoSelectIfNew && current[cluster.Name] {
				continue
			}
			tolerated, left := tolerate(spec.Tolerations, taint, now)
			barred = barred || !tolerated
			if left > 0 && (recheckAfter == 0 || left < recheckAfter) {
				recheckAfter = left
			}
		}
		if !barred {
			kept = append(kept, cluster)
		}
	}
	return kept, recheckAfter, nil
}

func matchPredicates(
	predicates []clusterv1beta1.ClusterPredicate, clusters []*clusterv1.ManagedCluster,
) ([]*clusterv1.ManagedCluster, error) {
	if len(predicates) == 0 {
		return clusters, nil
	}
	selectors := make([]selector, len(predicates))
	for i, predicate := range predicates {
		required := predicate.RequiredClusterSelector
		if len(required.CelSelector.CelExpressions) > 0 {
			return nil, errUnimplemented
		}
		s, err := newSelector(required.LabelSelector, required.ClaimSelector)
		if err != nil {
			return nil, err
		}
		selectors[i] = s
	}
	return slices.DeleteFunc(slices.Clone(clusters), func(cluster *clusterv1.ManagedCluster) bool {
		return !slices.ContainsFunc(selectors, func(s selector) bool { return s.matches(cluster) })
	}), nil
}

// tolerate reports whether the taint is tolerated, and for how much longer if not for ever.
func tolerate(tolerations []clusterv1beta1.Toleration, taint clusterv1.Taint, now time.Time) (bool, time.Duration) {
	for _, t := range tolerations {
		if !covers(t, taint) {
			continue
		}
		if t.TolerationSeconds == nil {
			return true, 0
		}
		if left := taint.TimeAdded.Add(time.Duration(*t.TolerationSeconds) * time.Second).Sub(now); left > 0 {
			return true, left
		}
	}
	return false, 0
}

// covers takes an empty key or effect to mean any.
func covers(t clusterv1beta1.Toleration, taint clusterv1.Taint) bool {
	switch {
	case t.Key != "" && t.Key != taint.Key, t.Effect != "" && t.Effect != taint.Effect:
		return false
	case t.Operator == "" || t.Operator == clusterv1beta1.TolerationOpEqual:
		return t.Value == taint.Value
	default:
		return t.Operator == clusterv1beta1.TolerationOpExists
	}
}

type selector struct {
	labels, claims labels.Selector
}

func newSelector(byLabel metav1.LabelSelector, byClaim clusterv1beta1.ClusterClaimSelector) (selector, error) {
	labelSelector, labelErr := metav1.LabelSelectorAsSelector(&byLabel)
	claimSelector, claimErr := metav1.LabelSelectorAsSelector(&metav1.LabelSelector{MatchExpressions: byClaim.MatchExpressions})
	return selector{labels: labelSelector, claims: claimSelector}, errors.Join(labelErr, claimErr)
}

func (s selector) matches(cluster *clusterv1.ManagedCluster) bool {
	claims := labels.Set{}
	for _, claim := range cluster.Status.ClusterClaims {
		claims[claim.Name] = claim.Value
	}
	return s.labels.Matches(labels.Set(cluster.Labels)) && s.claims.Matches(claims)
}
