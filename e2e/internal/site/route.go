package site

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/e2e/internal/bed"
	"github.com/fleetwave/fleetwave/e2e/internal/handle"
)

// Route is the HTTPRoute web of the namespace.
func (s Site) Route() handle.To[*gatewayv1.HTTPRoute] {
	return handle.Of[gatewayv1.HTTPRoute](s.Client(), s.Namespace, "web")
}

// Reached returns the image of the workload's pods that a Service selects, or else the Service's name.
func (s Site) Reached(service string) string {
	found, err := handle.Of[corev1.Service](s.Client(), s.Namespace, service)()
	if err != nil || found.Labels[v1alpha1.HeldByLabel] == "" {
		return service
	}
	var list corev1.PodList
	Expect(s.Client().List(bed.Ctx, &list, client.InNamespace(s.Namespace), client.MatchingLabels(found.Spec.Selector))).To(Succeed())
	if len(list.Items) == 0 {
		return service
	}
	return list.Items[0].Spec.Containers[0].Image
}

// Weights are those of one rule, by what each backend reaches.
type Weights = map[string]int32

// Weights returns those of each rule of the Route.
func (s Site) Weights() (rules []Weights) {
	for _, r := range s.Route().Now().Spec.Rules {
		found := Weights{}
		for _, b := range r.BackendRefs {
			if *b.Weight > 0 {
				found[s.Reached(string(b.Name))] += *b.Weight
			}
		}
		rules = append(rules, found)
	}
	return rules
}

// ExpectRoute checks that the route is what its manifest alone would have made, and that no Service of a release is left.
func (s Site) ExpectRoute(manifest *gatewayv1.HTTPRoute) {
	GinkgoHelper()
	plain := &gatewayv1.HTTPRoute{ObjectMeta: metav1.ObjectMeta{Namespace: s.Namespace, Name: "plain"}, Spec: *manifest.Spec.DeepCopy()}
	Expect(s.Client().Create(bed.Ctx, plain, client.DryRunAll)).To(Succeed())
	Expect(s.Route()()).To(And(HaveField("Spec", plain.Spec), HaveField("Annotations", Not(HaveKey(HavePrefix("fleetwave.io/"))))))
	Expect(s.Kubectl("get", "services", "--output=name", "--selector", v1alpha1.HeldByLabel)).To(BeEmpty())
}
