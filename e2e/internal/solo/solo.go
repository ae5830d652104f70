// Package solo drives a BatchRelease that needs only an agent, in a namespace of its own.
package solo

import (
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/e2e/internal/be"
	"github.com/fleetwave/fleetwave/e2e/internal/bed"
	"github.com/fleetwave/fleetwave/e2e/internal/handle"
	"github.com/fleetwave/fleetwave/e2e/internal/kinds"
	"github.com/fleetwave/fleetwave/e2e/internal/sample"
	"github.com/fleetwave/fleetwave/e2e/internal/site"
)

// Solo is a BatchRelease with no hub, as its author keeps it. A spec changes the fields, and calls Apply.
type Solo struct {
	site.Site
	Kind kinds.Kind
	// Web has the template and the size, whatever the kind.
	Web     *appsv1.Deployment
	Release v1alpha1.Release
	Status  handle.To[*v1alpha1.BatchRelease]
}

// New is NewOf a Deployment.
func New() *Solo { return NewOf(kinds.Deployments) }

// NewOf releases ten pods of web on the first cluster.
func NewOf(k kinds.Kind) *Solo { return NewOn(bed.Cluster1, k) }

// NewOn is NewOf on any cluster.
func NewOn(cluster string, k kinds.Kind) *Solo {
	GinkgoHelper()
	s := &Solo{Site: site.Site{Cluster: cluster, Namespace: bed.NewName(), Name: "web"}, Kind: k}
	s.Web = sample.Deployment(s.Namespace, s.Name, 10)
	s.Release = sample.Release(k.Like(s.Web))
	s.Status = handle.Of[v1alpha1.BatchRelease](s.Client(), s.Namespace, s.Name)
	Expect(s.Client().Create(bed.Ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: s.Namespace}})).To(Succeed())
	DeferCleanup(func() error { return client.IgnoreNotFound(s.Client().Delete(bed.Ctx, k.Like(s.Web))) })
	if k.OnNodes {
		s.Resize(10)
	}
	return s
}

// BatchRelease returns the manifest as it stands.
func (s *Solo) BatchRelease(name string) *v1alpha1.BatchRelease {
	return &v1alpha1.BatchRelease{
		ObjectMeta: metav1.ObjectMeta{Namespace: s.Namespace, Name: name},
		Spec:       v1alpha1.BatchReleaseSpec{Release: *s.Release.DeepCopy(), Workload: sample.Embed(s.Kind.Like(s.Web))},
	}
}

// Install creates the BatchRelease, and waits until it is done.
func (s *Solo) Install() *Solo {
	GinkgoHelper()
	bed.Create(s.Client(), s.BatchRelease(s.Name))
	Eventually(s.Status).Should(be.Ready())
	return s
}

// Apply writes the fields to the BatchRelease.
func (s *Solo) Apply() {
	GinkgoHelper()
	s.Status.Edit(s.Client(), func(br *v1alpha1.BatchRelease) { br.Spec = s.BatchRelease(s.Name).Spec })
}

// Submit applies a new image.
func (s *Solo) Submit(image string) {
	GinkgoHelper()
	sample.SetImage(s.Web, image)
	s.Apply()
}

// SubmitUpTo releases an image as far as a batch, and waits until the pods are as given.
func (s *Solo) SubmitUpTo(image string, batch int, want site.Pods) {
	GinkgoHelper()
	sample.HoldAt(&s.Release, batch)
	s.Submit(image)
	Eventually(s.Status).Should(be.Progressing("pausing"))
	Eventually(s.Running).Should(Equal(want))
	if s.Release.WorkloadRef.Kind == "Deployment" {
		Eventually(s.Deployment()).Should(HaveField("Spec.Strategy.Type", appsv1.RollingUpdateDeploymentStrategyType))
	}
}

// Finish lets the release run to its end, and checks the result.
func (s *Solo) Finish() {
	GinkgoHelper()
	sample.HoldAt(&s.Release, 0)
	s.Apply()
	Eventually(s.Status).Should(be.Ready())
	s.ExpectOn(s.Web.Spec.Template.Spec.Containers[0].Image)
}

// Order gives the release an operator's annotation, with kubectl.
func (s *Solo) Order(annotation string) {
	GinkgoHelper()
	value := fmt.Sprint(annotation, "=", s.Status.Now().Status.RolloutID)
	Expect(s.Kubectl("annotate", "--overwrite", "batchrelease", s.Name, value)).To(ContainSubstring("annotated"))
}

// ExpectOn checks that the workload is handed back with an image.
func (s *Solo) ExpectOn(image string) {
	GinkgoHelper()
	web := s.Web.DeepCopy()
	sample.SetImage(web, image)
	s.ExpectAsWritten(s.Kind.Like(web), site.Pods{image: int(*web.Spec.Replicas)})
}

// Limit puts a quota on the namespace, and waits until it is in force.
func (s *Solo) Limit(what corev1.ResourceName, to string) *corev1.ResourceQuota {
	GinkgoHelper()
	quota := &corev1.ResourceQuota{
		ObjectMeta: s.Web.ObjectMeta, Spec: corev1.ResourceQuotaSpec{Hard: corev1.ResourceList{what: resource.MustParse(to)}},
	}
	bed.Create(s.Client(), quota)
	Eventually(handle.Of[corev1.ResourceQuota](s.Client(), s.Namespace, quota.Name)).Should(HaveField("Status.Used", Not(BeEmpty())))
	return quota
}

// Behind puts the workload behind a Service, and a route with these rules.
func (s *Solo) Behind(drainDelay time.Duration, rules ...gatewayv1.HTTPRouteRule) *gatewayv1.HTTPRoute {
	GinkgoHelper()
	route := sample.Route(s.Namespace, rules...)
	bed.Create(s.Client(), sample.Service(s.Namespace, s.Name))
	bed.Create(s.Client(), route.DeepCopy())
	s.Release.Traffic = sample.Traffic(s.Name, drainDelay)
	return route
}
