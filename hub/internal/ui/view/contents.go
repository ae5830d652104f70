package view

import (
	"context"
	"errors"
	"fmt"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/render"
	"github.com/fleetwave/fleetwave/hub/internal/revision"
	"github.com/fleetwave/fleetwave/hub/internal/source/bundle"
	"github.com/fleetwave/fleetwave/hub/internal/source/store"
)

// Unreadable is the error for manifests that are in Secrets which the person may not read, or which are gone.
type Unreadable string

func (u Unreadable) Error() string { return string(u) }

// IsUnreadable reports whether an error is one.
func IsUnreadable(err error) bool {
	_, is := errors.AsType[Unreadable](err)
	return is
}

// Contents reads what a rollout's revisions deliver. It asks for Secrets once, and only for a revision with references.
type Contents struct {
	// Bundles returns all that are stored.
	Bundles func() (store.Bundles, error)
}

// ContentsOf reads nothing yet.
func ContentsOf(ctx context.Context, hub client.Reader, rollout *v1alpha1.FleetRollout) Contents {
	return Contents{Bundles: sync.OnceValues(func() (store.Bundles, error) {
		bundles, err := store.Load(ctx, hub, rollout)
		if apierrors.IsForbidden(err) {
			return nil, Unreadable("the stored manifests are in Secrets, and you lack the right to list secrets in namespace " + rollout.Namespace)
		}
		return bundles, err
	})}
}

// Bundle returns nil for a revision with no references.
func (c Contents) Bundle(stored *v1alpha1.FleetRevision) (*bundle.Bundle, error) {
	if stored.Spec.References == nil {
		return nil, nil
	}
	bundles, err := c.Bundles()
	if err == nil && bundles[stored.Name] == nil {
		err = Unreadable(fmt.Sprintf("the Secrets that hold the manifests of revision %d are gone", stored.Spec.Revision))
	}
	return bundles[stored.Name], err
}

// Parse returns any revision's content.
func (c Contents) Parse(stored *v1alpha1.FleetRevision) (*render.Content, error) {
	b, err := c.Bundle(stored)
	if err != nil {
		return nil, err
	}
	content, err := revision.Parse(stored, b)
	if err != nil {
		message := err.Error()
		if hider := bundle.Hider(b); hider != nil {
			message = hider.Replace(message)
		}
		return nil, fmt.Errorf("FleetRevision %s: %s", stored.Name, message)
	}
	return content, nil
}
