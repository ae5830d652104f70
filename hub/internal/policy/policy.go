// Package policy reads RolloutPolicies, and says what they ask of one rollout in one cluster. It holds no client and reads no clock.
package policy

import (
	"cmp"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/calendar"
)

// Policy is a RolloutPolicy that has been read. It is never changed.
type Policy struct {
	Name       string
	UID        types.UID
	Generation int64
	Spec       *v1alpha1.RolloutPolicySpec
	// Invalid is its first mistake, or nil. With one, it closes the clusters that it selects.
	Invalid error
	// SuspendedSince is zero unless its stop switch is thrown, and the time of that is known.
	SuspendedSince time.Time

	// A selector with a mistake selects everything.
	clusters, namespaces, rollouts labels.Selector
	windows                        []calendar.Window
	// zone is nil if each cluster must have its own.
	zone *time.Location
}

// Read checks what the schema lets through. The object must not be changed afterwards.
func Read(object *v1alpha1.RolloutPolicy) *Policy {
	spec := &object.Spec
	path := field.NewPath("spec")
	p := &Policy{Name: object.Name, UID: object.UID, Generation: object.Generation, Spec: spec, SuspendedSince: SuspendedSince(object)}
	p.clusters = p.readSelector(spec.ClusterSelector, path.Child("clusterSelector"))
	p.namespaces = p.readSelector(spec.NamespaceSelector, path.Child("namespaceSelector"))
	p.rollouts = p.readSelector(spec.RolloutSelector, path.Child("rolloutSelector"))
	for i, window := range spec.Windows {
		parsed, err := calendar.ParseWindow(window.Start, window.Duration.Duration)
		if err != nil {
			p.refuse(field.Invalid(path.Child("windows").Index(i).Child("start"), window.Start, err.Error()))
			continue
		}
		p.windows = append(p.windows, parsed)
	}
	p.readZone(path.Child("timeZone"))
	for i, budget := range spec.Budgets {
		if budget.PerLabel != "" {
			p.checkKey(budget.PerLabel, path.Child("budgets").Index(i).Child("perLabel"))
		}
	}
	return p
}

// SuspendedSince returns when a policy's stop switch was thrown. It is zero if it is not, or the hub has yet to note the time.
func SuspendedSince(object *v1alpha1.RolloutPolicy) time.Time {
	switch {
	case !object.Spec.Suspend:
		return time.Time{}
	case object.Generation <= 1:
		return object.CreationTimestamp.Time
	case object.Status.Suspension != nil && object.Generation-object.Status.ObservedGeneration <= 1:
		// With more edits than one unseen, it may have been off in between.
		return object.Status.Suspension.Since.Time
	default:
		return time.Time{}
	}
}

func (p *Policy) refuse(mistake error) { p.Invalid = cmp.Or(p.Invalid, mistake) }

func (p *Policy) readSelector(given *metav1.LabelSelector, path *field.Path) labels.Selector {
	if given == nil {
		return labels.Everything()
	}
	selector, err := metav1.LabelSelectorAsSelector(given)
	if err != nil {
		p.refuse(field.Invalid(path, field.OmitValueType{}, err.Error()))
		return labels.Everything()
	}
	return selector
}

func (p *Policy) readZone(path *field.Path) {
	given := cmp.Or(p.Spec.TimeZone, &v1alpha1.TimeZone{})
	if given.FromAnnotation != "" {
		p.checkKey(given.FromAnnotation, path.Child("fromAnnotation"))
	}
	if given.Name == "" && (given.FromClaim != "" || given.FromAnnotation != "") {
		return
	}
	zone, err := calendar.Zone(cmp.Or(given.Name, "UTC"))
	if err != nil {
		p.refuse(field.Invalid(path.Child("name"), field.OmitValueType{}, err.Error()))
	}
	p.zone = zone
}

func (p *Policy) checkKey(key string, path *field.Path) {
	if faults := validation.IsQualifiedName(key); len(faults) > 0 {
		p.refuse(field.Invalid(path, key, "it is not the key of a label or an annotation"))
	}
}

// Subject is what a policy selects a rollout by.
type Subject struct {
	Labels, NamespaceLabels labels.Set
}

// Binds reports whether the policy selects a rollout.
func (p *Policy) Binds(rollout Subject) bool {
	return p.namespaces.Matches(rollout.NamespaceLabels) && p.rollouts.Matches(rollout.Labels)
}

// BindsAll reports whether it selects every rollout.
func (p *Policy) BindsAll() bool { return p.namespaces.Empty() && p.rollouts.Empty() }

// Selects reports whether the policy selects a cluster. One that OCM does not know is nil, and has no labels.
func (p *Policy) Selects(cluster *clusterv1.ManagedCluster) bool {
	if cluster == nil {
		return p.clusters.Matches(labels.Set{})
	}
	return p.clusters.Matches(labels.Set(cluster.Labels))
}

// Selectors returns those that Binds goes by.
func (p *Policy) Selectors() (namespaces, rollouts labels.Selector) { return p.namespaces, p.rollouts }

// Covers reports whether the selectors alone show that the policy binds every rollout that another does.
func (p *Policy) Covers(other *Policy) bool {
	covers := func(own, others labels.Selector) bool { return own.Empty() || own.String() == others.String() }
	return covers(p.namespaces, other.namespaces) && covers(p.rollouts, other.rollouts)
}

// ReadsNamespaces reports whether Binds needs a Subject's NamespaceLabels.
func (p *Policy) ReadsNamespaces() bool { return !p.namespaces.Empty() }

// HasSlots reports whether the policy limits what is in flight.
func (p *Policy) HasSlots() bool {
	return len(p.Spec.Budgets) > 0 || p.Spec.MaxRolloutsPerCluster != nil
}

// ownZone returns the name that a cluster gives for its zone, or "".
func (p *Policy) ownZone(cluster *clusterv1.ManagedCluster) string {
	given := p.Spec.TimeZone
	switch {
	case given == nil || cluster == nil:
		return ""
	case given.FromAnnotation != "":
		return cluster.Annotations[given.FromAnnotation]
	}
	claims := cluster.Status.ClusterClaims
	i := slices.IndexFunc(claims, func(claim clusterv1.ManagedClusterClaim) bool { return claim.Name == given.FromClaim })
	if i < 0 || given.FromClaim == "" {
		return ""
	}
	return claims[i].Value
}
