package e2e_test

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// solo is a BatchRelease with no hub, as its author keeps it.
type solo struct {
	site
	kind kind
	// web has the template and the size, whatever the kind.
	web     *appsv1.Deployment
	release v1alpha1.Release
	status  handle[*v1alpha1.BatchRelease]
}

func newSolo() *solo { return newSoloOf(deployments) }

// newSoloOf releases ten pods of web on the first cluster.
func newSoloOf(k kind) *solo { return newSoloOn(cluster1, k) }

func newSoloOn(cluster string, k kind) *solo {
	GinkgoHelper()
	s := &solo{site: site{Cluster: cluster, Namespace: newNamespaceName(), Name: "web"}, kind: k}
	s.web = newDeployment(s.Namespace, s.Name, 10)
	s.release, s.status = newRelease(k.like(s.web)), handleOf[v1alpha1.BatchRelease](s.client(), s.Namespace, s.Name)
	Expect(s.client().Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: s.Namespace}})).To(Succeed())
	DeferCleanup(func() error { return client.IgnoreNotFound(s.client().Delete(ctx, k.like(s.web))) })
	if k.onNodes {
		s.resize(10)
	}
	return s
}

func (s *solo) batchRelease(name string) *v1alpha1.BatchRelease {
	return &v1alpha1.BatchRelease{
		ObjectMeta: metav1.ObjectMeta{Namespace: s.Namespace, Name: name},
		Spec:       v1alpha1.BatchReleaseSpec{Release: *s.release.DeepCopy(), Workload: embed(s.kind.like(s.web))},
	}
}

// install creates the BatchRelease, and waits until it is done.
func (s *solo) install() *solo {
	GinkgoHelper()
	create(s.client(), s.batchRelease(s.Name))
	Eventually(s.status).Should(beReady())
	return s
}

func (s *solo) apply() {
	GinkgoHelper()
	s.status.edit(s.client(), func(br *v1alpha1.BatchRelease) { br.Spec = s.batchRelease(s.Name).Spec })
}

func (s *solo) submit(image string) {
	GinkgoHelper()
	setImage(s.web, image)
	s.apply()
}

// submitUpTo releases an image as far as a batch, and waits until the pods are as given.
func (s *solo) submitUpTo(image string, batch int, want pods) {
	GinkgoHelper()
	holdAt(&s.release, batch)
	s.submit(image)
	Eventually(s.status).Should(beProgressing("pausing"))
	Eventually(s.running).Should(Equal(want))
	if s.release.WorkloadRef.Kind == "Deployment" {
		Eventually(s.deployment()).Should(HaveField("Spec.Strategy.Type", appsv1.RollingUpdateDeploymentStrategyType))
	}
}

// finish lets the release run to its end, and checks the result.
func (s *solo) finish() {
	GinkgoHelper()
	holdAt(&s.release, 0)
	s.apply()
	Eventually(s.status).Should(beReady())
	s.expectOn(s.web.Spec.Template.Spec.Containers[0].Image)
}

// order gives the release an operator's annotation, with kubectl.
func (s *solo) order(annotation string) {
	GinkgoHelper()
	value := fmt.Sprint(annotation, "=", s.status.now().Status.RolloutID)
	Expect(s.kubectl("annotate", "--overwrite", "batchrelease", s.Name, value)).To(ContainSubstring("annotated"))
}

// expectOn checks that the workload is handed back with an image.
func (s *solo) expectOn(image string) {
	GinkgoHelper()
	web := s.web.DeepCopy()
	setImage(web, image)
	s.expectAsWritten(s.kind.like(web), pods{image: int(*web.Spec.Replicas)})
}
