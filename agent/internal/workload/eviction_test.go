package workload_test

import (
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/fleetwave/fleetwave/agent/internal/workload"
)

func TestOnlyAnEvictionForThePodsOwnLimitIsAnOverrun(t *testing.T) {
	const ran = `containerStatuses: [{name: main}]`
	for status, want := range map[string]bool{
		`phase: Failed, reason: Evicted, ` + ran:                                                         true,
		`phase: Failed, reason: Evicted, conditions: [{type: DisruptionTarget, status: "True"}], ` + ran: false,
		`phase: Failed, reason: Evicted, message: "Pod was rejected"`:                                    false,
		`phase: Failed, reason: Terminated, ` + ran:                                                      false,
	} {
		g, pod := NewWithT(t), &corev1.Pod{}
		g.Expect(yaml.UnmarshalStrict([]byte("{"+status+"}"), &pod.Status)).To(Succeed())
		_, overran := workload.Overrun(pod)
		g.Expect(overran).To(Equal(want), status)
	}
}

func TestContainersThatAllEndAtOnceCountOnlyOnceOneGoesOn(t *testing.T) {
	const ended = `state: {terminated: {exitCode: 137}}`
	for sidecar, want := range map[string]int{ended: 0, `state: {running: {}}`: 1, `state: {running: {}}, restartCount: 1`: 2} {
		g, pod := NewWithT(t), &corev1.Pod{}
		status := `containerStatuses: [{name: main, ` + ended + `}, {name: proxy, ` + sidecar + `}]`
		g.Expect(yaml.UnmarshalStrict([]byte(status), &pod.Status)).To(Succeed())
		g.Expect(workload.Restarts(pod)).To(HaveLen(want), sidecar)
	}
}
