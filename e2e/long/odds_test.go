package long_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/e2e/internal/be"
	"github.com/fleetwave/fleetwave/e2e/internal/bed"
	"github.com/fleetwave/fleetwave/e2e/internal/kinds"
	"github.com/fleetwave/fleetwave/e2e/internal/sample"
	"github.com/fleetwave/fleetwave/e2e/internal/solo"
)

// abreast is how many run at once. With more, a busy agent would start its pauses so late that every crash came early.
const abreast = 40

// runner is one of many releases that run side by side.
type runner struct {
	*solo.Solo
	good  bool
	image string
	size  int
	// next is when it is looked at again, and took is set once it has ended.
	began, next time.Time
	took        time.Duration
}

// field is the releases, and what has been done to the good ones.
type field struct {
	*rand.Rand
	pause               time.Duration
	runners             []*runner
	evictions, scaleUps int
}

// enter installs a release of four pods. Its manifest has no size, as under an autoscaler.
func (f *field) enter(cluster string, good bool) {
	kind := []kinds.Kind{kinds.Deployments, kinds.Deployments, kinds.ParallelStatefulSets}[f.IntN(3)]
	r := &runner{Solo: solo.NewOn(cluster, kind), good: good, size: 4}
	r.Web.Spec.Replicas = nil
	r.Release.RolloutPlan.RolloutBatches[0].Pause = &metav1.Duration{Duration: f.pause}
	sample.SetImage(r.Web, "v1-"+sample.Evicted)
	sample.SetFailAfter(r.Web, time.Hour)
	bed.Create(r.Client(), r.BatchRelease(r.Name))
	f.runners = append(f.runners, r)
}

func (f *field) start(r *runner) {
	if r.good {
		r.image = "v2-" + sample.Evicted
		sample.SetPodStart(r.Web, f.pause/10)
	} else {
		r.image = []string{sample.Crashing, sample.OOMKilled, v2}[f.IntN(3)]
		if r.image == v2 {
			r.Web.Spec.Template.Spec.InitContainers = sample.SidecarOf(sample.Crashing)
		}
		sample.SetFailAfter(r.Web, time.Duration(f.Int64N(int64(f.pause))))
		sample.SetBackOff(r.Web, time.Duration(f.IntN(2))*time.Second)
	}
	r.Submit(r.image)
	r.began = time.Now()
	r.next = f.soon()
}

func (f *field) soon() time.Time { return time.Now().Add(time.Duration(f.Int64N(int64(f.pause)))) }

// visit disturbs a good release, on average twice in the time of a pause, for as long as it runs.
func (f *field) visit(r *runner) {
	release := r.Status.Now()
	r.next = f.soon()
	if release.Status.ObservedGeneration == release.Generation &&
		!meta.IsStatusConditionTrue(release.Status.Conditions, v1alpha1.ConditionReconciling) {
		r.took = time.Since(r.began)
		return
	}
	if !r.good {
		return
	}
	pods := r.LivePods()
	switch blow := f.IntN(4); {
	case blow >= 2 || len(pods) == 0:
		r.size++
		r.Resize(r.size)
		f.scaleUps++
	case blow == 1:
		r.SetOff(&pods[f.IntN(len(pods))])
		f.evictions++
	default:
		drain := r.Client().SubResource("eviction").Create(ctx, &pods[f.IntN(len(pods))], &policyv1.Eviction{})
		Expect(client.IgnoreNotFound(drain)).To(Succeed())
		f.evictions++
	}
}

// running starts and visits those that are due, and returns the namespaces of those that have not ended.
func (f *field) running() (namespaces []string) {
	for _, r := range f.runners {
		switch {
		case r.began.IsZero() && len(namespaces) < abreast:
			f.start(r)
		case !r.began.IsZero() && r.took == 0 && time.Now().After(r.next):
			f.visit(r)
		}
		if r.took == 0 {
			namespaces = append(namespaces, r.Cluster+"/"+r.Namespace)
		}
	}
	return namespaces
}

var _ = Describe("Side by side", Label("soak"), func() {
	It("releases that crash in their first pause get no second pod, and good ones end well under evictions and scale-ups", func() {
		f := &field{Rand: rand.New(rand.NewPCG(*chaosSeed, 0)), pause: time.Duration(bed.Sized(2, 10)) * time.Second}
		for i := range 2 * bed.Sized(3, 100) {
			f.enter([]string{cluster1, cluster2, cluster3, cluster4}[i/2%4], i%2 == 0)
		}
		for _, r := range f.runners {
			Eventually(r.Status).Should(be.Ready())
			r.Resize(r.size)
		}
		for _, r := range f.runners {
			Eventually(r.Running).Should(HaveKeyWithValue("v1-"+sample.Evicted, r.size))
		}
		Eventually(f.running).WithTimeout(30 * f.pause).Should(BeEmpty())

		took := map[bool][]time.Duration{}
		for _, r := range f.runners {
			took[r.good] = append(took[r.good], r.took.Round(time.Second))
			if r.good {
				Expect(r.Status()).To(be.Ready("3 batches"), r.Namespace)
				continue
			}
			Expect(r.Status()).To(be.Stalled(v1alpha1.ReasonPodsCrashing, "batch 1 of 3"), r.Namespace)
			Expect(r.History().Created(r.image)).To(Equal(1), r.Namespace)
		}
		AddReportEntry(fmt.Sprintf("%d crashing and %d good releases", len(took[false]), len(took[true])),
			fmt.Sprintf("the crashing ones failed within %s; the good ones met %d evictions and %d scale-ups, and ended within %s",
				slices.Max(took[false]), f.evictions, f.scaleUps, slices.Max(took[true])), ReportEntryVisibilityFailureOrVerbose)
	})
})
