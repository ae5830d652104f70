package part

import (
	"slices"

	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/fleetwave/fleetwave/hub/internal/render"
)

// rank is a piece's place within a spec, where the leading come first and the kept last.
func rank(piece *render.Piece) int {
	switch {
	case piece.Kept:
		return 2
	case piece.Leading:
		return 0
	default:
		return 1
	}
}

// assemble takes pieces in the order of their ranks.
func assemble(pieces []*render.Piece, option *workv1.DeleteOption, executor *workv1.ManifestWorkExecutor) render.Work {
	work := render.Work{Spec: workv1.ManifestWorkSpec{DeleteOption: option, Executor: executor}}
	var configs []workv1.ManifestConfigOption
	for _, piece := range pieces {
		work.Spec.Workload.Manifests = append(work.Spec.Workload.Manifests, piece.Manifest)
		if piece.Kept {
			work.Kept++
			work.Spec.ManifestConfigs = append(work.Spec.ManifestConfigs, piece.Configs...)
		} else {
			configs = append(configs, piece.Configs...)
		}
	}
	work.Spec.ManifestConfigs = append(work.Spec.ManifestConfigs, configs...)
	return work
}

// optionFor returns a deleteOption that orphans just those of some pieces that say so, and is otherwise like another.
func optionFor(pieces []*render.Piece, like *workv1.DeleteOption) *workv1.DeleteOption {
	var rules []workv1.OrphaningRule
	for _, piece := range pieces {
		rules = append(rules, piece.Rules...)
	}
	owns := func(piece *render.Piece) bool { return !piece.Orphaned() }
	ownsAll := like == nil || like.PropagationPolicy == "" || like.PropagationPolicy == workv1.DeletePropagationPolicyTypeForeground
	if ownsAll && len(rules) == 0 || render.OrphansAll(like) && !slices.ContainsFunc(pieces, owns) {
		return like
	}
	option := &workv1.DeleteOption{
		PropagationPolicy: workv1.DeletePropagationPolicyTypeSelectivelyOrphan,
		SelectivelyOrphan: &workv1.SelectivelyOrphan{OrphaningRules: rules},
	}
	if like != nil {
		option.TTLSecondsAfterFinished = like.TTLSecondsAfterFinished
	}
	return option
}

// placeholder reads a ConfigMap that does not exist. OCM refuses an empty work, and the first part must be there for its record.
func placeholder(work string) *render.Piece { return render.Absent("default", work) }
