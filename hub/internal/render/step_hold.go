package render

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// HelmHookAnnotation lists the events at which Helm would create an object.
const HelmHookAnnotation = "helm.sh/hook"

const rbacGroup = "rbac.authorization.k8s.io"

var supportKinds = sets.New(
	namespaceKind, crdKind, configMapKind, secretKind, accountKind, claimKind,
	schema.GroupKind{Group: rbacGroup, Kind: "Role"}, schema.GroupKind{Group: rbacGroup, Kind: "RoleBinding"},
	schema.GroupKind{Group: rbacGroup, Kind: "ClusterRole"}, schema.GroupKind{Group: rbacGroup, Kind: "ClusterRoleBinding"},
	schema.GroupKind{Group: "scheduling.k8s.io", Kind: "PriorityClass"},
)

// supports reports whether an object is of a kind that a Job's pod may need, and that starts nothing by itself.
func (o object) supports() bool { return supportKinds.Has(o.GroupKind) }

// keepTheRest cuts a rendering down to what goes before the pods, and takes everything else from the work as it stands.
func (s *stepping) keepTheRest(r *Rendering, in Input) error {
	rest, err := AsSent(s.previous)
	if err != nil {
		return err
	}
	if in.Paused || in.supersedesRelease(rest) {
		if err := rest.Pause(); err != nil {
			return err
		}
	}
	early := sequence(slices.DeleteFunc(r.objects, func(o object) bool {
		_, inUse := in.Stable.find(o.key)
		isNew := !inUse || s.Course.Pre == v1alpha1.PreInstall
		return !s.due.has(o.key) && (o.timed() || !o.supports() || !isNew)
	}))
	rest.objects = slices.DeleteFunc(rest.objects, func(o object) bool { return early.has(o.key) || slices.Contains(r.withdrawn, o.key) })
	isEarly := func(config workv1.ManifestConfigOption) bool {
		return slices.ContainsFunc(early, func(o object) bool { return o.identifier() == config.ResourceIdentifier })
	}
	r.objects = slices.Concat(early, rest.objects)
	r.configs = slices.Concat(
		slices.DeleteFunc(r.configs, func(config workv1.ManifestConfigOption) bool { return !isEarly(config) }),
		slices.DeleteFunc(slices.Clone(rest.configs), isEarly))
	r.Progress.Leading = len(early)
	r.Bridges.IDs = ""
	if in.Handover != nil {
		r.Bridges.IDs = in.Handover.Bridged
	}
	return nil
}

// supersedesRelease reports whether a work may still be adding pods of a revision that the cluster is leaving. A rollback is let go on.
func (in Input) supersedesRelease(sent *Rendering) bool {
	return in.Handover != nil && in.Handover.Previous != in.Stable && !slices.ContainsFunc(sent.objects, func(o object) bool {
		return o.isFleetRelease() && o.text("metadata", "annotations", v1alpha1.RollbackAnnotation) != ""
	})
}

// holdNewWorkloads leaves out each workload that the cluster has not been sent, until the Jobs that it comes after have
// succeeded. OCM would create it at full size. Its release is sent, which holds the pods if the workload is there already.
func (s *stepping) holdNewWorkloads(r *Rendering, in Input) {
	in.Haste = Unhurried
	releases := in.releases()
	for i, release := range releases {
		workload := keyOf(release.WorkloadRef)
		if s.sent.has(workload) || !sequence(r.objects).has(workload) {
			continue
		}
		for _, k := range jobsBefore(releases, i) {
			job, found := in.Revision.find(k)
			if !found || lists(s.Succeeded, k) || job.mayNeedThePods() {
				continue
			}
			r.configure(job, awaitCompletion)
			r.objects = slices.DeleteFunc(r.objects, func(o object) bool { return o.key == workload })
			r.Progress.Awaited = k.String()
		}
	}
}

// mayNeedThePods is true of a Job that its chart never runs before an install. It may wait for the chart's own database.
func (o object) mayNeedThePods() bool {
	events := o.text("metadata", "annotations", HelmHookAnnotation)
	return events != "" && !strings.Contains(events, string(v1alpha1.PreInstall))
}

// jobsBefore returns the Jobs that a release waits for, itself or through other releases.
func jobsBefore(releases []v1alpha1.Release, i int) (jobs []key) {
	namespace := releases[i].WorkloadRef.Namespace
	reached := []int{i}
	for next := 0; next < len(reached); next++ {
		for _, p := range releases[reached[next]].After {
			other := releaseOf(releases, namespace, p)
			if other < 0 {
				jobs = append(jobs, key{GroupKind: jobKind, namespace: namespace, name: p.Name})
			} else if !slices.Contains(reached, other) {
				reached = append(reached, other)
			}
		}
	}
	return jobs
}
