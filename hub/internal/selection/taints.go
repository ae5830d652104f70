package selection

import (
	"fmt"
	"slices"
	"time"

	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
)

func checkTolerations(tolerations []clusterv1beta1.Toleration) error {
	for i, t := range tolerations {
		switch anyValue := t.Operator == clusterv1beta1.TolerationOpExists; {
		case anyValue && t.Value != "":
			return fmt.Errorf("spec.tolerations[%d].value: must be empty with the operator Exists", i)
		case !anyValue && t.Key == "":
			return fmt.Errorf("spec.tolerations[%d].key: may be empty only with the operator Exists", i)
		}
	}
	return nil
}

// repels reports whether a cluster's taints keep it out of a Placement, which may have selected it already.
func repels(taints []clusterv1.Taint, tolerations []clusterv1beta1.Toleration, selected bool, now time.Time) bool {
	return slices.ContainsFunc(taints, func(taint clusterv1.Taint) bool {
		bars := taint.Effect == clusterv1.TaintEffectNoSelect || taint.Effect == clusterv1.TaintEffectNoSelectIfNew && !selected
		return bars && !slices.ContainsFunc(tolerations, func(t clusterv1beta1.Toleration) bool { return tolerates(t, taint, now) })
	})
}

func tolerates(t clusterv1beta1.Toleration, taint clusterv1.Taint, now time.Time) bool {
	key := t.Key == "" || t.Key == taint.Key
	effect := t.Effect == "" || t.Effect == taint.Effect
	equal := t.Operator == "" || t.Operator == clusterv1beta1.TolerationOpEqual
	value := t.Operator == clusterv1beta1.TolerationOpExists || equal && t.Value == taint.Value
	lasts := t.TolerationSeconds == nil || now.Sub(taint.TimeAdded.Time).Seconds() < float64(*t.TolerationSeconds)
	return key && effect && value && lasts
}
