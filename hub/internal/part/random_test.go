package part

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/fleetwave/fleetwave/hub/internal/fixture"
	"github.com/fleetwave/fleetwave/hub/internal/fixture/workagent"
)

var (
	stories = flag.Int("stories", 30, "how many random stories to play")
	steps   = flag.Bool("steps", false, "print each step, and each change in the cluster")
)

// item is an object of a revision.
type item struct {
	tag  string
	size int
}

type revision map[string]item

const crdKind, podsKind = "CustomResourceDefinition", "Deployment"

func kindOf(name string) string {
	kind, _, _ := strings.Cut(name, "/")
	return kind
}

func tagIn(raw string) string {
	_, rest, _ := strings.Cut(raw, `"tag":"`)
	tag, _, _ := strings.Cut(rest, `"`)
	return tag
}

// story changes a world at random, and judges the hub by what happens in the cluster.
type story struct {
	*world
	*rand.Rand
	wanted, baseline revision
	tags             int
	// history has the tags that each object has been wanted with, from the one that the cluster has.
	history map[string][]string
	// mayGo has the objects that may be deleted, and blurred is true if two parts may write one. Both last until the next rest.
	mayGo   sets.Set[string]
	blurred bool
}

func TestRandomStoriesKeepThePromises(t *testing.T) {
	for seed := range uint64(*stories) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			s := &story{world: newWorld(t), Rand: rand.New(rand.NewPCG(seed, 0)), history: map[string][]string{}, mayGo: sets.New[string]()}
			s.agent.Refuses = func(_, raw string) bool { return strings.HasPrefix(tagIn(raw), "bad") }
			s.agent.Changed = s.judgeChange
			if seed%2 == 0 {
				s.option = foreground
			}
			s.play()
		})
	}
}

func (s *story) play() {
	s.want(s.changed(revision{}, 10, false), Pace{})
	for range 150 {
		switch roll := s.IntN(100); {
		case roll < 6:
			s.want(s.changed(s.wanted, 4, true), Pace{Superseded: true})
		case roll < 9 && s.baseline != nil:
			s.want(s.baseline, Pace{Back: true, Unreachable: s.IntN(3) == 0})
		case roll < 11:
			s.paused = !s.paused
		case roll < 12 && len(s.parts) > 1:
			s.deleteByHand()
		case roll < 16:
			s.complete()
		case roll < 50:
			s.judgedPass(1 + s.IntN(4))
		case len(s.parts) > 0 && !s.pace.Unreachable:
			set := s.set()
			s.sync(set[s.IntN(len(set))].Number, max(0, s.IntN(5)-2))
		default:
			s.pace.Unreachable = s.pace.Unreachable && s.IntN(3) > 0
		}
	}
	s.complete()
	s.converge()
}

// changed grows, shrinks, adds and drops some objects.
func (s *story) changed(from revision, count int, mayBreak bool) revision {
	next := maps.Clone(from)
	for range count {
		name := fmt.Sprint([]string{crdKind + "/c", "Toy/t", "Toy/t", podsKind + "/p"}[s.IntN(4)], s.IntN(4))
		s.tags++
		switch roll := s.IntN(20); {
		case roll < 4 && len(next) > 1:
			delete(next, name)
		case roll == 4 && mayBreak:
			next[name] = item{tag: fmt.Sprint("bad", s.tags), size: s.IntN(1500)}
		default:
			next[name] = item{tag: fmt.Sprint("v", s.tags), size: s.IntN([]int{500, 1500, 3500}[s.IntN(3)])}
		}
	}
	return next
}

func (s *story) want(next revision, pace Pace) {
	var manifests []string
	for _, name := range slices.Sorted(maps.Keys(next)) {
		kind, short, _ := strings.Cut(name, "/")
		write := map[string]func(string, string, int) string{crdKind: crd, "Toy": toy, podsKind: pods}[kind]
		manifests = append(manifests, write(short, next[name].tag, next[name].size))
		s.history[name] = append(s.history[name], next[name].tag)
	}
	s.send(fixture.Rollout(manifests...))
	s.wanted, s.pace = next, pace
	s.blurred = s.blurred || pace.hurries()
}

func (s *story) deleteByHand() {
	part := s.set()[1+s.IntN(len(s.parts)-1)]
	// Which objects go with it depends on the version that the agent has.
	s.mayGo.Insert(slices.Collect(maps.Keys(s.history))...)
	s.blurred = true
	s.delete(part.Number)
}

// complete mends what is broken, lets the cluster finish, and begins to prune.
func (s *story) complete() {
	mended := maps.Clone(s.wanted)
	for name, o := range mended {
		if strings.HasPrefix(o.tag, "bad") {
			s.tags++
			mended[name] = item{tag: fmt.Sprint("v", s.tags), size: s.IntN(3500)}
		}
	}
	if !maps.Equal(mended, s.wanted) {
		s.want(mended, Pace{})
	}
	s.paused, s.pace.Unreachable = false, false
	s.converge()
	s.baseline, s.prunes = s.wanted, true
	for name := range s.history {
		if _, wanted := s.wanted[name]; !wanted && (kindOf(name) != crdKind || s.option != nil) {
			s.mayGo.Insert(name)
		}
	}
}

