package e2e_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/openkruise/kruise-api/apps/pub"
	kruisev1alpha1 "github.com/openkruise/kruise-api/apps/v1alpha1"
	kruisev1beta1 "github.com/openkruise/kruise-api/apps/v1beta1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// kruiseSetup names a program that installs OpenKruise, controller and all, in the cluster of $KUBECONFIG.
var kruiseSetup = os.Getenv("KRUISE_SETUP")

func run(command *exec.Cmd) {
	GinkgoHelper()
	output, err := command.CombinedOutput()
	Expect(err).NotTo(HaveOccurred(), "%s", output)
}

func setUpKruise() {
	if kruiseSetup == "" {
		return
	}
	setup := exec.CommandContext(ctx, kruiseSetup)
	setup.Env = append(os.Environ(), "KUBECONFIG="+fleet.Kubeconfig(cluster1))
	run(setup)
	Expect(watcher.Follow(ctx, cluster1, fleet.Clusters[cluster1], &kruisev1alpha1.CloneSetList{}, &kruisev1beta1.StatefulSetList{})).To(Succeed())
}

func needKruise() {
	if kruiseSetup == "" {
		Skip("needs OpenKruise's own controller: set KRUISE_SETUP")
	}
}

// installKruiseCRDs generates them from OpenKruise's API module, as its own build does. No controller comes with them.
var installKruiseCRDs = sync.OnceFunc(func() {
	dir := filepath.Join(fleet.Dir, "kruise-crds")
	tool, err := exec.CommandContext(ctx, "go", "-C", "../hack", "tool", "-n", "controller-gen").Output()
	Expect(err).NotTo(HaveOccurred())
	const module = "github.com/openkruise/kruise-api/apps/"
	run(exec.CommandContext(ctx, strings.TrimSpace(string(tool)), "crd", "paths="+module+"v1alpha1", "paths="+module+"v1beta1", "output:crd:dir="+dir))
	for _, plural := range []string{"clonesets", "statefulsets"} {
		kubectl(cluster3, "create", "--filename", filepath.Join(dir, "apps.kruise.io_"+plural+".yaml"))
	}
})

// absentController does by hand what Kruise would for a new workload: a revision, its pods, and a status.
func (s *solo) absentController() (catchUp func() client.Object) {
	GinkgoHelper()
	catchUp = func() client.Object {
		live := s.kind.like(s.web)
		Expect(s.client().Get(ctx, client.ObjectKeyFromObject(live), live)).To(Succeed())
		status := fmt.Appendf(nil, `{"status":{"observedGeneration":%d,"currentRevision":"web-one",
			"replicas":10,"readyReplicas":10,"availableReplicas":10,"currentReplicas":10,"updatedReplicas":0,"updatedReadyReplicas":0}}`, live.GetGeneration())
		Expect(s.client().Status().Patch(ctx, live, client.RawPatch(types.MergePatchType, status))).To(Succeed())
		return live
	}
	Eventually(func() error { return s.client().Get(ctx, client.ObjectKeyFromObject(s.web), s.kind.like(s.web)) }).Should(Succeed())
	owner, template := catchUp(), s.web.Spec.Template
	data, err := json.Marshal(appsv1.Deployment{Spec: appsv1.DeploymentSpec{Template: template}})
	Expect(err).NotTo(HaveOccurred())
	objects := []client.Object{&appsv1.ControllerRevision{ObjectMeta: metav1.ObjectMeta{Name: "web-one"}, Data: runtime.RawExtension{Raw: data}}}
	for i := range 10 {
		objects = append(objects, &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint("web-", i)}, Spec: *template.Spec.DeepCopy()})
	}
	for _, object := range objects {
		object.SetNamespace(s.Namespace)
		object.SetLabels(map[string]string{"app": s.Name, appsv1.ControllerRevisionHashLabelKey: "web-one", kruisev1alpha1.CloneSetInstanceID: object.GetName()})
		Expect(controllerutil.SetControllerReference(owner, object, s.client().Scheme())).To(Succeed())
		create(s.client(), object)
	}
	return catchUp
}

