package route

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"
)

const (
	gatewayKind = "Gateway"
	serviceKind = "Service"
)

// notThisListener are the reasons for which one listener passes over a route that is meant for another. The last is
// NGINX Gateway Fabric's own.
var notThisListener = []gatewayv1.RouteConditionReason{
	gatewayv1.RouteReasonNoMatchingListenerHostname, gatewayv1.RouteReasonNotAllowedByListeners, gatewayv1.RouteReasonNoMatchingParent,
	"InvalidListener",
}

// verdict is what all the parents of a route say of it.
type verdict struct {
	pending, rejection string
	// behind is true if one has yet to judge the route as it stands.
	behind bool
}

// answer is one entry of a route's status. resolved may be nil.
type answer struct {
	gatewayv1.RouteParentStatus
	accepted, resolved *metav1.Condition
}

func judge(route *gatewayv1.HTTPRoute) (v verdict) {
	name := "HTTPRoute " + route.Name
	if len(route.Spec.ParentRefs) == 0 {
		v.pending = name + " has no parentRefs"
	}
	for _, ref := range route.Spec.ParentRefs {
		parent, answers := describe(ref), answersFor(route, ref)
		if len(answers) == 0 {
			v.pending = fmt.Sprintf("%s has not taken up %s yet", parent, name)
		}
		attached := slices.ContainsFunc(answers, func(a answer) bool { return a.accepted.Status == metav1.ConditionTrue })
		for _, a := range answers {
			// Linkerd never says which generation it has judged. Only the drain delay then covers its lag.
			outdated := a.accepted.ObservedGeneration != 0 && a.accepted.ObservedGeneration < route.Generation
			refuses := a.accepted.Status == metav1.ConditionFalse
			switch {
			case outdated || a.accepted.Status == metav1.ConditionUnknown:
				v.behind = true
				v.pending = fmt.Sprintf("%s has not accepted generation %d of %s yet", parent, route.Generation, name)
			case refuses && attached && slices.Contains(notThisListener, gatewayv1.RouteConditionReason(a.accepted.Reason)):
			case refuses:
				v.rejection = fmt.Sprintf("%s rejects %s (%s: %s)", parent, name, a.accepted.Reason, a.accepted.Message)
			case a.resolved != nil && a.resolved.Status != metav1.ConditionTrue:
				v.pending = fmt.Sprintf("%s has not resolved the backends of %s (%s: %s)", parent, name, a.resolved.Reason, a.resolved.Message)
			}
		}
	}
	return v
}

func describe(ref gatewayv1.ParentReference) string {
	parent := "gateway " + string(ref.Name)
	if kind := ptr.Deref(ref.Kind, gatewayKind); kind != gatewayKind {
		parent = fmt.Sprintf("parent %s %s", kind, ref.Name)
	}
	if ref.Port != nil {
		parent += fmt.Sprint(" on port ", *ref.Port)
	}
	return parent
}

// answersFor returns the entries that speak for a parentRef: its own, or one for each listener. It leaves out those that
// a newer one replaces, since a controller that no longer serves the parent may have left some behind.
func answersFor(route *gatewayv1.HTTPRoute, ref gatewayv1.ParentReference) (current []answer) {
	var answers []answer
	for _, entry := range route.Status.Parents {
		accepted := meta.FindStatusCondition(entry.Conditions, string(gatewayv1.RouteConditionAccepted))
		if accepted != nil && sameParent(entry.ParentRef, ref, route.Namespace) && overlap(entry.ParentRef, ref) {
			resolved := meta.FindStatusCondition(entry.Conditions, string(gatewayv1.RouteConditionResolvedRefs))
			answers = append(answers, answer{entry, accepted, resolved})
		}
	}
	for _, a := range answers {
		if !slices.ContainsFunc(answers, func(b answer) bool { return replaces(b, a, ref) }) {
			current = append(current, a)
		}
	}
	return current
}

func replaces(b, a answer, ref gatewayv1.ParentReference) bool {
	exact := func(x answer) bool {
		return ptr.Equal(x.ParentRef.SectionName, ref.SectionName) && ptr.Equal(x.ParentRef.Port, ref.Port)
	}
	if order := cmp.Compare(b.accepted.ObservedGeneration, a.accepted.ObservedGeneration); order != 0 {
		return order > 0 && (b.ControllerName != a.ControllerName || overlap(a.ParentRef, b.ParentRef))
	}
	return exact(b) && !exact(a)
}

// sameParent allows for the two spellings of a Service's group, "" and core.
func sameParent(a, b gatewayv1.ParentReference, namespace string) bool {
	kind, own := ptr.Deref(a.Kind, gatewayKind), gatewayv1.Namespace(namespace)
	return a.Name == b.Name && ptr.Deref(a.Namespace, own) == ptr.Deref(b.Namespace, own) && kind == ptr.Deref(b.Kind, gatewayKind) &&
		(kind == serviceKind || ptr.Deref(a.Group, gatewayv1.GroupName) == ptr.Deref(b.Group, gatewayv1.GroupName))
}

// overlap lets either side leave out the section or the port. NGINX Gateway Fabric adds a section and drops the port,
// and Linkerd drops the section.
func overlap(a, b gatewayv1.ParentReference) bool {
	return (a.SectionName == nil || b.SectionName == nil || *a.SectionName == *b.SectionName) &&
		(a.Port == nil || b.Port == nil || *a.Port == *b.Port)
}
