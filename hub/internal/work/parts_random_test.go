package work_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
)

var crossings = flag.Uint64("crossings", 1, "how many stories to play of a rollout that passes between one work and several")

// crossing changes a rollout's size at random. Every revision has the same objects, besides one that comes and goes.
type crossing struct {
	*outpost
	*rand.Rand
	revisions int
}

func TestARolloutCrossesBetweenOneWorkAndSeveralAtAnyMoment(t *testing.T) {
	for seed := range *crossings {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			c := &crossing{outpost: newOutpost(t), Rand: rand.New(rand.NewPCG(seed, 0))}
			c.complete(c.next("v"))
			c.fate = c.Rand
			for range 50 {
				c.act()
			}
			c.setReachable("a", metav1.ConditionTrue)
			c.rollout.Annotations = nil
			c.complete(c.next("v"))
			c.judge()
			c.Expect(writes(c.plan())).To(BeEmpty())
			c.tearDown()
			c.Expect(c.agent.Names()).To(Equal([]string{toysName}))
		})
	}
}

func (c *crossing) next(prefix string) *v1alpha1.FleetRollout {
	c.revisions++
	tag := fmt.Sprint(prefix, c.revisions)
	size := func() int { return []int{1, 1, 100, 240}[c.IntN(4)] }
	web := fixture.Deployment(tag)
	padded := strings.Replace(web, "image:", "workingDir: "+strings.Repeat("x", size()*1000)+", image:", 1)
	c.Expect(len(padded)).To(BeNumerically(">", len(web)))
	manifests := []string{padded, toysCRD, service(tag), bulk("one", tag, size())}
	if c.IntN(2) == 0 {
		manifests = append(manifests, bulk("extra", tag, 2*size()))
	}
	return fixture.Releasing(manifests...)
}

func (c *crossing) act() {
	switch roll := c.IntN(100); {
	case roll < 10:
		c.rollout.Annotations = nil
		c.submit(c.next([]string{"v", "v", "broken"}[c.IntN(3)]), allAtOnce)
	case roll < 15:
		c.abort()
	case roll < 20:
		c.edit(func(spec *v1alpha1.FleetRolloutSpec) { spec.Paused = !spec.Paused })
	case roll < 24:
		c.setReachable("a", metav1.ConditionUnknown)
	case roll < 40:
		keys := slices.Sorted(maps.Keys(c.works))
		w := *c.works[keys[c.IntN(len(keys))]]
		w.Status, w.ResourceVersion = c.agent.Apply(&w), c.nextVersion()
		c.works[keyOf(&w)] = &w
	case roll < 92:
		c.setReachable("a", metav1.ConditionTrue)
		c.sync()
	default:
		c.setReachable("a", metav1.ConditionTrue)
		c.rest()
		c.Expect(c.rollout.Spec.Paused || c.rollout.Status.Outcome != "").To(BeTrue(), "the attempt waits for ever")
		c.judge()
	}
	c.step()
	c.Expect(append(c.agent.Deleted, "Secret/extra")).To(HaveEach("Secret/extra"))
}

// judge is for a hub at rest. An attempt that has ended leaves the Service and the release on one revision, and no object in two works.
func (c *crossing) judge() {
	if outcome := c.rollout.Status.Outcome; outcome != v1alpha1.OutcomeCompleted && outcome != v1alpha1.OutcomeRolledBack {
		return
	}
	_, rest, _ := strings.Cut(string(c.release().Spec.Workload.Raw), "web:")
	tag, _, _ := strings.Cut(rest, `"`)
	c.Expect(tag).NotTo(HavePrefix("broken"))
	c.Expect(c.agent.Raw("Service/web")).To(ContainSubstring(`"` + tag + `"`))
	for name, object := range c.agent.Objects {
		c.Expect(object.Owners.Len()).To(BeNumerically("<=", 1), name)
	}
}
