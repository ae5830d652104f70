package render

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// timed reports whether an object is sent at moments of its own, and not with the rest of its revision.
func (o object) timed() bool { return o.text("metadata", "annotations", v1alpha1.WhenAnnotation) != "" }

func (o object) isJob() bool { return o.GroupKind == jobKind }

func (o object) isTimedJob() bool { return o.isJob() && o.timed() }

func (o object) moments() (moments []v1alpha1.Moment) {
	if !o.timed() {
		return nil
	}
	for name := range strings.SplitSeq(o.text("metadata", "annotations", v1alpha1.WhenAnnotation), ",") {
		moments = append(moments, v1alpha1.Moment(strings.TrimSpace(name)))
	}
	return moments
}

func (o object) isFor(moments ...v1alpha1.Moment) bool {
	return slices.ContainsFunc(o.moments(), func(own v1alpha1.Moment) bool { return slices.Contains(moments, own) })
}

func (o object) order() (int, error) {
	return strconv.Atoi(cmp.Or(o.text("metadata", "annotations", v1alpha1.OrderAnnotation), "0"))
}

// written is the key that an object has in the template.
func (o object) written() key {
	return key{GroupKind: o.GroupKind, namespace: o.namespace, name: cmp.Or(o.original(), o.name)}
}

// checkMoments also notes whether there are any.
func (c *Content) checkMoments() error {
	c.timed = slices.ContainsFunc(c.objects, object.timed)
	for i, o := range c.objects {
		if err := c.checkTiming(o); err != nil {
			return ManifestError{Index: i, Err: err}
		}
	}
	if !slices.ContainsFunc(c.objects, func(o object) bool { return !o.timed() }) {
		return field.Required(manifestsPath, "at least one manifest must be without the annotation "+v1alpha1.WhenAnnotation)
	}
	for i, release := range c.spec.Releases {
		for j, p := range release.After {
			job, _ := c.find(key{GroupKind: jobKind, namespace: release.WorkloadRef.Namespace, name: p.Name})
			if p.Kind == v1alpha1.JobKind && job.isTimedJob() && !job.isFor(v1alpha1.PreInstall, v1alpha1.PreUpgrade) {
				return field.Invalid(releasesPath.Index(i).Child("after").Index(j), p.String(),
					"runs only after the pods, by its annotation "+v1alpha1.WhenAnnotation)
			}
		}
	}
	return nil
}

func (c *Content) checkTiming(o object) error {
	annotations := field.NewPath("metadata", "annotations")
	when := annotations.Key(v1alpha1.WhenAnnotation)
	order := o.text("metadata", "annotations", v1alpha1.OrderAnnotation)
	switch _, err := o.order(); {
	case err != nil:
		return field.Invalid(annotations.Key(v1alpha1.OrderAnnotation), order, "must be a whole number")
	case order != "" && !o.timed():
		return field.Required(when, v1alpha1.OrderAnnotation+" orders the manifests of one moment")
	case !o.timed():
		return nil
	}
	for _, moment := range o.moments() {
		if !slices.Contains(v1alpha1.Moments(), moment) {
			return field.NotSupported(when, moment, v1alpha1.Moments())
		}
	}
	switch config, _ := ConfigFor(o.identifier(), c.configs); {
	case o.GroupKind == podKind:
		return field.Forbidden(when, "nothing waits for a bare Pod, or runs it again; make it a Job")
	case strategyOf(config) == workv1.UpdateStrategyTypeReadOnly:
		return field.Forbidden(when, "manifestConfigs makes this object ReadOnly, so it is never sent")
	case slices.ContainsFunc(c.Workloads(), func(ref v1alpha1.WorkloadReference) bool { return keyOf(ref) == o.key }):
		return field.Forbidden(when, "a workload in spec.releases goes with the pods; remove the annotation or the release")
	}
	return nil
}

// sequence is the objects of one moment, in the order in which they are sent.
type sequence []object

// sequenceAt puts a Job after the other objects of its order, which it may need.
func (c *Content) sequenceAt(moment v1alpha1.Moment) sequence {
	objects := slices.DeleteFunc(slices.Clone(c.objects), func(o object) bool { return !o.isFor(moment) })
	rank := map[bool]int{true: 1}
	slices.SortStableFunc(objects, func(a, b object) int {
		// Parse has checked both.
		orderA, _ := a.order()
		orderB, _ := b.order()
		return cmp.Or(cmp.Compare(orderA, orderB), rank[a.isJob()]-rank[b.isJob()], strings.Compare(a.written().name, b.written().name))
	})
	return objects
}

func (s sequence) jobs() sequence {
	return slices.DeleteFunc(slices.Clone(s), func(o object) bool { return !o.isJob() })
}

// through returns the part that ends with a Job, which is counted from 0.
func (s sequence) through(job int) sequence {
	for i, o := range s {
		if !o.isJob() {
			continue
		}
		if job == 0 {
			return s[:i+1]
		}
		job--
	}
	return s
}

func (s sequence) has(k key) bool {
	return slices.ContainsFunc(s, func(o object) bool { return o.key == k })
}
