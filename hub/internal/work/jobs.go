package work

import (
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fleet"
	"github.com/fleetwave/fleetwave/hub/internal/proof"
	"github.com/fleetwave/fleetwave/hub/internal/render"
)

// stepFor returns how much of its revision an order sends a cluster. The work is nil if the cluster has none.
func (c *composer) stepFor(order *fleet.Order, work *sent) render.Step {
	content := c.content(order.Record.Variant)
	if !content.HasSteps() {
		return render.Step{}
	}
	step := render.Step{FromOthers: order.Record.Ownership.FromOthers()}
	switch {
	case work == nil && c.inheritsApplication(&order.Record):
		step.Course = content.Begin(v1alpha1.PreUpgrade, v1alpha1.PostUpgrade, order.Record.Attempt.Number)
		return step
	case work == nil:
		step.Course = content.Begin(v1alpha1.PreInstall, v1alpha1.PostInstall, order.Record.Attempt.Number)
		return step
	}
	step.Course = work.state.Progress.Course
	step.Failed = work.state.Parts.Rerun
	advances := !order.Start && c.advances(order, work)
	switch {
	case order.Start:
		step.Course = c.courseAtStart(&order.Record, work, content)
	case advances:
		step.Course = content.Next(step.Course)
	case work.state.Progress.Awaited == "" && !work.unsettled() || !goesOn(order):
		return step
	}
	if order.Start || advances {
		// No Job that has failed by now is this step's own.
		step.Failed = render.JobsWith(render.ConditionFailed, work.Status)
	}
	step.Succeeded = render.JobsWith(render.ConditionHealthy, work.Status)
	return step
}

// goesOn reports whether a cluster may be sent more of its revision. Only a rollback can recover from a failure.
func goesOn(order *fleet.Order) bool {
	record := &order.Record
	return !order.Paused && !order.Remove && !record.Reverted && (record.Failure == "" || record.Rollback)
}

// advances reports whether a cluster is due the next step of its course.
func (c *composer) advances(order *fleet.Order, work *sent) bool {
	return work.state.Progress.Phase != render.Whole && goesOn(order) && work.evidenceWith(c.view.layout.reports[order.Cluster]).passed
}

// courseAtStart is for a cluster that has a work. Each of an install's two moments is owed until its Jobs have succeeded.
func (c *composer) courseAtStart(record *fleet.Record, work *sent, content *render.Content) render.Course {
	last := work.state.Progress.Course
	if record.Revision == work.state.Revision && record.Inputs == work.state.Inputs && !record.Rollback {
		return last
	}
	pre, post := v1alpha1.PreUpgrade, v1alpha1.PostUpgrade
	if c.goesBack(record) {
		pre, post = "", ""
	}
	neverInstalled := last == render.Course{} && record.Stable.Revision == "" && !c.inheritsApplication(record)
	if neverInstalled || last.Pre == v1alpha1.PreInstall && last.Phase == render.BeforePods {
		pre, post = v1alpha1.PreInstall, v1alpha1.PostInstall
	}
	if last.Post == v1alpha1.PostInstall && last.Phase != render.Whole {
		post = v1alpha1.PostInstall
	}
	return content.Begin(pre, post, record.Attempt.Number)
}

// goesBack is true of a rollback, and of an undo unless the cluster had yet to get as far as that revision.
func (c *composer) goesBack(record *fleet.Record) bool {
	if record.Rollback || !record.KeepsSecrets {
		return record.Rollback
	}
	to, from := c.view.revisions.stored[record.Revision], c.view.revisions.stored[record.Stable.Revision]
	return to == nil || from == nil || to.Spec.Revision <= from.Spec.Revision
}

// inSteps corrects the evidence of a work that has only part of its revision, which is never healthy.
func (w *sent) inSteps(e evidence) evidence {
	progress := w.state.Progress
	if !progress.Partial() {
		return e
	}
	verdict := e.cluster.Verdict
	switch {
	case progress.Phase == render.BeforePods && hasRules(w.Spec):
		verdict = proof.JudgeLeading(w.ManifestWork, progress.Leading)
		e.arrived = false
		if verdict.Outcome == proof.Pending {
			verdict.Message = "before the pods: " + verdict.Message
		}
	case progress.Phase == render.BeforePods:
		verdict = pending("ManifestWork " + w.Name + " has lost its conditionRules, so no Job can be judged")
		e.arrived = false
	case progress.Awaited != "":
		verdict = whileAwaiting(verdict, progress.Awaited)
		e.arrived = false
	case progress.Phase == render.AfterPods && verdict.Outcome == proof.Pending && verdict.Release == "":
		verdict.Message = "after the pods: " + verdict.Message
	}
	if verdict.Outcome == proof.Healthy {
		e.passed = !w.edited()
		verdict = pending("its next step is yet to be sent")
	}
	verdict.Partial = true
	verdict.Released = progress.Phase == render.AfterPods || progress.Phase == render.WithPods && e.passed
	e.cluster.Verdict = verdict
	return e
}

// whileAwaiting names the Job, where a release would only say that its workload does not exist.
func whileAwaiting(verdict proof.Verdict, job string) proof.Verdict {
	switch {
	case verdict.Outcome == proof.Failed && verdict.Release != "":
		why := "; its new workloads were waiting for " + job
		verdict.Message += why
		verdict.Cause += why
	case verdict.Outcome != proof.Failed && !verdict.NotApplied:
		return pending("waiting for " + job + " to succeed before its new workloads are sent")
	}
	return verdict
}
