package attempt

import (
	"crypto/sha256"
	"fmt"

	"k8s.io/utils/ptr"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// Identity tells an attempt from all others.
type Identity struct {
	// Attempt is the hub's, or nil with no hub.
	Attempt                 *v1alpha1.Attempt
	ManifestHash, RolloutID string
}

// IsSuperseded reports whether a release's spec asks for another attempt than its status is about.
func IsSuperseded(release *v1alpha1.BatchRelease) bool {
	status := &release.Status
	if isStale(release, status) {
		return false
	}
	retried := release.Spec.Fleet == nil && ordered(release, status, v1alpha1.RetryAnnotation)
	return retried || !ptr.Equal(status.Attempt, wanted(release)) || status.ManifestHash != ManifestHash(release)
}

// Next returns the attempt that a release's spec asks for.
func Next(release *v1alpha1.BatchRelease) Identity {
	next := Identity{Attempt: wanted(release), ManifestHash: ManifestHash(release)}
	if next.Attempt != nil {
		next.RolloutID = next.Attempt.ID
		return next
	}
	// With no hub, the ID is chained to the last, so that an annotation is not taken up again with an old manifest.
	next.RolloutID = Hash([]byte(release.Status.RolloutID + next.ManifestHash + string(release.UID)))[:10]
	return next
}

func wanted(release *v1alpha1.BatchRelease) *v1alpha1.Attempt {
	if release.Spec.Fleet == nil {
		return nil
	}
	return ptr.To(release.Spec.Fleet.Attempt)
}

// RevisionName returns the hub's name for what a release carries, or "" with no hub.
func RevisionName(release *v1alpha1.BatchRelease) string {
	if release.Spec.Fleet == nil {
		return ""
	}
	return release.Spec.Fleet.RevisionName
}

// ManifestHash identifies a desired manifest and its size. The API server stores JSON with sorted keys, so the bytes
// are canonical.
func ManifestHash(release *v1alpha1.BatchRelease) string {
	if size := release.Spec.RolloutPlan.TargetSize; size != nil {
		return Hash(fmt.Appendf(nil, "%s %d", release.Spec.Workload.Raw, *size))
	}
	return Hash(release.Spec.Workload.Raw)
}

// Hash identifies some content in a status.
func Hash(content []byte) string {
	sum := sha256.Sum256(content)
	return fmt.Sprintf("%x", sum[:8])
}
