package work_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"testing"
	"time"

	jsonpatch "github.com/evanphx/json-patch/v5"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"
	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1alpha1 "open-cluster-management.io/api/cluster/v1alpha1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
	"github.com/fleetwave/fleetwave/hub/internal/fleet"
	"github.com/fleetwave/fleetwave/hub/internal/owner"
	"github.com/fleetwave/fleetwave/hub/internal/wave"
	"github.com/fleetwave/fleetwave/hub/internal/work"
)

const (
	allAtOnce = `{type: All}`
	oneByOne  = `{type: Progressive, progressive: {maxConcurrency: 1}}`
)

// hub plays the controller and the API server, in memory.
type hub struct {
	*WithT
	now       time.Time
	limit     int
	memo      work.Memo
	version   int
	rollout   *v1alpha1.FleetRollout
	selected  sets.Set[string]
	revisions map[string]*v1alpha1.FleetRevision
	agents    work.Agents
	// These are by cluster, and works by keyOf. others are the works of other owners.
	clusters map[string]*clusterv1.ManagedCluster
	works    map[string]*workv1.ManifestWork
	others   map[string][]workv1.ManifestWork
	reports  map[string]*v1alpha1.ClusterRolloutStatus
	// asked has the cluster of each question so far. One about a cluster in unlistable gets no answer.
	asked      []string
	unlistable sets.Set[string]
	// neighbours is nil for a rollout that is alone on its hub.
	neighbours func() []owner.Neighbour
	// slots is nil if no policy has a budget.
	slots fleet.Slots
}

func newHub(t *testing.T, clusters ...string) *hub {
	h := &hub{
		WithT: NewWithT(t), now: time.Date(2030, time.March, 1, 12, 0, 0, 0, time.UTC), limit: 500,
		rollout: fixture.Rollout(), selected: sets.New[string](), revisions: map[string]*v1alpha1.FleetRevision{},
		agents:   work.Agents{AddOns: map[string]*addonv1alpha1.ManagedClusterAddOn{}, Features: map[string][]string{}},
		clusters: map[string]*clusterv1.ManagedCluster{}, works: map[string]*workv1.ManifestWork{},
		others: map[string][]workv1.ManifestWork{}, reports: map[string]*v1alpha1.ClusterRolloutStatus{},
	}
	h.rollout.UID = "rollout"
	for _, name := range clusters {
		h.join(name)
	}
	return h
}

func (h *hub) join(name string) {
	objects := fixture.Cluster(name, map[string]string{})
	h.clusters[name] = objects[0].(*clusterv1.ManagedCluster)
	h.agents.AddOns[name] = objects[1].(*addonv1alpha1.ManagedClusterAddOn)
	h.selected.Insert(name)
}

func (h *hub) nextVersion() string {
	h.version++
	return strconv.Itoa(h.version)
}

func (h *hub) edit(edit func(*v1alpha1.FleetRolloutSpec)) {
	h.rollout = h.rollout.DeepCopy()
	h.rollout.Generation++
	edit(&h.rollout.Spec)
}

func (h *hub) submit(wanted *v1alpha1.FleetRollout, strategy string) {
	wanted.Spec.PlacementRefs[0].RolloutStrategy = fixture.Decode[clusterv1alpha1.RolloutStrategy](strategy)
	h.edit(func(spec *v1alpha1.FleetRolloutSpec) { *spec = wanted.Spec })
}

func (h *hub) abort() {
	h.rollout.Annotations = map[string]string{v1alpha1.AbortAnnotation: h.rollout.Status.Attempt.ID}
}

// install takes every cluster through a first revision.
func (h *hub) install(v1 *v1alpha1.FleetRollout) {
	h.submit(v1, allAtOnce)
	h.settle()
	h.succeed(sets.List(h.selected)...)
	h.Expect(h.rollout.Status.Outcome).To(Equal(v1alpha1.OutcomeCompleted))
}

func values[T any](byCluster map[string]*T) (all []T) {
	for _, name := range slices.Sorted(maps.Keys(byCluster)) {
		all = append(all, *byCluster[name])
	}
	return all
}

func (h *hub) view() *work.View {
	observed := work.Observed{
		Rollout: h.rollout, Revisions: h.revisions, Clusters: h.clusters, Works: values(h.works), Reports: values(h.reports),
	}
	view := work.Read(observed, &h.memo)
	if h.neighbours != nil {
		view.Neighbours = h.neighbours()
	}
	if view.NeedsAgents() {
		view.Agents = &h.agents
	}
	return view
}

func (h *hub) given() fleet.Facts {
	strategy, err := wave.ParseStrategy(h.rollout.Spec.PlacementRefs[0].RolloutStrategy, field.NewPath("rolloutStrategy"))
	h.Expect(err).NotTo(HaveOccurred())
	stage := fleet.Stage{Name: "prod", Strategy: strategy, Decisions: wave.Decisions{wave.GroupKey{}: h.selected}}
	return fleet.Facts{Rollout: h.rollout, Stages: []fleet.Stage{stage}, Slots: h.slots}
}

