package release_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetwave/fleetwave/agent/internal/release"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// renamed is the first install of a workload of ten pods, which replaces others.
func renamed(inherited int32) *cluster {
	c := watchingFirstPod()
	c.br.Status = v1alpha1.BatchReleaseStatus{}
	c.br.Spec.Fleet.Replaces = &v1alpha1.Replacement{}
	c.startup = 20 * time.Second
	c.amend = func(f *release.Facts) {
		c.observe(f)
		f.InheritedSize = inherited
	}
	return c
}

func TestAReplacementGrowsToTheSizeOfWhatItReplacesAndWaitsOutTheFirstPause(t *testing.T) {
	for inherited, seconds := range map[int32]int{4: 60, 14: 80} {
		g, c := NewWithT(t), renamed(inherited)
		c.release("v1")
		g.Expect(c.runToEnd(600, nil)).To(BeNumerically("~", seconds, 1))
		g.Expect(c.message()).To(HavePrefix("Succeeded"))
		g.Expect(c.set("v1").ready).To(Equal(max(10, inherited)))

		c.scale(2)
		c.run(1)
		g.Expect(c.size).To(BeEquivalentTo(2))
	}
}

func TestAReplacementThatCrashesOnceReadyFails(t *testing.T) {
	c := renamed(0)
	c.live = nil
	c.lifetimes["v1"] = 10 * time.Second
	c.release("v1")
	c.runToEnd(600, nil)
	NewWithT(t).Expect(c.message()).To(HavePrefix(v1alpha1.ReasonPodsCrashing))
}

func TestNoPodMovesWhileThatWouldEmptyAService(t *testing.T) {
	g, m := NewWithT(t), tenPods()
	m.amend = func(f *release.Facts) { f.Stranded = "Service front would lose its pods" }
	m.submit("v2")
	m.settle()
	g.Expect(m.message()).To(And(ContainSubstring("Service front would lose its pods"), ContainSubstring(v1alpha1.KeepServingAnnotation)))
	m.after(deadline)
	g.Expect(m.message()).To(HavePrefix(v1alpha1.ReasonProgressDeadlineExceeded))
	g.Expect(m.set("v2").created).To(BeZero())

	metav1.SetMetaDataAnnotation(&m.br.ObjectMeta, v1alpha1.RollbackAnnotation, "v0")
	m.submit("v0")
	m.settle()
	g.Expect(m.pods()).To(Equal(pods{"v0": 10}))
}
