package release_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetwave/fleetwave/agent/internal/release"
	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// look takes a step as the agent does, with a pod for each that the model counts. All were made at that time.
func (m *model) look(made time.Time) release.Decision {
	facts := m.facts()
	for _, template := range m.templates() {
		role := map[string]workload.Role{m.desired(): workload.Updated, m.stable(): workload.Stable}[template]
		for i := range m.sets[template].size {
			pod := &corev1.Pod{Spec: corev1.PodSpec{Containers: []corev1.Container{{Image: "web:" + template}}}}
			pod.CreationTimestamp = metav1.NewTime(made)
			facts.Members = append(facts.Members, workload.Pod{Pod: pod, Role: role, Ready: i < m.sets[template].ready})
		}
	}
	steps := release.Stride(m.br, facts, *m.now)
	next := &steps[len(steps)-1]
	release.NoteLive(&m.br, &facts, next, *m.now)
	m.br.Status = next.Status
	return *next
}

func (m *model) live() *v1alpha1.LiveWorkload { return m.look(m.now.Add(-time.Hour)).Status.Live }

func livePods(revisions ...string) (all []v1alpha1.LivePods) {
	for _, revision := range revisions {
		all = append(all, v1alpha1.LivePods{RevisionName: revision, Images: []string{"web:" + revision}})
	}
	return all
}

func TestAWorkloadInMidReleaseRunsEveryRevisionThatHasPods(t *testing.T) {
	g, m := NewWithT(t), pausedAtFive()
	g.Expect(m.live()).To(Equal(&v1alpha1.LiveWorkload{Health: v1alpha1.HealthUnknown, Pods: livePods("v1", "v2")}))
	m.submit("v3")
	g.Expect(m.live().Pods).To(Equal(livePods("v1", "v2")), "the abandoned attempt's pods keep their revision")
}

func TestPodsThatTurnUnreadyAfterASuccessDegradeTheWorkloadAndNothingElse(t *testing.T) {
	g, m := NewWithT(t), tenPods()
	g.Expect(m.live()).To(Equal(&v1alpha1.LiveWorkload{Health: v1alpha1.HealthHealthy, Pods: livePods("v1")}))
	m.set("v1").ready = 4
	g.Expect(m.live()).To(Equal(&v1alpha1.LiveWorkload{
		Health: v1alpha1.HealthDegraded, Message: "4 of 10 pods ready", Replicas: 10, ReadyReplicas: 4, Pods: livePods("v1"),
	}))
	g.Expect(m.message()).To(HavePrefix("Succeeded: "))
}

func TestAPodThatIsStartingIsMissedOnlyAfterAWhile(t *testing.T) {
	g, m := NewWithT(t), tenPods()
	before, made := m.live(), *m.now
	m.scale(12)
	next := m.look(made)
	g.Expect(next.Status.Live).To(Equal(before))
	g.Expect(next.RecheckAfter).To(Equal(30 * time.Second))
	*m.now = m.now.Add(next.RecheckAfter)
	g.Expect(m.look(made).Status.Live.Message).To(Equal("10 of 12 pods ready"))
}

func TestAWorkloadThatCannotBeReadIsNoLongerCalledHealthy(t *testing.T) {
	g, m := NewWithT(t), tenPods()
	before := m.live()
	m.amend = func(f *release.Facts) { *f = release.Facts{Unknown: "forbidden"} }
	g.Expect(m.live()).To(Equal(&v1alpha1.LiveWorkload{
		Health: v1alpha1.HealthUnknown, Message: "fleetwave-agent cannot read it: forbidden", Pods: livePods("v1"),
	}))
	m.amend = nil
	g.Expect(m.live()).To(Equal(before))
}

func TestOnlyDriftThatStaysCounts(t *testing.T) {
	g, m := NewWithT(t), tenPods()
	m.template = "patched"
	g.Expect(m.live().Health).To(Equal(v1alpha1.HealthHealthy), "it is about to be put back")
	m.amend = func(f *release.Facts) { f.Refused = "denied" }
	g.Expect(m.live().Message).To(Equal("it was changed, and cannot be put back: denied"))
	m.amend = nil
	for range 3 {
		m.live()
	}
	g.Expect(m.live()).To(And(HaveField("Health", v1alpha1.HealthDrifted), HaveField("Message", ContainSubstring("keeps changing it"))))
	m.amend = func(f *release.Facts) { f.Missing = true }
	g.Expect(m.live()).To(Equal(&v1alpha1.LiveWorkload{Health: v1alpha1.HealthDrifted, Message: "it does not exist"}))
}

func TestAReleaseThatRunsOutOfTimeWaitingForASiblingGivesThatOnesCause(t *testing.T) {
	web, api := tenPods(), tenPods()
	web.siblings = []*model{api}
	api.br.Spec.WorkloadRef = v1alpha1.WorkloadReference{Kind: "Deployment", Namespace: "shop", Name: "api"}
	api.amend = func(f *release.Facts) { f.Missing = true }
	for _, m := range []*model{api, web} {
		m.submit("v2")
		m.settle()
	}
	web.after(deadline)
	NewWithT(t).Expect(web.br.Status.Failure.Message).To(
		HaveSuffix("the release of Deployment shop/api has not begun: Deployment shop/api does not exist; waiting for it to be created"))
}
