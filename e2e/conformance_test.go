package e2e_test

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
)

// labelled returns a function for Eventually that lists a batch, as a user would.
func (s *solo) labelled(id string, batch int) func() ([]string, error) {
	return func() ([]string, error) {
		names, err := s.kubectl("get", "pods", "--output=name", fmt.Sprintf("--selector=%s=%s,%s=%d", v1alpha1.RolloutIDLabel, id, v1alpha1.BatchLabel, batch))
		return strings.Fields(names), err
	}
}

var _ = DescribeTableSubtree("Conformance:", func(k kind, needsKruise bool) {
	var s *solo
	BeforeEach(func() {
		if needsKruise {
			needKruise()
		}
		s = newSoloOf(k)
		Expect(s.client().Create(ctx, k.like(s.web))).To(Succeed())
		Eventually(s.running).Should(Equal(pods{v1: 10}))
		s.install()
	})

	It("is adopted, goes in exact batches across an agent's restart, and is handed back, with each pod replaced once", func() {
		s.submitUpTo(v2, 1, pods{v1: 9, v2: 1})
		edit := client.RawPatch(types.MergePatchType, []byte(`{"spec":{"template":{"metadata":{"labels":{"by":"hand"}}}}}`))
		Expect(s.client().Patch(ctx, k.like(s.web), edit)).To(MatchError(ContainSubstring("BatchRelease web is releasing this " + s.release.WorkloadRef.Kind)))

		holdAt(&s.release, 2)
		s.apply()
		Eventually(s.running).WithPolling(0).ShouldNot(Equal(pods{v1: 9, v2: 1}))
		stop("cluster1-agent")()
		s.submitUpTo(v2, 2, pods{v1: 5, v2: 5})
		s.finish()

		for batch, want := range []int{1, 4, 5} {
			Expect(s.labelled(s.status.now().Status.RolloutID, batch+1)()).To(HaveLen(want))
		}
		history := s.history()
		Expect(history.Created(v1)).To(Equal(10))
		Expect(history.Created(v2)).To(Equal(10))
		Expect(history.Since(v2).FewestReady()).To(BeNumerically(">=", k.floor))
	})

	It("stops a broken revision at one pod, and reverts", func() {
		failSoon(&s.release)
		s.submit(broken)
		Eventually(s.status).Should(beStalled(v1alpha1.ReasonProgressDeadlineExceeded, "batch 1 of 3", "not Ready", "reverted"))
		s.expectOn(v1)
		history := s.history()
		Expect(history.Created(broken)).To(Equal(1))
		Expect(history.Since(broken).FewestReady()).To(BeNumerically(">=", max(9, k.floor)))
	})

	It("replaces superseded pods first, and goes back to stable when its release is deleted (I3, I4)", func() {
		s.submitUpTo(v2, 2, pods{v1: 5, v2: 5})
		s.submitUpTo(v3, 1, pods{v1: 5, v2: 4, v3: 1})
		s.submitUpTo(v3, 2, pods{v1: 5, v3: 5})

		Expect(s.client().Delete(ctx, s.status.now())).To(Succeed())
		Eventually(s.status.exists).Should(BeFalse())
		s.expectOn(v1)
		Expect(s.history().Created(v1)).To(Equal(15))
		Expect(s.history().Created(v3)).To(Equal(5))
	})

	It("keeps to its batch through lost pods, and scaling from and to zero", func() {
		s.submitUpTo(v2, 2, pods{v1: 5, v2: 5})
		s.excuse()
		for _, image := range []string{v1, v2} {
			Expect(s.client().Delete(ctx, &s.podsOf(image)[0])).To(Succeed())
			Eventually(s.running).Should(Equal(pods{v1: 5, v2: 5}))
		}
		for _, step := range []struct {
			size int
			want pods
		}{{15, pods{v1: 8, v2: 7}}, {5, pods{v1: 2, v2: 3}}, {0, pods{}}, {10, pods{v1: 5, v2: 5}}} {
			s.resize(step.size)
			Eventually(s.running).Should(Equal(step.want))
		}
		s.finish()
	})

	It("replaces just the pods of a podList, and rolls back in batches", func() {
		old := s.podsOf(v1)
		s.release.RollbackInBatches = true
		s.release.RolloutPlan.RolloutBatches[0] = v1alpha1.RolloutBatch{PodList: []string{old[2].Name, "absent", old[6].Name}}
		s.submitUpTo(v2, 1, pods{v1: 8, v2: 2})
		Expect(s.podsOf(v1)).NotTo(ContainElement(HaveField("UID", BeElementOf(old[2].UID, old[6].UID))))
		Expect(s.status.now().Status.SkippedPods).To(ConsistOf("absent"))
		s.submitUpTo(v2, 2, pods{v1: 4, v2: 6})

		s.release.RolloutPlan.RolloutBatches = []v1alpha1.RolloutBatch{{Replicas: percent(50), Pause: &metav1.Duration{Duration: time.Hour}}, {}}
		s.submit(v1)
		Eventually(s.running).Should(Equal(pods{v1: 7, v2: 3}))
		Eventually(s.labelled(s.status.now().Status.RolloutID+"-back", 1)).Should(HaveLen(5))
		Consistently(s.running).Should(Equal(pods{v1: 7, v2: 3}))
		s.finish()
		Expect(s.history().Created(v1)).To(Equal(16))
	})
},
	Entry("a Deployment", deployments, false),
	Entry("a StatefulSet", statefulSets, false),
	Entry("a Parallel StatefulSet", parallelStatefulSets, false),
	Entry("a DaemonSet", daemonSets, false),
	Entry("Kruise's CloneSet", cloneSets, true),
	Entry("Kruise's CloneSet with a surge", surgingCloneSets, true),
	Entry("Kruise's Advanced StatefulSet", advancedSets, true),
	Entry("Kruise's unordered Advanced StatefulSet", unorderedAdvancedSets, true),
)
