// Package revision identifies the content of a FleetRollout, and stores it as a FleetRevision.
package revision

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/render"
)

// Of returns the FleetRevision for the present content of a rollout with no references. It has no number yet.
func Of(rollout *v1alpha1.FleetRollout) (*v1alpha1.FleetRevision, error) {
	if rollout.Spec.HasReferences() {
		return nil, errors.New("spec.source and spec.manifestsFrom have not been resolved")
	}
	spec := rollout.Spec.DeepCopy()
	releases, err := render.Releases(spec)
	if err != nil {
		return nil, err
	}
	spec.Releases = releases
	hash, err := contentHash(spec)
	if err != nil {
		return nil, err
	}
	return named(rollout, hash, spec), nil
}

// named takes a copy of the rollout's spec, and keeps it.
func named(rollout *v1alpha1.FleetRollout, hash string, spec *v1alpha1.FleetRolloutSpec) *v1alpha1.FleetRevision {
	spec.ManifestWorkTemplate.DeleteOption = nil
	return &v1alpha1.FleetRevision{
		ObjectMeta: metav1.ObjectMeta{
			Namespace:       rollout.Namespace,
			Name:            Name(rollout.Name, hash),
			Labels:          rollout.Reference().Labels(),
			OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(rollout, v1alpha1.GroupVersion.WithKind("FleetRollout"))},
		},
		Spec: v1alpha1.FleetRevisionSpec{
			ManifestWorkTemplate: spec.ManifestWorkTemplate,
			TargetNamespace:      spec.TargetNamespace,
			Overrides:            spec.Overrides,
			Releases:             spec.Releases,
		},
	}
}

// Name returns that of a rollout's revision with a hash.
func Name(rollout, hash string) string { return rollout + "-" + hash }

// Fingerprint is equal for two revisions that deliver the same. Unlike their names, it overlooks a null in a manifest.
func Fingerprint(revision *v1alpha1.FleetRevision) (string, error) {
	if revision.Spec.References != nil {
		return revision.Name, nil
	}
	content := revision.Spec.DeepCopy()
	if err := DropNulls(&content.ManifestWorkTemplate); err != nil {
		return "", err
	}
	return contentHash(&v1alpha1.FleetRolloutSpec{
		ManifestWorkTemplate: content.ManifestWorkTemplate,
		TargetNamespace:      content.TargetNamespace,
		Overrides:            content.Overrides,
		Releases:             content.Releases,
	})
}

// DropNulls does to the manifests what kubectl apply does, and other ways to write a rollout do not. Helm's output is full of them.
func DropNulls(template *workv1.ManifestWorkSpec) error {
	manifests := template.Workload.Manifests
	for i := range manifests {
		raw, err := jsonpatch.MergePatch([]byte("{}"), manifests[i].Raw)
		if err != nil {
			return fmt.Errorf("spec.manifestWorkTemplate.workload.manifests[%d]: %w", i, err)
		}
		manifests[i].Raw = raw
	}
	return nil
}

// contentHash must give the same result in every later build, or an upgrade would start an attempt on every fleet. So
// it hashes values and not Go's encoding of them: keys are sorted, and outside the manifests an empty value is the
// same as none, which covers a field that a newer OCM library adds.
func contentHash(spec *v1alpha1.FleetRolloutSpec) (string, error) {
	manifests, err := values(spec.ManifestWorkTemplate.Workload.Manifests)
	if err != nil {
		return "", err
	}
	template := spec.ManifestWorkTemplate
	template.Workload = workv1.ManifestsTemplate{}
	template.DeleteOption = nil
	settings, err := values(template)
	if err != nil {
		return "", err
	}
	workloads := make([]string, len(spec.Releases))
	for i, release := range spec.Releases {
		ref := release.WorkloadRef
		workloads[i] = strings.Join([]string{ref.APIVersion, ref.Kind, ref.Namespace, ref.Name}, " ")
		if size := release.RolloutPlan.TargetSize; size != nil {
			workloads[i] += fmt.Sprint(" ", *size)
		}
	}
	slices.Sort(workloads)

	parts := map[string]any{"manifests": manifests, "settings": withoutEmpty(settings), "workloads": workloads}
	if spec.TargetNamespace != "" {
		parts["targetNamespace"] = spec.TargetNamespace
	}
	if len(spec.Overrides) > 0 {
		// In a patch, an empty value is not the same as none.
		parts["overrides"], err = values(spec.Overrides)
		if err != nil {
			return "", err
		}
	}
	if spec.HasReferences() {
		parts["references"], err = values(referencesOf(spec))
		if err != nil {
			return "", err
		}
	}
	content, err := json.Marshal(parts)
	sum := sha256.Sum256(content)
	return fmt.Sprintf("%x", sum[:6]), err
}

// values returns the JSON values of a Go value, with numbers as they were written.
func values[T any](in T) (out any, err error) {
	raw, err := json.Marshal(in)
	if err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	err = decoder.Decode(&out)
	return out, err
}

func withoutEmpty(value any) any {
	switch v := value.(type) {
	case map[string]any:
		for key := range v {
			v[key] = withoutEmpty(v[key])
			if v[key] == nil {
				delete(v, key)
			}
		}
		if len(v) > 0 {
			return v
		}
	case []any:
		for i := range v {
			v[i] = withoutEmpty(v[i])
		}
		if len(v) > 0 {
			return v
		}
	default:
		if v != "" && v != false && v != json.Number("0") {
			return v
		}
	}
	return nil
}
