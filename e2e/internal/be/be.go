// Package be has the matchers for what a FleetRollout or a BatchRelease says of itself.
package be

import (
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// Ready matches one that has succeeded, and says all of the phrases.
func Ready(phrases ...string) OmegaMatcher {
	return current(v1alpha1.ConditionReady, v1alpha1.ReasonSucceeded, phrases)
}

// Progressing matches one that is under way, and says all of the phrases.
func Progressing(phrases ...string) OmegaMatcher {
	return Reconciling(v1alpha1.ReasonProgressing, phrases...)
}

// Reconciling matches one that has not ended, for a reason, and says all of the phrases.
func Reconciling(reason string, phrases ...string) OmegaMatcher {
	return current(v1alpha1.ConditionReconciling, reason, phrases)
}

// Stalled matches one that has stopped, for a reason, and says all of the phrases.
func Stalled(reason string, phrases ...string) OmegaMatcher {
	return current(v1alpha1.ConditionStalled, reason, phrases)
}

// Holding matches a FleetRollout with a hold of a kind on a cluster, whose cause says all of the phrases.
func Holding(kind v1alpha1.HoldKind, cluster string, phrases ...string) OmegaMatcher {
	return WithTransform(currentHolds, ContainElement(And(
		HaveField("Kind", kind), HaveField("Clusters", ContainElement(cluster)), HaveField("Cause", Saying(phrases...)))))
}

func currentHolds(rollout *v1alpha1.FleetRollout) []v1alpha1.Hold {
	if rollout.Status.ObservedGeneration != rollout.Generation {
		return nil
	}
	return rollout.Status.Holds
}

// Saying matches a text that is not empty, and has all of the phrases.
func Saying(phrases ...string) OmegaMatcher {
	all := []OmegaMatcher{Not(BeEmpty())}
	for _, phrase := range phrases {
		all = append(all, ContainSubstring(phrase))
	}
	return And(all...)
}

// WithCondition matches any object that has a true condition of a type.
func WithCondition(conditionType string, more ...OmegaMatcher) OmegaMatcher {
	return HaveField("Status.Conditions", haveTrue(conditionType, more...))
}

func haveTrue(conditionType string, more ...OmegaMatcher) OmegaMatcher {
	return ContainElement(And(append(more, HaveField("Type", conditionType), HaveField("Status", metav1.ConditionTrue))...))
}

func current(conditionType, reason string, phrases []string) OmegaMatcher {
	return WithTransform(currentConditions, haveTrue(conditionType, HaveField("Reason", reason), HaveField("Message", Saying(phrases...))))
}

// currentConditions returns none for a status that is not up to date.
func currentConditions(object client.Object) []metav1.Condition {
	switch o := object.(type) {
	case *v1alpha1.FleetRollout:
		if o.Status.ObservedGeneration == o.Generation {
			return o.Status.Conditions
		}
	case *v1alpha1.BatchRelease:
		if o.Status.ObservedGeneration == o.Generation {
			return o.Status.Conditions
		}
	}
	return nil
}
