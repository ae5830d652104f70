package predelete

import (
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestAJobIsReplacedOnceAndOnlyIfItMayNotStart(t *testing.T) {
	g := NewWithT(t)
	job, agent := &batchv1.Job{}, &appsv1.Deployment{}
	job.OwnerReferences = []metav1.OwnerReference{{Kind: "AppliedManifestWork", Name: "hook"}}
	job.Spec.Template.Spec.Containers = []corev1.Container{{Name: "agent", Image: "example.com/agent", Args: []string{"--uninstall"}}}
	agent.Spec.Template.Spec.Containers = []corev1.Container{{Name: "proxy", Image: "proxy"}, {Name: "agent", Image: "example.com/agent"}}
	g.Expect(replacement(job, agent)).To(BeNil())

	agent.Spec.Template.Spec.Containers[1].Image = "mirror.example/agent"
	placed := replacement(job, agent)
	g.Expect(placed.OwnerReferences).To(Equal(job.OwnerReferences))
	g.Expect(placed.Spec.Template.Spec.Containers).To(ConsistOf(
		corev1.Container{Name: "agent", Image: "mirror.example/agent", Args: []string{"--uninstall"}}))

	placed.Spec.Template.Spec.Containers[0].Image = "changed.by.a.webhook/agent"
	g.Expect(replacement(placed, agent)).To(BeNil())
	agent.Generation++
	g.Expect(replacement(placed, agent)).NotTo(BeNil(), "the add-on's configuration was mended")

	for _, status := range []batchv1.JobStatus{{Ready: new(int32(1))}, {Succeeded: 1}} {
		job.Status = status
		g.Expect(replacement(job, agent)).To(BeNil())
	}
}
