package view

import (
	"fmt"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// optIn returns the commands that show what re-creating a workload costs, and allow it, if a cluster has failed for want of that.
// It returns none once it is allowed, since a retry then helps.
func optIn(rollout *v1alpha1.FleetRollout) []string {
	spec, workload := &rollout.Spec, refusedWorkload(&rollout.Status)
	if workload == "" {
		return nil
	}
	var paths []string
	named := false
	for i, release := range spec.Releases {
		if release.WorkloadRef.Name != workload {
			continue
		}
		named = true
		if release.OnImmutableChange != v1alpha1.ImmutableChangeRecreate {
			paths = append(paths, fmt.Sprint("releases/", i))
		}
	}
	if defaults := spec.ReleaseDefaults; !named && defaults != nil && defaults.OnImmutableChange != v1alpha1.ImmutableChangeRecreate {
		paths = append(paths, "releaseDefaults")
	}
	if len(paths) == 0 {
		return nil
	}
	const patch = `kubectl patch fleetrollout %s -n %s --type json -p '[{"op":"add","path":"/spec/%s/onImmutableChange","value":"Recreate"}]'`
	next := append([]string{"fleetwave plan -f FILE -n " + rollout.Namespace}, asAuthor(rollout)...)
	for _, path := range paths {
		next = append(next, fmt.Sprintf(patch, rollout.Name, rollout.Namespace, path))
	}
	return next
}

// refusedWorkload names one whose release has failed for an immutable field, or returns "".
func refusedWorkload(status *v1alpha1.FleetRolloutStatus) string {
	for _, c := range status.Clusters {
		if c.Reason == v1alpha1.ClusterImmutableField {
			return c.Release
		}
	}
	if failed := status.FailedAttempt; failed != nil && status.RollbackCause != "" {
		for _, c := range failed.Clusters {
			if c.Reason == v1alpha1.ClusterImmutableField {
				return c.Release
			}
		}
	}
	return ""
}
