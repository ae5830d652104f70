// Package diff shows how two specs of a rollout differ, object by object, and never shows a Secret's value.
package diff

import (
	"errors"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/yaml"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

const (
	hidden  = "(hidden)"
	changed = "(hidden, changed)"
)

// Revisions compares their content.
func Revisions(from, to v1alpha1.FleetRevisionSpec) (string, error) {
	content := func(revision v1alpha1.FleetRevisionSpec) v1alpha1.FleetRolloutSpec {
		spec := v1alpha1.FleetRolloutSpec{
			ManifestWorkTemplate: revision.ManifestWorkTemplate,
			TargetNamespace:      revision.TargetNamespace,
			Overrides:            revision.Overrides,
		}
		for _, r := range revision.Releases {
			plan := v1alpha1.RolloutPlan{TargetSize: r.RolloutPlan.TargetSize}
			spec.Releases = append(spec.Releases, v1alpha1.Release{WorkloadRef: r.WorkloadRef, RolloutPlan: plan})
		}
		return spec
	}
	return Specs(content(from), content(to))
}

// Specs returns a unified diff, or "" if there is no difference.
func Specs(from, to v1alpha1.FleetRolloutSpec) (string, error) {
	before, after := from.DeepCopy(), to.DeepCopy()
	old, err := takeManifests(before)
	if err != nil {
		return "", err
	}
	now, err := takeManifests(after)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	for _, name := range sets.List(sets.KeySet(old).Union(sets.KeySet(now))) {
		a, b := old[name], now[name]
		if strings.HasPrefix(name, "Secret/") {
			a = withoutValues(old[name], old[name])
			b = withoutValues(now[name], old[name])
		}
		err = errors.Join(err, compare(&out, name, a, b))
	}
	hidePatches(after.Overrides, from.Overrides)
	hidePatches(before.Overrides, from.Overrides)
	err = errors.Join(err, compare(&out, "spec", before, after))
	return out.String(), err
}

func compare[T any](out *strings.Builder, name string, from, to *T) (err error) {
	var texts [2][]byte
	for i, side := range []*T{from, to} {
		if side != nil && err == nil {
			texts[i], err = yaml.Marshal(side)
		}
	}
	out.WriteString(udiff.Unified(name, name, string(texts[0]), string(texts[1])))
	return err
}

// takeManifests moves a spec's manifests into a map, by kind, namespace and name.
func takeManifests(spec *v1alpha1.FleetRolloutSpec) (map[string]*unstructured.Unstructured, error) {
	objects := map[string]*unstructured.Unstructured{}
	for _, manifest := range spec.ManifestWorkTemplate.Workload.Manifests {
		object := &unstructured.Unstructured{}
		if err := object.UnmarshalJSON(manifest.Raw); err != nil {
			// The error would quote the manifest.
			return nil, errors.New("a manifest is not a Kubernetes object")
		}
		name := path.Join(object.GetKind(), object.GetNamespace(), object.GetName())
		if objects[name] != nil {
			name += " " + object.GetAPIVersion()
		}
		objects[name] = object
	}
	spec.ManifestWorkTemplate.Workload.Manifests = nil
	return objects, nil
}

// withoutValues says of each value only whether an earlier Secret had another.
func withoutValues(secret, earlier *unstructured.Unstructured) *unstructured.Unstructured {
	if secret == nil {
		return nil
	}
	masked := secret.DeepCopy()
	unstructured.RemoveNestedField(masked.Object, "metadata", "annotations", corev1.LastAppliedConfigAnnotation)
	for _, part := range []string{"data", "stringData"} {
		values, isMap := masked.Object[part].(map[string]any)
		if !isMap {
			delete(masked.Object, part)
		}
		for _, key := range slices.Collect(maps.Keys(values)) {
			mask := hidden
			if earlier != nil {
				if old, found, _ := unstructured.NestedFieldNoCopy(earlier.Object, part, key); found && !reflect.DeepEqual(old, values[key]) {
					mask = changed
				}
			}
			values[key] = mask
		}
	}
	return masked
}

func hidePatches(overrides, earlier []v1alpha1.Override) {
	for _, override := range overrides {
		for i, step := range override.Patch {
			if override.Target.Kind != "Secret" || step.Value == nil {
				continue
			}
			mask := changed
			if slices.ContainsFunc(earlier, func(o v1alpha1.Override) bool {
				return o.Target == override.Target && reflect.DeepEqual(o.ClusterSelector, override.ClusterSelector) &&
					slices.ContainsFunc(o.Patch, func(old v1alpha1.PatchOperation) bool { return reflect.DeepEqual(old, step) })
			}) {
				mask = hidden
			}
			override.Patch[i].Value = &apiextensionsv1.JSON{Raw: []byte(`"` + mask + `"`)}
		}
	}
}
