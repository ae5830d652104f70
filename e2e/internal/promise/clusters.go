package promise

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"
	clusterv1alpha1 "open-cluster-management.io/api/cluster/v1alpha1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// RecordAnnotation is where the hub notes on a ManifestWork what it has sent.
const RecordAnnotation = "fleetwave.io/record"

// record is the part of that note which no pod can tell: the attempt, the cluster's place, and a missed deadline.
type record struct {
	Attempt  v1alpha1.Attempt `json:"attempt"`
	Install  bool             `json:"install"`
	Rollback bool             `json:"rollback"`
	Stage    string           `json:"stage"`
	Group    struct {
		GroupName  string
		GroupIndex int32
	} `json:"group"`
	Since   time.Time `json:"since"`
	Failure string    `json:"failure"`
	// Parts says whether objects of the attempt are still held back, in a cluster that has several works.
	Parts struct {
		Owed string `json:"owed"`
	} `json:"parts"`
	// Ownership says whether the work is only kept for another rollout to take over.
	Ownership struct {
		Yielded bool `json:"yielded"`
	} `json:"ownership"`
}

type rollout struct {
	subject string
	stages  []v1alpha1.Stage
	sent    map[string]*dispatch
	// works are by cluster.
	works map[string]works
	past  past
	// flights have ended, and flying has the others by cluster.
	flights Flights
	flying  map[string]Flight
}

// dispatch is one cluster's part in one attempt.
type dispatch struct {
	record
	images map[Workload]string
	// services are those that its revision has.
	services []types.NamespacedName
	// healthy is true once its pods were all there, and healthySince is no later than that.
	healthy      bool
	healthySince time.Time
}

func (w *Watcher) rollout(name v1alpha1.RolloutReference) *rollout {
	if w.rollouts[name] == nil {
		w.rollouts[name] = &rollout{
			subject: subjectOf(name.Namespace, name.Name), sent: map[string]*dispatch{}, works: map[string]works{}, past: newPast(),
			flying: map[string]Flight{},
		}
	}
	return w.rollouts[name]
}

func (w *Watcher) noteWork(work *workv1.ManifestWork, deleted bool) error {
	name, ours := v1alpha1.RolloutOf(work.Labels)
	if !ours {
		return nil
	}
	r := w.rollout(name)
	cluster := work.Namespace
	if size := sizeOf(work); size > maxWorkBytes {
		w.breach(r.subject, "ManifestWork %s/%s has %d bytes of manifests, where OCM takes %d", cluster, work.Name, size, maxWorkBytes)
	}
	if r.works[cluster] == nil {
		r.works[cluster] = works{}
	}
	err := r.works[cluster].note(work, deleted)
	recorded, manifests := r.works[cluster].join()
	now := &dispatch{}
	if err == nil && recorded != nil {
		now.record = *recorded
		err = w.noteManifests(cluster, now, manifests)
	}
	if err != nil {
		return fmt.Errorf("ManifestWork %s/%s: %w", cluster, work.Name, err)
	}
	if recorded == nil || now.Ownership.Yielded {
		delete(r.sent, cluster)
		return nil
	}
	if before := r.sent[cluster]; before != nil && before.Attempt == now.Attempt {
		now.healthy = before.healthy
		now.healthySince = before.healthySince
	} else if w.restoring {
		now.healthy = true
	} else if !now.Install {
		w.checkStart(r, cluster, now)
	}
	r.sent[cluster] = now
	if !w.restoring {
		r.past.noteSent(now)
	}
	return nil
}

