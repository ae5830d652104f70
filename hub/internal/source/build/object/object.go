// Package object names the objects that a build gives.
package object

import "k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

// ID tells one object from another.
type ID struct{ Group, Kind, Namespace, Name string }

// IDOf returns an object's.
func IDOf(o *unstructured.Unstructured) ID {
	return ID{Group: o.GroupVersionKind().Group, Kind: o.GetKind(), Namespace: o.GetNamespace(), Name: o.GetName()}
}

func (id ID) String() string {
	if id.Namespace == "" {
		return id.Kind + " " + id.Name
	}
	return id.Kind + " " + id.Namespace + "/" + id.Name
}
