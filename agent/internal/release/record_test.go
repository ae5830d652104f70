package release_test

import (
	"crypto/sha256"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/fleetwave/fleetwave/agent/internal/release"
	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/pkg/gate"
)

var (
	record    = flag.Bool("record", false, "rewrite testdata/decisions, for a change that is meant to alter what is decided")
	traceSeed = flag.Int("trace", -1, "run only this seed, and print its every decision")
)

// simulation is a number of seeded runs. testdata/decisions has a file of its name, with a digest of all that was decided in each.
type simulation struct {
	name string
	// stream keeps its choices apart from those of other simulations.
	stream uint64
	seeds  int
}

// run plays each seed, and fails for those that decide otherwise than on record. Seeds beyond the record are only played.
func (s simulation) run(t *testing.T, play func(chance)) {
	t.Helper()
	playTo := func(trace io.Writer, seed int) {
		play(chance{Rand: rand.New(rand.NewPCG(uint64(seed), s.stream)), t: t, seed: uint64(seed), trace: trace})
	}
	if *traceSeed >= 0 {
		playTo(os.Stdout, *traceSeed)
		return
	}
	digests := make([]string, s.seeds)
	for seed := range digests {
		digest := sha256.New()
		playTo(digest, seed)
		digests[seed] = fmt.Sprintf("%d %x", seed, digest.Sum(nil)[:4])
	}

	path := filepath.Join("testdata", "decisions", s.name+".txt")
	if *record {
		if err := os.WriteFile(path, []byte(strings.Join(digests, "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var differ []int
	for seed, recorded := range strings.Split(strings.TrimSpace(string(content)), "\n") {
		if seed < len(digests) && digests[seed] != recorded {
			differ = append(differ, seed)
		}
	}
	if len(differ) > 0 {
		t.Errorf("%d seeds decide otherwise than in %s, first %v; diff the output of -run %s -trace %d before and after the change, "+
			"and use -record if it is meant", len(differ), path, differ[:min(len(differ), 10)], t.Name(), differ[0])
	}
}

// writeDecision spells out each part, so that the record outlasts a change of Go names.
func writeDecision(w io.Writer, d release.Decision) {
	fmt.Fprintf(w, "status %s\n", storedForm(d.Status))
	fmt.Fprintln(w, "event", d.Event, "advanced", d.Advanced, "unfinished", d.Unfinished, "wake", d.RecheckAfter)
	if action, move := d.Action, d.Action.Move; action.Verb != workload.VerbNone {
		fmt.Fprintln(w, "action", action.Verb, "size", action.Size, "one-step", action.OneStep,
			"stable", move.To.Stable, "updated", move.To.Updated, "superseded", move.To.Superseded,
			"back", move.Back, "floor", move.Floor, "ceiling", move.Ceiling)
		for _, pod := range move.Listed {
			fmt.Fprintln(w, "listed", pod.Name)
		}
	}
	for _, patch := range d.Labels {
		fmt.Fprintln(w, "label", patch.Pod.Name, patch.Labels)
	}
	if order := d.Route; order != nil {
		manifests := map[string]string{}
		for name, manifest := range order.Manifests {
			manifests[name] = string(manifest.Raw)
		}
		fmt.Fprintln(w, "route", manifests, "key", d.RouteKey, "split", toJSON(order.Split),
			"services", order.Services, "label", order.Label, "prune", order.Prune)
	}
	writeCalls(w, "call", d.Calls)
	writeCalls(w, "notice", d.Notices)
}

func writeCalls(w io.Writer, kind string, calls []gate.Call) {
	for _, call := range calls {
		fmt.Fprintln(w, kind, call.ID, "key", call.Key, "preflight", call.Preflight)
		scope := call.Scope
		fmt.Fprintln(w, "scope", scope.ID, scope.Namespace, scope.Name, scope.Workload, scope.RevisionName, scope.AttemptNumber,
			scope.Phase, scope.Batch, scope.Round, scope.UpdatedPods, scope.StablePods)
		for _, hook := range call.Hooks {
			fmt.Fprintln(w, "hook", hook.Type, hook.Name)
		}
		for _, metric := range call.Metrics {
			fmt.Fprintln(w, "metric", metric.Name)
		}
	}
}

// storedForm is a status as the API has it, but for the conditions' times, which are by the wall clock.
func storedForm(status v1alpha1.BatchReleaseStatus) string {
	status.Conditions = slices.Clone(status.Conditions)
	for i := range status.Conditions {
		status.Conditions[i].LastTransitionTime = metav1.Time{}
	}
	if status.Stable != nil {
		status.Stable = status.Stable.DeepCopy()
		quote(&status.Stable.Workload)
		quote(status.Stable.Route)
		for i := range status.Stable.AdditionalRoutes {
			quote(&status.Stable.AdditionalRoutes[i].Manifest)
		}
	}
	return toJSON(&status)
}

// quote makes JSON of a model's manifest, which is only a name.
func quote(manifest *runtime.RawExtension) {
	if manifest != nil {
		manifest.Raw = []byte(strconv.Quote(string(manifest.Raw)))
	}
}

func toJSON[T any](value *T) string {
	raw, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(raw)
}
