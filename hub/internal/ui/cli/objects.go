package cli

import (
	"cmp"
	"fmt"
	"reflect"

	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/ui/cli/screen"
)

// printObjects writes YAML documents, or with -o json a List if there are several.
func (a *App) printObjects(objects ...runtime.Object) error {
	list := &unstructured.UnstructuredList{}
	list.SetAPIVersion("v1")
	list.SetKind("List")
	for _, object := range objects {
		item, err := unstructuredOf(object)
		if err != nil {
			return err
		}
		// kubectl apply stores a copy in an annotation.
		if raw, err := item.MarshalJSON(); err == nil && len(raw) > apivalidation.TotalAnnotationSizeLimitB*9/10 {
			a.note("warning", fmt.Sprintf("%s has %d bytes, which needs server-side apply: kubectl apply --server-side", item.GetName(), len(raw)))
		}
		list.Items = append(list.Items, *item)
	}
	if a.output == "json" && len(objects) > 1 {
		return screen.Encode(a.Out, a.output, list)
	}
	for i, item := range list.Items {
		if i > 0 {
			fmt.Fprintln(a.Out, "---")
		}
		if err := screen.Encode(a.Out, cmp.Or(a.output, "yaml"), item.Object); err != nil {
			return err
		}
	}
	return nil
}

// unstructuredOf leaves out the status, and the empty values that OCM's types always write.
func unstructuredOf(object runtime.Object) (*unstructured.Unstructured, error) {
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
	delete(content, "status")
	if _, given := object.(*unstructured.Unstructured); !given {
		for _, field := range []string{"decisionStrategy", "prioritizerPolicy", "spreadPolicy"} {
			unstructured.RemoveNestedField(content, "spec", field)
		}
		if rollout, is := object.(*v1alpha1.FleetRollout); is && reflect.ValueOf(rollout.Spec.ManifestWorkTemplate).IsZero() {
			unstructured.RemoveNestedField(content, "spec", "manifestWorkTemplate")
		}
	}
	return &unstructured.Unstructured{Object: content}, err
}
