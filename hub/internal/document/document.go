// Package document reads Kubernetes objects as people save them, and builds Kustomize folders, within limits.
package document

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Document is one object of a file.
type Document struct {
	File string
	*unstructured.Unstructured
}

// Errorf names the file and the object.
func (d Document) Errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %s: %w", d.File, strings.TrimSpace(d.GetKind()+" "+d.GetName()), fmt.Errorf(format, args...))
}

var serverMetadata = []string{"uid", "resourceVersion", "generation", "creationTimestamp", "managedFields", "selfLink", "ownerReferences"}

// Manifest returns the object as JSON, without what an API server has added to it.
func (d Document) Manifest() ([]byte, error) {
	manifest := d.DeepCopy()
	delete(manifest.Object, "status")
	for _, field := range serverMetadata {
		unstructured.RemoveNestedField(manifest.Object, "metadata", field)
	}
	unstructured.RemoveNestedField(manifest.Object, "metadata", "annotations", corev1.LastAppliedConfigAnnotation)
	return manifest.MarshalJSON()
}
