package release

import (
	"slices"

	"k8s.io/utils/ptr"

	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/pkg/batch"
	"github.com/fleetwave/fleetwave/pkg/gate"
)

func (m *machine) scope() gate.Scope {
	scope := gate.Scope{
		ID: m.Status.RolloutID, Namespace: m.release.Namespace, Name: m.release.Name, Workload: m.release.Spec.WorkloadRef.Name,
		RevisionName: m.revision(), AttemptNumber: ptr.Deref(m.Status.Attempt, v1alpha1.Attempt{}).Number, Phase: string(m.Status.RollingState),
	}
	if m.Status.RollingState == v1alpha1.RollingInBatches {
		scope.Phase, scope.Batch = string(m.Status.BatchRollingState), m.Status.CurrentBatch+1
	}
	for _, pod := range m.facts.Members {
		if pod.Role == m.updatedRole() {
			scope.UpdatedPods = append(scope.UpdatedPods, pod.Name)
		} else if pod.Role == workload.Stable {
			scope.StablePods = append(scope.StablePods, pod.Name)
		}
	}
	return scope
}

// gatesOf returns the plan's own gates, and then those of some batches.
func (m *machine) gatesOf(batches []v1alpha1.RolloutBatch) (hooks []v1alpha1.RolloutWebhook, metrics []v1alpha1.CanaryMetric) {
	hooks, metrics = slices.Clone(m.plan.RolloutWebhooks), slices.Clone(m.plan.CanaryMetric)
	for _, b := range batches {
		hooks, metrics = append(hooks, b.BatchRolloutWebhooks...), append(metrics, b.CanaryMetric...)
	}
	return hooks, metrics
}

func (m *machine) hooks(hookType v1alpha1.HookType) []v1alpha1.RolloutWebhook {
	hooks, _ := m.gatesOf(m.covered())
	return slices.DeleteFunc(hooks, func(hook v1alpha1.RolloutWebhook) bool { return hook.Type != hookType })
}

// heed acts on a verdict, and reports whether it is a pass.
func (m *machine) heed(verdict gate.Verdict) bool {
	if m.Status.RollingState == v1alpha1.RollingInBatches {
		verdict.Message = m.where() + ": " + verdict.Message
	}
	switch {
	case verdict.Failed:
		m.fail(v1alpha1.ReasonGateFailed, verdict.Message)
	case !verdict.Passed:
		m.progressing(verdict.Message)
	}
	return verdict.Passed
}

// preflightPasses checks every gate of the plan, so that a mistake in a late one shows before the first pod changes.
// It may be mended until the deadline: a MetricTemplate can arrive just after the release that names it.
func (m *machine) preflightPasses() bool {
	if m.promoted() {
		return true
	}
	hooks, metrics := m.gatesOf(m.plan.RolloutBatches)
	verdict := m.gates.Preflight(m.scope(), hooks, metrics)
	switch {
	case verdict.Failed:
		m.fail(v1alpha1.ReasonInvalidSpec, verdict.Message)
	case verdict.Doubtful:
		m.say(v1alpha1.ConditionStalled, v1alpha1.ReasonInvalidSpec, verdict.Message)
	case !verdict.Passed:
		m.progressing(verdict.Message)
	}
	return verdict.Passed
}

func (m *machine) hooksPass(hookType v1alpha1.HookType) bool {
	scope := m.scope()
	if hookType == v1alpha1.PostBatchRolloutHook {
		scope.Round = int(m.Status.Reopenings)
	}
	return m.promoted() || m.heed(m.gates.Hooks(scope, m.hooks(hookType)))
}

// postBatchHooksPass keeps the metrics going, since a hook can take long.
func (m *machine) postBatchHooksPass() bool {
	m.metricsPass()
	return m.Status.Failure == nil && m.hooksPass(v1alpha1.PostBatchRolloutHook)
}

// metricsPass has nothing to measure in a batch with no updated pod. That batch's own metrics go to the next.
func (m *machine) metricsPass() bool {
	batches := m.batches()
	switch _, metrics := m.gatesOf(m.covered()); {
	case m.promoted():
		return true
	case m.facts.Size == 0 && m.Status.RolloutOriginalSize > 0 && !m.resizes() && len(metrics) > 0:
		// Otherwise a scale to zero would pass them.
		m.gates.Suspend()
		m.progressing(m.where() + ": the workload was scaled to zero, so its metrics wait for pods")
		return false
	case batches[m.Status.CurrentBatch].Total == 0 && m.updated().Live == 0:
		return true
	}
	return m.heed(m.sample())
}

// watchMetrics samples while the updated revision's share rises, so that time alone does not raise that of a failing one.
// These samples can fail the batch, but do not count toward its pass, unless the share only returns after a lost pod.
func (m *machine) watchMetrics() {
	status := m.Status.Traffic
	refills := m.Status.RefillTime != nil
	measured := m.Status.BatchRollingState == v1alpha1.BatchFinalizing && !refills
	if m.promoted() || status == nil || len(status.Groups) == 0 || m.updatedShare() == 0 && !m.gates.Doubtful() || measured {
		m.gates.Suspend()
		return
	}
	verdict := m.sample()
	if !refills {
		m.gates.Discount()
	}
	if verdict.Failed {
		m.heed(verdict)
	} else if verdict.Doubtful {
		// The metric's own deadline ends this wait.
		m.stopDeadline()
	}
}

// sample runs the batch's metrics, whose results last through all its states.
func (m *machine) sample() gate.Verdict {
	batches, covered := m.batches(), m.covered()
	for i := m.Status.CurrentBatch - 1; i >= 0 && batches[i].Total == 0; i-- {
		covered = append(covered, batch.Spec(m.plan, i))
	}
	_, metrics := m.gatesOf(covered)
	scope := m.scope()
	scope.Phase = ""
	return m.gates.Metrics(scope, metrics)
}

// notifyEnd calls the finalize hooks of a release that has begun, and waits for none of them.
func (m *machine) notifyEnd() {
	if m.Status.RolloutStrategy != "" {
		m.Notices = gate.Notices(m.scope(), m.hooks(v1alpha1.FinalizeRolloutHook))
	}
}
