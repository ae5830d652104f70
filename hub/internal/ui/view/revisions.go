package view

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// Revisions returns those that a rollout has stored, the oldest first.
func Revisions(ctx context.Context, hub client.Reader, rollout *v1alpha1.FleetRollout) ([]v1alpha1.FleetRevision, error) {
	var list v1alpha1.FleetRevisionList
	if err := hub.List(ctx, &list, client.InNamespace(rollout.Namespace), client.MatchingLabels(rollout.Reference().Labels())); err != nil {
		return nil, err
	}
	slices.SortFunc(list.Items, func(a, b v1alpha1.FleetRevision) int { return cmp.Compare(a.Spec.Revision, b.Spec.Revision) })
	return list.Items, nil
}

// Numbered returns the position of the revision that has some number.
func Numbered(revisions []v1alpha1.FleetRevision, number string) (int, error) {
	var stored []string
	for _, r := range revisions {
		stored = append(stored, strconv.FormatInt(r.Spec.Revision, 10))
	}
	if i := slices.Index(stored, number); i >= 0 {
		return i, nil
	}
	return 0, fmt.Errorf("there is no revision %q; the stored ones are %s", number, strings.Join(stored, ", "))
}
