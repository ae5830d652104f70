package contract_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

var _ = Describe("A Job that a work has created, and now only reads", Label("day-two"), func() {
	var (
		job   *batchv1.Job
		other *corev1.ConfigMap
		work  *workv1.ManifestWork
	)
	BeforeEach(func() {
		namespace := newNamespace(spoke)
		other = configMap(namespace, "other", "v1")
		job = &batchv1.Job{
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "migrate"},
			Spec:       batchv1.JobSpec{BackoffLimit: new(int32(0)), Template: corev1.PodTemplateSpec{Spec: podSpec("migrate:broken")}},
		}
		job.Spec.Template.Spec.RestartPolicy = corev1.RestartPolicyNever
		id := workv1.ResourceIdentifier{Group: "batch", Resource: "jobs", Namespace: namespace, Name: job.Name}
		work = awaitApplied(send(workOf(other, job), strategy(id, workv1.UpdateStrategyTypeCreateOnly)))
		config := watched(strategy(id, workv1.UpdateStrategyTypeReadOnly))
		config.ConditionRules = []workv1.ConditionRule{celRule("Ended", "object.status.conditions.exists(c, c.type == 'Failed')")}
		edit(hub, work, func() { work.Spec.ManifestConfigs = []workv1.ManifestConfigOption{config} })
		awaitApplied(work)
	})
	podsLeft := func() ([]corev1.Pod, error) {
		var list corev1.PodList
		err := spoke.List(ctx, &list, client.InNamespace(job.Namespace))
		return list.Items, err
	}

	It("is still judged by its rules, and goes with its pods when it leaves the work", func() {
		Eventually(latest(hub, work)).Should(haveManifests(Not(condition("Ended", "True")), condition("Ended", "True", current(work))))
		Expect(podsLeft()).To(HaveLen(1))
		resend(work, other)
		Eventually(exists(spoke, job)).Should(BeFalse())
		Eventually(podsLeft).Should(BeEmpty())
	})

	It("is not made again once it is deleted, and counts as applied", func() {
		Expect(spoke.Delete(ctx, job, client.PropagationPolicy(metav1.DeletePropagationBackground))).To(Succeed())
		other.Data["key"] = "v2"
		resend(work, other, job)
		Eventually(latest(hub, work)).Should(And(haveCondition(workv1.WorkApplied, "True", current(work)), haveManifests(
			condition(workv1.ManifestApplied, "True"),
			And(condition(workv1.ManifestApplied, "True"), condition(workv1.ManifestAvailable, "False")))))
		Expect(exists(spoke, job)()).To(BeFalse())
	})
})
