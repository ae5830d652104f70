package view

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fleet"
	"github.com/fleetwave/fleetwave/hub/internal/revision"
)

// Goal is the content that somebody waits for a fleet to run. String names it for a message.
type Goal interface {
	fmt.Stringer
	Locate(ctx context.Context, rollout *v1alpha1.FleetRollout) (Location, error)
}

// Location says where a rollout has a goal's content.
type Location struct {
	// InSpec is true if it is waited for as the spec's content.
	InSpec bool
	// Current is true if the current attempt delivers it, and Withdrawn if that takes it back.
	Current, Withdrawn bool
}

// locate takes whether the goal is the revision that the status names.
func locate(status *v1alpha1.FleetRolloutStatus, inSpec, named bool) Location {
	withdraws := fleet.Withdraws(status.RollbackCause)
	return Location{InSpec: inSpec, Current: named && !withdraws, Withdrawn: named && withdraws}
}

// SpecGoal is whatever the spec has at the moment.
type SpecGoal struct{}

func (SpecGoal) String() string { return "the spec's revision" }

// Locate implements Goal.
func (SpecGoal) Locate(_ context.Context, rollout *v1alpha1.FleetRollout) (Location, error) {
	status := &rollout.Status
	return locate(status, true, status.RevisionName == status.SpecRevisionName), nil
}

// RevisionGoal is a stored revision, by its number.
type RevisionGoal int64

func (g RevisionGoal) String() string { return fmt.Sprint("revision ", int64(g)) }

// Locate implements Goal.
func (g RevisionGoal) Locate(_ context.Context, rollout *v1alpha1.FleetRollout) (Location, error) {
	return locate(&rollout.Status, false, rollout.Status.Revision == int64(g)), nil
}

// ContentGoal is the content of a rollout that the person has written.
type ContentGoal struct {
	hub         client.Reader
	source      string
	fingerprint string
	// matches is by the names of stored revisions, which never change.
	matches map[string]bool
}

// GoalOf takes a rollout from a source, such as a file.
func (v Viewer) GoalOf(written *v1alpha1.FleetRollout, source string) (Goal, error) {
	if written.Spec.HasReferences() {
		return referencesGoalOf(v.Hub, written, source)
	}
	fingerprint, err := fingerprintOf(written)
	return &ContentGoal{hub: v.Hub, source: source, fingerprint: fingerprint, matches: map[string]bool{}}, err
}

func fingerprintOf(rollout *v1alpha1.FleetRollout) (string, error) {
	content, err := revision.Of(rollout)
	if err != nil {
		return "", err
	}
	return revision.Fingerprint(content)
}

func (g *ContentGoal) String() string { return "the content of " + g.source }

// Locate implements Goal.
func (g *ContentGoal) Locate(ctx context.Context, rollout *v1alpha1.FleetRollout) (Location, error) {
	// The goal's content is valid, so a spec that has no fingerprint is another's.
	ofSpec, _ := fingerprintOf(rollout)
	matches, err := g.isStoredAs(ctx, client.ObjectKey{Namespace: rollout.Namespace, Name: rollout.Status.RevisionName})
	return locate(&rollout.Status, ofSpec == g.fingerprint, matches), err
}

func (g *ContentGoal) isStoredAs(ctx context.Context, name client.ObjectKey) (bool, error) {
	if matches, known := g.matches[name.Name]; known || name.Name == "" {
		return matches, nil
	}
	stored := &v1alpha1.FleetRevision{}
	err := g.hub.Get(ctx, name, stored)
	if apierrors.IsNotFound(err) {
		// A later attempt has begun since the rollout was read, and the history is trimmed.
		return false, nil
	}
	if err != nil {
		return false, err
	}
	fingerprint, err := revision.Fingerprint(stored)
	if err != nil {
		return false, fmt.Errorf("FleetRevision %s: %w", name.Name, err)
	}
	g.matches[name.Name] = fingerprint == g.fingerprint
	return g.matches[name.Name], nil
}
