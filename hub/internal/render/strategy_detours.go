package render

import (
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	workv1 "open-cluster-management.io/api/work/v1"
)

// detour is a form in which an object is sent for a moment, on its way to server-side apply. It is the name of a condition
// that is never true, so the work itself says which detour an object is on, and its cluster cannot finish there.
type detour string

const (
	// creating gives an autoscaled workload its first size, which the applied manifest leaves out.
	creating detour = "FleetwaveCreated"
	// counting reads the size of a workload, so that replacing it keeps that.
	counting detour = "FleetwaveCounted"
	// replacing is one write by Update. Server-side apply removes no field that another manager owns too, and whoever
	// wrote the object before does, be it Update, an agent or an installer.
	replacing detour = "FleetwaveReplaced"
)

var detourMessages = map[detour]string{
	creating:  "waiting for OCM to create it",
	counting:  "reading its size, before it is replaced",
	replacing: "replacing it, since its manifest has lost a field",
}

const countFeedback = "fleetwaveReplicas"

var countPath = []string{"spec", "replicas"}

func (d detour) take(config *workv1.ManifestConfigOption) {
	config.UpdateStrategy = &workv1.UpdateStrategy{Type: workv1.UpdateStrategyTypeCreateOnly}
	switch d {
	case replacing:
		config.UpdateStrategy.Type = workv1.UpdateStrategyTypeUpdate
	case counting:
		config.FeedbackRules = []workv1.FeedbackRule{
			{Type: workv1.JSONPathsType, JsonPaths: []workv1.JsonPath{{Name: countFeedback, Path: ".spec.replicas"}}},
		}
	}
	rule := celRule(string(d), "false")
	rule.Message = detourMessages[d]
	config.ConditionRules = append(slices.Clone(config.ConditionRules), rule)
}

// IsDetour reports whether a condition only marks an object that is on one.
func IsDetour(condition string) bool { return detourMessages[detour(condition)] != "" }

// detourOf returns "" for an object that is on none.
func detourOf(config workv1.ManifestConfigOption) detour {
	for _, rule := range config.ConditionRules {
		if IsDetour(rule.Condition) {
			return detour(rule.Condition)
		}
	}
	return ""
}

// Detours has the objects whose detour a cluster has carried out. Nearly always it is empty.
type Detours map[workv1.ResourceIdentifier]Count

// Count is the size of a workload, if that is known.
type Count struct {
	Known    bool
	Replicas int64
}

// DetoursIn reads a work's status.
func DetoursIn(work *workv1.ManifestWork) Detours {
	if !slices.ContainsFunc(work.Spec.ManifestConfigs, func(c workv1.ManifestConfigOption) bool { return detourOf(c) != "" }) {
		return nil
	}
	isCurrent := func(conditions []metav1.Condition, conditionType string) bool {
		c := meta.FindStatusCondition(conditions, conditionType)
		return c != nil && c.ObservedGeneration == work.Generation
	}
	if !isCurrent(work.Status.Conditions, workv1.WorkApplied) {
		return nil
	}
	detours := Detours{}
	for _, m := range work.Status.ResourceStatus.Manifests {
		of := m.ResourceMeta
		id := workv1.ResourceIdentifier{Group: of.Group, Resource: of.Resource, Namespace: of.Namespace, Name: of.Name}
		config, _ := ConfigFor(id, work.Spec.ManifestConfigs)
		// Feedback names no generation, but OCM reads it whenever it evaluates the rules.
		d := detourOf(config)
		if d == "" || !meta.IsStatusConditionTrue(m.Conditions, workv1.ManifestApplied) || !isCurrent(m.Conditions, string(d)) {
			continue
		}
		var count Count
		for _, feedback := range m.StatusFeedbacks.Values {
			if feedback.Name == countFeedback && feedback.Value.Integer != nil {
				count = Count{Known: true, Replicas: *feedback.Value.Integer}
			}
		}
		detours[id] = count
	}
	return detours
}

func countOf(o object) Count {
	replicas, found, _ := unstructured.NestedInt64(o.content.Object, countPath...)
	return Count{Known: found, Replicas: replicas}
}

func (o object) hasCount() bool { return countOf(o).Known }

// scaled gives the count to a workload that leaves it to others.
func (c Count) scaled(o object, leavesCount bool) (object, error) {
	if !c.Known || !leavesCount {
		return o, nil
	}
	// It fails only for a spec that is no object, which the cluster refuses with a better message.
	return o.edited(func(content *unstructured.Unstructured) {
		_ = unstructured.SetNestedField(content.Object, c.Replicas, countPath...)
	})
}

func (o object) sameButForCount(sent object) bool {
	scaled, err := countOf(sent).scaled(o, true)
	return err == nil && scaled.sameAs(sent)
}
