package release_test

import (
	"fmt"
	"maps"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/fleetwave/fleetwave/agent/internal/release"
	"github.com/fleetwave/fleetwave/agent/internal/release/siblings"
	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/pkg/condition"
	"github.com/fleetwave/fleetwave/pkg/gate"
)

// unlucky is a cluster with any strategy and any of a release's settings, to which anything may happen.
type unlucky struct {
	*cluster
	dice chance
	// fault changes the facts for some more turns.
	fault      func(*release.Facts)
	faultTurns int
	missing    bool
	revisions  int
}

func (c chance) unlucky() *unlucky {
	m := c.model()
	m.scale(m.size % 9)
	m.start(m.size)
	u := &unlucky{cluster: newCluster(m), dice: c}
	m.amend = u.observe
	m.strides = c.oneIn(2)
	strategy := c.pick("IncreaseFirst", "IncreaseFirst", "DecreaseFirst", "DecreaseFirst", "Recreate", "Native")
	m.pace.Strategy = v1alpha1.RolloutStrategy(strategy)
	m.pace.Swaps = c.oneIn(6)
	m.pace.Tolerated = c.Int32N(3)
	m.pace.Yields = c.oneIn(2)
	u.startup = time.Duration(c.IntN(3)) * time.Second
	u.deletesFailed = c.oneIn(2)
	if c.oneIn(5) {
		u.quota = int(m.size)
	}
	u.choosePlan()
	u.chooseSpec()
	if c.oneIn(2) {
		u.chooseTraffic()
	}
	return u
}

func (u *unlucky) choosePlan() {
	c, plan := u.dice, u.plan()
	plan.ProgressDeadline.Duration = time.Minute
	some := &plan.RolloutBatches[c.IntN(len(plan.RolloutBatches))]
	if c.oneIn(4) && len(u.live) > 0 {
		some.PodList = []string{u.anyPod().Name, "absent"}
	}
	if c.oneIn(4) {
		some.CanaryMetric = []v1alpha1.CanaryMetric{{Name: "own", Interval: &metav1.Duration{Duration: time.Second}}}
		some.BatchRolloutWebhooks = []v1alpha1.RolloutWebhook{{Type: v1alpha1.PostBatchRolloutHook, Name: "own"}}
	}
	if c.oneIn(4) {
		plan.FailAfterRestarts = new(c.Int32N(3))
	}
}

func (u *unlucky) chooseSpec() {
	c, spec := u.dice, &u.br.Spec
	u.br.Finalizers = []string{v1alpha1.ReleaseFinalizer}
	spec.OnFailure = v1alpha1.ReleaseFailurePolicy(c.pick("", "Revert", "Hold"))
	if c.oneIn(3) {
		spec.FinalizingPolicy = v1alpha1.FinalizeWaitResume
	}
	spec.Fleet.Soak.Duration = time.Duration(c.IntN(2)) * time.Minute
	if c.oneIn(8) {
		spec.Fleet.Replaces = &v1alpha1.Replacement{}
	}
	if c.oneIn(5) {
		spec.Fleet = nil
	}
	if c.oneIn(6) {
		u.br.Status = v1alpha1.BatchReleaseStatus{}
		u.missing = c.oneIn(3)
	}
}

func (u *unlucky) chooseTraffic() {
	c := u.dice
	tags := append([]v1alpha1.TrafficTag{{Name: "inside", Visibility: v1alpha1.TagClusterLocal}}, bothTags...)
	u.withGateway(time.Duration(c.IntN(2))*time.Second, tags[c.IntN(4):]...)
	if c.oneIn(3) {
		u.br.Spec.Traffic.RolloutDuration = &metav1.Duration{Duration: 20 * time.Second}
	}
	for i := range u.plan().RolloutBatches {
		if c.oneIn(3) {
			u.plan().RolloutBatches[i].TrafficPercent = new(c.Int32N(2) * c.Int32N(101))
		}
	}
}

func (u *unlucky) anyPod() *pod { return u.live[u.dice.IntN(len(u.live))] }

