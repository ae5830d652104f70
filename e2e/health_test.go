package e2e_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

var _ = DescribeTable("With no releases and no agent, a broken version stops at the first cluster",
	func(kind string, build func(a *app) (client.Object, *corev1.PodTemplateSpec)) {
		stop("cluster1-agent")
		a := newApp(cluster1, cluster2)
		workload, template := build(a)
		a.spec.Releases = nil
		a.drop(a.web)
		a.add(workload)
		a.install()
		submit := func(image, deadline string) {
			template.Spec.Containers[0].Image, a.progressive().ProgressDeadline = image, deadline
			a.apply()
		}

		submit(v2, "None")
		Eventually(a.rollout).Should(beReady("revision 2: 2 of 2"))
		first, second := a.on(cluster1).history(), a.on(cluster2).history()
		Expect(second.Since(v2)[0].Seen).To(BeTemporally(">", first.FirstWithReady(v2, 3).Seen))
		Expect(a.on(cluster2).running()).To(Equal(pods{v2: 3}))

		expectUntouched := a.untouched(cluster2)
		submit(broken, shortDeadline.String())
		Eventually(a.rollout).Should(beStalled(v1alpha1.ReasonHalted, "cluster1: not healthy after 3s", kind+" "+a.name+"/web", "of 3 pods"))
		expectUntouched()
	},
	Entry("Deployment", "Deployment", func(a *app) (client.Object, *corev1.PodTemplateSpec) {
		d := newDeployment(a.name, "web", 3)
		return d, &d.Spec.Template
	}),
	Entry("StatefulSet", "StatefulSet", func(a *app) (client.Object, *corev1.PodTemplateSpec) {
		s := &appsv1.StatefulSet{ObjectMeta: a.within("web"), Spec: appsv1.StatefulSetSpec{Replicas: ptr.To[int32](3), Selector: selecting("web"), Template: podTemplate("web")}}
		return s, &s.Spec.Template
	}),
	Entry("DaemonSet", "DaemonSet", func(a *app) (client.Object, *corev1.PodTemplateSpec) {
		d := &appsv1.DaemonSet{ObjectMeta: a.within("web"), Spec: appsv1.DaemonSetSpec{Selector: selecting("web"), Template: podTemplate("web")}}
		return d, &d.Spec.Template
	}),
)
