package view

import (
	"fmt"
	"slices"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// optIn returns the commands that show what re-creating a workload costs, and allow it, if a cluster has failed for want of that.
// It returns none once it is allowed, since a retry then helps.
func optIn(rollout *v1alpha1.FleetRollout) []string {
	clusters, spec := rollout.Status.Clusters, &rollout.Spec
	at := slices.IndexFunc(clusters, func(c v1alpha1.ClusterDetail) bool { return c.Reason == v1alpha1.ClusterImmutableField })
	if at < 0 {
		return nil
	}
	var paths []string
	named := false
	for i, release := range spec.Releases {
		if release.WorkloadRef.Name != clusters[at].Release {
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
	next := []string{"fleetwave plan -f FILE -n " + rollout.Namespace}
	for _, path := range paths {
		next = append(next, fmt.Sprintf(patch, rollout.Name, rollout.Namespace, path))
	}
	return next
}
