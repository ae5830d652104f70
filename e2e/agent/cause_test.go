package agent_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/e2e/internal/be"
	"github.com/fleetwave/fleetwave/e2e/internal/handle"
	"github.com/fleetwave/fleetwave/e2e/internal/kinds"
	"github.com/fleetwave/fleetwave/e2e/internal/sample"
	"github.com/fleetwave/fleetwave/e2e/internal/solo"
)

var _ = DescribeTable("A pod that Pod Security refuses is explained, and costs no more than the floor allows", func(k kinds.Kind) {
	s := solo.NewOf(k).Install()
	handle.Of[corev1.Namespace](s.Client(), "", s.Namespace).Edit(s.Client(), func(namespace *corev1.Namespace) {
		metav1.SetMetaDataLabel(&namespace.ObjectMeta, "pod-security.kubernetes.io/enforce", "baseline")
	})
	sample.FailSoon(&s.Release)
	s.Web.Spec.Template.Spec.HostPID = true
	s.Submit(v2)
	Eventually(s.Status).Should(be.Stalled(v1alpha1.ReasonProgressDeadlineExceeded, "FailedCreate", "violates PodSecurity", "reverted"))
	Eventually(s.Running).Should(Equal(pods{v1: 10}))
},
	Entry("in a Deployment", kinds.Deployments),
	Entry("in a StatefulSet", kinds.StatefulSets),
	Entry("in a DaemonSet", kinds.DaemonSets),
)
