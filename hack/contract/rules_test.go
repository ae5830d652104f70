package contract_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"
)

func celRule(conditionType string, expressions ...string) workv1.ConditionRule {
	return workv1.ConditionRule{Type: workv1.CelConditionExpressionsType, Condition: conditionType, CelExpressions: expressions}
}

func rule(id workv1.ResourceIdentifier, conditionType string, expressions ...string) workv1.ManifestConfigOption {
	return workv1.ManifestConfigOption{ResourceIdentifier: id, ConditionRules: []workv1.ConditionRule{celRule(conditionType, expressions...)}}
}

func watched(config workv1.ManifestConfigOption) workv1.ManifestConfigOption {
	config.FeedbackScrapeType = workv1.FeedbackWatchType
	return config
}

var _ = Describe("A ManifestWork's status", func() {
	const isV2 = `object.data.key == "v2"`
	var namespace string
	BeforeEach(func() { namespace = newNamespace(spoke) })
	message := func(want string) OmegaMatcher { return HaveField("Message", want) }

	It("has a condition for each rule, on the manifest and on the work", func() {
		fixed := celRule("Fixed", "true")
		computed := celRule("Computed", "true", isV2)
		fixed.Message = "as written"
		computed.MessageExpression = `object.data.key + " is " + string(result)`
		work := send(workOf(configMap(namespace, "config", "v1")), workv1.ManifestConfigOption{
			ResourceIdentifier: configMaps(namespace, "config"),
			ConditionRules:     []workv1.ConditionRule{fixed, computed, celRule("Plain", "false"), celRule("Faulty", "object.status.absent == 1")},
		})
		results := And(
			condition("Fixed", "True", message("as written"), current(work)),
			condition("Computed", "False", message("v1 is false"), current(work)),
			condition("Plain", "False", message("Manifest is not Plain")),
			condition("Faulty", "False"),
		)
		Eventually(latest(hub, work)).Should(And(HaveField("Status.Conditions", results),
			haveManifests(And(results, condition("Faulty", "False", reason(workv1.ConditionRuleExpressionError))))))

		edit(hub, work, func() { work.Spec.ManifestConfigs[0].ConditionRules = []workv1.ConditionRule{fixed} })
		Eventually(latest(hub, work)).Should(And(haveCondition("Fixed", "True", current(work)), Not(haveCondition("Plain", "False")),
			haveManifests(Not(condition("Plain", "False")))))
	})

	It("is True for a rule if every manifest is, but Progressing if any is", func() {
		config := rule(configMaps(namespace, "*"), "Healthy", isV2)
		config.ConditionRules = append(config.ConditionRules, celRule(workv1.WorkProgressing, "!("+isV2+")"))
		shadowed := rule(configMaps(namespace, "a"), "Shadowed", "true")
		work := send(workOf(configMap(namespace, "a", "v1"), configMap(namespace, "b", "v2")), config, shadowed)
		Eventually(latest(hub, work)).Should(And(haveCondition("Healthy", "False"), haveCondition(workv1.WorkProgressing, "True"),
			Not(haveCondition("Shadowed", "True")), haveManifests(condition("Healthy", "False"), condition("Healthy", "True"))))
		resend(work, configMap(namespace, "a", "v2"), configMap(namespace, "b", "v2"))
		Eventually(latest(hub, work)).Should(And(haveCondition("Healthy", "True", current(work)), haveCondition(workv1.WorkProgressing, "False")))
	})

	It("keeps a rule True for an object that has gone, even at the next generation", func() {
		config := create(spoke, configMap(namespace, "config", "v2"))
		id := configMaps(namespace, "config")
		readOnly := strategy(id, workv1.UpdateStrategyTypeReadOnly)
		work := send(workOf(configMap(namespace, "config", "v2")), readOnly, watched(rule(id, "Healthy", isV2)))
		Eventually(latest(hub, work)).Should(haveCondition("Healthy", "True"))
		first := current(work)
		Expect(spoke.Delete(ctx, config)).To(Succeed())
		resend(work, configMap(namespace, "config", "v3"))
		Eventually(latest(hub, work)).Should(And(haveCondition(workv1.WorkAvailable, "False", current(work)),
			haveCondition("Healthy", "True", current(work)), haveManifests(condition("Healthy", "True", first))))
	})

	It("follows an object at once under Watch, and otherwise at the next poll", func() {
		unwatched := newNamespace(spoke)
		a := configMap(namespace, "a", "v1")
		b := configMap(unwatched, "b", "v1")
		c := configMap(unwatched, "c", "v1")
		healthy := rule(configMaps("*", "*"), "Healthy", isV2)
		watching := send(workOf(a), watched(healthy))
		polling := send(workOf(b), healthy)
		// A watch covers a whole namespace, so it serves this work too.
		d := configMap(namespace, "d", "v1")
		neighbour := send(workOf(d), healthy)
		// The last config that matches decides, and it polls unless it says otherwise.
		overruled := send(workOf(c), watched(healthy), strategy(configMaps(unwatched, "c"), workv1.UpdateStrategyTypeUpdate))
		for _, work := range []*workv1.ManifestWork{watching, neighbour, polling, overruled} {
			Eventually(latest(hub, work)).Should(haveCondition("Healthy", "False"))
		}
		awaitQuiet(overruled)
		for _, config := range []*corev1.ConfigMap{a, b, c, d} {
			edit(spoke, config, func() { config.Data["key"] = "v2" })
		}
		Eventually(latest(hub, watching), "3s").Should(haveCondition("Healthy", "True"))
		Eventually(latest(hub, neighbour), "3s").Should(haveCondition("Healthy", "True"))
		Consistently(func(g Gomega) {
			g.Expect(latest(hub, polling)()).To(haveCondition("Healthy", "False"))
			g.Expect(latest(hub, overruled)()).To(haveCondition("Healthy", "False"))
		}).Should(Succeed())
		Eventually(latest(hub, polling)).Should(haveCondition("Healthy", "True"))
	})

	It("carries feedback values", func() {
		work := send(workOf(deployment(namespace, "web", 2)), watched(workv1.ManifestConfigOption{
			ResourceIdentifier: workv1.ResourceIdentifier{Group: "apps", Resource: "deployments", Namespace: namespace, Name: "web"},
			FeedbackRules: []workv1.FeedbackRule{
				{Type: workv1.WellKnownStatusType},
				{Type: workv1.JSONPathsType, JsonPaths: []workv1.JsonPath{
					{Name: "name", Path: ".metadata.name"},
					{Name: "absent", Path: ".status.absent"},
				}},
			},
		}))
		two := workv1.FieldValue{Type: workv1.Integer, Integer: new(int64(2))}
		Eventually(latest(hub, work)).Should(HaveField("Status.ResourceStatus.Manifests", ConsistOf(HaveField("StatusFeedbacks.Values", ConsistOf(
			workv1.FeedbackValue{Name: "ReadyReplicas", Value: two},
			workv1.FeedbackValue{Name: "Replicas", Value: two},
			workv1.FeedbackValue{Name: "AvailableReplicas", Value: two},
			workv1.FeedbackValue{Name: "name", Value: workv1.FieldValue{Type: workv1.String, String: new("web")}},
		)))))
	})

	DescribeTable("is Complete when its Job ends, and then takes no update", func(image string, outcome batchv1.JobConditionType) {
		job := &batchv1.Job{
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "migrate"},
			Spec:       batchv1.JobSpec{BackoffLimit: new(int32(0)), Template: corev1.PodTemplateSpec{Spec: podSpec(image)}},
		}
		job.Spec.Template.Spec.RestartPolicy = corev1.RestartPolicyNever
		id := workv1.ResourceIdentifier{Group: "batch", Resource: "jobs", Namespace: namespace, Name: job.Name}
		config := watched(strategy(id, workv1.UpdateStrategyTypeCreateOnly))
		config.ConditionRules = []workv1.ConditionRule{{Type: workv1.WellKnownConditionsType, Condition: workv1.ManifestComplete}}
		work := send(workOf(job), config)
		Eventually(latest(hub, work)).Should(haveCondition(workv1.WorkComplete, "True"))
		Expect(latest(spoke, job)()).To(haveCondition(string(outcome), "True"))

		late := configMap(namespace, "late", "v1")
		edit(hub, work, func() { work.Spec.Workload.Manifests = manifestsOf(job, late) })
		Consistently(exists(spoke, late), "500ms").Should(BeFalse())
	},
		Entry("in success", "migrate:v1", batchv1.JobComplete),
		Entry("in failure", "migrate:broken", batchv1.JobFailed),
	)
})