// noteManifests fills in a dispatch's Services, and the image that each workload is to run.
func (w *Watcher) noteManifests(cluster string, d *dispatch, manifests []manifest) error {
	d.images = map[Workload]string{}
	for _, object := range manifests {
		var err error
		switch object.Kind {
		case "Deployment", "StatefulSet", "DaemonSet", "CloneSet":
			var workload shape
			err = json.Unmarshal(object.raw, &workload)
			d.images[Workload{cluster, object.Namespace, object.Name}] = imageOf(workload.Spec.Template.Spec)
		case "Service":
			d.services = append(d.services, types.NamespacedName{Namespace: object.Namespace, Name: object.Name})
		case "BatchRelease":
			var release v1alpha1.BatchRelease
			err = json.Unmarshal(object.raw, &release)
			if err == nil {
				d.images[Workload{cluster, release.Namespace, release.Spec.WorkloadRef.Name}], err = w.notePlan(cluster, &release)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (w *Watcher) noteFinished() {
	for _, r := range w.rollouts {
		for _, d := range r.sent {
			if !d.healthy && d.Parts.Owed == "" {
				d.healthySince, d.healthy = w.healthy(d)
			}
		}
	}
}

func (w *Watcher) healthy(d *dispatch) (since time.Time, ok bool) {
	for name, image := range d.images {
		l := w.workload(name)
		missing := l.size
		if p := l.plans[image]; p != nil {
			missing -= p.maxUnavailable(p.batches()-1, l.size)
		}
		for _, p := range l.pods {
			if p.ready && p.image == image {
				missing--
				if p.readySince.After(since) {
					since = p.readySince
				}
			}
		}
		if !l.exists || missing > 0 {
			return time.Time{}, false
		}
	}
	return since, true
}

// limits is a stage's strategy, in numbers of clusters. Percentages are taken of the whole fleet.
type limits struct {
	concurrency, budget int
	perGroup            bool
	soak                time.Duration
	mandatory           []clusterv1alpha1.MandatoryDecisionGroup
}

func (w *Watcher) limitsOf(strategy clusterv1alpha1.RolloutStrategy) limits {
	l := limits{concurrency: w.fleetSize}
	var config clusterv1alpha1.RolloutConfig
	switch strategy.Type {
	case clusterv1alpha1.Progressive:
		s := cmp.Or(strategy.Progressive, &clusterv1alpha1.RolloutProgressive{})
		config = s.RolloutConfig
		l.mandatory = s.MandatoryDecisionGroups.MandatoryDecisionGroups
		l.concurrency = cmp.Or(scaled(&s.MaxConcurrency, w.fleetSize, true), w.fleetSize)
	case clusterv1alpha1.ProgressivePerGroup:
		s := cmp.Or(strategy.ProgressivePerGroup, &clusterv1alpha1.RolloutProgressivePerGroup{})
		config = s.RolloutConfig
		l.mandatory = s.MandatoryDecisionGroups.MandatoryDecisionGroups
		l.perGroup = true
	default:
		return limits{concurrency: w.fleetSize, budget: w.fleetSize}
	}
	l.budget = scaled(&config.MaxFailures, w.fleetSize, true)
	l.soak = config.MinSuccessTime.Duration
	return l
}

func (l limits) isMandatory(d *dispatch) bool {
	return slices.ContainsFunc(l.mandatory, func(g clusterv1alpha1.MandatoryDecisionGroup) bool {
		return g.GroupName == d.Group.GroupName && (g.GroupName != "" || g.GroupIndex == d.Group.GroupIndex)
	})
}

// checkStart holds a cluster that has just been sent an attempt against the others of its stage.
func (w *Watcher) checkStart(r *rollout, cluster string, started *dispatch) {
	i := slices.IndexFunc(r.stages, func(s v1alpha1.Stage) bool { return s.Name == started.Stage })
	if i < 0 {
		w.breach(r.subject, "%s started in stage %q, which the rollout does not have", cluster, started.Stage)
		return
	}
	l := w.limitsOf(r.stages[i].RolloutStrategy)
	if started.Rollback {
		// Only the concurrency holds.
		l.budget = w.fleetSize
		l.soak = 0
		l.mandatory = nil
	}
	inFlight := 1
	canaryPassed := false
	failures := map[int32]int{}
	for name, other := range r.sent {
		if name == cluster || other.Install || other.Stage != started.Stage {
			continue
		}
		switch current := other.Attempt == started.Attempt; {
		case other.Failure != "" && current && l.isMandatory(other):
			w.breach(r.subject, "%s started, though %s failed in a mandatory group", cluster, name)
		case other.Failure != "" && current && l.perGroup:
			failures[other.Group.GroupIndex]++
		case other.Failure != "" && current:
			failures[0]++
		case other.Failure != "":
		case other.healthy && (!current || l.soak == 0 || !started.Since.Before(other.healthySince.Add(l.soak))):
			canaryPassed = canaryPassed || current && l.isMandatory(other)
		case other.Group != started.Group && (l.perGroup || l.isMandatory(other)):
			w.breach(r.subject, "%s started while %s, of another group, was in flight", cluster, name)
		default:
			inFlight++
		}
	}
	if inFlight > l.concurrency {
		w.breach(r.subject, "%s made %d clusters in flight, where the strategy allows %d", cluster, inFlight, l.concurrency)
	}
	for _, failed := range failures {
		if failed > l.budget {
			w.breach(r.subject, "%s started after %d failed, where the budget is %d", cluster, failed, l.budget)
		}
	}
	if len(l.mandatory) > 0 && !l.isMandatory(started) && !canaryPassed {
		w.breach(r.subject, "%s started before a mandatory group had passed", cluster)
	}
}
