package changecontrol

import (
	"slices"
	"time"

	clusterv1alpha1 "open-cluster-management.io/api/cluster/v1alpha1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fleet"
	"github.com/fleetwave/fleetwave/hub/internal/proof"
)

const (
	// tick is the grain of the clusters' answers. The hub's clock has none.
	tick = 5 * time.Minute
	day  = 24 * time.Hour

	removalGrace     = 2 * tick
	author, approver = "alice", "bob"
)

type world struct {
	sites []*site
	rules []*rule
	// rollouts exist, and unborn ones may yet.
	rollouts, unborn []*rollout
}

// site is a cluster. Its region and its zone may be "".
type site struct {
	name, env, region, zone string
	index                   int
	reachable               bool
}

// siteSet has a bit for each index.
type siteSet uint8

func (c *site) alone() siteSet { return 1 << c.index }

func (set siteSet) has(c *site) bool { return set&c.alone() != 0 }

// rollout is a FleetRollout, with all that belongs to it.
type rollout struct {
	*v1alpha1.FleetRollout
	// version stands for the resourceVersion.
	version int
	// wanted is the spec's revision, and written counts those that there have been.
	wanted     string
	written    int
	revisions  map[string]fleet.Revision
	workloads  []v1alpha1.WorkloadReference
	approvals  []v1alpha1.RolloutApproval
	exemptions []v1alpha1.RolloutExemption
	// readsRegion is true if an override does. tolerant is true if its Placements keep clusters that are unreachable.
	readsRegion, tolerant bool
	stages                []*stage
	// places has one for each site.
	places []*place
	// badLuck is the percentage of its starts that fail or get no answer.
	badLuck int

	// wakeAt is when the hub's queue has it ready, and attendAt when people next do what its status asks. Each may be zero.
	wakeAt, attendAt time.Time
	// pass is the one that has planned and has yet to write, or nil.
	pass *pass
	// decided is what its Placements say, or nil if that has to be worked out again.
	decided []fleet.Stage

	overheard overheard
	// failedIn is the last attempt in which a cluster failed.
	failedIn int64
}

type stage struct {
	name           string
	kind           clusterv1alpha1.RolloutType
	concurrency    int
	maxFailures    int
	soak, deadline time.Duration
	approval       v1alpha1.ApprovalPolicy
	// canary makes group 0 mandatory.
	canary bool
	// after may be nil.
	after *stage
}

// place is one rollout in one cluster.
type place struct {
	*site
	stage  *stage
	group  int32
	member bool
	// anchor is true for the first of a stage, which is always in the decisions.
	anchor bool
	// identical is true if another rollout would hand over the very same content.
	identical bool
	// work may be nil. had lists the revisions of all its works.
	work *work
	had  []string
}

// work is what a cluster was last sent, and what has become of it.
type work struct {
	record            *fleet.Record
	paused, leftovers bool
	// It answers with its fate once answerAt has come. If its fate is Pending, it never does.
	fate     proof.Outcome
	answerAt time.Time
	answered bool

	// over and passed are the hub's word, which the referee has checked.
	over, passed bool
	// runsFrom is when it was sent, or when a stop switch let go of it.
	runsFrom time.Time
	// stalled is true if it was paused, silent, skipped or long overdue when the hub last looked.
	stalled bool
	// owesSoak is true if a floor then kept a skip from ending its turn.
	owesSoak bool
}

func (w *work) healthy() bool { return w != nil && w.answered && w.fate == proof.Healthy }

func (w *work) inFlight() bool { return w != nil && !w.over }

func (p *place) willAnswer() bool {
	return p.work != nil && !p.work.answered && !p.work.paused && p.work.fate != proof.Pending && p.reachable
}

func (r *rollout) lists(p *place) bool { return p.member && (p.reachable || p.anchor || r.tolerant) }

func (r *rollout) hasAttempt(p *place) bool {
	return p.work != nil && p.work.record.Attempt == r.Status.Attempt
}

func (r *rollout) inputs(p *place) string {
	if r.readsRegion {
		return p.region
	}
	return ""
}

func (r *rollout) paused() bool { return r.Spec.Paused || r.Status.Actions.Paused }

// skips goes by the pass that is under way, if there is one.
func (r *rollout) skips(p *place) bool {
	status := &r.Status
	if r.pass != nil {
		status = &r.pass.Status
	}
	return slices.Contains(status.Actions.SkippedClusters, p.name)
}

// awaits reports whether a cluster is one that the rollout must not go past.
func (r *rollout) awaits(p *place) bool { return p.member && p.reachable && !r.skips(p) }

// inWave reports whether a cluster counts against maxConcurrency.
func (r *rollout) inWave(p *place) bool {
	return p.work.inFlight() && !p.work.record.Install && (!r.skips(p) || p.work.owesSoak)
}

// placeOf needs a site's name, which ends in its index.
func (r *rollout) placeOf(cluster string) *place { return r.places[cluster[1]-'0'] }

// find returns nil for a rollout that does not exist.
func (w *world) find(name string) *rollout {
	for _, r := range w.rollouts {
		if r.Name == name {
			return r
		}
	}
	return nil
}
