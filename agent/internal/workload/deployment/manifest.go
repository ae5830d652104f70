package deployment

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	strictjson "sigs.k8s.io/json"

	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// restartAnnotation is how `kubectl rollout restart` works. It is no drift: undoing it would restart every pod again.
const restartAnnotation = "kubectl.kubernetes.io/restartedAt"

// decodeDesired reads spec.workload. Its errors are for the user.
func decodeDesired(release *v1alpha1.BatchRelease) (*appsv1.Deployment, error) {
	manifest := &appsv1.Deployment{}
	unknown, err := strictjson.UnmarshalStrict(release.Spec.Workload.Raw, manifest)
	switch ref := release.Spec.WorkloadRef; {
	case ref.Namespace != release.Namespace:
		return nil, errors.New("spec.workloadRef.namespace: must be the BatchRelease's own namespace")
	case err != nil:
		return nil, fmt.Errorf("spec.workload: %w", err)
	case manifest.GroupVersionKind() != deploymentKind || manifest.Name != ref.Name || manifest.Namespace != "" && manifest.Namespace != ref.Namespace:
		return nil, fmt.Errorf("spec.workload: must be the manifest of %s, which spec.workloadRef names", ref)
	case len(unknown) > 0:
		return nil, fmt.Errorf("spec.workload: %w", unknown[0])
	case manifest.Spec.Paused:
		return nil, errors.New("spec.workload.spec.paused: a paused Deployment cannot be released; use spec.rolloutPlan.paused")
	}
	// A manifest exported from a cluster carries keys that belong to the controllers there.
	delete(manifest.Annotations, revisionAnnotation)
	delete(manifest.Labels, v1alpha1.HeldByLabel)
	return &appsv1.Deployment{
		TypeMeta:   manifest.TypeMeta,
		ObjectMeta: metav1.ObjectMeta{Namespace: release.Namespace, Name: manifest.Name, Labels: manifest.Labels, Annotations: manifest.Annotations},
		Spec:       manifest.Spec,
	}, nil
}

func (c *control) decodeStable() (*appsv1.Deployment, error) {
	stable := &appsv1.Deployment{}
	if err := json.Unmarshal(c.release.Status.Stable.Workload.Raw, stable); err != nil {
		return nil, fmt.Errorf("reading status.stable.workload: %w", err)
	}
	return stable, nil
}

// refused tells the API server's verdict on a manifest from trouble in reaching it.
func refused(err error) bool {
	return apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) || apierrors.IsForbidden(err)
}

func (c *control) observeManifests(ctx context.Context) error {
	f := &c.facts
	_, f.Held = c.deployment.Labels[v1alpha1.HeldByLabel]

	if desired, err := decodeDesired(c.release); err != nil {
		f.Invalid = err.Error()
	} else if c.desired, err = c.withDefaults(ctx, desired); refused(err) {
		f.Invalid = "spec.workload: " + err.Error()
	} else if err != nil {
		return err
	}

	stored := c.release.Status.Stable
	if stored == nil {
		c.stable, stored = c.adopted(), &v1alpha1.StableWorkload{}
	} else {
		stable, err := c.decodeStable()
		if err != nil {
			return err
		}
		// A newer API server may have more defaults. One that now refuses the manifest must not stop a revert.
		if c.stable, err = c.withDefaults(ctx, stable); refused(err) {
			c.stable = c.withRestart(stable)
		} else if err != nil {
			return err
		}
	}

	var err error
	if f.Stable, err = c.describe(c.stable); err != nil {
		return err
	}
	written := c.deployment.DeepCopy()
	c.writeStableMetadata(written)
	f.Stable.Applied = f.Stable.Applied && maps.Equal(written.Labels, c.deployment.Labels) && maps.Equal(written.Annotations, c.deployment.Annotations)
	if c.desired == nil {
		return nil
	}
	if f.Desired, err = c.describe(c.desired); err != nil {
		return err
	}
	f.Desired.DroppedLabels = dropped(stored.DroppedLabels, c.stable.Labels, c.desired.Labels)
	f.Desired.DroppedAnnotations = dropped(stored.DroppedAnnotations, c.stable.Annotations, c.desired.Annotations)
	f.ChangesPods = !sameTemplate(c.desired.Spec.Template, c.stable.Spec.Template)
	return nil
}

// adopted returns what the Deployment runs, as a manifest. It claims no labels or annotations, and replicas only if
// the desired manifest does.
func (c *control) adopted() *appsv1.Deployment {
	running := &appsv1.Deployment{
		TypeMeta:   metav1.TypeMeta{APIVersion: deploymentKind.GroupVersion().String(), Kind: deploymentKind.Kind},
		ObjectMeta: metav1.ObjectMeta{Namespace: c.deployment.Namespace, Name: c.deployment.Name},
		Spec:       *c.deployment.Spec.DeepCopy(),
	}
	running.Spec.Paused = false
	if c.desired == nil || c.desired.Spec.Replicas == nil {
		running.Spec.Replicas = nil
	}
	if c.facts.Held && c.desired != nil {
		// A release that was removed by force left its own strategy behind.
		running.Spec.Strategy = c.desired.Spec.Strategy
	}
	return running
}

