package e2e_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/e2e/internal/promise"
)

// The images. A pod of the broken one never becomes Ready.
const v1, v2, v3, broken = "v1", "v2", "v3", "broken"

// shortDeadline is for a release that is meant to fail. The others get one that a busy machine cannot miss.
const shortDeadline = 3 * time.Second

// pods is a number of pods for each image.
type pods = map[string]int

var namespaces int

func newNamespaceName() string {
	namespaces++
	return fmt.Sprintf("app%d", namespaces)
}

func podTemplate(app string) corev1.PodTemplateSpec {
	return corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{"app": app}},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Image: v1}}},
	}
}

func selecting(app string) *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: map[string]string{"app": app}}
}

func newDeployment(namespace, name string, replicas int32) *appsv1.Deployment {
	return &appsv1.Deployment{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name},
		Spec:       appsv1.DeploymentSpec{Replicas: &replicas, Selector: selecting(name), Template: podTemplate(name)},
	}
}

func setImage(d *appsv1.Deployment, image string) { d.Spec.Template.Spec.Containers[0].Image = image }

func setPodStart(d *appsv1.Deployment, takes time.Duration) {
	metav1.SetMetaDataAnnotation(&d.Spec.Template.ObjectMeta, "sandbox.fleetwave.io/ready-after", takes.String())
}

const failAfter, backOff = "sandbox.fleetwave.io/fail-after", "sandbox.fleetwave.io/back-off"

// setFailAfter says how long a container lasts, if its image has "crash", "oomkill" or "evict" in its name.
func setFailAfter(d *appsv1.Deployment, lasts time.Duration) {
	metav1.SetMetaDataAnnotation(&d.Spec.Template.ObjectMeta, failAfter, lasts.String())
}

func setBackOff(d *appsv1.Deployment, first time.Duration) {
	metav1.SetMetaDataAnnotation(&d.Spec.Template.ObjectMeta, backOff, first.String())
}

func rolling(maxSurge, maxUnavailable int32) appsv1.DeploymentStrategy {
	return appsv1.DeploymentStrategy{Type: appsv1.RollingUpdateDeploymentStrategyType, RollingUpdate: &appsv1.RollingUpdateDeployment{
		MaxSurge: ptr.To(intstr.FromInt32(maxSurge)), MaxUnavailable: ptr.To(intstr.FromInt32(maxUnavailable)),
	}}
}

// newRelease takes one pod, then 40% more, then the rest.
func newRelease(workload client.Object) v1alpha1.Release {
	ref := v1alpha1.WorkloadReference{Namespace: workload.GetNamespace(), Name: workload.GetName()}
	ref.APIVersion, ref.Kind = embed(workload).Object.GetObjectKind().GroupVersionKind().ToAPIVersionAndKind()
	return v1alpha1.Release{
		WorkloadRef: ref,
		RolloutPlan: v1alpha1.RolloutPlan{RolloutBatches: []v1alpha1.RolloutBatch{
			{Replicas: ptr.To(intstr.FromInt32(1))}, {Replicas: ptr.To(intstr.FromString("40%"))}, {},
		}},
	}
}

// holdAt makes a release wait in one batch, counted from 1, or with 0 in none.
func holdAt(release *v1alpha1.Release, batch int) {
	for i := range release.RolloutPlan.RolloutBatches {
		release.RolloutPlan.RolloutBatches[i].Pause = nil
	}
	if batch > 0 {
		release.RolloutPlan.RolloutBatches[batch-1].Pause = &metav1.Duration{Duration: time.Hour}
	}
}

func failSoon(release *v1alpha1.Release) {
	release.RolloutPlan.ProgressDeadline = &metav1.Duration{Duration: shortDeadline}
}

// site is a workload in one cluster.
type site promise.Workload

func (s site) client() client.Client { return fleet.Clusters[s.Cluster] }

func (s site) deployment() handle[*appsv1.Deployment] {
	return handleOf[appsv1.Deployment](s.client(), s.Namespace, s.Name)
}

func (s site) kubectl(args ...string) (string, error) {
	return fleet.Kubectl(ctx, s.Cluster, "", append([]string{"--namespace", s.Namespace}, args...)...)
}

func (s site) scale(replicas int) {
	GinkgoHelper()
	Expect(s.kubectl("scale", "deployment", s.Name, fmt.Sprint("--replicas=", replicas))).To(ContainSubstring("scaled"))
}

// list fills in the workload's pods or ReplicaSets.
func (s site) list(into client.ObjectList) {
	GinkgoHelper()
	Expect(s.client().List(ctx, into, client.InNamespace(s.Namespace), client.MatchingLabels{"app": s.Name})).To(Succeed())
}