func (u *unlucky) observe(f *release.Facts) {
	u.cluster.observe(f)
	if u.missing {
		f.Facts = workload.Facts{Missing: true, Invalid: f.Invalid}
	}
	if u.faultTurns > 0 {
		u.fault(f)
	}
}

// turn lets the agent run once, perhaps dying before it acts, and then lets some time pass.
func (u *unlucky) turn() release.Decision {
	u.tend()
	next := u.decide()
	u.faultTurns--
	if !next.Advanced && !u.dice.oneIn(10) {
		u.act(next)
	}
	switch {
	case next.Advanced:
	case u.dice.oneIn(25):
		*u.now = u.now.Add(next.RecheckAfter)
	default:
		*u.now = u.now.Add(time.Second)
	}
	return next
}

func (u *unlucky) act(next release.Decision) {
	if next.Action.Verb == workload.VerbCreate {
		u.missing = false
	}
	if next.Action.Verb == workload.VerbHold && next.Action.Size != u.size {
		u.scale(next.Action.Size)
	}
	u.carryOut(next)
	for _, patch := range next.Labels {
		maps.Copy(patch.Pod.Labels, patch.Labels)
	}
}

// revise submits another revision: other pods, the stable ones, or only another size.
func (u *unlucky) revise() {
	c, spec := u.dice, &u.br.Spec
	u.revisions++
	fresh := fmt.Sprint("r", u.revisions)
	template := c.pick(fresh, fresh, fresh, fresh, "broken", u.stable())
	spec.RolloutPlan.TargetSize = nil
	if c.oneIn(8) {
		spec.RolloutPlan.TargetSize = new(c.Int32N(12))
		template = c.pick(template, u.stable(), u.stable())
	}
	if c.oneIn(8) {
		u.lifetimes[fresh] = time.Duration(1+c.IntN(20)) * time.Second
	}
	if spec.Traffic != nil && c.oneIn(3) {
		spec.Route = &runtime.RawExtension{Raw: []byte(c.pick("one", "two", "three", "bad"))}
	}
	u.submit(template)
	if spec.Fleet != nil && c.oneIn(6) {
		metav1.SetMetaDataAnnotation(&u.br.ObjectMeta, v1alpha1.RollbackAnnotation, template)
	}
}

// operate does one thing that an operator or the hub might.
func (u *unlucky) operate() {
	c, spec, plan := u.dice, &u.br.Spec, u.plan()
	u.br.Generation++
	switch c.IntN(14) {
	case 0, 1, 2:
		u.revise()
	case 3, 4:
		u.order(c.pick(v1alpha1.PromoteAnnotation, v1alpha1.AbortAnnotation, v1alpha1.RetryAnnotation))
	case 5:
		plan.Paused = true
	case 6:
		plan.BatchPartition = new(c.Int32N(8)/2 - c.Int32N(2)*c.Int32N(2))
	case 7:
		plan.RolloutBatches[0] = batches(c.pick("1", "80%"))[0]
	case 8:
		spec.OnFailure = v1alpha1.ReleaseFailurePolicy(c.pick("Revert", "Hold"))
	case 9:
		if spec.Fleet != nil && c.oneIn(2) {
			spec.Fleet.Attempt.Number--
		}
	case 10:
		u.uninstalling = c.oneIn(2)
	case 11:
		if c.oneIn(2) {
			u.br.DeletionTimestamp = &metav1.Time{Time: *u.now}
		}
	default:
		u.answer = answering(c.pick("errors", "own", "begin", "pre", "post", "end"), v1alpha1.GateOutcome(c.pick("Breach", "Error", "")))
	}
}

// mend ends what would otherwise keep a release standing.
func (u *unlucky) mend() {
	u.plan().Paused = false
	u.plan().BatchPartition = nil
	u.uninstalling = false
	u.missing = false
	u.invalid = ""
	u.answer = nil
	if u.gateway != nil {
		u.gateway.failed = ""
		u.gateway.unfit = ""
		u.gateway.leftOut = nil
		u.gateway.lingering = false
	}
}