func (s *story) converge() {
	// The agent has several workers, so one may still be at an older version of a part when another has the newest of the next.
	for range 12 {
		s.judgedPass(100)
		set := s.set()
		for _, i := range s.Perm(len(set)) {
			s.sync(set[i].Number, 3*s.IntN(2))
		}
	}
	var step *Step
	for range 40 {
		s.syncAll()
		s.syncAll()
		step = s.judgedPass(100)
		if !step.Changed() {
			break
		}
	}
	s.Expect(step).To(And(HaveField("Changed()", false), HaveField("Owed", BeEmpty()), HaveField("Layout", s.set().Layout())))
	for name, o := range s.wanted {
		s.Expect(tagIn(s.agent.Raw(name))).To(Equal(o.tag), "%s in %v", name, s.layout())
		s.Expect(s.partsWith(name)).To(HaveLen(1), "%s in %v", name, s.layout())
		s.mayGo.Delete(name)
	}
	for _, name := range s.agent.Names() {
		_, wanted := s.wanted[name]
		orphan := kindOf(name) == crdKind && s.option == nil
		s.Expect(wanted || orphan || !s.prunes).To(BeTrue(), "%s is left behind", name)
	}
	s.blurred = false
}

// partsWith returns the tag that each part would write, which is "" if it only keeps the object.
func (s *story) partsWith(name string) map[int]string {
	tags := map[int]string{}
	for _, part := range s.set().Live() {
		for _, piece := range part.Contents.pieces {
			switch {
			case piece.Key.Kind+"/"+piece.Key.Name != name:
			case piece.Kept:
				tags[part.Number] = ""
			default:
				tags[part.Number] = tagIn(string(piece.Manifest.Raw))
			}
		}
	}
	return tags
}

// judgedPass lets the hub die after so many writes.
func (s *story) judgedPass(writes int) *Step {
	before := map[string]map[int]string{}
	for name := range s.wanted {
		before[name] = s.partsWith(name)
	}
	sizes := map[string]int{}
	for _, manifest := range Join(s.set()).Spec.Workload.Manifests {
		name, _ := workagent.Identify(manifest)
		sizes[name] = manifest.Size()
	}
	goal := s.goal()
	step := s.plan(goal)
	s.write(step, writes)
	if *steps && step.Changed() {
		fmt.Printf("%+v, owes %q: %v\n", s.pace, step.Owed, s.layout())
	}
	for _, want := range goal.pieces {
		name := want.Key.Kind + "/" + want.Key.Name
		if want.Kept {
			continue
		}
		now := s.partsWith(name)
		if len(before[name]) > 0 && len(now) > len(before[name]) {
			s.Expect(want.Size).To(BeNumerically(">", sizes[name]), "%s moves though it has not grown", name)
		}
		has := func(tags map[int]string) bool {
			return slices.Contains(slices.Collect(maps.Values(tags)), s.wanted[name].tag)
		}
		if has(now) && !has(before[name]) && !s.pace.Back && !s.blurred {
			s.judgeOrder(name)
		}
	}
	return step
}

// judgeOrder is for an object whose new content has just been sent.
func (s *story) judgeOrder(sent string) {
	tier := func(name string) int { return slices.Index([]string{crdKind, "Toy", podsKind}, kindOf(name)) }
	s.Expect(s.paused && kindOf(sent) == podsKind).To(BeFalse(), "%s is sent during a pause", sent)
	for name, o := range s.wanted {
		if tier(name) < tier(sent) {
			s.Expect(tagIn(s.agent.Raw(name))).To(Equal(o.tag), "%s is sent before %s is applied", sent, name)
		}
	}
}

func (s *story) judgeChange(name string) {
	raw := s.agent.Raw(name)
	if *steps {
		fmt.Printf("  the cluster has %s=%s\n", name, tagIn(raw))
	}
	if raw == "" {
		s.Expect(s.mayGo).To(HaveKey(name), "%s is deleted from %v", name, s.layout())
		s.judgeLast(name)
		return
	}
	// A kept object that someone has deleted comes back as it was kept.
	if s.blurred || s.mayGo.Has(name) || tagIn(raw) == "" {
		return
	}
	i := slices.Index(s.history[name], tagIn(raw))
	s.Expect(i).NotTo(Equal(-1), "%s goes back to %s in %v", name, tagIn(raw), s.layout())
	s.history[name] = s.history[name][i:]
}

// judgeLast is for an object that has just been deleted. A newer revision may have come since the hub decided that.
func (s *story) judgeLast(name string) {
	if kindOf(name) != crdKind || s.blurred || !s.prunes {
		return
	}
	for _, other := range s.agent.Names() {
		_, wanted := s.wanted[other]
		s.Expect(wanted || kindOf(other) == crdKind).To(BeTrue(), "%s is deleted before %s", name, other)
	}
}
