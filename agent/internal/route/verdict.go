package route

import (
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"
)

// judge reads the verdict of each gateway that the route names, and returns a rejection if there is one.
func (c *Control) judge() (rejection string) {
	f, name := &c.Facts, "HTTPRoute "+c.route.Name
	if f.Observed = true; len(c.route.Spec.ParentRefs) == 0 {
		f.Pending = name + " has no parentRefs"
	}
	for _, parent := range c.route.Spec.ParentRefs {
		switch accepted, resolved := c.verdictOf(parent); {
		case accepted == nil:
			f.Pending = fmt.Sprintf("gateway %s has not taken up %s yet", parent.Name, name)
		case accepted.ObservedGeneration < c.route.Generation || accepted.Status == metav1.ConditionUnknown:
			f.Observed, f.Pending = false, fmt.Sprintf("gateway %s has not accepted generation %d of %s yet", parent.Name, c.route.Generation, name)
		case accepted.Status == metav1.ConditionFalse:
			rejection = fmt.Sprintf("gateway %s rejects %s (%s: %s)", parent.Name, name, accepted.Reason, accepted.Message)
		case resolved != nil && resolved.Status != metav1.ConditionTrue:
			f.Pending = fmt.Sprintf("gateway %s has not resolved the backends of %s (%s: %s)", parent.Name, name, resolved.Reason, resolved.Message)
		}
	}
	return rejection
}

// verdictOf takes the newest entry, since a controller that no longer serves the gateway may have left one behind.
func (c *Control) verdictOf(parent gatewayv1.ParentReference) (accepted, resolved *metav1.Condition) {
	identity := func(ref gatewayv1.ParentReference) string {
		return fmt.Sprintf("%s/%s/%s", ptr.Deref(ref.Namespace, gatewayv1.Namespace(c.route.Namespace)), ref.Name, ptr.Deref(ref.SectionName, ""))
	}
	for _, entry := range c.route.Status.Parents {
		found := meta.FindStatusCondition(entry.Conditions, string(gatewayv1.RouteConditionAccepted))
		if found != nil && identity(entry.ParentRef) == identity(parent) && (accepted == nil || found.ObservedGeneration > accepted.ObservedGeneration) {
			accepted, resolved = found, meta.FindStatusCondition(entry.Conditions, string(gatewayv1.RouteConditionResolvedRefs))
		}
	}
	return accepted, resolved
}
