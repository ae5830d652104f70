package part

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
	"github.com/fleetwave/fleetwave/hub/internal/fixture/workagent"
	"github.com/fleetwave/fleetwave/hub/internal/render"
)

// TestMain makes works small, so that a story takes milliseconds. The tests of package work have the real sizes.
func TestMain(m *testing.M) {
	limit.size, fill.size = 4000, 3000
	os.Exit(m.Run())
}

// padded returns a manifest of any kind whose content is a tag, and about so many bytes more.
func padded(apiVersion, kind, name, tag string, size int) string {
	namespace := "shop"
	if kind == "Namespace" || kind == "CustomResourceDefinition" {
		namespace = `""`
	}
	return fmt.Sprintf(`{apiVersion: %s, kind: %s, metadata: {namespace: %s, name: %s}, spec: {tag: %s, pad: "%s"}}`,
		apiVersion, kind, namespace, name, tag, strings.Repeat("x", size))
}

func crd(name, tag string, size int) string {
	return padded("apiextensions.k8s.io/v1", "CustomResourceDefinition", name, tag, size)
}

func toy(name, tag string, size int) string { return padded("example.com/v1", "Toy", name, tag, size) }

func pods(name, tag string, size int) string { return padded("apps/v1", "Deployment", name, tag, size) }

// world plays one cluster, and as much of the hub as takes a rendering to its parts.
type world struct {
	*WithT
	agent *workagent.Agent
	// parts are as the hub has them. unread has the versions of each that the agent may yet apply, beginning with the last that it did.
	parts  map[int]*Part
	unread map[int][]*workv1.ManifestWork

	content *render.Content
	option  *workv1.DeleteOption
	attempt int64
	pace    Pace
	paused  bool
	prunes  bool
}

func newWorld(t *testing.T) *world {
	return &world{WithT: NewWithT(t), agent: workagent.New(), parts: map[int]*Part{}, unread: map[int][]*workv1.ManifestWork{}}
}

func nameOf(number int) string { return fixture.Rollout().Reference().PartName(number) }

func (w *world) send(rollout *v1alpha1.FleetRollout) {
	content, err := render.Parse(&v1alpha1.FleetRevision{
		Spec: v1alpha1.FleetRevisionSpec{ManifestWorkTemplate: rollout.Spec.ManifestWorkTemplate, Releases: rollout.Spec.Releases},
	})
	w.Expect(err).NotTo(HaveOccurred())
	w.content, w.prunes = content, false
	w.attempt++
}

func (w *world) set() (set Set) {
	for _, number := range slices.Sorted(maps.Keys(w.parts)) {
		set = append(set, w.parts[number])
	}
	return set
}

func (w *world) goal() *Goal {
	previous := Join(w.set()).Work
	with := func(leftovers render.Leftovers) *Goal {
		in := render.Input{Revision: w.content, Attempt: v1alpha1.Attempt{Number: w.attempt}, Paused: w.paused, Sent: previous}
		rendering, err := render.Render(in)
		w.Expect(err).NotTo(HaveOccurred())
		work, err := rendering.Work(previous, leftovers, w.option, nil)
		w.Expect(err).NotTo(HaveOccurred())
		goal, err := NewGoal(work, 0)
		w.Expect(err).NotTo(HaveOccurred())
		goal.small = false
		return goal
	}
	goal := with(render.Keep)
	if w.prunes && Orphaned(w.set(), goal) {
		return with(render.Prune)
	}
	return goal
}

func (w *world) plan(goal *Goal) *Step {
	pace := w.pace
	pace.Halted = w.paused
	step, err := Next(w.set(), goal, pace)
	w.Expect(err).NotTo(HaveOccurred())
	return step
}

// write makes a step's writes, until the hub dies after so many.
func (w *world) write(step *Step, count int) {
	for _, draft := range step.Drafts {
		if draft.Changed() && count > 0 {
			w.store(draft)
			count--
		}
	}
	for _, part := range step.Emptied[:min(count, len(step.Emptied))] {
		w.delete(part.Number)
	}
}

