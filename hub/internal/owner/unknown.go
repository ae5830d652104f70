package owner

import (
	"path"
	"slices"
	"strings"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// MayInherit reports whether a rollout whose objects are not known yet may want those that another deletes. A rollout that is renamed in
// git is applied just before the old one is pruned, and has had no time to fetch its source. That takes minutes at most, so any rollout
// nearby counts meanwhile. A fault can last, so then only one counts that refers to the same.
func MayInherit(heir, own *v1alpha1.FleetRollout) bool {
	if !heir.Spec.HasReferences() || heir.DeletionTimestamp != nil {
		return false
	}
	sameTarget := heir.Spec.TargetNamespace == own.Spec.TargetNamespace
	switch source := heir.Status.Source; {
	case heir.Status.ObservedGeneration != heir.Generation, source == nil, source.State == v1alpha1.SourceResolving:
		return heir.Namespace == own.Namespace || sameTarget && heir.Spec.TargetNamespace != ""
	case source.State == v1alpha1.SourceFailed && heir.Status.RevisionName == "":
		return sameTarget && sameReferences(&heir.Spec, &own.Spec)
	default:
		return false
	}
}

func sameReferences(a, b *v1alpha1.FleetRolloutSpec) bool {
	if a.Source != nil && b.Source != nil {
		return application(a.Source) == application(b.Source)
	}
	// The other may have the manifests that the heir's source is to take the place of.
	return !b.HasReferences() && a.Source != nil && a.TargetNamespace != "" ||
		slices.ContainsFunc(a.ManifestsFrom, func(ref v1alpha1.ManifestReference) bool { return slices.Contains(b.ManifestsFrom, ref) })
}

// application is the last name in a source's address, whatever its registry and its version.
func application(source *v1alpha1.Source) string {
	if source.Helm != nil {
		return path.Base(source.Helm.Chart)
	}
	name, _, _ := strings.Cut(strings.ReplaceAll(path.Base(source.OCI.URL), "@", ":"), ":")
	return name
}
