package controller_test

import (
	"fmt"
	"strings"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/json"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/render"
)

// This file reads works as a cluster would, and plays OCM's work agent and fleetwave-agent.

func (h *hub) works() map[string]*workv1.ManifestWork {
	var list workv1.ManifestWorkList
	h.Expect(admin.List(h.ctx, &list, client.MatchingLabels(h.Labels()))).To(Succeed())
	works := map[string]*workv1.ManifestWork{}
	for i, work := range list.Items {
		works[strings.TrimPrefix(work.Namespace, h.cluster(""))] = &list.Items[i]
	}
	return works
}

// work is empty if the cluster has none.
func (h *hub) work(name string) *workv1.ManifestWork {
	work := &workv1.ManifestWork{}
	h.Expect(client.IgnoreNotFound(admin.Get(h.ctx, client.ObjectKey{Namespace: h.cluster(name), Name: h.WorkName()}, work))).To(Succeed())
	return work
}

// versions changes if any work is written, deleted or made anew.
func (h *hub) versions() map[string]string {
	versions := map[string]string{}
	for name, work := range h.works() {
		versions[name] = work.ResourceVersion
	}
	return versions
}

// objects returns the JSON of a work's manifests, by kind.
func (h *hub) objects(work *workv1.ManifestWork) map[string]string {
	objects := map[string]string{}
	for _, manifest := range work.Spec.Workload.Manifests {
		objects[h.metadata(manifest).Kind] = string(manifest.Raw)
	}
	return objects
}

func (h *hub) sent(name string) map[string]string { return h.objects(h.work(name)) }

func (h *hub) metadata(manifest workv1.Manifest) (object metav1.PartialObjectMetadata) {
	h.Expect(json.Unmarshal(manifest.Raw, &object)).To(Succeed())
	return object
}

// release is nil if the work has none.
func (h *hub) release(work *workv1.ManifestWork) (release *v1alpha1.BatchRelease) {
	if raw, found := h.objects(work)["BatchRelease"]; found {
		h.Expect(json.Unmarshal([]byte(raw), &release)).To(Succeed())
	}
	return release
}

// asksFor reports whether a work tells its cluster to run an image.
func (h *hub) asksFor(work *workv1.ManifestWork, tag string) bool {
	workload := h.objects(work)["Deployment"]
	if release := h.release(work); release != nil {
		workload = string(release.Spec.Workload.Raw)
	}
	return strings.Contains(workload, "web:"+tag)
}

// expectOn waits until just these clusters have been sent an image, and checks that no other follows.
func (h *hub) expectOn(tag string, names ...string) {
	h.t.Helper()
	clusters := func() (on []string) {
		for name, work := range h.works() {
			if h.asksFor(work, tag) {
				on = append(on, name)
			}
		}
		return on
	}
	h.Eventually(clusters).Should(ConsistOf(names))
	h.Consistently(clusters).Should(ConsistOf(names))
}

func (h *hub) await(tag, name string) {
	h.t.Helper()
	h.Eventually(func() bool { return h.asksFor(h.work(name), tag) }).Should(BeTrue(), "%s is never sent %s", name, tag)
}

// apply reports that the work as it stands is applied, with every object healthy.
func (h *hub) apply(name string) {
	h.t.Helper()
	h.Eventually(func() error {
		work := h.work(name)
		work.Status = workv1.ManifestWorkStatus{Conditions: []metav1.Condition{condition(workv1.WorkApplied, true, work.Generation)}}
		for i, manifest := range work.Spec.Workload.Manifests {
			object := h.metadata(manifest)
			resource, _ := meta.UnsafeGuessKindToResource(object.GroupVersionKind())
			id := workv1.ResourceIdentifier{Group: resource.Group, Resource: resource.Resource, Namespace: object.Namespace, Name: object.Name}
			conditions := []metav1.Condition{condition(workv1.ManifestApplied, true, work.Generation)}
			config, _ := render.ConfigFor(id, work.Spec.ManifestConfigs)
			for _, rule := range config.ConditionRules {
				isGood := rule.Condition != render.ConditionStuck && rule.Condition != render.ConditionFailed
				conditions = append(conditions, condition(rule.Condition, isGood, work.Generation))
			}
			work.Status.ResourceStatus.Manifests = append(work.Status.ResourceStatus.Manifests, workv1.ManifestCondition{
				Conditions: conditions,
				ResourceMeta: workv1.ManifestResourceMeta{
					Ordinal: int32(i), Group: id.Group, Version: resource.Version, Kind: object.Kind, Resource: id.Resource, Namespace: id.Namespace,
					Name: id.Name,
				},
			})
		}
		return admin.Status().Update(h.ctx, work)
	}).Should(Succeed())
}

// report is on the cluster's release, if it has one, and for the attempt that it was sent unless outcome names another.
func (h *hub) report(name string, outcome v1alpha1.ReleaseReport) {
	h.t.Helper()
	release := h.release(h.work(name))
	if release == nil {
		return
	}
	outcome.WorkloadRef = release.Spec.WorkloadRef
	if outcome.Attempt == nil {
		outcome.Attempt = &release.Spec.Fleet.Attempt
	}
	report := &v1alpha1.ClusterRolloutStatus{ObjectMeta: metav1.ObjectMeta{Namespace: h.cluster(name), Name: h.WorkName(), Labels: h.Labels()}}
	h.Expect(controllerutil.CreateOrUpdate(h.ctx, admin, report, func() error {
		report.Status = v1alpha1.ClusterReport{Attempt: outcome.Attempt, Phase: outcome.Phase, Releases: []v1alpha1.ReleaseReport{outcome}}
		return nil
	})).Error().NotTo(HaveOccurred())
}

// pass lets each cluster in turn receive an image and succeed with it.
func (h *hub) pass(tag string, names ...string) {
	h.t.Helper()
	for _, name := range names {
		h.await(tag, name)
		h.apply(name)
		h.report(name, v1alpha1.ReleaseReport{Phase: v1alpha1.ReportSucceeded})
	}
}

// fail lets a cluster receive an image, and fail its release.
func (h *hub) fail(tag, name string, action v1alpha1.ReleaseFailurePolicy) {
	h.t.Helper()
	h.await(tag, name)
	h.apply(name)
	outcome := v1alpha1.ReleaseReport{Phase: v1alpha1.ReportFailed, Message: fmt.Sprintf("batch 1 of 3: %s is not Ready", tag)}
	outcome.Failure = &v1alpha1.ReleaseFailure{Reason: v1alpha1.ReasonProgressDeadlineExceeded, Message: outcome.Message, Action: action}
	h.report(name, outcome)
}
