package work_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
	"github.com/fleetwave/fleetwave/hub/internal/fixture/workagent"
	"github.com/fleetwave/fleetwave/hub/internal/owner"
	"github.com/fleetwave/fleetwave/hub/internal/render"
	"github.com/fleetwave/fleetwave/hub/internal/work"
	"github.com/fleetwave/fleetwave/pkg/condition"
)

var deaths = flag.Uint64("deaths", 1, "the seed that chooses the writes at which the hub dies")

const (
	toysCRD  = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: toys.example.com}}`
	toysName = "CustomResourceDefinition/toys.example.com"
)

// bulk is a Secret, of which no copy is made.
func bulk(name, tag string, kilobytes int) string {
	return fixture.Object("Secret", name, fmt.Sprintf("stringData: {tag: %s, pad: %s}", tag, strings.Repeat("x", kilobytes*1000)))
}

func large(tag string, more ...string) *v1alpha1.FleetRollout {
	return fixture.Releasing(append(more, fixture.Deployment(tag), toysCRD, service(tag), bulk("one", "v1", 260), bulk("two", "v1", 260))...)
}

// outpost is a hub with the one cluster a, whose agents it plays.
type outpost struct {
	*hub
	agent *workagent.Agent
	// fate has the hub die between two writes half of the time, unless it is nil.
	fate *rand.Rand
}

func newOutpost(t *testing.T) *outpost { return &outpost{hub: newHub(t, "a"), agent: workagent.New()} }

func (s *outpost) carryOut(clusters []work.ClusterPlan) (finished bool) {
	for _, cluster := range clusters {
		for i, write := range cluster.Writes {
			if s.fate != nil && i > 0 && s.fate.IntN(2) == 0 {
				s.memo = work.Memo{}
				return false
			}
			s.hub.carryOut([]work.ClusterPlan{{Writes: []work.Write{write}}})
			if write.Verb == work.Delete {
				s.agent.Remove(write.Name)
			}
		}
	}
	return true
}

// step is one pass, and reports whether it had anything to do. A hub that dies has stored no status.
func (s *outpost) step() bool {
	before := fmt.Sprint(s.rollout.Status.Attempt, s.rollout.Status.Outcome, s.rollout.Status.Summary)
	plan := s.plan()
	s.Expect(plan.Faults).To(BeEmpty())
	clusters := slices.Concat(plan.Failures, plan.Others)
	if !s.carryOut(clusters) {
		return true
	}
	s.rollout.Status = plan.Status
	if completed := plan.Status.Completed; completed != nil {
		s.revisions[completed.RevisionName].Status.CompletedAttempt = completed.Attempt.Number
	}
	return len(clusters) > 0 || before != fmt.Sprint(plan.Status.Attempt, plan.Status.Outcome, plan.Status.Summary)
}

// sync applies each work that has changed, and ends a release that is not paused. One of a broken image fails.
func (s *outpost) sync() {
	for _, key := range slices.Sorted(maps.Keys(s.works)) {
		w := *s.works[key]
		if c := w.Status.Conditions; len(c) == 0 || c[0].ObservedGeneration != w.Generation {
			w.Status, w.ResourceVersion = s.agent.Apply(&w), s.nextVersion()
			s.works[key] = &w
		}
	}
	switch release := s.release(); {
	case release == nil:
		delete(s.reports, "a")
	case s.works["a"] == nil, release.Spec.RolloutPlan.Paused, release.Spec.Fleet.Attempt != s.record("a").Attempt:
	case strings.Contains(string(release.Spec.Workload.Raw), "broken"):
		s.fail("a")
	default:
		s.report("a", v1alpha1.ReleaseReport{Phase: v1alpha1.ReportSucceeded})
	}
}

// release returns the one that the cluster has, or nil.
func (s *outpost) release() (release *v1alpha1.BatchRelease) {
	if raw := s.agent.Raw("BatchRelease/" + s.rollout.Reference().ReleaseName(fixture.Web)); raw != "" {
		s.Expect(json.Unmarshal([]byte(raw), &release)).To(Succeed())
	}
	return release
}

func (s *outpost) rest() {
	for range 60 {
		s.sync()
		if !s.step() {
			return
		}
	}
	s.Expect(writes(s.plan())).To(BeEmpty(), "the hub does not come to rest")
}

func (s *outpost) complete(wanted *v1alpha1.FleetRollout) {
	s.submit(wanted, allAtOnce)
	s.rest()
	s.Expect(s.rollout.Status.Outcome).To(Equal(v1alpha1.OutcomeCompleted), condition.Current(s.rollout.Status.Conditions).Message)
}

// tearDown returns what each pass has waited for.
func (s *outpost) tearDown() (waits []string) {
	for range 20 {
		teardown := s.view().Teardown(s.rollout, false)
		finished := s.carryOut(teardown.Clusters)
		if finished && teardown.Waiting == "" {
			break
		}
		waits = append(waits, teardown.Waiting)
		s.sync()
	}
	s.Expect(slices.Collect(maps.Keys(s.works))).To(BeEmpty(), "%q", waits)
	return waits
}

func TestALargeApplicationIsInstalledBrokenRolledBackGrownShrunkAndDeleted(t *testing.T) {
	for _, mortal := range []bool{false, true} {
		t.Run(fmt.Sprint("with a hub that dies: ", mortal), func(t *testing.T) {
			s := newOutpost(t)
			if mortal {
				s.fate = rand.New(rand.NewPCG(*deaths, 0))
			}
			s.complete(large("v1", bulk("small", "v1", 10)))
			s.Expect(s.works).To(HaveLen(4))
			s.Expect(s.agent.Names()).To(HaveLen(7))

			s.submit(large("broken", bulk("small", "v1", 10), fixture.Object("ServiceAccount", "new", "")), allAtOnce)
			s.rest()
			s.Expect(s.record("a").Reverted).To(BeTrue())
			s.Expect(s.agent.Raw("Service/web")).To(ContainSubstring(`"v1"`))
			s.abort()
			s.rest()
			s.rollout.Annotations = nil
			s.Expect(s.rollout.Status.Outcome).To(Equal(v1alpha1.OutcomeRolledBack))
			s.Expect(s.agent.Deleted).To(Equal([]string{"ServiceAccount/new"}))

			s.complete(large("v2", bulk("small", "v2", 300)))
			s.Expect(s.works).To(HaveLen(5))
			s.Expect(s.agent.Raw("Secret/small")).To(ContainSubstring(`"v2"`))
			s.Expect(s.agent.Deleted).To(HaveLen(1))

			s.complete(released("v3"))
			s.Expect(s.works).To(HaveLen(2), "the Service keeps its part")
			s.Expect(s.agent.Deleted[1:]).To(ConsistOf("Secret/one", "Secret/two", "Secret/small"))
			s.tearDown()
			s.Expect(s.agent.Names()).To(Equal([]string{toysName}))
		})
	}
}

func TestAWorkThatOutgrowsItselfKeepsItsObjectsAndCanStandAloneAgain(t *testing.T) {
	s := newOutpost(t)
	small := fixture.Releasing(fixture.Deployment("v1"), bulk("one", "v1", 400))
	s.complete(small)
	s.Expect(s.works).To(HaveLen(1))
	alone := s.works["a"]
	s.complete(fixture.Releasing(fixture.Deployment("v1"), bulk("one", "v1", 400), bulk("two", "v1", 400)))
	s.Expect(s.sent("a", "Secret")).To(ContainSubstring(`"one"`))
	s.Expect(s.sent("a/2", "Secret")).To(ContainSubstring(`"two"`))
	s.Expect(s.works["a"].Annotations["fleetwave.io/record"]).To(ContainSubstring(`"kept":-1`), "an older hub leaves it alone")

	s.complete(small)
	s.Expect(s.works).To(HaveLen(1))
	s.Expect(s.works["a"].Annotations).To(And(HaveLen(len(alone.Annotations)), HaveEach(Not(ContainSubstring(`"parts"`)))))
	s.Expect(s.agent.Deleted).To(Equal([]string{"Secret/two"}))
}

func TestAnObjectThatIsRefusedHoldsThePodsAndIsNamed(t *testing.T) {
	s := newOutpost(t)
	s.complete(large("v1"))
	s.agent.Refuses = func(name, _ string) bool { return name == "ServiceAccount/new" }
	s.submit(large("v2", fixture.Object("ServiceAccount", "new", "")), allAtOnce)
	s.rest()
	s.Expect(string(s.release().Spec.Workload.Raw)).To(ContainSubstring("web:v1"))
	s.Expect(s.rollout.Status.Clusters).To(ConsistOf(And(
		HaveField("Reason", v1alpha1.ClusterNotApplied), HaveField("Message", "ServiceAccount shop/new: denied"))))
	s.Expect(s.view().Facts(s.given()).Clusters["a"].Verdict.Quote.Text).To(Equal("denied"), "the answer is hidden if it may have a value")
	s.complete(large("v3"))
}

func TestAClusterDoesNotRunARevisionWhosePodsAreHeldBack(t *testing.T) {
	s := newOutpost(t)
	s.agent.Refuses = func(name, _ string) bool { return name == "ServiceAccount/new" }
	runsAfter := func(tag string) string {
		s.submit(large(tag, fixture.Object("ServiceAccount", "new", "")), allAtOnce)
		s.rest()
		plan := s.plan()
		s.view().Survey(&plan.Decision, s.now)
		running, err := json.Marshal(plan.Status.Running)
		s.Expect(err).NotTo(HaveOccurred())
		return string(running)
	}
	s.Expect(runsAfter("v1")).NotTo(ContainSubstring("web:v1"))
	s.complete(large("v2"))
	s.Expect(runsAfter("v3")).To(And(ContainSubstring("web:v2"), Not(ContainSubstring("web:v3"))))

	s.complete(large("v4"))
	clear(s.works)
	clear(s.reports)
	s.agent = workagent.New()
	s.agent.Refuses = func(name, _ string) bool { return name == "Service/web" }
	s.Expect(runsAfter("v5")).NotTo(ContainSubstring("web:v4"), "it is installed like one that has just joined")
	s.Expect(s.record("a").Install).To(BeTrue())
}

func TestAPauseAndARecallTakeOnePass(t *testing.T) {
	s := newOutpost(t)
	s.complete(large("v1"))
	s.submit(large("v2"), allAtOnce)
	for !strings.Contains(s.sent("a", "BatchRelease"), "web:v2") {
		s.sync()
		s.Expect(s.step()).To(BeTrue())
	}
	s.edit(func(spec *v1alpha1.FleetRolloutSpec) { spec.Paused = true })
	s.Expect(writes(s.pass())).To(Equal([]string{"patch a"}))
	s.Expect(s.sent("a", "BatchRelease")).To(ContainSubstring(`"paused":true`))

	s.edit(func(spec *v1alpha1.FleetRolloutSpec) { spec.Paused = false })
	s.setReachable("a", metav1.ConditionUnknown)
	s.abort()
	s.pass()
	for key, w := range s.works {
		raw, err := json.Marshal(w.Spec)
		s.Expect(string(raw), err).NotTo(Or(ContainSubstring("web:v2"), ContainSubstring(`"v2"`)), key)
	}
}

func TestJobsRunInStepsAcrossParts(t *testing.T) {
	const job = `{apiVersion: batch/v1, kind: Job, metadata: {namespace: shop, name: %s, annotations: {fleetwave.io/when: %[1]s}},
		spec: {template: {spec: {restartPolicy: Never, containers: [{name: job, image: example.com/job}]}}}}`
	s := newOutpost(t)
	var order []string
	s.agent.Changed = func(name string) {
		kind, _, _ := strings.Cut(name, "/")
		order = append(order, kind)
	}
	s.complete(large("v1", fmt.Sprintf(job, "pre-install"), fmt.Sprintf(job, "post-install")))
	s.Expect(strings.Join(order, " ")).To(HavePrefix("CustomResourceDefinition Secret Secret Job Service Deployment BatchRelease Job"))
}

func TestAPartThatIsLostOrEditedIsPutRight(t *testing.T) {
	lose := func(key string) func(*outpost) {
		return func(s *outpost) {
			s.agent.Remove(s.works[key].Name)
			delete(s.works, key)
		}
	}
	for name, c := range map[string]struct {
		harm    func(*outpost)
		deleted int
	}{
		"a later one is deleted": {lose("a/4"), 1},
		"the first is deleted":   {lose("a"), 2},
		"the hub loses them all, and the cluster does not hear of it": {func(s *outpost) { clear(s.works) }, 0},
		"one is edited": {func(s *outpost) {
			s.editWork("a/4", func(w *workv1.ManifestWork) { w.Spec.Workload.Manifests = fixture.Manifests(bulk("two", "edited", 1)) })
		}, 0},
		"one loses its note": {func(s *outpost) { s.editWork("a/4", func(w *workv1.ManifestWork) { w.Annotations = nil }) }, 0},
	} {
		t.Run(name, func(t *testing.T) {
			s := newOutpost(t)
			s.complete(large("v1"))
			names, two := s.agent.Names(), s.agent.Raw("Secret/two")
			c.harm(s)
			s.rest()
			s.Expect(s.agent.Names()).To(Equal(names))
			s.Expect(s.agent.Raw("Secret/two")).To(Equal(two))
			s.Expect(s.agent.Deleted).To(HaveLen(c.deleted))
			s.Expect(s.rollout.Status.Summary.Succeeded).To(BeEquivalentTo(1))
		})
	}
}

func TestADeleteOptionReachesEveryPartBeforeAnyIsDeleted(t *testing.T) {
	for policy, check := range map[workv1.DeletePropagationPolicyType]func(*outpost){
		workv1.DeletePropagationPolicyTypeOrphan: func(s *outpost) {
			s.Expect(s.agent.Deleted).To(ConsistOf(HavePrefix("BatchRelease/")))
		},
		workv1.DeletePropagationPolicyTypeForeground: func(s *outpost) {
			s.Expect(s.agent.Names()).To(BeEmpty())
			s.Expect(s.agent.Deleted[len(s.agent.Deleted)-1]).To(Equal(toysName))
		},
	} {
		t.Run(string(policy), func(t *testing.T) {
			s := newOutpost(t)
			s.complete(large("v1"))
			s.edit(func(spec *v1alpha1.FleetRolloutSpec) {
				spec.ManifestWorkTemplate.DeleteOption = &workv1.DeleteOption{PropagationPolicy: policy}
			})
			s.Expect(s.tearDown()).NotTo(BeEmpty())
			check(s)
		})
	}
}

func TestPartsWithNoFirstAreDeletedWithTheirRollout(t *testing.T) {
	s := newOutpost(t)
	s.complete(large("v1"))
	s.agent.Remove(s.works["a"].Name)
	delete(s.works, "a")
	s.Expect(s.tearDown()).To(BeEmpty())
	s.Expect(s.agent.Names()).To(Equal([]string{toysName}))
}

func TestAStatusChangeAtRestRendersAndParsesNothing(t *testing.T) {
	s := newOutpost(t)
	s.complete(large("v1"))
	touch := func() {
		w := *s.works["a/3"]
		w.ResourceVersion = s.nextVersion()
		s.works["a/3"] = &w
		s.Expect(writes(s.pass())).To(BeEmpty())
	}
	touch()
	s.pass()
	s.pass()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	touch()
	runtime.ReadMemStats(&after)
	s.Expect(after.TotalAlloc-before.TotalAlloc).To(BeNumerically("<", 200_000), "one of its objects has 260,000 bytes")
}

// A rollback keeps the newer Secret, beside the older ConfigMap.
func TestAWayBackThatOutgrowsOneWorkTakesTwo(t *testing.T) {
	page := func(size int) string {
		return fixture.Object("ConfigMap", "page", "data: {a: "+strings.Repeat("x", size)+"}")
	}
	s := newOutpost(t)
	s.complete(fixture.Releasing(fixture.Deployment("v1"), page(300_000), bulk("key", "v1", 1)))
	s.submit(fixture.Releasing(fixture.Deployment("broken"), page(1), bulk("key", "v2", 300)), allAtOnce)
	s.rest()
	s.abort()
	s.rest()
	s.Expect(s.rollout.Status.Outcome).To(Equal(v1alpha1.OutcomeRolledBack))
	s.Expect(len(s.agent.Raw("ConfigMap/page")) + len(s.agent.Raw("Secret/key"))).To(BeNumerically(">", 600_000))
	s.Expect(s.agent.Deleted).To(BeEmpty())
}

func TestAFailedJobRunsAgainThoughItsNextRunIsHeldBack(t *testing.T) {
	const job = `{apiVersion: batch/v1, kind: Job, metadata: {namespace: shop, name: migrate},
		spec: {template: {spec: {restartPolicy: Never, containers: [{name: job, image: example.com/job}]}}}}`
	s := newOutpost(t)
	s.complete(large("v1"))
	s.agent.Fails = func(name string) bool { return strings.HasPrefix(name, "Job/") }
	s.submit(large("v2", job), allAtOnce)
	s.rest()
	s.Expect(s.record("a").Failure).To(ContainSubstring("has failed"))

	before := s.agent.Names()
	s.agent.Fails = func(name string) bool { return strings.HasPrefix(name, "Job/") && slices.Contains(before, name) }
	s.complete(large("v3", job))
	s.Expect(s.agent.Names()).To(ContainElement(And(HavePrefix("Job/"), Not(BeElementOf(before)))))
}

// leave takes the cluster out of the Placement, and confirms its removal. The cluster applies nothing meanwhile.
func (s *outpost) leave() {
	s.selected.Delete("a")
	for range 5 {
		for _, action := range s.rollout.Status.SuggestedActions {
			s.rollout.Annotations = map[string]string{v1alpha1.ConfirmRemovalAnnotation: action.AttemptID + "/" + action.Argument}
		}
		s.step()
	}
	s.rollout.Annotations = nil
}

func TestAClusterThatLeavesLosesEveryPartAndOneThatComesBackInTimeNone(t *testing.T) {
	s := newOutpost(t)
	wanted := large("v1")
	wanted.Spec.ManifestWorkTemplate.DeleteOption = &workv1.DeleteOption{PropagationPolicy: workv1.DeletePropagationPolicyTypeForeground}
	s.complete(wanted)
	names := s.agent.Names()
	s.leave()
	s.Expect(slices.Sorted(maps.Keys(s.works))).To(Equal([]string{"a", "a/2"}), "the CRD waits for the rest")
	s.selected.Insert("a")
	s.rest()
	s.Expect(s.agent.Names()).To(Equal(names))
	s.Expect(s.agent.Deleted).NotTo(ContainElement(toysName))

	s.leave()
	s.rest()
	s.Expect(s.works).To(BeEmpty())
	s.Expect(s.agent.Names()).To(BeEmpty())
}

func TestALargeApplicationPassesToAnotherRolloutWithNothingDeleted(t *testing.T) {
	old, heir := newOutpost(t), newOutpost(t)
	heir.agent, heir.rollout.Name, heir.rollout.UID = old.agent, "heir", "heir"
	deleting := false
	asNeighbour := func(s *outpost) func() []owner.Neighbour {
		return func() []owner.Neighbour {
			return []owner.Neighbour{{
				Rollout: s.rollout.Reference(), Holdings: work.Holdings(s.rollout, values(s.works), &work.Memo{}), Selected: s.selected,
				Wants: (&team{hub: s.hub}).footprint().Wants, Deleting: deleting && s == old,
			}}
		}
	}
	old.complete(large("v1"))
	old.neighbours, heir.neighbours = asNeighbour(heir), asNeighbour(old)
	heir.now = old.now
	heir.submit(large("v2"), allAtOnce)
	heir.rest()
	heir.Expect(heir.works).To(BeEmpty(), "it waits for the owner")

	deleting = true
	for i := 0; len(old.works) > 0; i++ {
		old.Expect(i).To(BeNumerically("<", 10), "the handover does not end")
		old.carryOut(old.view().Teardown(old.rollout, false).Clusters)
		old.sync()
		heir.rest()
	}
	heir.Expect(heir.rollout.Status.Outcome).To(Equal(v1alpha1.OutcomeCompleted))
	heir.Expect(heir.agent.Deleted).To(ConsistOf(HavePrefix("BatchRelease/store")))
	heir.Expect(heir.agent.Raw("Service/web")).To(ContainSubstring(`"v2"`))
}

func TestAJobWhoseSecretIsMendedRunsOnceMore(t *testing.T) {
	const job = `{apiVersion: batch/v1, kind: Job, metadata: {namespace: shop, name: migrate, annotations: {fleetwave.io/when: pre-install}},
		spec: {template: {spec: {restartPolicy: Never, containers: [{name: job, image: example.com/job}]}}}}`
	isJob := func(name string) bool { return strings.HasPrefix(name, "Job/") }
	s := newOutpost(t)
	s.agent.Fails = isJob
	s.submit(large("v1", job, bulk("password", "wrong", 0)), allAtOnce)
	s.rest()
	s.Expect(s.record("a").Failure).To(ContainSubstring("has failed"))

	s.submit(large("v1", job, bulk("password", "right", 0)), allAtOnce)
	s.step()
	s.agent.Fails, s.agent.Runs = nil, isJob
	s.rest()
	s.Expect(s.agent.Deleted).To(ConsistOf(HavePrefix("Job/")), "only the run that failed is deleted")
	s.Expect(s.agent.Names()).To(ContainElement(HavePrefix("Job/")))
}

func TestAWorkThatIsFullCanStillBePaused(t *testing.T) {
	padded := func(size int) *outpost {
		s := newOutpost(t)
		pad := fixture.Object("Secret", "pad", "data: {a: "+strings.Repeat("x", size)+"}")
		s.submit(fixture.Releasing(fixture.Deployment("v1"), pad), allAtOnce)
		s.step()
		for !strings.Contains(s.sent("a", "BatchRelease"), "rolloutPlan") {
			s.sync()
			s.Expect(s.step()).To(BeTrue())
		}
		return s
	}
	room := 512_000
	for _, manifest := range padded(20_000).works["a"].Spec.Workload.Manifests {
		room -= manifest.Size()
	}
	s := padded(20_000 + room - 5)
	s.edit(func(spec *v1alpha1.FleetRolloutSpec) { spec.Paused = true })
	s.pass()
	s.Expect(s.sent("a", "BatchRelease")).To(ContainSubstring(`"paused":true`))
}

func (s *outpost) holding() *owner.Holding {
	return work.Holdings(s.rollout, values(s.works), &work.Memo{})["a"]
}

// The object that is refused may be waiting for the other rollout's CRD.
func TestPodsThatAreHeldBackDoNotKeepANamespaceFromAnotherRollout(t *testing.T) {
	s := newOutpost(t)
	s.agent.Refuses = func(name, _ string) bool { return name == "ServiceAccount/new" }
	s.submit(large("v1", `{apiVersion: v1, kind: Namespace, metadata: {name: shop}}`, fixture.Object("ServiceAccount", "new", "")), allAtOnce)
	s.rest()
	labelled := render.Claims{}
	for id, claim := range s.holding().Claims {
		if claim.Neutral {
			labelled[id] = render.Claim{Name: claim.Name}
		}
	}
	s.Expect(labelled).To(HaveLen(1))
	cluster := owner.In("a", true, nil, []owner.Neighbour{{Holdings: map[string]*owner.Holding{"a": s.holding()}}})
	s.Expect(cluster.Conflicts(labelled)).To(BeEmpty())
}

func TestPartsThatAreBeingDeletedStillHoldTheirObjects(t *testing.T) {
	s := newOutpost(t)
	s.complete(large("v1"))
	claims := s.holding().Claims
	for key := range s.works {
		s.editWork(key, func(w *workv1.ManifestWork) { w.DeletionTimestamp = &metav1.Time{Time: s.now} })
	}
	s.Expect(s.holding()).To(And(HaveField("Deleting", true), HaveField("Claims", HaveLen(len(claims)))))
}
