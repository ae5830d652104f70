package render

import (
	"cmp"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/fleetwave/fleetwave/hub/internal/source"
)

const (
	// MaxManifestBytes is what OCM's webhook allows the manifests of one ManifestWork to total, and so the limit of one object.
	MaxManifestBytes = 512_000
	// MaxObjects is for all that a revision sends one cluster. The record on its first work may have to list each.
	MaxObjects = 10_000

	// maxTotalBytes leaves room for the largest source, with its released workloads twice and copies of its config.
	maxTotalBytes = 2 * source.MaxManifestBytes
	// etcdBytes is etcd's default limit on an object, and leastStatusBytes less than OCM says of any manifest.
	etcdBytes        = 1536 << 10
	leastStatusBytes = 500
)

func fitsOneWork(size, count int) bool {
	return size <= MaxManifestBytes && size+count*leastStatusBytes <= etcdBytes
}

// FitsOneWork reports whether the spec can be written as it is, and paused. Package part splits one that cannot.
func (w Work) FitsOneWork() bool {
	size := w.spare
	for i := range w.Spec.Workload.Manifests {
		size += w.Spec.Workload.Manifests[i].Size()
	}
	return fitsOneWork(size, len(w.Spec.Workload.Manifests))
}

// spareFor returns the room that a pause needs. It cannot wait for an object to move.
func spareFor(objects []object) (size int) {
	for _, o := range objects {
		if !o.isFleetRelease() {
			continue
		}
		if paused, _, _ := unstructured.NestedBool(o.content.Object, "spec", "rolloutPlan", "paused"); !paused {
			size += len(pausedField)
		}
	}
	return size
}

// withinRoom cuts kept objects down to their names if that saves a cluster from needing a second work, or from passing the limit on all.
func withinRoom(kept, own []object, previous Work) ([]object, error) {
	size := sizeOf(own) + spareFor(own)
	if size <= MaxManifestBytes && previous.FitsOneWork() {
		cut, err := outlined(kept, MaxManifestBytes-size)
		if err != nil || size+sizeOf(cut) <= MaxManifestBytes {
			return cut, err
		}
	}
	return outlined(kept, maxTotalBytes-size)
}

// checkSize refuses what no number of works could take.
func checkSize(objects []object) error {
	total := sizeOf(objects)
	if fitsOneWork(total, len(objects)) {
		return nil
	}
	for _, o := range objects {
		if err := o.checkSize(); err != nil {
			return err
		}
	}
	switch {
	case len(objects) > MaxObjects:
		return field.Invalid(manifestsPath, field.OmitValueType{},
			fmt.Sprintf("they come to %d objects, and a cluster takes %d; split the FleetRollout", len(objects), MaxObjects))
	case total > maxTotalBytes:
		return field.Invalid(manifestsPath, field.OmitValueType{}, fmt.Sprintf(
			"they come to %d bytes, counting released workloads twice and copies of config, and a cluster takes %d; split the FleetRollout",
			total, maxTotalBytes))
	default:
		return nil
	}
}

func (o object) checkSize() error {
	manifest := o.manifest()
	size, name, way := manifest.Size(), o.title(), "make it smaller"
	switch {
	case o.isFleetRelease():
		size += spareFor([]object{o})
		name = fmt.Sprintf("the release of %s %s/%s", o.text("spec", "workloadRef", "kind"), o.namespace, o.text("spec", "workloadRef", "name"))
		way = "make the workload, its routes or its plan smaller"
	case o.GroupKind == crdKind:
		way = "it has no description left to drop, so install it some other way"
	case o.GroupKind == configMapKind, o.GroupKind == secretKind:
		way = "spread its keys over several"
	}
	if size <= MaxManifestBytes {
		return nil
	}
	return field.Invalid(cmp.Or(o.origin.field, manifestsPath), field.OmitValueType{},
		fmt.Sprintf("%s comes to %d bytes, and a ManifestWork takes %d; %s", name, size, MaxManifestBytes, way))
}
