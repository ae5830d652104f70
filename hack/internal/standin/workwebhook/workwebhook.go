// Package workwebhook stands in for OCM's admission webhook for ManifestWorks, as far as it judges their manifests.
package workwebhook

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"
)

// maxBytes is OCM's default for the manifests of one work together.
const maxBytes = 500 * 1024

// Run serves on address until ctx ends.
func Run(ctx context.Context, address, certFile, keyFile string) error {
	server := &http.Server{
		Addr:              address,
		Handler:           &admission.Webhook{Handler: admission.HandlerFunc(admit)},
		ReadHeaderTimeout: 10 * time.Second,
	}
	stop := context.AfterFunc(ctx, func() { _ = server.Close() })
	defer stop()
	if err := server.ListenAndServeTLS(certFile, keyFile); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func admit(_ context.Context, request admission.Request) admission.Response {
	var work workv1.ManifestWork
	if err := json.Unmarshal(request.Object.Raw, &work); err != nil {
		return admission.Errored(http.StatusBadRequest, err)
	}
	if err := check(work.Spec.Workload.Manifests); err != nil {
		// OCM answers with this code, and not with Forbidden.
		return admission.Errored(http.StatusBadRequest, fmt.Errorf("spec.workload.manifests: %w", err))
	}
	return admission.Allowed("")
}

// identity has the version, since OCM takes two versions of one object for two objects.
type identity struct {
	metav1.TypeMeta
	namespace, name string
}

func check(manifests []workv1.Manifest) error {
	if len(manifests) == 0 {
		return errors.New("there is none")
	}
	size := 0
	seen := sets.New[identity]()
	for _, manifest := range manifests {
		var object metav1.PartialObjectMetadata
		if err := json.Unmarshal(manifest.Raw, &object); err != nil {
			return err
		}
		id := identity{object.TypeMeta, object.Namespace, object.Name}
		if object.Name == "" || object.GenerateName != "" {
			return fmt.Errorf("a %s has no fixed name", object.Kind)
		}
		if seen.Has(id) {
			return fmt.Errorf("%s %s is there twice", object.Kind, object.Name)
		}
		seen.Insert(id)
		size += manifest.Size()
	}
	if size > maxBytes {
		return fmt.Errorf("they come to %d bytes, and the limit is %d", size, maxBytes)
	}
	return nil
}