func (u *unlucky) harmPods() {
	if len(u.live) == 0 {
		u.scale(3)
		return
	}
	switch p := u.anyPod(); u.dice.IntN(10) {
	case 0:
		blip(p)
	case 1:
		blip(u.live...)
	case 2:
		if p.main().State.Running != nil {
			u.crash(p)
		}
	case 3:
		u.evict(p)
	case 4:
		u.expel(p)
	case 5:
		u.expel(p, nodePressure)
	case 6:
		u.turnUnready(p, time.Duration(u.dice.IntN(90))*time.Second)
	case 7:
		p.setReady(corev1.ConditionFalse, *u.now)
		p.main().State = corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "InvalidImageName"}}
	default:
		u.scale(u.dice.Int32N(10))
	}
}

func (u *unlucky) harmRoute() {
	spec := &u.br.Spec
	if spec.Traffic == nil {
		return
	}
	switch u.dice.IntN(9) {
	case 0:
		u.gateway.failed = "it is missing"
	case 1, 2:
		u.gateway.unfit = "a policy would be lost"
	case 3:
		u.gateway.leftOut = []string{"admin is left out"}
	case 4:
		u.gateway.lingering = true
	case 5:
		spec.Traffic.AdditionalHTTPRoutes = []string{"admin"}
		spec.AdditionalRoutes = []v1alpha1.RouteManifest{{Name: "admin", Manifest: runtime.RawExtension{Raw: []byte(u.desired())}}}
	case 6:
		spec.Traffic.AdditionalHTTPRoutes = nil
	case 7:
		spec.Traffic.HTTPRoute = u.dice.pick("web", "other")
	default:
		spec.Traffic = nil
	}
}

func (u *unlucky) harmWorkload() {
	switch u.dice.IntN(6) {
	case 0:
		u.missing = true
	case 1:
		u.uid = types.UID(fmt.Sprint("made-", u.made))
	case 2:
		u.invalid = "spec.workload: refused"
	case 3:
		u.template = "edited"
	case 4:
		u.answer = func(gate.Call) v1alpha1.GateOutcome { return v1alpha1.GateError }
	default:
		*u.now = u.now.Add(time.Minute)
	}
}

// faults are facts that the model has no state for.
func (u *unlucky) faults() []func(*release.Facts) {
	job := func(outcome batchv1.JobConditionType) []siblings.Predecessor {
		conditions := []batchv1.JobCondition{{Type: outcome, Status: corev1.ConditionTrue, Reason: "AsTold"}}
		return []siblings.Predecessor{{Job: &batchv1.Job{Status: batchv1.JobStatus{Conditions: conditions}}}}
	}
	other, leaving := u.br.DeepCopy(), u.br.DeepCopy()
	leaving.DeletionTimestamp = &metav1.Time{}
	return []func(*release.Facts){
		func(f *release.Facts) { *f = release.Facts{Unknown: "timeout"} },
		func(f *release.Facts) { f.Facts = workload.Facts{Missing: true, Leftovers: true} },
		func(f *release.Facts) { *f = release.Facts{Facts: workload.Facts{Missing: true}, Unserved: true} },
		func(f *release.Facts) { f.Refused = "an API error" },
		func(f *release.Facts) { f.WasAway = true },
		func(f *release.Facts) { f.Reconciling = true },
		func(f *release.Facts) { f.Settled = false },
		func(f *release.Facts) { f.Secured = false },
		func(f *release.Facts) { f.Autoscaled = true },
		func(f *release.Facts) { f.Stable.Applied = false },
		func(f *release.Facts) { f.Desired.Applied = false },
		func(f *release.Facts) { f.Pods.Updated.Available = max(0, f.Pods.Updated.Available-1) },
		func(f *release.Facts) { f.SkippedNodes = []string{"a", "b", "c", "d"} },
		func(f *release.Facts) { f.Stranded = "Service front would lose its pods" },
		func(f *release.Facts) { f.InheritedSize = 9 },
		func(f *release.Facts) { f.Rival = other },
		func(f *release.Facts) { f.Rival = leaving },
		func(f *release.Facts) { f.Predecessors = job(batchv1.JobComplete) },
		func(f *release.Facts) { f.Predecessors = job(batchv1.JobFailed) },
		func(f *release.Facts) { f.Predecessors = []siblings.Predecessor{{}} },
		func(f *release.Facts) { f.Predecessors = []siblings.Predecessor{{Release: other}} },
		func(f *release.Facts) { f.Route.Intact = false },
		func(f *release.Facts) { f.Route.Observed = false },
		func(f *release.Facts) { f.Route.Split = nil },
		func(f *release.Facts) { f.Route.UIDs = nil },
	}
}

