package fleet

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	awaitInterval = 100 * time.Millisecond
	awaitTimeout  = 3 * time.Minute
)

// await retries check until it passes.
func (c *cluster) await(ctx context.Context, what string, check step) error {
	var last error
	err := wait.PollUntilContextTimeout(ctx, awaitInterval, awaitTimeout, true, func(ctx context.Context) (bool, error) {
		last = check(ctx)
		return last == nil, nil
	})
	if err != nil {
		return fmt.Errorf("%s: gave up waiting for %s; see %s: %w", c.name, what, c.fleet.dir.path("logs"), errors.Join(last, err))
	}
	return nil
}

// create leaves an object that exists alone: OCM's controllers make some of the same ones.
func (c *cluster) create(ctx context.Context, objects ...client.Object) error {
	for _, object := range objects {
		if err := client.IgnoreAlreadyExists(c.client.Create(ctx, object)); err != nil {
			return fmt.Errorf("%s: create %s: %w", c.name, object.GetName(), err)
		}
	}
	return nil
}

func (c *cluster) install(ctx context.Context, files ...[]byte) error {
	objects, err := decode(files)
	if err != nil {
		return err
	}
	return c.installObjects(ctx, objects)
}

// installObjects creates them in order, and waits until the kinds that they define are served.
func (c *cluster) installObjects(ctx context.Context, objects []*unstructured.Unstructured) error {
	var defined []schema.GroupVersionKind
	for _, object := range objects {
		if err := c.create(ctx, object.DeepCopy()); err != nil {
			return err
		}
		if object.GetKind() == "CustomResourceDefinition" {
			var crd apiextensionsv1.CustomResourceDefinition
			if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &crd); err != nil {
				return err
			}
			for _, version := range crd.Spec.Versions {
				if version.Served {
					defined = append(defined, schema.GroupVersionKind{Group: crd.Spec.Group, Version: version.Name, Kind: crd.Spec.Names.Kind})
				}
			}
		}
	}
	for _, kind := range defined {
		if err := c.await(ctx, kind.String(), func(context.Context) error {
			_, err := c.client.RESTMapper().RESTMapping(kind.GroupKind(), kind.Version)
			return err
		}); err != nil {
			return err
		}
	}
	return nil
}

func decode(files [][]byte) ([]*unstructured.Unstructured, error) {
	var objects []*unstructured.Unstructured
	for _, file := range files {
		decoder := yaml.NewYAMLToJSONDecoder(bytes.NewReader(file))
		for {
			object := &unstructured.Unstructured{}
			err := decoder.Decode(&object.Object)
			if errors.Is(err, io.EOF) {
				break
			}
			if err != nil {
				return nil, err
			}
			if len(object.Object) > 0 {
				objects = append(objects, object)
			}
		}
	}
	return objects, nil
}

// groupBinding gives a group the ClusterRole's rights in one namespace.
func groupBinding(namespace, clusterRole, group string) *rbacv1.RoleBinding {
	return &rbacv1.RoleBinding{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: clusterRole},
		RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: clusterRole},
		Subjects:   []rbacv1.Subject{{APIGroup: rbacv1.GroupName, Kind: rbacv1.GroupKind, Name: group}},
	}
}