var _ = Describe("With OpenKruise's CRDs alone, the agent", Ordered, func() {
	It("waits for a kind that the cluster lacks, and takes it up when its CRD appears", func() {
		s := newSoloOn(cluster3, cloneSets)
		create(s.client(), s.batchRelease(s.Name))
		Eventually(s.status).Should(be(v1alpha1.ConditionReconciling, v1alpha1.ReasonWorkloadNotFound, "does not serve CloneSet"))

		installKruiseCRDs()
		Eventually(s.status).Should(beProgressing("0 of 10 pods ready"))
	})

	DescribeTable("writes what the schema takes, and hands the workload back", func(k kind, listed []string, held OmegaMatcher) {
		installKruiseCRDs()
		s := newSoloOn(cluster3, k)
		if listed != nil {
			s.release.RolloutPlan.RolloutBatches[0] = v1alpha1.RolloutBatch{PodList: listed}
		}
		create(s.client(), s.batchRelease(s.Name))
		catchUp := s.absentController()
		Eventually(func() *v1alpha1.BatchRelease { catchUp(); return s.status.now() }).Should(beReady())

		s.submit(v2)
		Eventually(catchUp).Should(And(held, HaveField("Spec.Template.Spec.Containers", ConsistOf(HaveField("Image", v2)))))
		s.order(v1alpha1.AbortAnnotation)
		Eventually(func() *v1alpha1.BatchRelease { catchUp(); return s.status.now() }).Should(beStalled(v1alpha1.ReasonAborted, "reverted"))
		s.expectOn(v1)
	},
		Entry("a CloneSet", surgingCloneSets, []string{"web-3"}, HaveField("Spec.UpdateStrategy", And(
			HaveField("Partition", percent(90)), HaveField("MaxSurge.IntVal", int32(3)), HaveField("MaxUnavailable.IntVal", int32(0)),
			HaveField("PriorityStrategy.WeightPriority", ConsistOf(HaveField("MatchSelector.MatchExpressions", ConsistOf(HaveField("Values", ConsistOf("web-3"))))))))),
		Entry("an Advanced StatefulSet", advancedSets, nil, HaveField("Spec.UpdateStrategy.RollingUpdate", HaveValue(HaveField("Partition", ptr.To[int32](9))))),
	)
})

var _ = DescribeTable("Kruise updates in place, batch by batch,", func(k kind) {
	needKruise()
	s := newSoloOf(k)
	s.web.Spec.Template.Spec.ReadinessGates = []corev1.PodReadinessGate{{ConditionType: pub.InPlaceUpdateReady}}
	s.install()
	before := s.livePods()
	// The sandbox has no kubelet to restart a container, which Kruise knows by its image's ID, or to follow a gate.
	asKubelet := func() *v1alpha1.BatchRelease {
		for _, pod := range s.livePods() {
			if status := &pod.Status.ContainerStatuses[0]; status.Image != pod.Spec.Containers[0].Image {
				status.Image, status.ImageID = pod.Spec.Containers[0].Image, pod.Spec.Containers[0].Image
			}
			gate := slices.IndexFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == pub.InPlaceUpdateReady })
			ready := slices.IndexFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == corev1.PodReady })
			pod.Status.Conditions[ready].Status = pod.Status.Conditions[gate].Status
			// A conflict is tried again at the next call.
			_ = s.client().Status().Update(ctx, &pod)
		}
		return s.status.now()
	}

	holdAt(&s.release, 2)
	s.submit(v2)
	Eventually(s.status).Should(beProgressing("batch 1 of 3", "being updated in place"))
	Eventually(asKubelet).Should(beProgressing("batch 2 of 3", "pausing"))
	Expect(s.running()).To(Equal(pods{v1: 5, v2: 5}))
	s.order(v1alpha1.PromoteAnnotation)
	Eventually(asKubelet).Should(beReady())
	s.expectOn(v2)
	for i, pod := range s.livePods() {
		Expect(pod.UID).To(Equal(before[i].UID))
	}
},
	Entry("a CloneSet", cloneSetsWith(8, kruisev1alpha1.CloneSetUpdateStrategy{Type: kruisev1alpha1.InPlaceIfPossibleCloneSetUpdateStrategyType})),
	Entry("an Advanced StatefulSet", advancedSetsWith(9, appsv1.ParallelPodManagement,
		&kruisev1beta1.RollingUpdateStatefulSetStrategy{PodUpdatePolicy: kruisev1beta1.InPlaceIfPossiblePodUpdateStrategyType})),
)
