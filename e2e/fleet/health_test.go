package fleet_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/e2e/internal/app"
	"github.com/fleetwave/fleetwave/e2e/internal/be"
	"github.com/fleetwave/fleetwave/e2e/internal/bed"
	"github.com/fleetwave/fleetwave/e2e/internal/sample"
)

var _ = DescribeTable("With no releases and no agent, a broken version stops at the first cluster", Serial,
	func(kind string, build func(a *app.App) (client.Object, *corev1.PodTemplateSpec)) {
		bed.Stop("cluster1-agent")
		a := app.New(cluster1, cluster2)
		object, template := build(a)
		a.Spec.Releases = nil
		a.Drop(a.Web)
		a.Add(object)
		a.Install()
		submit := func(image, deadline string) {
			template.Spec.Containers[0].Image = image
			a.Progressive().ProgressDeadline = deadline
			a.Apply()
		}

		submit(v2, "None")
		Eventually(a.Rollout).Should(be.Ready("revision 2: 2 of 2"))
		first := a.On(cluster1).History()
		second := a.On(cluster2).History()
		Expect(second.Since(v2)[0].Seen).To(BeTemporally(">", first.FirstWithReady(v2, 3).Seen))
		Expect(a.On(cluster2).Running()).To(Equal(pods{v2: 3}))

		expectUntouched := a.Untouched(cluster2)
		submit(broken, sample.ShortDeadline.String())
		Eventually(a.Rollout).Should(be.Stalled(v1alpha1.ReasonHalted, "cluster1: not healthy after 3s", kind+" "+a.Name+"/web", "of 3 pods"))
		expectUntouched()
	},
	Entry("Deployment", "Deployment", func(a *app.App) (client.Object, *corev1.PodTemplateSpec) {
		d := sample.Deployment(a.Name, "web", 3)
		return d, &d.Spec.Template
	}),
	Entry("StatefulSet", "StatefulSet", func(a *app.App) (client.Object, *corev1.PodTemplateSpec) {
		s := &appsv1.StatefulSet{
			ObjectMeta: a.Within("web"),
			Spec:       appsv1.StatefulSetSpec{Replicas: ptr.To[int32](3), Selector: sample.Selecting("web"), Template: sample.PodTemplate("web")},
		}
		return s, &s.Spec.Template
	}),
	Entry("DaemonSet", "DaemonSet", func(a *app.App) (client.Object, *corev1.PodTemplateSpec) {
		d := &appsv1.DaemonSet{
			ObjectMeta: a.Within("web"), Spec: appsv1.DaemonSetSpec{Selector: sample.Selecting("web"), Template: sample.PodTemplate("web")},
		}
		return d, &d.Spec.Template
	}),
)
