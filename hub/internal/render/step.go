package render

import (
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// Step says how much of a revision to send.
type Step struct {
	Course Course
	// Failed lists the Jobs to run again, and Succeeded those that a new workload need not wait for. JobsWith returns each.
	Failed, Succeeded string
	// FromOthers lists the objects that the cluster has from another rollout.
	FromOthers IDs
}

// HasSteps reports whether a Step can change how delivered content is rendered. The content may be nil.
func (c *Content) HasSteps() bool { return c != nil && (c.timed || len(c.jobs) > 0) }

// stepping is the work of one call of AtStep.
type stepping struct {
	Step
	rollout  v1alpha1.RolloutReference
	previous Work
	sent     sequence
	// due has the timed objects that the course has reached, as they are sent. running is the Job of this step, if it has one.
	due     sequence
	running key
}

// AtStep is Render for a cluster that is part of the way through its Jobs. previous is its work as it stands.
func AtStep(in Input, step Step, previous Work) (*Rendering, error) {
	reverts := in.Reverted && in.Stable.HasSteps()
	if !in.Revision.HasSteps() && !reverts {
		return Render(in)
	}
	sent, err := previous.objects()
	if err != nil {
		return nil, err
	}
	s := &stepping{Step: step, rollout: in.Rollout, previous: previous, sent: sent}
	in.Revision, err = s.content(in.Revision, step.Course)
	if err == nil && reverts {
		err = s.revert(&in)
	}
	if err != nil {
		return nil, err
	}
	r, err := Render(in)
	if err != nil {
		return nil, err
	}
	r.Progress.Course = step.Course
	s.watchJobs(r)
	if step.Course.Phase == BeforePods {
		return r, s.keepTheRest(r, in)
	}
	s.holdNewWorkloads(r, in)
	return r, nil
}

// revert gives the input a stable revision that runs no timed Job.
func (s *stepping) revert(in *Input) error {
	stable, err := s.content(in.Stable, Course{})
	if in.Handover != nil && in.Handover.Previous == in.Stable {
		in.Handover = new(*in.Handover)
		in.Handover.Previous = stable
	}
	in.Stable = stable
	return err
}

// content returns delivered content with just the timed objects that a course has reached, and each Job under the name of
// its latest run.
func (s *stepping) content(c *Content, course Course) (*Content, error) {
	d := c.clone()
	d.objects = nil
	d.jobs = maps.Clone(c.jobs)
	d.configs = slices.Clone(c.configs)
	pre, post := c.due(course)
	for _, o := range c.objects {
		switch {
		case o.isTimedJob():
			// The course sees to its place, so no release waits for it.
			delete(d.jobs, o.written())
		case o.isJob() && o.original() != "":
			job, err := s.latestRun(o)
			if err != nil {
				return nil, err
			}
			d.jobs[o.written()] = job.name
			d.addJob(o, job)
		case !o.timed():
			d.objects = append(d.objects, o)
		case pre.has(o.key), post.has(o.key):
			s.due = append(s.due, o)
			d.objects = append(d.objects, o)
		default:
			s.addOutOfTurn(d, o, course)
		}
	}
	if err := s.addTimedJobs(d, pre, course.Pre, course.Phase == BeforePods); err != nil {
		return nil, err
	}
	if err := s.addTimedJobs(d, post, course.Post, course.Phase == AfterPods); err != nil {
		return nil, err
	}
	d.reindex()
	return d, nil
}

// addOutOfTurn is for a timed object that is no Job, and whose moment this is not. One that the cluster has stays as it is:
// pods may use it, and it may hold a password that was made for the install. Going back to an earlier revision also brings
// back what that revision's pods may need.
func (s *stepping) addOutOfTurn(d *Content, o object, course Course) {
	goesBack := course.Pre == "" && !o.isFor(course.Post)
	present := s.sent.has(o.key) || s.FromOthers.Has(o.claimID())
	if !present && (!goesBack || !o.supports() && !o.isFor(v1alpha1.PreInstall, v1alpha1.PostInstall)) {
		return
	}
	d.objects = append(d.objects, o)
	if !goesBack || !o.isFor(v1alpha1.PreUpgrade, v1alpha1.PostUpgrade) {
		d.configs = slices.Insert(d.configs, 0, workv1.ManifestConfigOption{
			ResourceIdentifier: o.identifier(), UpdateStrategy: &workv1.UpdateStrategy{Type: workv1.UpdateStrategyTypeCreateOnly},
		})
	}
}

// addTimedJobs names each for its moment. An upgrade's are named for the rollout and the course too, so they run even if they
// have not changed, or the last owner of the application has run them.
func (s *stepping) addTimedJobs(d *Content, due sequence, moment v1alpha1.Moment, lastRuns bool) error {
	for _, o := range due.jobs() {
		identity := o.name + " " + string(moment)
		if moment == v1alpha1.PreUpgrade || moment == v1alpha1.PostUpgrade {
			identity += fmt.Sprintf(" %s/%s %d", s.rollout.Namespace, s.rollout.Name, s.Course.Since)
		}
		job, err := o.edited(func(content *unstructured.Unstructured) {
			nameForContent(content, o.original(), []byte(identity), maxJobName)
			annotate(content, v1alpha1.WhenAnnotation, string(moment))
		})
		if err == nil {
			job, err = s.latestRun(job)
		}
		if err != nil {
			return err
		}
		d.addJob(o, job)
		s.due = append(s.due, job)
		if lastRuns {
			s.running = job.key
		}
	}
	return nil
}

// watchJobs judges only the timed Job that runs. Those that have succeeded are ReadOnly, so that OCM would not make one
// again. The running Job's earlier runs are deleted, since one of them may not have ended.
func (s *stepping) watchJobs(r *Rendering) {
	for _, job := range s.due.jobs() {
		if job.key != s.running {
			r.configure(job, func(config *workv1.ManifestConfigOption) {
				config.UpdateStrategy = &workv1.UpdateStrategy{Type: workv1.UpdateStrategyTypeReadOnly}
				config.ConditionRules = nil
				config.FeedbackScrapeType = workv1.FeedbackPollType
			})
			continue
		}
		r.configure(job, awaitCompletion)
		for _, old := range s.sent {
			// One that is orphaned has to be kept, or nothing would ever delete it.
			if old.isTimedJob() && old.written() == job.written() && !Orphans(s.previous.Spec.DeleteOption, old.identifier()) {
				r.withdrawn = append(r.withdrawn, old.key)
			}
		}
	}
}

// configure changes the entry that Render has made for an object, which comes before any of the user's.
func (r *Rendering) configure(o object, change func(*workv1.ManifestConfigOption)) {
	isFor := func(config workv1.ManifestConfigOption) bool { return config.ResourceIdentifier == o.identifier() }
	if i := slices.IndexFunc(r.configs, isFor); i >= 0 && sequence(r.objects).has(o.key) {
		change(&r.configs[i])
	}
}
