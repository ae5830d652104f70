package release_test

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/fleetwave/fleetwave/agent/internal/release"
	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// shaped is a model whose workload has immutable fields. A manifest's are named after the @ in its own name.
type shaped struct {
	*model
	g     *WithT
	shape string
	stage workload.RecreationStage
	// recreations counts those that have begun. While stuck, none gets any further.
	recreations int
	stuck       bool
	obstacle    string
}

func shapeOf(manifest string) string {
	_, name, _ := strings.Cut(manifest, "@")
	return "shape " + name
}

func newShaped(t *testing.T, policy v1alpha1.ImmutableChangePolicy) *shaped {
	s := &shaped{model: tenPods(), g: NewWithT(t), shape: shapeOf("v1")}
	s.br.Spec.OnImmutableChange = policy
	s.amend = s.observe
	return s
}

func (s *shaped) observe(f *release.Facts) {
	if s.stage != workload.NotRecreating {
		f.Facts = workload.Facts{Missing: true, UID: s.uid}
		f.Recreation = workload.Recreation{Stage: s.stage, Successor: s.br.Status.Recreation.Successor}
		return
	}
	toward := func(manifest string) workload.Reshaping {
		if shapeOf(manifest) == s.shape {
			return workload.Reshaping{}
		}
		return workload.Reshaping{Fields: []string{"spec.selector"}, Successor: runtime.RawExtension{Raw: []byte(shapeOf(manifest))}}
	}
	f.Recreation = workload.Recreation{
		ToDesired: toward(s.desired()), ToStable: toward(s.stable()), Shape: s.shape,
		Returns: shapeOf(s.desired()) == shapeOf(s.stable()), Obstacle: s.obstacle,
	}
	f.Desired.Applied = f.Desired.Applied && !f.Recreation.ToDesired.Needed()
	f.Stable.Applied = f.Stable.Applied && !f.Recreation.ToStable.Needed()
}

// step takes one decision, and unless the agent dies just then, its action. No pod may be made in the wrong shape.
func (s *shaped) step(dies bool) release.Decision {
	next := s.decide()
	if next.Status.Recreation == nil {
		s.g.Expect(s.stage).To(BeElementOf(workload.NotRecreating, workload.Recreated), "it has forgotten a workload that it deleted")
		s.stage = workload.NotRecreating
	} else {
		s.g.Expect(next.Unfinished).To(BeTrue())
	}
	*s.now = s.now.Add(100 * time.Millisecond)
	switch action := next.Action; {
	case dies || next.Advanced:
		return next
	case action.Verb == workload.VerbRecreate:
		s.recreate(next.Status.Recreation)
	case action.Verb == workload.VerbApply, action.Verb == workload.VerbMove && !action.Move.Back:
		s.g.Expect(s.shape).To(Equal(shapeOf(s.desired())))
	case action.Verb == workload.VerbHandBack, action.Verb == workload.VerbMove:
		s.g.Expect(s.shape).To(Equal(shapeOf(s.stable())))
	}
	s.carryOut(next)
	s.start(s.size)
	return next
}

func (s *shaped) recreate(record *v1alpha1.Recreation) {
	switch {
	case s.stage == workload.NotRecreating:
		s.recreations++
		s.stage = workload.Vacating
	case s.stuck:
	case s.stage == workload.Vacating:
		s.stage = workload.Vacated
	case s.stage == workload.Vacated:
		s.uid += "'"
		s.shape = string(record.Successor.Raw)
		s.stage = workload.Adopting
	default:
		s.stage = workload.Recreated
	}
}

func (s *shaped) run(after time.Duration) {
	*s.now = s.now.Add(after)
	for range 150 {
		s.step(false)
	}
}

func (s *shaped) release(manifest string) {
	s.submit(manifest)
	s.run(0)
}

func TestAnImmutableFieldIsRefusedWithoutConsent(t *testing.T) {
	s := newShaped(t, "")
	s.release("v2@b")
	s.g.Expect(s.message()).To(And(
		HavePrefix("ImmutableField: Kubernetes does not let spec.selector"), ContainSubstring("onImmutableChange: Recreate"),
		HaveSuffix("no pod was changed")))
	s.g.Expect(s.recreations).To(BeZero())

	s.br.Spec.OnImmutableChange = v1alpha1.ImmutableChangeRecreate
	s.obstacle = "it would do harm"
	s.release("v2@b")
	s.g.Expect(s.message()).To(HavePrefix("InvalidSpec: spec.workload: it would do harm"))

	s.obstacle = ""
	s.release("v2@b")
	s.g.Expect(s.message()).To(Equal("Succeeded: released in 3 batches"))
	s.g.Expect(s.recreations).To(Equal(1))
}

