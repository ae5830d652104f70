package manifest

import (
	"encoding/json"
	"errors"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	strictjson "sigs.k8s.io/json"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// RevisionAnnotation is the Deployment controller's count of its rollouts.
const RevisionAnnotation = "deployment.kubernetes.io/revision"

// bare returns a manifest with an object's spec, under the release's names. No admission policy guards a stored
// manifest, so it must not choose what is written where.
func (v *View[P]) bare(from P) P {
	manifest := v.New()
	manifest.GetObjectKind().SetGroupVersionKind(v.GroupVersionKind())
	manifest.SetNamespace(v.Release.Namespace)
	manifest.SetName(v.Release.Spec.WorkloadRef.Name)
	v.SetSpec(manifest, clone(from))
	return manifest
}

// tidy is bare, with the labels and annotations too. A manifest exported from a cluster carries some that belong to
// the controllers there.
func (v *View[P]) tidy(from P) P {
	manifest := v.bare(from)
	manifest.SetLabels(Merged(from.GetLabels(), nil, v1alpha1.HeldByLabel))
	manifest.SetAnnotations(Merged(from.GetAnnotations(), nil, RevisionAnnotation, appsv1.DeprecatedTemplateGeneration))
	return manifest
}

// decodeDesired reads spec.workload. Its errors are for the user.
func (v *View[P]) decodeDesired() (P, error) {
	manifest, ref := v.New(), v.Release.Spec.WorkloadRef
	unknown, err := strictjson.UnmarshalStrict(v.Release.Spec.Workload.Raw, manifest)
	named := manifest.GetName() == ref.Name && (manifest.GetNamespace() == "" || manifest.GetNamespace() == ref.Namespace)
	switch {
	case ref.Namespace != v.Release.Namespace:
		return manifest, errors.New("spec.workloadRef.namespace: must be the BatchRelease's own namespace")
	case err != nil:
		return manifest, fmt.Errorf("spec.workload: %w", err)
	case manifest.GetObjectKind().GroupVersionKind() != v.GroupVersionKind() || !named:
		return manifest, fmt.Errorf("spec.workload: must be the manifest of %s, which spec.workloadRef names", ref)
	case len(unknown) > 0:
		return manifest, fmt.Errorf("spec.workload: %w", unknown[0])
	}
	if err := v.Check(manifest); err != nil {
		return manifest, fmt.Errorf("spec.workload.%w", err)
	}
	if size := v.Release.Spec.RolloutPlan.TargetSize; size != nil {
		*v.Fields(manifest).Replicas = size
		if v.Known.Autoscaled {
			return manifest, errors.New("spec.rolloutPlan.targetSize: a HorizontalPodAutoscaler owns this workload's size; remove one of the two")
		}
	}
	return v.tidy(manifest), nil
}

func (v *View[P]) decodeStable() (P, error) {
	stable := v.New()
	if err := json.Unmarshal(v.Release.Status.Stable.Workload.Raw, stable); err != nil {
		return stable, fmt.Errorf("reading status.stable.workload: %w", err)
	}
	return v.tidy(stable), nil
}
