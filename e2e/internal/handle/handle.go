// Package handle reads and edits one object of an API server by its name.
package handle

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// To reads one object afresh each time that it is called, as Eventually does.
type To[P client.Object] func() (P, error)

// Of returns a handle to an object of type T, which need not exist yet.
func Of[T any, P interface {
	*T
	client.Object
}](c client.Client, namespace, name string) To[P] {
	return func() (P, error) {
		object := P(new(T))
		return object, c.Get(context.Background(), client.ObjectKey{Namespace: namespace, Name: name}, object)
	}
}

// Now returns the object, which must exist.
func (h To[P]) Now() P {
	GinkgoHelper()
	object, err := h()
	Expect(err).NotTo(HaveOccurred())
	return object
}

// Exists reports whether the object is there.
func (h To[P]) Exists() (bool, error) {
	_, err := h()
	return !apierrors.IsNotFound(err), client.IgnoreNotFound(err)
}

// TryEdit reads the object, changes it and writes it back, again if someone else wrote in between.
func (h To[P]) TryEdit(c client.Client, change func(P)) error {
	backoff := retry.DefaultRetry
	backoff.Steps = 50
	return retry.RetryOnConflict(backoff, func() error {
		object, err := h()
		if err != nil {
			return err
		}
		change(object)
		return c.Update(context.Background(), object)
	})
}

// Edit is a TryEdit that must succeed.
func (h To[P]) Edit(c client.Client, change func(P)) {
	GinkgoHelper()
	Expect(h.TryEdit(c, change)).To(Succeed())
}
