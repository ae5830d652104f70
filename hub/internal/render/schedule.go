package render

import (
	"slices"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// JobRun says when one Job of the template runs. Its JSON is part of the CLI's output.
type JobRun struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	// When is "" for a Job that is sent with the rest of its revision. Before lists the releases that wait for such a one.
	When   v1alpha1.Moment              `json:"when,omitempty"`
	Before []v1alpha1.WorkloadReference `json:"before,omitempty"`
	// Unchanged is true of such a Job if the completed revision has it too, so that it does not run again where that one runs.
	Unchanged bool `json:"unchanged,omitempty"`
}

// Schedule lists the runs of each moment in their order, and then the other Jobs. completed is the revision that the fleet
// last completed, or nil. Overrides are left out of account.
func (c *Content) Schedule(completed *Content) ([]JobRun, error) {
	var runs []JobRun
	for _, moment := range v1alpha1.Moments() {
		for _, job := range c.sequenceAt(moment).jobs() {
			runs = append(runs, JobRun{Namespace: job.namespace, Name: job.name, When: moment})
		}
	}
	delivered, err := c.Deliver("")
	if err == nil && completed != nil {
		completed, err = completed.Deliver("")
	}
	if err != nil {
		return nil, err
	}
	for _, job := range delivered.objects {
		if !job.isJob() || job.timed() || job.original() == "" {
			continue
		}
		run := JobRun{Namespace: job.namespace, Name: job.original()}
		_, run.Unchanged = completed.find(job.key)
		for i, release := range c.spec.Releases {
			if slices.Contains(jobsBefore(c.spec.Releases, i), job.written()) {
				run.Before = append(run.Before, release.WorkloadRef)
			}
		}
		runs = append(runs, run)
	}
	return runs, nil
}
