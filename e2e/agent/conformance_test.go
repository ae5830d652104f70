package agent_test

import (
	"fmt"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/e2e/internal/be"
	"github.com/fleetwave/fleetwave/e2e/internal/bed"
	"github.com/fleetwave/fleetwave/e2e/internal/kinds"
	"github.com/fleetwave/fleetwave/e2e/internal/kruise"
	"github.com/fleetwave/fleetwave/e2e/internal/sample"
	"github.com/fleetwave/fleetwave/e2e/internal/solo"
)

// labelled returns a function for Eventually that lists a batch, as a user would.
func labelled(s *solo.Solo, id string, batch int) func() ([]string, error) {
	return func() ([]string, error) {
		names, err := s.Kubectl("get", "pods", "--output=name",
			fmt.Sprintf("--selector=%s=%s,%s=%d", v1alpha1.RolloutIDLabel, id, v1alpha1.BatchLabel, batch))
		return strings.Fields(names), err
	}
}

var _ = DescribeTableSubtree("Conformance:", func(k kinds.Kind, needsKruise bool) {
	var s *solo.Solo
	BeforeEach(func() {
		if needsKruise {
			kruise.Need()
		}
		s = solo.NewOf(k)
		Expect(s.Client().Create(ctx, k.Like(s.Web))).To(Succeed())
		Eventually(s.Running).Should(Equal(pods{v1: 10}))
		s.Install()
	})

	It("is adopted, goes in exact batches across an agent's restart, and is handed back, with each pod replaced once", Serial, func() {
		s.SubmitUpTo(v2, 1, pods{v1: 9, v2: 1})
		edit := client.RawPatch(types.MergePatchType, []byte(`{"spec":{"template":{"metadata":{"labels":{"by":"hand"}}}}}`))
		Expect(s.Client().Patch(ctx, k.Like(s.Web), edit)).To(
			MatchError(ContainSubstring("BatchRelease web is releasing this " + s.Release.WorkloadRef.Kind)))

		sample.HoldAt(&s.Release, 2)
		s.Apply()
		Eventually(s.Running).WithPolling(0).ShouldNot(Equal(pods{v1: 9, v2: 1}))
		bed.Stop("cluster1-agent")()
		s.SubmitUpTo(v2, 2, pods{v1: 5, v2: 5})
		s.Finish()

		for batch, want := range []int{1, 4, 5} {
			Expect(labelled(s, s.Status.Now().Status.RolloutID, batch+1)()).To(HaveLen(want))
		}
		history := s.History()
		Expect(history.Created(v1)).To(Equal(10))
		Expect(history.Created(v2)).To(Equal(10))
		Expect(history.Since(v2).FewestReady()).To(BeNumerically(">=", k.Floor))
	})

	It("stops a broken revision at one pod, and reverts", func() {
		sample.FailSoon(&s.Release)
		s.Submit(broken)
		Eventually(s.Status).Should(be.Stalled(v1alpha1.ReasonProgressDeadlineExceeded, "batch 1 of 3", "not Ready", "reverted"))
		s.ExpectOn(v1)
		history := s.History()
		Expect(history.Created(broken)).To(Equal(1))
		Expect(history.Since(broken).FewestReady()).To(BeNumerically(">=", max(9, k.Floor)))
	})

	It("replaces superseded pods first, and goes back to stable when its release is deleted", func() {
		s.SubmitUpTo(v2, 2, pods{v1: 5, v2: 5})
		s.SubmitUpTo(v3, 1, pods{v1: 5, v2: 4, v3: 1})
		s.SubmitUpTo(v3, 2, pods{v1: 5, v3: 5})

		Expect(s.Client().Delete(ctx, s.Status.Now())).To(Succeed())
		Eventually(s.Status.Exists).Should(BeFalse())
		s.ExpectOn(v1)
		Expect(s.History().Created(v1)).To(Equal(15))
		Expect(s.History().Created(v3)).To(Equal(5))
	})

	It("keeps to its batch through lost pods, and scaling from and to zero", func() {
		s.SubmitUpTo(v2, 2, pods{v1: 5, v2: 5})
		s.Excuse()
		for _, image := range []string{v1, v2} {
			Expect(s.Client().Delete(ctx, &s.PodsOf(image)[0])).To(Succeed())
			Eventually(s.Running).Should(Equal(pods{v1: 5, v2: 5}))
		}
		for _, step := range []struct {
			size int
			want pods
		}{{15, pods{v1: 8, v2: 7}}, {5, pods{v1: 2, v2: 3}}, {0, pods{}}, {10, pods{v1: 5, v2: 5}}} {
			s.Resize(step.size)
			Eventually(s.Running).Should(Equal(step.want))
		}
		s.Finish()
	})

	It("replaces just the pods of a podList, and rolls back in batches", func() {
		old := s.PodsOf(v1)
		s.Release.RollbackInBatches = true
		s.Release.RolloutPlan.RolloutBatches[0] = v1alpha1.RolloutBatch{PodList: []string{old[2].Name, "absent", old[6].Name}}
		s.SubmitUpTo(v2, 1, pods{v1: 8, v2: 2})
		Expect(s.PodsOf(v1)).NotTo(ContainElement(HaveField("UID", BeElementOf(old[2].UID, old[6].UID))))
		Expect(s.Status.Now().Status.SkippedPods).To(ConsistOf("absent"))
		s.SubmitUpTo(v2, 2, pods{v1: 4, v2: 6})

		s.Release.RolloutPlan.RolloutBatches = []v1alpha1.RolloutBatch{
			{Replicas: sample.Percent(50), Pause: &metav1.Duration{Duration: time.Hour}}, {},
		}
		s.Submit(v1)
		Eventually(s.Running).Should(Equal(pods{v1: 7, v2: 3}))
		Eventually(labelled(s, s.Status.Now().Status.RolloutID+"-back", 1)).Should(HaveLen(5))
		Consistently(s.Running).Should(Equal(pods{v1: 7, v2: 3}))
		s.Finish()
		Expect(s.History().Created(v1)).To(Equal(16))
	})
},
	Entry("a Deployment", kinds.Deployments, false),
	Entry("a StatefulSet", kinds.StatefulSets, false),
	Entry("a Parallel StatefulSet", kinds.ParallelStatefulSets, false),
	Entry("a DaemonSet", kinds.DaemonSets, false),
	Entry("Kruise's CloneSet", kinds.CloneSets, true),
	Entry("Kruise's CloneSet with a surge", kinds.SurgingCloneSets, true),
	Entry("Kruise's Advanced StatefulSet", kinds.AdvancedSets, true),
	Entry("Kruise's unordered Advanced StatefulSet", kinds.UnorderedAdvancedSets, true),
)