func (w *world) store(draft *Draft) {
	work := &workv1.ManifestWork{ObjectMeta: metav1.ObjectMeta{Name: nameOf(draft.Number)}}
	if draft.Was != nil {
		work = draft.Was.Work.DeepCopy()
	} else {
		w.Expect(w.parts).NotTo(HaveKey(draft.Number), "a part is made twice")
	}
	if spec := draft.Spec(work.Name); draft.Respec && !equality.Semantic.DeepEqual(spec, work.Spec) {
		work.Spec = spec
		work.Generation++
		w.unread[draft.Number] = append(w.unread[draft.Number], work)
	}
	size := 0
	for _, manifest := range work.Spec.Workload.Manifests {
		size += manifest.Size()
	}
	w.Expect(size).To(And(BeNumerically(">", 0), BeNumerically("<=", limit.size)), "OCM's webhook refuses part %d", draft.Number)
	part := &Part{Number: draft.Number, Work: work, Note: draft.Note}
	part.Contents = part.ReadContents()
	w.parts[draft.Number] = part
}

func (w *world) edit(number int, edit func(*workv1.ManifestWork)) {
	part := *w.parts[number]
	part.Work = part.Work.DeepCopy()
	edit(part.Work)
	w.parts[number] = &part
}

func (w *world) delete(number int) {
	w.edit(number, func(work *workv1.ManifestWork) { work.DeletionTimestamp = &metav1.Time{} })
}

// sync has the agent apply a part, as it was so many writes ago if it has not got further than that.
func (w *world) sync(number, lag int) {
	if w.parts[number].deleting() && lag == 0 {
		w.agent.Remove(nameOf(number))
		delete(w.parts, number)
		delete(w.unread, number)
		return
	}
	versions := w.unread[number]
	w.unread[number] = versions[max(0, len(versions)-1-lag):]
	status := w.agent.Apply(w.unread[number][0])
	w.edit(number, func(work *workv1.ManifestWork) { work.Status = status })
}

func (w *world) syncAll() {
	for _, part := range w.set() {
		w.sync(part.Number, 0)
	}
}

// pass makes all the writes of one step.
func (w *world) pass() *Step {
	step := w.plan(w.goal())
	w.write(step, len(step.Drafts)+len(step.Emptied))
	return step
}

// rest runs the hub and the agent until neither has anything to do, and returns what is still owed.
func (w *world) rest() Wait {
	for range 40 {
		// A refusal may end only with what a later part brings.
		w.syncAll()
		w.syncAll()
		if step := w.pass(); !step.Changed() {
			return step.Owed
		}
	}
	w.Expect(w.pass().Changed()).To(BeFalse(), "the parts do not come to rest")
	return ""
}

func (w *world) install(manifests ...string) {
	w.send(fixture.Rollout(manifests...))
	w.Expect(w.rest()).To(BeEmpty())
}

// layout lists each part's objects, as in "2: a=v1 b=kept".
func (w *world) layout() (lines []string) {
	for _, part := range w.set().Live() {
		line := fmt.Sprint(part.Number, ":")
		for _, piece := range part.Contents.pieces {
			_, rest, _ := strings.Cut(string(piece.Manifest.Raw), `"tag":"`)
			tag, _, _ := strings.Cut(rest, `"`)
			if piece.Kept {
				tag = "kept"
			}
			line += " " + piece.Key.Name + "=" + tag
		}
		lines = append(lines, line)
	}
	return lines
}

// expectSteps takes the layout after each pass, with the agent catching up in between. Without that, a pass must change nothing more.
func (w *world) expectSteps(layouts ...[]string) {
	for i, layout := range layouts {
		w.pass()
		w.Expect(w.layout()).To(Equal(layout), "step %d", i+1)
		w.Expect(w.pass().Changed()).To(BeFalse(), "step %d does not wait for the cluster", i+1)
		w.syncAll()
	}
	w.Expect(w.pass()).To(And(HaveField("Changed()", false), HaveField("Owed", BeEmpty())))
}
