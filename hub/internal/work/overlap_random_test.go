package work_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
)

var estates = flag.Int("estates", 10, "How many random stories of overlapping rollouts to play")

// TestOverlappingRollouts has each spoke check at every step that no object has two contents, and that none is deleted
// while another rollout wants it.
func TestOverlappingRollouts(t *testing.T) {
	played, handovers := 0, 0
	for seed := range *estates {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			s := story{estate: newEstate(t, "a", "b"), Rand: rand.New(rand.NewPCG(uint64(seed), 13))}
			for range 150 {
				s.step()
			}
			s.rest()
			s.checkRest()
			s.deleteAll()
			played++
			handovers += s.handovers
		})
	}
	if played >= 10 {
		NewWithT(t).Expect(handovers).To(BeNumerically(">", played), "the stories must hand objects over")
	}
}

type story struct {
	*estate
	*rand.Rand
	// handovers counts the passes after which a work waited for its heir.
	handovers int
}

func (s *story) oneOf(choices ...string) string { return choices[s.IntN(len(choices))] }

// spec draws from few objects and few contents, so that rollouts both agree and disagree.
func (s *story) spec(name string) *v1alpha1.FleetRollout {
	manifests := []string{own(name)}
	for _, manifest := range []string{
		flags(s.oneOf("a1", "a1", "a2")),
		service(s.oneOf("8080", "8080", "9090")),
		s.oneOf(bareNamespace, labelledNamespace("a"), labelledNamespace("b")),
	} {
		if s.IntN(2) == 0 {
			manifests = append(manifests, manifest)
		}
	}
	if s.IntN(3) == 0 {
		manifests = append(manifests, jobAt("tables", s.oneOf("pre-install,pre-upgrade", "post-install,post-upgrade")))
	}
	rollout := fixture.Rollout(manifests...)
	switch s.IntN(5) {
	case 0:
		rollout = fixture.Rollout(append(manifests, configured(s.oneOf("v1", "v2")))...)
	case 1, 2:
		rollout = fixture.Releasing(append(manifests, configured(s.oneOf("v1", "v1", "v2", "broken")))...)
	}
	if s.IntN(2) == 0 {
		rollout.Spec.OnFailure = v1alpha1.FailureRollback
	}
	if s.IntN(5) == 0 {
		deletingAll(rollout)
	}
	return rollout
}

func (s *story) step() {
	living := slices.DeleteFunc(slices.Clone(s.teams), func(t *team) bool { return t.deleting })
	if len(living) < 2 || len(living) < 3 && s.IntN(20) == 0 {
		name := fmt.Sprint("team", len(s.teams))
		s.add(name, s.spec(name))
		return
	}
	author := living[s.IntN(len(living))]
	cluster := s.oneOf("a", "b")
	switch draw := s.IntN(100); {
	case draw < 5:
		author.submit(s.spec(author.name), s.oneOf(allAtOnce, oneByOne))
	case draw < 9 && author.selected.Has(cluster):
		author.selected.Delete(cluster)
	case draw < 12:
		author.selected.Insert(cluster)
	case draw < 14:
		author.deleting = true
	case draw < 15:
		author.abort()
	case draw < 19:
		s.rest()
	case draw < 65:
		t := s.teams[s.IntN(len(s.teams))]
		s.reconcile(t)
		if t.waiting != "" || slices.ContainsFunc(t.rollout.Status.Overlaps, handingOver) {
			s.handovers++
		}
	default:
		// With no change to the work, this is OCM's resync.
		s.spokes[cluster].sync(s.teams[s.IntN(len(s.teams))])
	}
	for _, spoke := range s.spokes {
		spoke.forgetHeirs(author)
	}
}

func handingOver(o v1alpha1.Overlap) bool { return o.State == v1alpha1.OverlapHandingOver }

// checkRest holds each status to what the clusters have.
func (s *story) checkRest() {
	for _, t := range s.teams {
		status := &t.rollout.Status
		is := func(state v1alpha1.OverlapState) bool {
			return slices.ContainsFunc(status.Overlaps, func(o v1alpha1.Overlap) bool { return o.State == state })
		}
		switch {
		case t.deleting && len(t.works) > 0:
			s.Expect(t.waiting).To(ContainSubstring("to take over"), t.name)
		case t.deleting:
		case t.ready() && !is(v1alpha1.OverlapDiffers) && status.RevisionName == status.SpecRevisionName:
			s.checkRuns(t)
		case status.Outcome == "" && len(t.selected) > 0:
			s.Expect(is(v1alpha1.OverlapWaiting)).To(BeTrue(), "%s is stuck: %s", t.name, t.message())
		}
	}
}

// checkRuns leaves out Jobs, which are sent under other names, and the content of the workload, which may name a copy of its config.
func (s *story) checkRuns(t *team) {
	for name := range t.selected {
		if t.record(name).Failure != "" {
			continue
		}
		for _, manifest := range t.rollout.Spec.ManifestWorkTemplate.Workload.Manifests {
			o := t.metadata(manifest)
			if o.Kind == v1alpha1.JobKind {
				continue
			}
			s.Expect(s.spokes[name].objects).To(HaveKey(o.Kind+"/"+o.Name), "%s is Ready in %s", t.name, name)
			if content := contentOf(manifest.Raw); content != "" && o.Kind != "Deployment" {
				s.Expect(s.spokes[name].content(o.Kind+"/"+o.Name)).To(Equal(content), "%s is Ready in %s", t.name, name)
			}
		}
	}
}

// deleteAll leaves nothing that a work owns.
func (s *story) deleteAll() {
	for _, t := range s.teams {
		t.deleting = true
		for _, spoke := range s.spokes {
			spoke.forgetHeirs(t)
		}
	}
	s.rest()
	for _, t := range s.teams {
		s.Expect(t.works).To(BeEmpty())
	}
	for _, spoke := range s.spokes {
		delete(spoke.objects, "Namespace/shop")
		s.Expect(spoke.objects).To(BeEmpty())
	}
}
