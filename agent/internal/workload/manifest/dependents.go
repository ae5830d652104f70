package manifest

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/pkg/shape"
)

// Dependents is a kind of object that a workload owns.
type Dependents struct {
	// List is empty.
	List client.ObjectList
	// Parked ones belong to the release until the successor exists, so that a workload which OCM creates meanwhile cannot scale or
	// replace them. That needs a controller which makes no others in their place.
	Parked bool
	// Adopts, if set, narrows the orphans that the selector of a workload with some name matches to those that it would take.
	Adopts func(workload string, orphan client.Object) bool
	// Compare, if set, orders them for adoption.
	Compare func(stable corev1.PodTemplateSpec, a, b client.Object) int
}

// dependent is an object that is to pass from a workload to its successor.
type dependent struct {
	client.Object
	parked bool
}

func (d dependent) isSetAside(release *v1alpha1.BatchRelease) bool {
	marked := d.GetLabels()[v1alpha1.RecreatedByLabel] == release.Name
	if d.parked {
		return marked && metav1.IsControlledBy(d, release)
	}
	return marked && metav1.GetControllerOf(d) == nil
}

// listDependents returns those that are marked, and with leaving also those of the object that is being deleted.
func (v *View[P]) listDependents(ctx context.Context, leaving bool) (all []dependent, _ error) {
	selectors := []labels.Selector{labels.SelectorFromSet(labels.Set{v1alpha1.RecreatedByLabel: v.Release.Name})}
	if leaving {
		own, err := metav1.LabelSelectorAsSelector(v.Fields(v.Object).Selector)
		if err != nil {
			return nil, err
		}
		selectors = append(selectors, own)
	}
	for _, kind := range v.Type.(Recreatable[P]).Dependents() {
		var found []dependent
		for _, selector := range selectors {
			list := kind.List.DeepCopyObject().(client.ObjectList)
			if err := v.Live.List(ctx, list, &client.ListOptions{Namespace: v.Release.Namespace, LabelSelector: selector}); err != nil {
				return nil, fmt.Errorf("listing what the workload owns: %w", err)
			}
			err := meta.EachListItem(list, func(item runtime.Object) error {
				object := item.(client.Object)
				if v.passesOn(object, kind) && !slices.ContainsFunc(found, func(d dependent) bool { return d.GetUID() == object.GetUID() }) {
					found = append(found, dependent{Object: object, parked: kind.Parked})
				}
				return nil
			})
			if err != nil {
				return nil, err
			}
		}
		if kind.Compare != nil && v.Release.Status.Stable != nil {
			stable, err := v.decodeStable()
			if err != nil {
				return nil, err
			}
			slices.SortStableFunc(found, func(a, b dependent) int { return kind.Compare(v.Template(stable), a.Object, b.Object) })
		}
		all = append(all, found...)
	}
	return all, nil
}

// passesOn is true of an orphan, since the garbage collector may have come first. No controller adopts what is being deleted.
func (v *View[P]) passesOn(object client.Object, kind Dependents) bool {
	switch name := v.Release.Name; {
	case object.GetDeletionTimestamp() != nil:
		return false
	case object.GetLabels()[v1alpha1.RecreatedByLabel] == name, object.GetLabels()[v1alpha1.HeldByLabel] == name:
		return true
	case metav1.GetControllerOf(object) == nil:
		return kind.Adopts == nil || kind.Adopts(v.Release.Spec.WorkloadRef.Name, object)
	default:
		return metav1.IsControlledBy(object, v.Object)
	}
}

func (v *View[P]) setDependentsAside(ctx context.Context) error {
	to, err := v.shapeOf(v.recreation.successor)
	if err != nil {
		return err
	}
	for _, d := range v.recreation.dependents {
		err := Patch(ctx, v.Clients, d.Object, func(object client.Object) {
			object.SetLabels(Merged(object.GetLabels(), map[string]string{v1alpha1.RecreatedByLabel: v.Release.Name}, v1alpha1.HeldByLabel))
			Refit(object, to)
			dropController(object)
			if d.parked {
				owner := metav1.NewControllerRef(v.Release, v1alpha1.GroupVersion.WithKind("BatchRelease"))
				object.SetOwnerReferences(append(object.GetOwnerReferences(), *owner))
			}
		})
		if client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	return nil
}

// offerDependents leaves each one's mark until it is adopted, so that the release never counts too few pods. The re-creation ends with
// the last mark, so they all stay unless mayEnd is true.
func (v *View[P]) offerDependents(ctx context.Context, mayEnd bool) error {
	for _, d := range v.recreation.dependents {
		err := Patch(ctx, v.Clients, d.Object, func(object client.Object) {
			switch owner := metav1.GetControllerOf(object); {
			case owner == nil:
			case owner.UID == v.Release.UID:
				dropController(object)
			case mayEnd:
				object.SetLabels(Merged(object.GetLabels(), nil, v1alpha1.RecreatedByLabel))
			}
		})
		if client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	return nil
}

func dropController(object client.Object) {
	isController := func(ref metav1.OwnerReference) bool { return ptr.Deref(ref.Controller, false) }
	object.SetOwnerReferences(slices.DeleteFunc(object.GetOwnerReferences(), isController))
}

// Refit gives an object the labels that it was made with, but for those which a shape's selector needs otherwise.
func Refit(object client.Object, to shape.Shape) {
	own := Merged(object.GetLabels(), nil)
	var earlier map[string]*string
	// An annotation that cannot be read leaves the labels as they are.
	_ = json.Unmarshal([]byte(object.GetAnnotations()[v1alpha1.RelabelledAnnotation]), &earlier)
	for key, value := range earlier {
		delete(own, key)
		if value != nil {
			own[key] = *value
		}
	}
	fitted, changed := to.Fit(own), map[string]*string{}
	for key := range maps.Keys(Merged(own, fitted)) {
		before, had := own[key]
		if after, has := fitted[key]; !had {
			changed[key] = nil
		} else if !has || after != before {
			changed[key] = &before
		}
	}
	annotations := Merged(object.GetAnnotations(), nil, v1alpha1.RelabelledAnnotation)
	if len(changed) > 0 {
		// A map of strings can always be encoded.
		note, _ := json.Marshal(changed)
		annotations[v1alpha1.RelabelledAnnotation] = string(note)
	}
	object.SetLabels(fitted)
	object.SetAnnotations(annotations)
}
