package work_test

import (
	"encoding/json"
	"strings"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
	"github.com/fleetwave/fleetwave/hub/internal/render"
)

// This file reads works as a cluster would, and plays OCM's work agent and fleetwave-agent.

var claim = fixture.Object("PersistentVolumeClaim", "data", "")

func service(targetPort string) string {
	return fixture.Object("Service", "web", `spec: {ports: [{port: 80, targetPort: `+targetPort+`}]}`)
}

// released has a Service whose targetPort is named for the tag.
func released(tag string) *v1alpha1.FleetRollout {
	return fixture.Releasing(fixture.Deployment(tag), service(tag))
}

func (h *hub) metadata(manifest workv1.Manifest) (object metav1.PartialObjectMetadata) {
	h.Expect(json.Unmarshal(manifest.Raw, &object)).To(Succeed())
	return object
}

// sent returns the JSON of a cluster's last manifest of a kind, or "".
func (h *hub) sent(cluster, kind string) (raw string) {
	for _, manifest := range h.works[cluster].Spec.Workload.Manifests {
		if h.metadata(manifest).Kind == kind {
			raw = string(manifest.Raw)
		}
	}
	return raw
}

// on returns the clusters whose release is of an image.
func (h *hub) on(tag string) (clusters []string) {
	for name := range h.works {
		if strings.Contains(h.sent(name, "BatchRelease"), "web:"+tag) {
			clusters = append(clusters, name)
		}
	}
	return clusters
}

// apply reports that the work as it stands is applied, with every object healthy.
func (h *hub) apply(cluster string) {
	h.editWork(cluster, func(w *workv1.ManifestWork) {
		isTrue := func(conditionType string) metav1.Condition {
			return metav1.Condition{Type: conditionType, Status: metav1.ConditionTrue, ObservedGeneration: w.Generation}
		}
		w.Status = workv1.ManifestWorkStatus{Conditions: []metav1.Condition{isTrue(workv1.WorkApplied)}}
		for i, manifest := range w.Spec.Workload.Manifests {
			object := h.metadata(manifest)
			id := workv1.ResourceIdentifier{
				Group: object.GroupVersionKind().Group, Resource: render.Plural(object.Kind), Namespace: object.Namespace, Name: object.Name,
			}
			conditions := []metav1.Condition{isTrue(workv1.ManifestApplied)}
			config, _ := render.ConfigFor(id, w.Spec.ManifestConfigs)
			for _, rule := range config.ConditionRules {
				result := isTrue(rule.Condition)
				if rule.Condition == render.ConditionStuck || rule.Condition == render.ConditionFailed {
					result.Status = metav1.ConditionFalse
				}
				conditions = append(conditions, result)
			}
			w.Status.ResourceStatus.Manifests = append(w.Status.ResourceStatus.Manifests, workv1.ManifestCondition{
				Conditions: conditions,
				ResourceMeta: workv1.ManifestResourceMeta{
					Ordinal: int32(i), Group: id.Group, Kind: object.Kind, Resource: id.Resource, Namespace: id.Namespace, Name: id.Name,
				},
			})
		}
	})
}

// report is on the attempt that the cluster was sent.
func (h *hub) report(cluster string, outcome v1alpha1.ReleaseReport) {
	outcome.WorkloadRef = fixture.Web
	outcome.Attempt = new(h.record(cluster).Attempt)
	h.reports[cluster] = &v1alpha1.ClusterRolloutStatus{
		ObjectMeta: metav1.ObjectMeta{Namespace: cluster, Name: h.works[cluster].Name, ResourceVersion: h.nextVersion()},
		Status: v1alpha1.ClusterReport{
			Attempt: outcome.Attempt, Phase: outcome.Phase, Releases: []v1alpha1.ReleaseReport{outcome}, Features: h.agents.Features[cluster],
		},
	}
}

// succeed lets each cluster in turn succeed with what it was sent, and the hub come to rest.
func (h *hub) succeed(clusters ...string) {
	for _, cluster := range clusters {
		h.apply(cluster)
		h.report(cluster, v1alpha1.ReleaseReport{Phase: v1alpha1.ReportSucceeded})
		h.settle()
	}
}

// fail has a cluster's release fail and revert. The hub has yet to hear of it.
func (h *hub) fail(cluster string) {
	outcome := v1alpha1.ReleaseReport{Phase: v1alpha1.ReportFailed, Message: "not Ready"}
	outcome.RollingState = v1alpha1.RolloutFailed
	outcome.Failure = &v1alpha1.ReleaseFailure{
		Reason: v1alpha1.ReasonProgressDeadlineExceeded, Message: outcome.Message, Action: v1alpha1.FailureRevert,
	}
	h.report(cluster, outcome)
}