func TestTheWayBackAcrossAnImmutableFieldNeedsNoConsent(t *testing.T) {
	s := newShaped(t, v1alpha1.ImmutableChangeRecreate)
	s.release("broken@b")
	s.g.Expect(s.pods()).To(Equal(pods{"v1": 10, "broken@b": 1}))
	s.br.Spec.OnImmutableChange = ""
	s.run(deadline)
	s.g.Expect(s.message()).To(HaveSuffix("reverted to the stable revision"))
	s.g.Expect(s.shape).To(Equal(shapeOf("v1")))
	s.g.Expect(s.set("v1").created).To(BeZero())

	s.br.Spec.OnImmutableChange = v1alpha1.ImmutableChangeRecreate
	s.release("v2@b")
	s.br.Spec.OnImmutableChange = ""
	s.release("v1")
	s.g.Expect(s.message()).To(HavePrefix("ImmutableField"), "an old revision is no rollback by itself")
	metav1.SetMetaDataAnnotation(&s.br.ObjectMeta, v1alpha1.RollbackAnnotation, "v1")
	s.release("v1")
	s.g.Expect(s.pods()).To(Equal(pods{"v1": 10}))
	s.g.Expect(s.shape).To(Equal(shapeOf("v1")))
}

func TestDeletingAWorkloadByHandIsConsentUntilAnotherManifestIsReleased(t *testing.T) {
	for name, c := range map[string]struct {
		before, after []string
		outcome       string
	}{
		"after the refusal":             {before: []string{"v2@b"}, outcome: "Succeeded"},
		"before the cluster's turn":     {outcome: "Succeeded"},
		"with a rollback in between":    {before: []string{"v2@b"}, after: []string{"v1"}, outcome: "Succeeded"},
		"with a revision since then":    {after: []string{"v1.1"}, outcome: "ImmutableField"},
		"with another shape since then": {after: []string{"v1.1@c"}, outcome: "ImmutableField"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newShaped(t, "")
			for _, manifest := range c.before {
				s.release(manifest)
			}
			s.uid = "from the baseline"
			s.run(0)
			for _, manifest := range append(c.after, "v2@b") {
				s.release(manifest)
			}
			s.g.Expect(s.message()).To(HavePrefix(c.outcome))
		})
	}
}

func TestARecreationThatIsStuckSaysSoAndOutlastsTheRelease(t *testing.T) {
	s := newShaped(t, v1alpha1.ImmutableChangeRecreate)
	s.stuck = true
	s.release("v2@b")
	s.br.DeletionTimestamp = &metav1.Time{Time: *s.now}
	s.run(deadline)
	s.g.Expect(s.message()).To(And(HavePrefix("ProgressDeadlineExceeded"), ContainSubstring("re-creating"), ContainSubstring("let go")))

	s.stuck = false
	s.run(0)
	s.g.Expect(s.step(false).Unfinished).To(BeFalse())
	s.g.Expect(s.shape).To(Equal(shapeOf("v1")))
	s.g.Expect(s.pods()).To(Equal(pods{"v1": 10}))
}

func TestWhateverInterruptsARecreationTheWorkloadEndsInTheShapeOfItsPods(t *testing.T) {
	manifests := []string{"v1", "v2@b", "v3@b", "v4@c", "broken@c", "broken"}
	for seed := range uint64(150) {
		random, s := rand.New(rand.NewPCG(seed, 0)), newShaped(t, v1alpha1.ImmutableChangeRecreate)
		s.strides = seed%2 == 0
		for range 200 {
			switch random.IntN(40) {
			case 0:
				s.submit(manifests[random.IntN(len(manifests))])
				s.br.Spec.Fleet.Attempt.ID += s.now.Format(time.TimeOnly)
			case 1:
				s.order(v1alpha1.AbortAnnotation)
			}
			s.step(random.IntN(4) == 0)
			_, ready := s.count()
			s.g.Expect(ready).To(BeNumerically(">=", 10), "seed %d", seed)
		}
		s.run(0)
		s.run(deadline)
		s.g.Expect(s.pods()).To(Equal(pods{s.stable(): 10}), "seed %d", seed)
		s.g.Expect(s.shape).To(Equal(shapeOf(s.stable())), "seed %d", seed)
		s.g.Expect(s.br.Status.WorkloadUID).To(Equal(s.uid), "seed %d", seed)
		s.g.Expect(s.br.Status.DeletedShape).To(BeEmpty(), "seed %d took its own work for a deletion by hand", seed)
	}
}
