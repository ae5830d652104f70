package e2e_test

import (
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// backup is what the hub holds of one app. Like a backup tool's, its parts are read one after another.
type backup struct {
	rollout   *v1alpha1.FleetRollout
	revisions v1alpha1.FleetRevisionList
	works     workv1.ManifestWorkList
	reports   v1alpha1.ClusterRolloutStatusList
}

func (a *app) backUp() *backup {
	GinkgoHelper()
	b := &backup{rollout: a.rollout.now()}
	for _, list := range []client.ObjectList{&b.revisions, &b.works, &b.reports} {
		Expect(fleet.Hub.List(ctx, list, client.MatchingLabels(a.reference().Labels()))).To(Succeed())
	}
	return b
}

// restore needs the hub controller to be stopped.
func (a *app) restore(b *backup) {
	GinkgoHelper()
	Expect(watcher.Restoring(ctx, func() {
		for _, revision := range a.backUp().revisions.Items {
			if !slices.ContainsFunc(b.revisions.Items, func(old v1alpha1.FleetRevision) bool { return old.Name == revision.Name }) {
				Expect(fleet.Hub.Delete(ctx, &revision)).To(Succeed())
			}
		}
		for _, work := range b.works.Items {
			a.work(work.Namespace).edit(fleet.Hub, func(w *workv1.ManifestWork) { w.Spec, w.Annotations = work.Spec, work.Annotations })
		}
		for _, report := range b.reports.Items {
			err := a.report(report.Namespace).tryEdit(fleet.Hub, func(r *v1alpha1.ClusterRolloutStatus) { r.Status = report.Status })
			Expect(client.IgnoreNotFound(err)).To(Succeed())
		}
		a.rollout.edit(fleet.Hub, func(r *v1alpha1.FleetRollout) { r.Spec, r.Annotations = b.rollout.Spec, b.rollout.Annotations })
		restored := a.rollout.now()
		restored.Status = b.rollout.Status
		Expect(fleet.Hub.Status().Update(ctx, restored)).To(Succeed())
	})).To(Succeed())
}
