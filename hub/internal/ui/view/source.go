package view

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/revision"
	"github.com/fleetwave/fleetwave/hub/internal/source"
	"github.com/fleetwave/fleetwave/hub/internal/source/resolve"
)

// Source is what a spec or a revision refers to, and what is known of that. It holds no value.
type Source struct {
	// Address is that of the chart or the artifact, and Version the chart's version or the artifact's tag.
	Address string `json:"address,omitempty"`
	Version string `json:"version,omitempty"`
	Digest  string `json:"digest,omitempty"`
	// Reads has the kind and name of each object in valuesFrom and manifestsFrom.
	Reads []string `json:"reads,omitempty"`

	State     v1alpha1.SourceState      `json:"state,omitempty"`
	Cause     string                    `json:"cause,omitempty"`
	Message   string                    `json:"message,omitempty"`
	Generated []v1alpha1.GeneratedField `json:"generated,omitempty"`
	Notes     []string                  `json:"notes,omitempty"`
}

// Referring says what some references name. It returns nil if there are none.
func Referring(from *v1alpha1.Source, manifests []v1alpha1.ManifestReference) *Source {
	s := &Source{}
	read := func(kind v1alpha1.ConfigKind, name string) {
		if object := string(kind) + " " + name; !slices.Contains(s.Reads, object) {
			s.Reads = append(s.Reads, object)
		}
	}
	switch {
	case from == nil && len(manifests) == 0:
		return nil
	case from == nil:
	case from.Helm != nil:
		s.Address, s.Version = from.Helm.Chart, from.Helm.Version
		if from.Helm.Repository != "" {
			s.Address = strings.TrimSuffix(from.Helm.Repository, "/") + "/" + from.Helm.Chart
		}
		for _, ref := range from.Helm.ValuesFrom {
			read(ref.Kind, ref.Name)
		}
	case from.OCI != nil:
		tagged, _, _ := strings.Cut(from.OCI.URL, "@")
		// The host may have a port.
		folder, name := path.Split(tagged)
		name, s.Version, _ = strings.Cut(name, ":")
		s.Address = folder + name
	}
	for _, ref := range manifests {
		read(ref.Kind, ref.Name)
	}
	return s
}

// SourceOfRevision returns nil for one with no references.
func SourceOfRevision(stored *v1alpha1.FleetRevision) *Source {
	references := stored.Spec.References
	if references == nil {
		return nil
	}
	s := Referring(references.Source, references.ManifestsFrom)
	s.Digest = references.Digest
	return s
}

// sourceOf leaves out what the status still says of an earlier spec.
func sourceOf(rollout *v1alpha1.FleetRollout) *Source {
	s, status := Referring(rollout.Spec.Source, rollout.Spec.ManifestsFrom), rollout.Status.Source
	if s == nil || status == nil || rollout.Status.ObservedGeneration != rollout.Generation {
		return s
	}
	s.State, s.Cause, s.Message = status.State, status.Cause, status.Message
	if ActedOnReferences(rollout) {
		s.Digest, s.Generated, s.Notes = status.Digest, status.Generated, status.Notes
	}
	return s
}

// ActedOnReferences reports whether status.specRevisionName was made from the spec as it is now, which has references.
func ActedOnReferences(rollout *v1alpha1.FleetRollout) bool {
	if !rollout.Spec.HasReferences() || rollout.Status.Source == nil {
		return false
	}
	hash, err := revision.SpecHash(rollout)
	return err == nil && hash == rollout.Status.Source.SpecHash
}

// ConfigIsNewer reports whether a Secret or a ConfigMap has changed since the spec's revision was made. Such a change raises no generation,
// so for a moment the status knows nothing of it. It is false for a person who may not read them.
func (v Viewer) ConfigIsNewer(ctx context.Context, rollout *v1alpha1.FleetRollout) (bool, error) {
	if !ActedOnReferences(rollout) || len(Referring(rollout.Spec.Source, rollout.Spec.ManifestsFrom).Reads) == 0 {
		return false, nil
	}
	bundles, err := ContentsOf(ctx, v.Hub, rollout).Bundles()
	stored := bundles[rollout.Status.SpecRevisionName]
	switch {
	case err != nil && !IsUnreadable(err):
		return false, err
	case stored == nil:
		return false, nil
	}
	config, err := resolve.ReadConfig(ctx, v.Hub, rollout)
	switch _, missing := errors.AsType[*source.Fault](err); {
	case missing:
		return true, nil
	case apierrors.IsForbidden(err):
		return false, nil
	case err != nil:
		return false, err
	}
	return !config.Made(stored, stored.SpecHash), nil
}