// plan starts an attempt if one is due, and writes to no work.
func (h *hub) plan() work.Plan {
	h.now = h.now.Add(time.Second)
	view := h.view()
	given := h.given()
	facts, start := view.NextAttempt(given)
	if start != nil {
		if h.revisions[start.Revision] == nil {
			stored := view.Wanted().DeepCopy()
			stored.UID = types.UID(stored.Name)
			stored.Spec.Revision = int64(len(h.revisions) + 1)
			h.revisions[stored.Name] = stored
		}
		id := fmt.Sprint("id", h.rollout.Status.Attempt.Number+1)
		h.rollout.Status = start.Status(facts.Facts, id, h.revisions[start.Revision].Spec.Revision, h.now)
		given.InvalidSpec = facts.InvalidSpec
		facts = view.Facts(given)
	}
	planner := view.Planner(facts, h.now, work.Turn{Limit: h.limit})
	plan := planner.Plan()
	for len(plan.Questions) > 0 {
		planner.Learn(h.answer(plan.Questions))
		plan = planner.Plan()
	}
	return plan
}

func (h *hub) answer(questions []work.Question) (answers []work.Answer) {
	for _, question := range questions {
		h.asked = append(h.asked, question.Cluster)
		works := slices.Clone(h.others[question.Cluster])
		works = append(works, slices.DeleteFunc(values(h.works), func(w workv1.ManifestWork) bool { return w.Namespace != question.Cluster })...)
		if h.unlistable.Has(question.Cluster) {
			answers = append(answers, question.Unanswered())
		} else {
			answers = append(answers, question.Answer(works))
		}
	}
	return answers
}

// pass makes a plan and carries it out.
func (h *hub) pass() work.Plan {
	plan := h.plan()
	h.carryOut(slices.Concat(plan.Failures, plan.Others))
	h.rollout.Status = plan.Status
	if completed := plan.Status.Completed; completed != nil {
		h.revisions[completed.RevisionName].Status.CompletedAttempt = completed.Attempt.Number
	}
	for _, key := range plan.Spent {
		delete(h.rollout.Annotations, key)
	}
	return plan
}

// settle returns the first plan that changes nothing.
func (h *hub) settle() (plan work.Plan) {
	for range 10 {
		before := h.rollout.Status
		plan = h.pass()
		if len(writes(plan)) == 0 && equality.Semantic.DeepEqual(before, plan.Status) {
			return plan
		}
	}
	h.Expect(writes(plan)).To(BeEmpty(), "the hub does not come to rest")
	return plan
}

// writes lists those of a plan, as in "patch a".
func writes(plan work.Plan) []string { return verbs(slices.Concat(plan.Failures, plan.Others)) }

func verbs(clusters []work.ClusterPlan) (all []string) {
	for _, cluster := range clusters {
		for _, write := range cluster.Writes {
			all = append(all, string(write.Verb)+" "+write.Cluster)
		}
	}
	return all
}

func (h *hub) carryOut(clusters []work.ClusterPlan) {
	for _, cluster := range clusters {
		for _, write := range cluster.Writes {
			switch write.Verb {
			case work.Create:
				created, err := write.Object()
				h.Expect(err).NotTo(HaveOccurred())
				created.CreationTimestamp = metav1.NewTime(h.now)
				h.store(created)
			case work.Patch:
				h.store(h.patched(write))
			case work.Delete:
				delete(h.works, keyOf(write.Stub()))
			}
		}
	}
}

func (h *hub) patched(write work.Write) *workv1.ManifestWork {
	body, err := write.JSONPatch()
	h.Expect(err).NotTo(HaveOccurred())
	patch, err := jsonpatch.DecodePatch(body)
	h.Expect(err).NotTo(HaveOccurred())
	raw, err := json.Marshal(h.works[keyOf(write.Stub())])
	h.Expect(err).NotTo(HaveOccurred())
	raw, err = patch.Apply(raw)
	h.Expect(err).NotTo(HaveOccurred())
	patched := &workv1.ManifestWork{}
	h.Expect(json.Unmarshal(raw, patched)).To(Succeed())
	return patched
}

// keyOf is the cluster for its first work, and as in "a/2" for another.
func keyOf(w *workv1.ManifestWork) string {
	if _, number := v1alpha1.SplitPartName(w.Name); number > 1 {
		return fmt.Sprint(w.Namespace, "/", number)
	}
	return w.Namespace
}

func (h *hub) store(next *workv1.ManifestWork) {
	size := 0
	h.Expect(next.Spec.Workload.Manifests).NotTo(BeEmpty(), "OCM's webhook refuses an empty work")
	seen := map[string]bool{}
	for _, manifest := range next.Spec.Workload.Manifests {
		size += manifest.Size()
		o := h.metadata(manifest)
		id := o.Kind + " " + o.Namespace + "/" + o.Name
		h.Expect(seen[id]).To(BeFalse(), "OCM's webhook refuses a work with %s twice", id)
		seen[id] = true
	}
	h.Expect(size).To(BeNumerically("<=", 512_000), "OCM's webhook refuses a larger work")
	if old := h.works[keyOf(next)]; old == nil || !equality.Semantic.DeepEqual(old.Spec, next.Spec) {
		next.Generation++
	}
	next.ResourceVersion = h.nextVersion()
	h.works[keyOf(next)] = next
}

func (h *hub) editWork(cluster string, edit func(*workv1.ManifestWork)) {
	next := h.works[cluster].DeepCopy()
	edit(next)
	h.store(next)
}

func (h *hub) record(cluster string) (record fleet.Record) {
	h.Expect(json.Unmarshal([]byte(h.works[cluster].Annotations["fleetwave.io/record"]), &record)).To(Succeed())
	return record
}

func (h *hub) setReachable(cluster string, status metav1.ConditionStatus) {
	h.clusters[cluster].Status.Conditions[0].Status = status
}
