package replace

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/agent/internal/workload/manifest"
)

func (c *control[P]) roleOf(template corev1.PodTemplateSpec) workload.Role {
	switch {
	case manifest.SameTemplate(template, c.Template(c.Stable)), c.Restarting(template):
		return workload.Stable
	case c.Known.ChangesPods && manifest.SameTemplate(template, c.Template(c.Desired)):
		return workload.Updated
	default:
		return workload.Superseded
	}
}

// hashOf takes a revision's name or a pod's label, which is the whole name for some kinds and the hash for others.
func hashOf(revision string) string { return revision[strings.LastIndex(revision, "-")+1:] }

func (c *control[P]) revisionRoles(ctx context.Context) (map[string]workload.Role, error) {
	var revisions appsv1.ControllerRevisionList
	if err := c.List(ctx, &revisions); err != nil {
		return nil, fmt.Errorf("listing ControllerRevisions: %w", err)
	}
	roles := map[string]workload.Role{}
	for i := range revisions.Items {
		revision := &revisions.Items[i]
		if !metav1.IsControlledBy(revision, c.Object) {
			continue
		}
		var patch struct {
			Spec struct{ Template corev1.PodTemplateSpec }
		}
		if err := json.Unmarshal(revision.Data.Raw, &patch); err != nil {
			return nil, fmt.Errorf("reading ControllerRevision %s: %w", revision.Name, err)
		}
		roles[hashOf(revision.Name)] = c.roleOf(patch.Spec.Template)
	}
	return roles, nil
}

func (c *control[P]) observePods(ctx context.Context) error {
	// A pod is made after its revision, so this order never shows one whose revision is unknown.
	var list corev1.PodList
	if err := c.List(ctx, &list); err != nil {
		return fmt.Errorf("listing pods: %w", err)
	}
	roles, err := c.revisionRoles(ctx)
	if err != nil {
		return err
	}
	var pods []workload.Pod
	gone := map[workload.Role][]*corev1.Pod{}
	for i := range list.Items {
		pod := &list.Items[i]
		switch role := c.roleInShape(roles[hashOf(pod.Labels[appsv1.ControllerRevisionHashLabelKey])], pod); {
		case !metav1.IsControlledBy(pod, c.Object):
		case pod.DeletionTimestamp != nil || workload.Ended(pod):
			gone[role] = append(gone[role], pod)
			c.NoteGone(role, pod)
		default:
			pods = append(pods, workload.Pod{Pod: pod, Role: role, Ready: workload.IsReady(pod)})
		}
	}
	c.roster, err = c.driver.Survey(ctx, c.View, pods)
	if err != nil {
		return err
	}
	c.template = c.roleOf(c.Template(c.Object))
	if c.oneWay() {
		c.template = workload.Updated
	}
	c.current = roles[hashOf(c.roster.CurrentRevision)]
	c.count(time.Now())
	for _, role := range []workload.Role{workload.Stable, workload.Updated} {
		lack := manifest.Lack{Gone: gone[role], Refusal: c.roster.Refusal}
		if pods := c.Known.PodsOf(role); pods.Live < pods.Size && lack.Refusal == "" {
			lack.Refusal = c.RefusalInEvents(ctx)
		}
		c.Explain(ctx, role, lack)
	}
	return nil
}

func (c *control[P]) count(now time.Time) {
	f := &c.Known
	f.Members = c.roster.Pods
	f.RevisionLabel = appsv1.ControllerRevisionHashLabelKey
	for _, pod := range f.Members {
		if c.roster.ByHand && !f.Held && !f.ChangesPods {
			// Its owner has chosen to leave old pods running, and the release has no reason to wait for them.
			pod.Role = workload.Stable
		}
		pods := f.PodsOf(pod.Role)
		pods.Size++
		pods.Live++
		if pod.Ready {
			pods.Ready++
			// The time is by the node's clock, which may be ahead.
			if minReady := c.minReady(pod.Role); minReady == 0 || !now.Before(readySince(pod.Pod).Add(minReady)) {
				pods.Available++
			}
		}
	}

	live := int32(len(f.Members))
	missing := max(0, f.Size-live)
	c.due = missing
	if c.roster.Serial && c.roster.Blocked {
		c.due = 0
	} else if c.roster.Serial {
		c.due = min(1, missing)
	}
	coming := missing
	if f.Held {
		var partitioned bool
		coming, partitioned = c.driver.Coming(c.Object, withRole(f.Members, c.template))
		if !partitioned {
			coming = c.due
		}
	}
	c.returning = max(0, missing-coming)
	f.PodsOf(c.template).Size += coming
	f.Pods.Stable.Size += c.returning
	if c.template == workload.Stable {
		c.returning = missing
	}

	f.Secured = c.Claimed() && c.template != workload.Superseded
	f.Settled = !f.Reconciling && live <= f.Size && (coming == 0 || !f.Held)
}

func (c *control[P]) minReady(role workload.Role) time.Duration {
	return time.Duration(c.Fields(c.manifestOf(role)).MinReadySeconds) * time.Second
}

func (c *control[P]) manifestOf(role workload.Role) P {
	if role == workload.Updated {
		return c.Desired
	}
	return c.Stable
}

func readySince(pod *corev1.Pod) time.Time {
	return workload.ConditionOf(pod, corev1.PodReady).LastTransitionTime.Time
}

func withRole(pods []workload.Pod, role workload.Role) []workload.Pod {
	return slices.DeleteFunc(slices.Clone(pods), func(pod workload.Pod) bool { return pod.Role != role })
}
