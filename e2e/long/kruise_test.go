package long_test

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	kruisev1alpha1 "github.com/openkruise/kruise-api/apps/v1alpha1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/e2e/internal/be"
	"github.com/fleetwave/fleetwave/e2e/internal/bed"
	"github.com/fleetwave/fleetwave/e2e/internal/kinds"
	"github.com/fleetwave/fleetwave/e2e/internal/sample"
	"github.com/fleetwave/fleetwave/e2e/internal/sandbox"
	"github.com/fleetwave/fleetwave/e2e/internal/solo"
)

// installKruiseCRDs generates them from OpenKruise's API module, as its own build does. No controller comes with them.
var installKruiseCRDs = sync.OnceFunc(func() {
	dir := filepath.Join(bed.Fleet.Dir, "kruise-crds")
	tool, err := exec.CommandContext(ctx, "go", "-C", "../../hack", "tool", "-n", "controller-gen").Output()
	Expect(err).NotTo(HaveOccurred())
	const module = "github.com/openkruise/kruise-api/apps/"
	generate := exec.CommandContext(ctx, strings.TrimSpace(string(tool)),
		"crd", "paths="+module+"v1alpha1", "paths="+module+"v1beta1", "output:crd:dir="+dir)
	Expect(sandbox.Output(generate)).Error().NotTo(HaveOccurred())
	for _, plural := range []string{"clonesets", "statefulsets"} {
		bed.Kubectl(cluster3, "create", "--filename", filepath.Join(dir, "apps.kruise.io_"+plural+".yaml"))
	}
})

// absentController does by hand what Kruise would for a new workload: a revision, its pods, and a status.
func absentController(s *solo.Solo) (catchUp func() client.Object) {
	GinkgoHelper()
	catchUp = func() client.Object {
		live := s.Kind.Like(s.Web)
		Expect(s.Client().Get(ctx, client.ObjectKeyFromObject(live), live)).To(Succeed())
		status := fmt.Appendf(nil, `{"status":{"observedGeneration":%d,"currentRevision":"web-one",
			"replicas":10,"readyReplicas":10,"availableReplicas":10,"currentReplicas":10,
			"updatedReplicas":0,"updatedReadyReplicas":0}}`, live.GetGeneration())
		Expect(s.Client().Status().Patch(ctx, live, client.RawPatch(types.MergePatchType, status))).To(Succeed())
		return live
	}
	Eventually(func() error { return s.Client().Get(ctx, client.ObjectKeyFromObject(s.Web), s.Kind.Like(s.Web)) }).Should(Succeed())
	owner := catchUp()
	template := s.Web.Spec.Template
	data, err := json.Marshal(appsv1.Deployment{Spec: appsv1.DeploymentSpec{Template: template}})
	Expect(err).NotTo(HaveOccurred())
	objects := []client.Object{
		&appsv1.ControllerRevision{ObjectMeta: metav1.ObjectMeta{Name: "web-one"}, Data: runtime.RawExtension{Raw: data}},
	}
	for i := range 10 {
		objects = append(objects, &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint("web-", i)}, Spec: *template.Spec.DeepCopy()})
	}
	for _, object := range objects {
		object.SetNamespace(s.Namespace)
		object.SetLabels(map[string]string{
			"app": s.Name, appsv1.ControllerRevisionHashLabelKey: "web-one", kruisev1alpha1.CloneSetInstanceID: object.GetName(),
		})
		Expect(controllerutil.SetControllerReference(owner, object, s.Client().Scheme())).To(Succeed())
		bed.Create(s.Client(), object)
	}
	return catchUp
}

var _ = Describe("With OpenKruise's CRDs alone, the agent", Ordered, func() {
	It("waits for a kind that the cluster lacks, and takes it up when its CRD appears", func() {
		s := solo.NewOn(cluster3, kinds.CloneSets)
		bed.Create(s.Client(), s.BatchRelease(s.Name))
		Eventually(s.Status).Should(be.Reconciling(v1alpha1.ReasonWorkloadNotFound, "does not serve CloneSet"))

		installKruiseCRDs()
		Eventually(s.Status).Should(be.Progressing("0 of 10 pods ready"))
	})

	DescribeTable("writes what the schema takes, and hands the workload back", func(k kinds.Kind, listed []string, held OmegaMatcher) {
		installKruiseCRDs()
		s := solo.NewOn(cluster3, k)
		if listed != nil {
			s.Release.RolloutPlan.RolloutBatches[0] = v1alpha1.RolloutBatch{PodList: listed}
		}
		bed.Create(s.Client(), s.BatchRelease(s.Name))
		catchUp := absentController(s)
		caughtUp := func() *v1alpha1.BatchRelease {
			catchUp()
			return s.Status.Now()
		}
		Eventually(caughtUp).Should(be.Ready())

		s.Submit(v2)
		Eventually(catchUp).Should(And(held, HaveField("Spec.Template.Spec.Containers", ConsistOf(HaveField("Image", v2)))))
		s.Order(v1alpha1.AbortAnnotation)
		Eventually(caughtUp).Should(be.Stalled(v1alpha1.ReasonAborted, "reverted"))
		s.ExpectOn(v1)
	},
		Entry("a CloneSet", kinds.SurgingCloneSets, []string{"web-3"}, HaveField("Spec.UpdateStrategy", And(
			HaveField("Partition", sample.Percent(90)), HaveField("MaxSurge.IntVal", int32(3)), HaveField("MaxUnavailable.IntVal", int32(0)),
			HaveField("PriorityStrategy.WeightPriority",
				ConsistOf(HaveField("MatchSelector.MatchExpressions", ConsistOf(HaveField("Values", ConsistOf("web-3"))))))))),
		Entry("an Advanced StatefulSet", kinds.AdvancedSets, nil,
			HaveField("Spec.UpdateStrategy.RollingUpdate", HaveValue(HaveField("Partition", ptr.To[int32](9))))),
	)
})
