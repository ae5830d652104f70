package resolve

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/render"
	"github.com/fleetwave/fleetwave/hub/internal/source"
	"github.com/fleetwave/fleetwave/hub/internal/source/build"
	"github.com/fleetwave/fleetwave/hub/internal/source/build/unstable"
	"github.com/fleetwave/fleetwave/hub/internal/source/bundle"
	"github.com/fleetwave/fleetwave/hub/internal/source/store"
)

const (
	// maxAncestors is how many revisions are searched for a made-up value.
	maxAncestors = 3
	// maxGenerated is what the status takes.
	maxGenerated = 20
)

// lineage finds the first value of each field that a chart makes up. Every rendering takes it from an earlier one, so a cluster keeps its
// passwords also when its inputs change.
type lineage struct {
	hub     client.Reader
	history History
	// own has the renderings that the revision had before the draft was begun, or is nil.
	own   *render.Built
	draft *bundle.Draft
	// ancestors are read when they are first needed, which for most charts is never.
	ancestors []*render.Built
	read      bool
}

func newLineage(hub client.Reader, history History, draft *bundle.Draft) *lineage {
	return &lineage{hub: hub, history: history, draft: draft}
}

// settle returns a rendering with the values that it is to have, and says how those compare with the revision before.
func (l *lineage) settle(ctx context.Context, inputs render.ChartInputs, result build.Result,
) ([]json.RawMessage, []v1alpha1.GeneratedField, error) {
	if err := l.readAncestors(ctx); err != nil {
		return nil, nil, err
	}
	chart := source.ChartOf(&l.history.Rollout.Spec)
	regenerates := chart != nil && chart.GeneratedValues == v1alpha1.GeneratedRegenerate
	from := []*render.Built{l.draft.Built()}
	if l.own != nil {
		from = slices.Insert(from, 0, l.own)
	}
	if !regenerates {
		from = append(from, l.ancestors...)
	}
	earlier, err := unstable.Earlier(candidates(from, inputs), result.Unstable)
	if err != nil {
		return nil, nil, err
	}
	kept, err := unstable.Keep(earlier, result.Manifests, result.Unstable)
	switch {
	case err != nil && regenerates:
		// Another cluster's certificate does not fit this one.
		kept.Manifests = result.Manifests
	case err != nil:
		return nil, nil, err
	}
	before, err := unstable.Earlier(candidates(l.ancestors, inputs), result.Unstable)
	if err != nil {
		return nil, nil, err
	}
	generated, err := unstable.Describe(before, kept.Manifests, result.Unstable)
	return kept.Manifests, generated, err
}

// candidates puts first what the same clusters were sent.
func candidates(from []*render.Built, inputs render.ChartInputs) []json.RawMessage {
	var same, others []json.RawMessage
	for _, built := range from {
		rendered := built.Rendered()
		i := slices.Index(rendered, inputs)
		if i < 0 {
			i = slices.IndexFunc(rendered, func(other render.ChartInputs) bool { return render.SameButForVersion(other, inputs) })
		}
		if i >= 0 {
			same = append(same, built.Rendering(rendered[i])...)
		}
		others = append(others, built.Manifests...)
	}
	return append(same, others...)
}

func (l *lineage) readAncestors(ctx context.Context) (err error) {
	if l.read {
		return nil
	}
	l.ancestors, err = ancestorsIn(l.history)
	if err == nil && len(l.ancestors) == 0 {
		l.ancestors, err = l.ofForerunner(ctx)
	}
	l.read = err == nil
	return err
}

// ancestorsIn counts a revision's template too, which may be the output of helm template for the same chart.
func ancestorsIn(history History) (ancestors []*render.Built, err error) {
	names := history.preferred()
	for _, name := range names[:min(len(names), maxAncestors)] {
		built := &render.Built{}
		if b := history.Bundles[name]; b != nil {
			built, err = b.Built()
			if err != nil {
				return nil, err
			}
		}
		if stored := history.Revisions[name]; stored != nil {
			for _, manifest := range stored.Spec.ManifestWorkTemplate.Workload.Manifests {
				built.Manifests = append(built.Manifests, manifest.Raw)
			}
		}
		ancestors = append(ancestors, built)
	}
	return ancestors, nil
}

// ofForerunner is for a rollout that is renamed. It finds the one that has the same Helm release in the same clusters.
func (l *lineage) ofForerunner(ctx context.Context) ([]*render.Built, error) {
	own := l.history.Rollout
	var rollouts v1alpha1.FleetRolloutList
	if err := l.hub.List(ctx, &rollouts, client.InNamespace(own.Namespace)); err != nil {
		return nil, fmt.Errorf("listing FleetRollouts: %w", err)
	}
	for i := range rollouts.Items {
		other := &rollouts.Items[i]
		if other.Name == own.Name || !sameRelease(own, other) {
			continue
		}
		bundles, err := store.Load(ctx, l.hub, other)
		if err != nil {
			return nil, err
		}
		if len(bundles) > 0 {
			return ancestorsIn(History{Rollout: other, Bundles: bundles})
		}
	}
	return nil, nil
}

func sameRelease(a, b *v1alpha1.FleetRollout) bool {
	if source.ChartOf(&a.Spec) == nil || source.ChartOf(&b.Spec) == nil {
		return false
	}
	samePlacement := slices.ContainsFunc(a.Spec.PlacementRefs, func(stage v1alpha1.Stage) bool {
		return slices.ContainsFunc(b.Spec.PlacementRefs, func(other v1alpha1.Stage) bool { return other.Name == stage.Name })
	})
	return samePlacement && a.Spec.TargetNamespace == b.Spec.TargetNamespace &&
		releaseName(a, a.Spec.Source.Helm) == releaseName(b, b.Spec.Source.Helm)
}

func asKept(fields []v1alpha1.GeneratedField) []v1alpha1.GeneratedField {
	kept := slices.Clone(fields)
	for i := range kept {
		kept[i].Value = v1alpha1.ValueKept
	}
	return kept
}

// mostTelling lists each field once, and those with new values first.
func mostTelling(fields []v1alpha1.GeneratedField) (listed []v1alpha1.GeneratedField) {
	rank := map[v1alpha1.GeneratedValue]int{v1alpha1.ValueFirst: 1, v1alpha1.ValueKept: 2}
	slices.SortStableFunc(fields, func(a, b v1alpha1.GeneratedField) int { return cmp.Compare(rank[a.Value], rank[b.Value]) })
	for _, field := range fields {
		isSame := func(other v1alpha1.GeneratedField) bool {
			return other.Object == field.Object && other.Path == field.Path
		}
		if len(listed) < maxGenerated && !slices.ContainsFunc(listed, isSame) {
			listed = append(listed, field)
		}
	}
	return listed
}