func (c *control) withRestart(manifest *appsv1.Deployment) *appsv1.Deployment {
	manifest = manifest.DeepCopy()
	template := &manifest.Spec.Template.ObjectMeta
	// The stamps are RFC 3339 times. A later one in the manifest asks for a restart, and is released like any change.
	if restarted := c.deployment.Spec.Template.Annotations[restartAnnotation]; restarted > template.Annotations[restartAnnotation] {
		metav1.SetMetaDataAnnotation(template, restartAnnotation, restarted)
	}
	return manifest
}

type dryRunKey struct {
	uid        types.UID
	generation int64
	manifest   string
}

// withDefaults returns the manifest as the API server would store it, which a dry run finds out. Only then can it be
// compared with the Deployment and its ReplicaSets.
func (c *control) withDefaults(ctx context.Context, manifest *appsv1.Deployment) (*appsv1.Deployment, error) {
	manifest = c.withRestart(manifest)
	raw, err := json.Marshal(manifest)
	if err != nil {
		return nil, err
	}
	key := dryRunKey{uid: c.deployment.UID, manifest: digest(raw)}
	if !c.facts.Held {
		// A change may be an admission webhook's new default, which is no drift.
		key.generation = c.deployment.Generation
	}
	if known, ok := c.dryRuns.Get(key); ok {
		return known.(*appsv1.Deployment), nil
	}

	trial := c.deployment.DeepCopy()
	trial.Labels, trial.Annotations = merged(trial.Labels, manifest.Labels, nil), merged(trial.Annotations, manifest.Annotations, nil)
	trial.Spec = *manifest.Spec.DeepCopy()
	if trial.Spec.Replicas == nil {
		trial.Spec.Replicas = c.deployment.Spec.Replicas
	}
	// With no resourceVersion the update is unconditional, so the native controller's status writes cannot fail it.
	trial.ResourceVersion = ""
	if err := c.client.Update(ctx, trial, client.DryRunAll); err != nil {
		return nil, err
	}
	trial.Spec.Replicas = manifest.Spec.Replicas
	manifest.Spec = trial.Spec
	c.dryRuns.Add(key, manifest)
	return manifest, nil
}

// specOf returns the spec that applying a manifest gives the Deployment.
func (c *control) specOf(manifest *appsv1.Deployment) appsv1.DeploymentSpec {
	spec := *manifest.Spec.DeepCopy()
	if spec.Replicas == nil || c.autoscaled {
		spec.Replicas = ptr.To(*c.deployment.Spec.Replicas)
	}
	return spec
}

func (c *control) describe(manifest *appsv1.Deployment) (workload.Manifest, error) {
	raw, err := json.Marshal(manifest)
	if err != nil {
		return workload.Manifest{}, err
	}
	spec := c.specOf(manifest)
	pace, err := paceOf(spec.Strategy, *c.deployment.Spec.Replicas)
	return workload.Manifest{
		Raw:     runtime.RawExtension{Raw: raw},
		Applied: !c.facts.Held && equality.Semantic.DeepEqual(spec, c.deployment.Spec),
		Size:    *spec.Replicas,
		Pace:    pace,
	}, err
}

// paceOf rounds as the native controller does: a surge up, and what may be unavailable down.
func paceOf(strategy appsv1.DeploymentStrategy, size int32) (workload.Pace, error) {
	if strategy.Type == appsv1.RecreateDeploymentStrategyType {
		return workload.Pace{Strategy: v1alpha1.Recreate}, nil
	}
	surge, err := intstr.GetScaledValueFromIntOrPercent(strategy.RollingUpdate.MaxSurge, int(max(1, size)), true)
	if err != nil || surge > 0 {
		return workload.Pace{Strategy: v1alpha1.IncreaseFirst, Step: int32(min(surge, int(max(1, size))))}, err
	}
	unavailable, err := intstr.GetScaledValueFromIntOrPercent(strategy.RollingUpdate.MaxUnavailable, int(size), false)
	return workload.Pace{Strategy: v1alpha1.DecreaseFirst, Step: int32(max(1, min(unavailable, int(size))))}, err
}

// writeStableMetadata leaves alone the labels and annotations that no manifest of this release has set.
func (c *control) writeStableMetadata(d *appsv1.Deployment) {
	stored := ptr.Deref(c.release.Status.Stable, v1alpha1.StableWorkload{})
	d.Labels = merged(d.Labels, c.stable.Labels, stored.DroppedLabels)
	d.Annotations = merged(d.Annotations, c.stable.Annotations, stored.DroppedAnnotations)
}

func merged(live, wanted map[string]string, dropped []string) map[string]string {
	result := map[string]string{}
	maps.Copy(result, live)
	maps.Copy(result, wanted)
	for _, key := range dropped {
		delete(result, key)
	}
	return result
}

func dropped(earlier []string, before, after map[string]string) []string {
	return sets.List(sets.KeySet(before).Insert(earlier...).Difference(sets.KeySet(after)))
}

func sameTemplate(a, b corev1.PodTemplateSpec) bool {
	return equality.Semantic.DeepEqual(withoutHash(a), withoutHash(b))
}

func withoutHash(template corev1.PodTemplateSpec) corev1.PodTemplateSpec {
	template.Labels = merged(template.Labels, nil, []string{appsv1.DefaultDeploymentUniqueLabelKey})
	return template
}
