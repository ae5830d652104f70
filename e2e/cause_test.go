package e2e_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

var _ = DescribeTable("A pod that Pod Security refuses is explained, and costs no more than the floor allows", func(k kind) {
	s := newSoloOf(k).install()
	handleOf[corev1.Namespace](s.client(), "", s.Namespace).edit(s.client(), func(namespace *corev1.Namespace) {
		metav1.SetMetaDataLabel(&namespace.ObjectMeta, "pod-security.kubernetes.io/enforce", "baseline")
	})
	failSoon(&s.release)
	s.web.Spec.Template.Spec.HostPID = true
	s.submit(v2)
	Eventually(s.status).Should(beStalled(v1alpha1.ReasonProgressDeadlineExceeded, "FailedCreate", "violates PodSecurity", "reverted"))
	Eventually(s.running).Should(Equal(pods{v1: 10}))
},
	Entry("in a Deployment", deployments),
	Entry("in a StatefulSet", statefulSets),
	Entry("in a DaemonSet", daemonSets),
)
