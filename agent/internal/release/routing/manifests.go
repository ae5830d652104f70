package routing

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"github.com/fleetwave/fleetwave/agent/internal/release/attempt"
	"github.com/fleetwave/fleetwave/agent/internal/traffic"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// keySeparator parts the keys of several manifests, in the status and in an order's key.
const keySeparator = ","

// DueManifests returns those that a release's routes should have been given.
func DueManifests(spec v1alpha1.BatchReleaseSpec, status *v1alpha1.BatchReleaseStatus, standing attempt.Standing) traffic.Manifests {
	wanted := traffic.WantedManifests(spec)
	switch split := status.Traffic; {
	case len(wanted) == 0, standing.Stale, status.Stable == nil, split != nil && split.HTTPRoute != spec.Traffic.HTTPRoute:
		return nil
	case (standing.Reverts || standing.Deleting) && !standing.Committed:
		stable := traffic.StableManifests(status.Stable)
		maps.DeleteFunc(stable, func(name string, _ *runtime.RawExtension) bool { return wanted[name] == nil })
		return stable
	case status.RolloutStrategy == "":
		return nil
	default:
		return wanted
	}
}

// Ledger parts the manifests that their routes have been given from the rest. Each is written once, so that an edit to the live
// route lasts until its manifest changes.
type Ledger struct {
	// written and unwritten add up to all that are due. writable are the unwritten ones of routes that exist.
	written, unwritten, writable traffic.Manifests
	uids                         map[string]types.UID
	// changesStable is true if one that is written is not the stable one.
	changesStable bool
}

// NewLedger takes the keys of the manifests that the routes are known to have.
func NewLedger(due traffic.Manifests, stable *v1alpha1.StableWorkload, uids map[string]types.UID, knownKeys ...string) Ledger {
	if len(due) == 0 {
		return Ledger{}
	}
	l := Ledger{written: traffic.Manifests{}, unwritten: traffic.Manifests{}, writable: traffic.Manifests{}, uids: uids}
	known := strings.Split(strings.Join(knownKeys, keySeparator), keySeparator)
	stableManifests := traffic.StableManifests(stable)
	for name, manifest := range due {
		if slices.Contains(known, l.keyOf(name, manifest)) {
			l.written[name] = manifest
			l.changesStable = l.changesStable || !equality.Semantic.DeepEqual(manifest, stableManifests[name])
			continue
		}
		l.unwritten[name] = manifest
		if uids[name] != "" {
			l.writable[name] = manifest
		}
	}
	return l
}

func (l Ledger) allWritten() bool { return len(l.unwritten) == 0 }

// keysOf returns what stands for some manifests in the status.
func (l Ledger) keysOf(manifests traffic.Manifests) string {
	var keys []string
	for _, name := range slices.Sorted(maps.Keys(manifests)) {
		keys = append(keys, l.keyOf(name, manifests[name]))
	}
	return strings.Join(keys, keySeparator)
}

func (l Ledger) keyOf(route string, manifest *runtime.RawExtension) string {
	return attempt.Hash(fmt.Appendf(nil, "%s %s", manifest.Raw, l.uids[route]))
}

// applied returns the next status.appliedRoute. A route whose manifest is being ordered may have either from then on, so it has no
// key until the write is known to be done.
func (l Ledger) applied(stored string) string {
	if len(l.written) == 0 && len(l.writable) == 0 {
		return stored
	}
	return l.keysOf(l.written)
}

// keepingOriginals returns a stable revision that has a manifest to go back to for each route that is about to be written.
func (l Ledger) keepingOriginals(stable *v1alpha1.StableWorkload, asWritten traffic.Manifests) *v1alpha1.StableWorkload {
	if len(l.writable) == 0 {
		return stable
	}
	stable = stable.DeepCopy()
	for _, name := range slices.Sorted(maps.Keys(l.writable)) {
		traffic.KeepStable(stable, name, asWritten[name])
	}
	return stable
}
