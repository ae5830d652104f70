package render

import (
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	workv1 "open-cluster-management.io/api/work/v1"
)

// unscaledManager applies the workloads whose count is left to others. Under one manager, the count would be dropped, and
// default to 1, when a manifest stopped giving it. Under two, the first goes on owning it.
const unscaledManager = workv1.DefaultFieldManager + "-unscaled"

func serverSide(manager string) *workv1.UpdateStrategy {
	return &workv1.UpdateStrategy{
		Type:            workv1.UpdateStrategyTypeServerSideApply,
		ServerSideApply: &workv1.ServerSideApplyConfig{Force: true, FieldManager: manager},
	}
}

// strategies chooses how OCM updates the objects that it writes for one cluster. Its default, Update, wipes what other
// controllers have added to an object, so those that they add to get server-side apply.
type strategies struct {
	source, stable *Content
	sent           Work
	detours        Detours
	sentObjects    func() ([]object, error)
}

func (in Input) strategies(source *Content) strategies {
	return strategies{
		source: source, stable: in.Stable, sent: in.Sent, detours: in.Detours,
		sentObjects: sync.OnceValues(func() ([]object, error) { return in.Sent.objects() }),
	}
}

// delivery is how a cluster's work has an object now. The zero value is for one that it lacks.
type delivery struct {
	object
	strategy workv1.UpdateStrategyType
	detour   detour
}

func (s strategies) deliveryOf(o object) (delivery, error) {
	sent, err := s.sentObjects()
	i := slices.IndexFunc(sent, func(other object) bool { return other.key == o.key })
	if i < 0 {
		return delivery{}, err
	}
	config, _ := ConfigFor(o.identifier(), s.sent.Spec.ManifestConfigs)
	return delivery{object: sent[i], strategy: strategyOf(config), detour: detourOf(config)}, nil
}

// leftAlone reports whether an object has been sent by Update as it is now. Switching it would rewrite works at an upgrade.
func (d delivery) leftAlone(o object) bool {
	return d.content != nil && d.strategy == "" && o.sameAs(d.object)
}

// writes reports whether the work has been deciding the object's content.
func (d delivery) writes() bool {
	watches := d.strategy == workv1.UpdateStrategyTypeCreateOnly || d.strategy == workv1.UpdateStrategyTypeReadOnly
	return d.content != nil && (d.detour != "" || !watches)
}

// choose sets the update strategy unless the config has one, and returns the object as it is to be sent under that.
func (s strategies) choose(o object, config *workv1.ManifestConfigOption) (object, error) {
	if config.UpdateStrategy != nil {
		return o, nil
	}
	if o.GroupKind == claimKind {
		// Update replaces the whole spec, which the API server refuses once the claim is bound.
		config.UpdateStrategy = serverSide(workv1.DefaultFieldManager)
		return o, nil
	}
	if o.GroupKind != accountKind && !o.hasPlaceholder() && !s.source.isApplied(o) {
		return o, nil
	}
	was, err := s.deliveryOf(o)
	switch {
	case err != nil:
		return o, err
	case was.leftAlone(o):
		return o, nil
	case o.GroupKind == accountKind:
		return s.chooseForAccount(o, was, config)
	}
	o, err = o.withoutPlaceholders()
	if err != nil || !s.source.isApplied(o) {
		return o, err
	}
	return s.apply(o, was, config)
}

// chooseForAccount never has it replaced: Update changes only a ServiceAccount's metadata.
func (s strategies) chooseForAccount(o object, was delivery, config *workv1.ManifestConfigOption) (object, error) {
	applied := was.strategy == workv1.UpdateStrategyTypeServerSideApply
	if !applied && !o.hasAccountFields() && !first(o, s.stable).hasAccountFields() {
		return o, nil
	}
	config.UpdateStrategy = serverSide(workv1.DefaultFieldManager)
	return o.edited(lossOf(o, was.object).markWithNulls)
}

// apply sends an object by server-side apply, once it has been through the detours that it needs.
func (s strategies) apply(o object, was delivery, config *workv1.ManifestConfigOption) (object, error) {
	var stable object
	if !was.writes() {
		// An agent may have written it instead, or another rollout.
		stable, _ = s.stable.find(o.key)
	}
	lost := lossOf(o, was.object, stable)
	// A cluster that joins has a stable revision from the start, so that does not say whether the object exists.
	mayBeNew := was.content == nil && lost.none()
	outcome, done := s.detours[o.identifier()]
	leavesCount := s.source.leavesCount(o)

	switch {
	case mayBeNew && leavesCount && o.hasCount(), was.detour == creating && !done:
		creating.take(config)
		return o, nil
	case was.detour == counting && done:
		replacing.take(config)
		return outcome.scaled(o, leavesCount)
	case was.detour == replacing && !done && o.sameButForCount(was.object):
		replacing.take(config)
		return countOf(was.object).scaled(o, leavesCount)
	case lost.needsReplacing != "", was.detour != "" && !done:
		if leavesCount {
			counting.take(config)
		} else {
			replacing.take(config)
		}
		return o, nil
	}

	config.UpdateStrategy = serverSide(workv1.DefaultFieldManager)
	if leavesCount {
		config.UpdateStrategy = serverSide(unscaledManager)
	}
	return o.edited(func(content *unstructured.Unstructured) {
		dropNulls(content.Object)
		lost.markWithNulls(content)
		if leavesCount {
			unstructured.RemoveNestedField(content.Object, countPath...)
		}
	})
}
