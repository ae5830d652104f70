package render

import (
	"encoding/json"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/pkg/feature"
)

func (o object) isForAgent() bool { return o.Group == v1alpha1.GroupVersion.Group }

func featuresOf(objects []object, counts func(object) bool) []string {
	used := sets.New[string]()
	for _, o := range objects {
		var parts struct{ Spec json.RawMessage }
		if counts(o) && json.Unmarshal(o.raw, &parts) == nil && parts.Spec != nil {
			used.Insert(feature.Used(o.Kind, parts.Spec)...)
		}
	}
	return sets.List(used)
}

// HasObjectsForAgent reports whether the template itself has one, which an override could give a feature.
func (c *Content) HasObjectsForAgent() bool { return slices.ContainsFunc(c.objects, object.isForAgent) }

// Features returns those that an agent must support to be sent the content, under a FleetRollout's releases.
// The cluster's stable revision may be nil.
func (c *Content) Features(releases []v1alpha1.Release, stable *Content) ([]string, error) {
	delivered, err := c.Deliver("")
	if err != nil {
		return nil, err
	}
	rendering, err := Render(Input{Revision: delivered, Stable: stable, Releases: releases})
	if err != nil {
		return nil, err
	}
	return featuresOf(rendering.objects, object.isForAgent), nil
}

// ReleaseFeatures returns those that the hub's BatchReleases use.
func (r *Rendering) ReleaseFeatures() []string { return featuresOf(r.objects, object.isFleetRelease) }

// Pause holds the releases, and changes nothing else.
func (r *Rendering) Pause() error {
	for i, o := range r.objects {
		if !o.isFleetRelease() {
			continue
		}
		paused, err := o.paused()
		if err != nil {
			return err
		}
		r.objects[i] = paused
	}
	return nil
}

func (o object) paused() (object, error) {
	content := o.content.DeepCopy()
	if err := unstructured.SetNestedField(content.Object, true, "spec", "rolloutPlan", "paused"); err != nil {
		return object{}, err
	}
	return newObject(content)
}