func (u *unlucky) suffer() {
	switch u.dice.IntN(9) {
	case 0, 1:
		u.operate()
	case 2, 3:
		u.harmPods()
	case 4:
		u.harmRoute()
	case 5:
		u.harmWorkload()
	case 6:
		u.startFault()
	default:
		u.mend()
	}
}

func (u *unlucky) startFault() {
	faults := u.faults()
	u.fault = faults[u.dice.IntN(len(faults))]
	u.faultTurns = 1 + u.dice.IntN(30)
}

// unluckyReleases returns one release, or two siblings, each with a revision to release.
func (c chance) unluckyReleases() []*unlucky {
	web := c.unlucky()
	web.revise()
	if c.oneIn(3) {
		web.startFault()
	}
	if web.br.Spec.Fleet == nil || !c.oneIn(5) {
		return []*unlucky{web}
	}
	api := c.unlucky()
	api.revise()
	api.now = web.now
	api.br.Spec.Fleet = web.br.Spec.Fleet
	api.siblings = []*model{web.model}
	web.siblings = []*model{api.model}
	return []*unlucky{web, api}
}

func TestMishapsOfEveryKindAreMetAsOnRecord(t *testing.T) {
	reached := sets.New[string]()
	simulation{name: "mishaps", stream: 8, seeds: *seeds * 5}.run(t, func(c chance) {
		releases, calm := c.unluckyReleases(), 4+c.IntN(20)
		for range 100 * len(releases) {
			u := releases[c.IntN(len(releases))]
			if c.oneIn(calm) {
				u.suffer()
			}
			next := u.turn()
			status := next.Status
			reached.Insert(string(next.Event), string(next.Action.Verb), string(status.RollingState), string(status.BatchRollingState),
				string(status.RolloutStrategy), condition.Current(status.Conditions).Reason)
			if !next.Unfinished && status.RollingState == v1alpha1.RolloutDeleting {
				return
			}
			if !next.Unfinished && c.oneIn(10) {
				u.revise()
			}
		}
	})
	if *traceSeed >= 0 {
		return
	}
	NewWithT(t).Expect(sets.List(reached)).To(ContainElements(
		"WorkloadUnknownState", "WorkloadHasGone", "WorkloadRollbackInBatch", "WorkloadPodTemplateChanged", "WorkloadReplicasChanged",
		"WorkloadStillReconciling", "Create", "Discard", "Hold", "Move", "Scale", "Apply", "HandBack",
		"IncreaseFirst", "DecreaseFirst", "Recreate", "Native", "Resize", "NoPodChange",
		"rolloutAbandoning", "rolloutFailing", "RolloutDeletingState", "batchVerifyFailed",
		v1alpha1.ReasonSucceeded, v1alpha1.ReasonPaused, v1alpha1.ReasonReverting, v1alpha1.ReasonAborted, v1alpha1.ReasonConflict,
		v1alpha1.ReasonGateFailed, v1alpha1.ReasonRouteFailed, v1alpha1.ReasonSiblingFailed, v1alpha1.ReasonPredecessorFailed,
		v1alpha1.ReasonPodsCrashing, v1alpha1.ReasonPodCannotStart, v1alpha1.ReasonInvalidSpec, v1alpha1.ReasonStaleAttempt,
		v1alpha1.ReasonProgressDeadlineExceeded, v1alpha1.ReasonWorkloadNotFound,
	), "the seeds must reach every kind of decision")
}
