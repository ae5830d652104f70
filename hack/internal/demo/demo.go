// Package demo tells the story of `make demo`: an install, a good release, a bad one and a fleet rollback, each checked
// against the pods.
package demo

import (
	"context"
	"fmt"
	"log"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hack/internal/trial"
)

// Clusters is the size of the fleet that Run needs.
const Clusters = 3

var (
	v1 = trial.Version{Image: "example.com/web:v1", Deadline: time.Minute}
	v2 = trial.Version{Image: "example.com/web:v2", PodStart: 400 * time.Millisecond, Pause: time.Second, Deadline: time.Minute}
	v3 = trial.Version{Image: "example.com/web:v3-broken", Deadline: 5 * time.Second}
	v4 = trial.Version{Image: "example.com/web:v4", Deadline: 5 * time.Second, BrokenOn: "cluster3"}
)

type demo struct {
	*trial.Trial
	out *log.Logger
	// began is when the current act did, and shown is its last line.
	began time.Time
	shown string
}

// Run plays the demo on the sandbox in dir. It fails if the fleet does not do what the demo says.
func Run(ctx context.Context, dir string, out *log.Logger) error {
	t, err := trial.Start(ctx, dir, Clusters)
	if err != nil {
		return err
	}
	d := &demo{Trial: t, out: out}
	out.Printf("\nEach character is a pod: a digit is the version of a Ready one, . is starting, and X is broken.")

	d.act("1. Install v1 on %d clusters", Clusters)
	if err := d.release(ctx, v1); err != nil {
		return err
	}
	d.act("2. Release v2: one cluster at a time, and in each 1 pod, then 40%% more, then the rest")
	if err := d.release(ctx, v2); err != nil {
		return err
	}
	d.act("3. Try v3, whose pods never become Ready. Its progressDeadline is %s", v3.Deadline)
	if err := d.fail(ctx); err != nil {
		return err
	}
	d.act("4. Try v4, which fails only on %s, with onFailure: Rollback", v4.BrokenOn)
	return d.rollBack(ctx)
}

func (d *demo) release(ctx context.Context, version trial.Version) error {
	if err := d.Release(ctx, version, d.show); err != nil {
		return err
	}
	var verdict string
	err := d.Await(ctx, func(_ *v1alpha1.FleetRollout, message string) bool {
		verdict = message
		return d.allRun(version)
	})
	if err != nil {
		return fmt.Errorf("not every pod runs %s: %w", version.Image, err)
	}
	if created, want := d.created(version), Clusters*trial.Replicas; created != want {
		return fmt.Errorf("%d pods of %s were created, for %d replicas", created, version.Image, want)
	}
	d.out.Printf("\n%s", verdict)
	return nil
}

func (d *demo) fail(ctx context.Context) error {
	if err := d.Submit(ctx, v3); err != nil {
		return err
	}
	var why string
	err := d.Await(ctx, func(rollout *v1alpha1.FleetRollout, message string) bool {
		if !meta.IsStatusConditionTrue(rollout.Status.Conditions, v1alpha1.ConditionStalled) {
			d.show(message)
			return false
		}
		d.show("")
		why = message
		return strings.Contains(message, "reverted") && d.allRun(v2)
	})
	switch bad, good := d.created(v3), d.created(v2); {
	case err != nil:
		return fmt.Errorf("v3 was not reverted: %w", err)
	case bad != 1:
		return fmt.Errorf("the fleet created %d pods of v3, where the plan allows 1", bad)
	case good != Clusters*trial.Replicas:
		return fmt.Errorf("v3 cost %d pods of v2", good-Clusters*trial.Replicas)
	}
	d.out.Printf("\nThe whole fleet created 1 bad pod, and lost no good one. The FleetRollout says why:\n\n  %s", strings.ReplaceAll(why, ". ", ".\n  "))
	return nil
}

func (d *demo) rollBack(ctx context.Context) error {
	if err := d.Submit(ctx, v4); err != nil {
		return err
	}
	var why string
	err := d.Await(ctx, func(rollout *v1alpha1.FleetRollout, message string) bool {
		why = message
		d.show(message)
		return rollout.Status.Outcome == v1alpha1.OutcomeRolledBack && d.allRun(v2)
	})
	if err != nil {
		return fmt.Errorf("v4 was not rolled back: %w", err)
	} else if got, want := d.created(v4), (Clusters-1)*trial.Replicas; got != want {
		return fmt.Errorf("%d pods of v4 were created, where the clusters before %s have %d", got, v4.BrokenOn, want)
	}
	d.out.Printf("\nEvery cluster is back on v2, with nobody's help:\n\n  %s", strings.ReplaceAll(why, ". ", ".\n  "))
	return nil
}

func (d *demo) created(version trial.Version) int {
	return len(slices.DeleteFunc(d.Pods(), func(pod trial.Pod) bool { return pod.Image != version.Image }))
}

func (d *demo) allRun(version trial.Version) bool {
	live := slices.DeleteFunc(d.Pods(), func(pod trial.Pod) bool { return pod.Gone })
	return len(live) == Clusters*trial.Replicas &&
		!slices.ContainsFunc(live, func(pod trial.Pod) bool { return pod.Image != version.Image || pod.ReadyAt.IsZero() })
}
