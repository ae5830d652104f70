package sample

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/e2e/internal/island"
)

// Service selects the pods of the Deployment of that name.
func Service(namespace, name string) *corev1.Service {
	return &corev1.Service{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}, Spec: corev1.ServiceSpec{
		Selector: map[string]string{"app": name},
		Ports:    []corev1.ServicePort{{Name: "http", Port: 80, TargetPort: intstr.FromInt32(island.PodPort)}},
	}}
}

// Backend is port 80 of a Service.
func Backend(service string, weight int32) gatewayv1.HTTPBackendRef {
	return gatewayv1.HTTPBackendRef{BackendRef: gatewayv1.BackendRef{
		Weight: &weight, BackendObjectReference: gatewayv1.BackendObjectReference{
			Name: gatewayv1.ObjectName(service), Port: new(gatewayv1.PortNumber(80)),
		},
	}}
}

// Rule sends a path to some backends.
func Rule(path string, backends ...gatewayv1.HTTPBackendRef) gatewayv1.HTTPRouteRule {
	return gatewayv1.HTTPRouteRule{Matches: []gatewayv1.HTTPRouteMatch{{Path: &gatewayv1.HTTPPathMatch{Value: &path}}}, BackendRefs: backends}
}

// ToWeb sends everything to the Service web.
func ToWeb() gatewayv1.HTTPRouteRule { return Rule("/", Backend("web", 1)) }

// Route is called web, and belongs to the gateway public.
func Route(namespace string, rules ...gatewayv1.HTTPRouteRule) *gatewayv1.HTTPRoute {
	route := &gatewayv1.HTTPRoute{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "web"}}
	route.Spec.ParentRefs = []gatewayv1.ParentReference{{Name: "public"}}
	route.Spec.Rules = rules
	return route
}

// Traffic splits a Service's share of the Route.
func Traffic(service string, drainDelay time.Duration) *v1alpha1.Traffic {
	return &v1alpha1.Traffic{HTTPRoute: "web", Service: service, DrainDelay: &metav1.Duration{Duration: drainDelay}}
}
