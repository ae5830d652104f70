package render

import (
	"cmp"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// outlined returns the kept objects within a number of bytes if it can, with the largest cut down to their names. OCM
// updates no kept object, so its content serves only to make it again if someone deletes it.
func outlined(kept []object, room int) ([]object, error) {
	kept = slices.Clone(kept)
	order := make([]int, len(kept))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(len(kept[b].raw), len(kept[a].raw)) })
	room -= sizeOf(kept)
	for _, i := range order {
		if room >= 0 {
			break
		}
		outline, err := kept[i].outline()
		if err != nil {
			return nil, err
		}
		room += len(kept[i].raw) - len(outline.raw)
		kept[i] = outline
	}
	return kept, nil
}

func sizeOf(objects []object) (size int) {
	for _, o := range objects {
		manifest := o.manifest()
		size += manifest.Size()
	}
	return size
}

// outline keeps the annotations that decide whether the object is orphaned, and which run of a Job it is.
func (o object) outline() (object, error) {
	content := &unstructured.Unstructured{}
	content.SetGroupVersionKind(o.content.GroupVersionKind())
	content.SetNamespace(o.content.GetNamespace())
	content.SetName(o.name)
	annotations := o.content.GetAnnotations()
	maps.DeleteFunc(annotations, func(name, _ string) bool {
		return !slices.Contains([]string{helmPolicyAnnotation, v1alpha1.OriginalAnnotation, v1alpha1.WhenAnnotation, repeatsAnnotation}, name)
	})
	content.SetAnnotations(annotations)
	return newObject(content)
}
