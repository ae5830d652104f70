package revision

import (
	"bytes"
	"fmt"
	"slices"

	jsonpatch "github.com/evanphx/json-patch/v5"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/render"
	"github.com/fleetwave/fleetwave/hub/internal/source/bundle"
)

// SpecHash identifies the content of a rollout with references, as far as its spec tells. It is stored, so it must never change.
func SpecHash(rollout *v1alpha1.FleetRollout) (string, error) {
	spec := rollout.Spec
	if spec.ReleaseDefaults != nil {
		// Every workload is released then, so an entry adds nothing to the content but its size.
		spec.Releases = slices.DeleteFunc(slices.Clone(spec.Releases), func(r v1alpha1.Release) bool { return r.RolloutPlan.TargetSize == nil })
	}
	return contentHash(&spec)
}

// DropNullValues does to a chart's values what kubectl apply does, and reports whether they had a null. To Helm, a null removes a default.
func DropNullValues(spec *v1alpha1.FleetRolloutSpec) (dropped bool, err error) {
	var all []*apiextensionsv1.JSON
	if spec.Source != nil && spec.Source.Helm != nil {
		all = append(all, spec.Source.Helm.Values)
	}
	for _, override := range spec.Overrides {
		all = append(all, override.HelmValues)
	}
	for _, values := range all {
		if values == nil {
			continue
		}
		raw, err := jsonpatch.MergePatch([]byte("{}"), values.Raw)
		if err != nil {
			return false, fmt.Errorf("reading the chart's values: %w", err)
		}
		// It only takes away, and each null that it takes leaves the word once less.
		dropped = dropped || bytes.Count(raw, []byte("null")) < bytes.Count(values.Raw, []byte("null"))
		values.Raw = raw
	}
	return dropped, nil
}

// hashedReferences is what of a spec's references is content.
type hashedReferences struct {
	Source        *v1alpha1.Source             `json:"source,omitempty"`
	ManifestsFrom []v1alpha1.ManifestReference `json:"manifestsFrom,omitempty"`
	ReleasesAll   bool                         `json:"releasesAll,omitempty"`
	TargetSize    *int32                       `json:"targetSize,omitempty"`
}

func referencesOf(spec *v1alpha1.FleetRolloutSpec) hashedReferences {
	references := hashedReferences{ManifestsFrom: spec.ManifestsFrom}
	if spec.Source != nil {
		references.Source = &v1alpha1.Source{Helm: spec.Source.Helm.DeepCopy(), OCI: spec.Source.OCI}
		if helm := references.Source.Helm; helm != nil {
			helm.GeneratedValues = ""
		}
	}
	if defaults := spec.ReleaseDefaults; defaults != nil {
		references.ReleasesAll = true
		references.TargetSize = defaults.RolloutPlan.TargetSize
	}
	return references
}

// Resolved returns the FleetRevision of a rollout whose references gave a bundle, and its content. It has no number yet.
func Resolved(rollout *v1alpha1.FleetRollout, b *bundle.Bundle) (*v1alpha1.FleetRevision, *render.Content, error) {
	spec := rollout.Spec.DeepCopy()
	revision := named(rollout, b.Hash, spec)
	revision.Spec.References = &v1alpha1.RevisionReferences{
		SpecHash: b.SpecHash, Source: referencesOf(spec).Source, Digest: b.Digest, ManifestsFrom: spec.ManifestsFrom,
		ReleaseDefaults: spec.ReleaseDefaults,
	}
	content, err := Parse(revision, b)
	if err != nil {
		return nil, nil, err
	}
	revision.Spec.Releases = content.Releases()
	return revision, content, nil
}

// Parse returns the content of any revision. The bundle is nil if it has no references, or if theirs could not be read.
func Parse(revision *v1alpha1.FleetRevision, b *bundle.Bundle) (*render.Content, error) {
	if b == nil {
		return render.Parse(revision)
	}
	built, err := b.Built()
	if err != nil {
		return nil, err
	}
	return render.ParseBuilt(revision, built)
}

// Claims returns what a revision wants in any cluster, even if it is not valid. The bundle is as for Parse.
func Claims(spec *v1alpha1.FleetRevisionSpec, b *bundle.Bundle) render.Claims {
	if b != nil {
		if built, err := b.Built(); err == nil {
			return render.ClaimsOfBuilt(spec, built)
		}
	}
	return render.ClaimsOf(spec.ManifestWorkTemplate, spec.TargetNamespace)
}