func (s site) livePods() []corev1.Pod {
	var list corev1.PodList
	s.list(&list)
	return slices.DeleteFunc(list.Items, func(pod corev1.Pod) bool {
		return pod.DeletionTimestamp != nil || pod.Status.Phase == corev1.PodFailed
	})
}

func isReady(pod corev1.Pod) bool {
	return slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
}

// running counts the live pods. One that is not Ready counts as "unready", unless it is broken.
func (s site) running() pods {
	counts := pods{}
	for _, pod := range s.livePods() {
		image := pod.Spec.Containers[0].Image
		if image != broken && !isReady(pod) {
			image = "unready"
		}
		counts[image]++
	}
	return counts
}

func (s site) replicaSets() []appsv1.ReplicaSet {
	var list appsv1.ReplicaSetList
	s.list(&list)
	return list.Items
}

func (s site) releases() []v1alpha1.BatchRelease {
	GinkgoHelper()
	var list v1alpha1.BatchReleaseList
	Expect(s.client().List(ctx, &list, client.InNamespace(s.Namespace))).To(Succeed())
	return list.Items
}

func (s site) history() promise.History {
	GinkgoHelper()
	history, err := watcher.History(ctx, promise.Workload(s))
	Expect(err).NotTo(HaveOccurred())
	return history
}

// expectPlain checks that a Deployment is handed back, and runs its manifest.
func (s site) expectPlain(manifest *appsv1.Deployment) {
	GinkgoHelper()
	s.expectAsWritten(manifest, pods{manifest.Spec.Template.Spec.Containers[0].Image: int(*manifest.Spec.Replicas)})
}

// expectAsWritten checks that the workload is what its manifest alone would have made, with nothing left of a hold.
func (s site) expectAsWritten(manifest client.Object, want pods) {
	GinkgoHelper()
	specOf := func(object client.Object) []byte {
		var parts struct{ Spec json.RawMessage }
		raw, err := json.Marshal(object)
		Expect(errors.Join(err, json.Unmarshal(raw, &parts))).To(Succeed())
		return parts.Spec
	}
	plain := manifest.DeepCopyObject().(client.Object)
	plain.SetName("plain")
	Expect(s.client().Create(ctx, plain, client.DryRunAll)).To(Succeed())
	Eventually(func() (client.Object, error) {
		live := manifest.DeepCopyObject().(client.Object)
		return live, s.client().Get(ctx, client.ObjectKeyFromObject(manifest), live)
	}).Should(And(WithTransform(specOf, MatchJSON(specOf(plain))), HaveField("Labels", Not(HaveKey(v1alpha1.HeldByLabel)))))
	Eventually(s.replicaSets).ShouldNot(ContainElement(Or(
		HaveField("OwnerReferences", Not(ConsistOf(HaveField("Kind", "Deployment")))), HaveField("Labels", HaveKey(v1alpha1.HeldByLabel)))))
	Eventually(s.running).Should(Equal(want))
}

// podsOf returns the live pods of an image, by name.
func (s site) podsOf(image string) []corev1.Pod {
	return slices.DeleteFunc(s.livePods(), func(pod corev1.Pod) bool { return pod.Spec.Containers[0].Image != image })
}

// excuse lets the spec itself disturb the pods.
func (s site) excuse() {
	GinkgoHelper()
	Expect(watcher.Excuse(ctx, promise.Workload(s))).To(Succeed())
}

// aborting has the watcher take any further pod of an image for a breach. The release must stand still.
func (s site) aborting(image string) {
	GinkgoHelper()
	Expect(watcher.Aborting(ctx, promise.Workload(s), image)).To(Succeed())
}

// cramp tells the watcher that the workload has no room to surge.
func (s site) cramp() {
	GinkgoHelper()
	Expect(watcher.Cramp(ctx, promise.Workload(s))).To(Succeed())
}

// setOff makes the fault in a running pod's image strike now, and again 200 ms after each restart.
func (s site) setOff(pod *corev1.Pod) {
	GinkgoHelper()
	patch := fmt.Appendf(nil, `{"metadata":{"annotations":{%q:"200ms"}}}`, failAfter)
	Expect(client.IgnoreNotFound(s.client().Patch(ctx, pod, client.RawPatch(types.MergePatchType, patch)))).To(Succeed())
}

func percent(n int) *intstr.IntOrString { return ptr.To(intstr.FromString(fmt.Sprint(n, "%"))) }
