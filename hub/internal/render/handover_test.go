package render_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
	"github.com/fleetwave/fleetwave/hub/internal/render"
)

// pods returns a Deployment that selects app=name, and whose pods have further labels and ports.
func pods(name, moreLabels, ports string) string {
	return fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment, metadata: {namespace: shop, name: %[1]s}, spec: {
		replicas: 2, selector: {matchLabels: {app: %[1]s}},
		template: {metadata: {labels: {app: %[1]s, %s}}, spec: {containers: [{name: c, image: i, ports: [%s]}]}}}}`, name, moreLabels, ports)
}

func service(name, selector, target string) string {
	return fixture.Object("Service", name, fmt.Sprintf("spec: {selector: {%s}, ports: [{port: 80, targetPort: %s}]}", selector, target))
}

func autoscaler(name, target string) string {
	return fmt.Sprintf(`{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {namespace: shop, name: %s},
		spec: {maxReplicas: 9, scaleTargetRef: {kind: Deployment, name: %s}}}`, name, target)
}

// ingress is named for its Service, as in a chart.
func ingress(service string) string {
	return fmt.Sprintf(`{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {namespace: shop, name: %[1]s},
		spec: {rules: [{host: shop.example.com, http: {paths: [{path: /, backend: {service: {name: %[1]s}}}]}}]}}`, service)
}

func accepting(manifest string) string {
	return strings.Replace(manifest, "metadata: {", `metadata: {annotations: {fleetwave.io/keep-serving: "false"}, `, 1)
}

// cluster follows one work through the renderings that a hub would send it.
type cluster struct {
	*WithT
	work    render.Work
	bridges render.Bridges
}

func clusterOn(g *WithT, stable *render.Content) *cluster {
	return &cluster{WithT: g, work: work(g, render.Input{Revision: stable}, render.Work{}, nil)}
}

func (c *cluster) send(in render.Input, previous *render.Content) {
	in.Rollout = store
	in.Handover = &render.Handover{Sent: c.work, Bridged: c.bridges.IDs, Previous: previous}
	rendering, err := render.Render(in)
	c.Expect(err).NotTo(HaveOccurred())
	c.bridges = rendering.Bridges
	c.work, err = rendering.Work(c.work, render.Keep, nil, nil)
	c.Expect(err).NotTo(HaveOccurred())
}

func find[T any](c *cluster, kind, name string) *T {
	for _, m := range c.work.Spec.Workload.Manifests {
		var object metav1.PartialObjectMetadata
		c.Expect(json.Unmarshal(m.Raw, &object)).To(Succeed())
		if object.Kind == kind && object.Name == name {
			found := new(T)
			c.Expect(json.Unmarshal(m.Raw, found)).To(Succeed())
			return found
		}
	}
	return nil
}

// front describes a Service as it is sent.
func (c *cluster) front(name string) string {
	spec := find[corev1.Service](c, "Service", name).Spec
	return labels.Set(spec.Selector).String() + " " + spec.Ports[0].TargetPort.String()
}

func TestAServiceKeepsItsPodsUntilTheNewOnesAreThere(t *testing.T) {
	const http8080, http9090 = "{name: http, containerPort: 8080}", "{name: http, containerPort: 9090}"
	const bare8080, bare9090 = "{containerPort: 8080}", "{containerPort: 9090}"
	tierA := pods("web", "tier: a", "")
	tierB := pods("web", "tier: b", "")
	onA := service("s", "tier: a", "80")
	onB := service("s", "tier: b", "80")
	onWeb := func(target string) string { return service("s", "app: web", target) }
	job := `{apiVersion: batch/v1, kind: Job, metadata: {namespace: shop, name: j}, spec: {template: {metadata: {labels: {app: web}}}}}`
	cronJob := `{apiVersion: batch/v1, kind: CronJob, metadata: {namespace: shop, name: j},
		spec: {jobTemplate: {spec: {template: {metadata: {labels: {app: web}}}}}}}`
	onDelete := strings.NewReplacer("kind: Deployment", "kind: StatefulSet", "replicas: 2,", "updateStrategy: {type: OnDelete},").Replace
	type list = []string
	for name, c := range map[string]struct {
		from, to        list
		service, during string
		asWritten       bool
		hazard          string
	}{
		"nothing that matters": {from: list{tierA, onWeb("80")}, to: list{tierB, onWeb("80")}, during: "app=web 80", asWritten: true},
		"a wider selector":     {from: list{tierA, onA}, to: list{tierB, onWeb("80")}, during: "app=web 80", asWritten: true},
		"a narrower selector":  {from: list{tierA, onWeb("80")}, to: list{tierB, onB}, during: "app=web 80"},
		"label and selector":   {from: list{tierA, onA}, to: list{tierB, onB}, during: "app=web 80"},
		"a Job has the workload's label": {
			from: list{pods("web", "tier: a, role: r", ""), onA}, to: list{pods("web", "tier: b, role: r", ""), onB, job},
			during: "app=web,role=r 80",
		},
		"no label of their own": {from: list{tierA, onA}, to: list{tierB, onB, job}, hazard: "no label selects just"},
		"a renamed workload": {
			from: list{tierA, onWeb("80")}, to: list{pods("front", "", ""), service("s", "app: front", "81")}, during: "app=web 80",
		},
		"from blue to green": {from: list{tierA, onA}, to: list{tierA, pods("green", "tier: b", ""), onB}, during: "tier=a 80"},
		"a renamed Service": {
			from: list{tierA, onA}, to: list{tierB, service("t", "tier: b", "80")}, service: "t", during: "app=web 80",
		},
		"its old name": {from: list{tierA, onA}, to: list{tierB, service("t", "tier: b", "80")}, during: "app=web 80"},
		"both renamed behind an Ingress": {
			from: list{tierA, onA, ingress("s")}, to: list{pods("front", "", ""), service("t", "app: front", "80"), ingress("t")},
			service: "t", during: "tier=a 80",
		},
		"a CronJob has the workload's label": {
			from: list{pods("web", "tier: a, role: r", ""), onA}, to: list{pods("web", "tier: b, role: r", ""), onB, cronJob},
			during: "app=web,role=r 80",
		},
		"pods that wait to be deleted": {
			from: list{onDelete(tierA), onA}, to: list{onDelete(tierB), onB}, hazard: "nothing tells when the old pods",
		},
		"a rename with no size and no release": {
			from:   list{tierA, onWeb("80")},
			to:     list{strings.Replace(pods("front", "", ""), "replicas: 2,", "", 1), service("s", "app: front", "80")},
			hazard: "add it to spec.releases",
		},
		"a port's number is used again": {
			from: list{pods("web", "", http8080+","+bare9090), onWeb("8080")}, to: list{pods("web", "", http9090), onWeb("9090")},
			during: "app=web http",
		},
		"another application": {
			from: list{tierA, onA}, to: list{pods("front", "", ""), service("t", "app: front", "80")},
			service: "t", during: "app=front 80", asWritten: true,
		},
		"a second Service": {
			from: list{tierA, onWeb("80")}, to: list{tierB, onWeb("80"), service("t", "tier: b", "80")},
			service: "t", during: "tier=b 80", asWritten: true,
		},

		"a port's new name": {
			from: list{pods("web", "", bare8080), onWeb("8080")}, to: list{pods("web", "", http8080), onWeb("http")}, during: "app=web 8080",
		},
		"a named port moves": {
			from: list{pods("web", "", http8080), onWeb("8080")}, to: list{pods("web", "", http9090), onWeb("9090")}, during: "app=web http",
		},
		"a second port": {
			from: list{pods("web", "", bare8080), onWeb("8080")}, to: list{pods("web", "", bare8080+","+bare9090), onWeb("9090")},
			during: "app=web 8080",
		},
		"only the Service's port": {
			from: list{tierA, onWeb("8080")}, to: list{tierA, onWeb("9090")}, during: "app=web 9090", asWritten: true,
		},
		"a bare port moves": {
			from: list{pods("web", "", bare8080), onWeb("8080")}, to: list{pods("web", "", bare9090), onWeb("9090")},
			hazard: "from 8080 to 9090",
		},
		"a lost port name": {
			from: list{pods("web", "", http8080), onWeb("http")}, to: list{pods("web", "", bare8080), onWeb("http")},
			hazard: "no port named http",
		},

		"a forgotten Service": {
			from: list{tierA, onA}, to: list{tierB, onA}, hazard: "Service shop/s: it selects the pods of Deployment shop/web now",
		},
		"a mistyped selector": {from: list{tierA, onA}, to: list{tierA, service("s", "teir: a", "80")}, hazard: "would select none"},
		"the user's word":     {from: list{tierA, onA}, to: list{tierA, accepting(onB)}, during: "tier=b 80", asWritten: true},
		"an autoscaled rename with no release": {
			from: list{tierA, autoscaler("h", "web")}, to: list{pods("front", "", ""), autoscaler("h", "front")},
			hazard: "add it to spec.releases",
		},
		"a bare Pod": {
			from: list{fixture.Object("Pod", "p", "spec: {hostname: a}")}, to: list{fixture.Object("Pod", "p", "spec: {hostname: b}")},
			hazard: "a new name",
		},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			from := content(g, fixture.Rollout(c.from...))
			to := content(g, fixture.Rollout(c.to...))
			on := clusterOn(g, from)
			on.send(render.Input{Revision: to, Stable: from}, from)
			if c.hazard != "" {
				g.Expect(on.bridges.Hazard).To(MatchError(ContainSubstring(c.hazard)))
				return
			}
			g.Expect(on.bridges.Hazard).NotTo(HaveOccurred())
			g.Expect(on.front(cmp.Or(c.service, "s"))).To(Equal(c.during))
			asWritten := on.bridges.IDs == ""
			g.Expect(asWritten).To(Equal(c.asWritten))

			first := *on
			on.send(render.Input{Revision: to, Stable: from}, from)
			g.Expect(on.work).To(Equal(first.work), "rendering again must change nothing")
			g.Expect(on.bridges.IDs).To(Equal(first.bridges.IDs))
		})
	}
}

func TestARenamedWorkloadKeepsItsSizeAndItsAutoscalerFollowsLater(t *testing.T) {
	g := NewWithT(t)
	v2 := fixture.Releasing(pods("front", "", ""), service("s", "app: front", "80"), autoscaler("h", "front"), autoscaler("extra", "front"))
	v2.Spec.Releases[0].WorkloadRef.Name = "front"
	from := content(g, fixture.Releasing(pods("web", "", ""), service("s", "app: web", "80"), autoscaler("h", "web")))
	to := content(g, v2)
	on := clusterOn(g, from)
	on.send(render.Input{Revision: to, Stable: from}, from)

	release := find[v1alpha1.BatchRelease](on, "BatchRelease", store.ReleaseName(v2.Spec.Releases[0].WorkloadRef))
	g.Expect(release.Spec.Fleet.Replaces).To(
		Equal(&v1alpha1.Replacement{Workloads: []v1alpha1.WorkloadReference{fixture.Web}, KeepSize: true}))
	g.Expect(*find[json.RawMessage](on, "HorizontalPodAutoscaler", "h")).To(ContainSubstring(`"name":"web"`))
	g.Expect(find[json.RawMessage](on, "HorizontalPodAutoscaler", "extra")).To(BeNil())
	g.Expect(to.Features(nil, from)).To(ContainElement("BatchRelease.spec.fleet.replaces"))
	g.Expect(to.Features(nil, to)).To(BeEmpty())

	on.send(render.Input{Revision: to, Stable: from, Reverted: true}, from)
	g.Expect(on.front("s")).To(Equal("app=web 80"))
	g.Expect(on.bridges.IDs).To(BeEmpty())
	g.Expect(config(on.work, webID)).To(HaveField("UpdateStrategy.Type", BeEquivalentTo("CreateOnly")))
}

func TestAChartWithANewFullNameKeepsItsSizeAndItsConfigAndLosesAFailedWorkload(t *testing.T) {
	g := NewWithT(t)
	chart := func(prefix, mode string) *v1alpha1.FleetRollout {
		var manifests []string
		for _, part := range []string{"web", "api"} {
			workload := strings.NewReplacer("name: "+part+"}", "name: "+prefix+part+"}", "replicas: 2,", "",
				"image: i", "image: i, envFrom: [{configMapRef: {name: cfg}}]").Replace(pods(part, "", ""))
			manifests = append(manifests, workload, service(prefix+part, "app: "+part, "80"))
		}
		rollout := fixture.Rollout(append(manifests, fixture.Object("ConfigMap", "cfg", "data: {mode: "+mode+"}"))...)
		rollout.Spec.ReleaseDefaults = &v1alpha1.ReleaseDefaults{}
		return rollout
	}
	from := content(g, chart("old", "calm"))
	parsed, err := parse(chart("new", "wild"))
	g.Expect(err).NotTo(HaveOccurred())
	to, err := parsed.Deliver(parsed.Copies(from, ""))
	g.Expect(err).NotTo(HaveOccurred())
	on := clusterOn(g, from)
	on.send(render.Input{Revision: to, Stable: from}, from)

	release := find[v1alpha1.BatchRelease](on, "BatchRelease", store.ReleaseName(to.Workloads()[0]))
	g.Expect(release.Spec.Fleet.Replaces).To(And(HaveField("KeepSize", true), HaveField("Workloads", ConsistOf(HaveField("Name", "oldweb")))))
	g.Expect(find[corev1.ConfigMap](on, "ConfigMap", "cfg").Data).To(HaveKeyWithValue("mode", "calm"))

	on.send(render.Input{Revision: to, Stable: from, Reverted: true}, from)
	g.Expect(find[appsv1.Deployment](on, "Deployment", "newweb")).To(BeNil())
	g.Expect(find[appsv1.Deployment](on, "Deployment", "oldweb")).NotTo(BeNil())
}

// Revisions follow each other at random, and each may finish, be reverted, or be left half done. Whatever pods the
// cluster may have, the Service selects all those of the workload that has been serving it.
func TestNoOrderOfRevisionsTakesServingPodsFromAService(t *testing.T) {
	type revision struct {
		*render.Content
		workload string
		labels   labels.Set
	}
	for seed := range uint64(300) {
		g := NewWithT(t)
		random := rand.New(rand.NewPCG(seed, 1))
		draw := func() revision {
			name := []string{"web", "web", "front"}[random.IntN(3)]
			tier := fmt.Sprint("t", random.IntN(3))
			selector := []string{"app: " + name, "tier: " + name + tier, "app: " + name + ", tier: " + name + tier}[random.IntN(3)]
			manifest := pods(name, "tier: "+name+tier, "")
			return revision{
				content(g, fixture.Rollout(manifest, service("s", selector, "80"))), name,
				fixture.Decode[appsv1.Deployment](manifest).Spec.Template.Labels,
			}
		}
		stable := draw()
		on := clusterOn(g, stable.Content)
		previous := stable
		running := []revision{stable}
		expectServed := func() {
			selector := labels.SelectorFromSet(find[corev1.Service](on, "Service", "s").Spec.Selector)
			for _, r := range running {
				g.Expect(r.workload != stable.workload || selector.Matches(r.labels)).To(BeTrue(), "seed %d: %s misses %s", seed, selector, r.labels)
			}
		}
		for range 6 {
			next := draw()
			in := render.Input{Revision: next.Content, Stable: stable.Content}
			on.send(in, previous.Content)
			g.Expect(on.bridges.Hazard).NotTo(HaveOccurred(), "seed %d", seed)
			running = append(running, next)
			expectServed()
			in.Reverted = random.IntN(3) == 0
			if in.Reverted {
				on.send(in, previous.Content)
				expectServed()
			}
			if random.IntN(2) == 0 {
				if !in.Reverted {
					stable = next
				}
				on.work = work(g, in, on.work, nil)
				on.bridges = render.Bridges{}
				running = []revision{stable}
				expectServed()
			}
			previous = next
		}
	}
}
