package long_test

import (
	"fmt"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/watch"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/e2e/internal/app"
	"github.com/fleetwave/fleetwave/e2e/internal/be"
	"github.com/fleetwave/fleetwave/e2e/internal/bed"
	"github.com/fleetwave/fleetwave/e2e/internal/fault"
	"github.com/fleetwave/fleetwave/e2e/internal/ledger"
	"github.com/fleetwave/fleetwave/e2e/internal/registry"
	"github.com/fleetwave/fleetwave/e2e/internal/sample"
	"github.com/fleetwave/fleetwave/e2e/internal/site"
)

const (
	// editionLabel is on each page, and on the pods.
	editionLabel = "example.com/edition"
	// largePatience is for one step. Each moves megabytes through three API servers.
	largePatience = 90 * time.Second
)

// edition is one version of a large application.
type edition struct {
	name, image string
	// pages has the kilobytes of each of its ConfigMaps.
	pages []int
}

// large is an application in an artifact: a Namespace, three CRDs and a custom resource, many ConfigMaps, the released Deployment web
// with its config and its Service, and the Deployment worker, which is not released.
type large struct {
	*app.App
	clusters []string
	registry *registry.Registry
	trap     fault.Trap
	ledgers  map[string]*ledger.Ledger
	worker   *appsv1.Deployment
	config   *corev1.ConfigMap
	// lasting are the objects that every edition has.
	lasting []client.Object
}

func newLarge(clusters ...string) *large {
	l := &large{App: app.New(clusters...), clusters: clusters, registry: registry.Start(), ledgers: map[string]*ledger.Ledger{}}
	l.Web.Spec.Replicas = new(int32(3))
	l.config, _ = l.Configure()
	l.worker = sample.Deployment(l.Name, "worker", 2)
	toy := &unstructured.Unstructured{}
	toy.SetAPIVersion(l.Name + ".example.com/v1")
	toy.SetKind("Toy")
	toy.SetNamespace(l.Name)
	toy.SetName("first")
	l.Add(l.worker, sample.Service(l.Name, "web"), toy, l.definition("Toy"), l.definition("Game"), l.definition("Book"))
	l.lasting = l.TakeManifests()
	for _, cluster := range clusters {
		// OCM's work agent has no right to a custom kind until it is given one.
		bed.Create(bed.Fleet.Clusters[cluster], &rbacv1.ClusterRole{
			ObjectMeta: metav1.ObjectMeta{Name: l.Name, Labels: map[string]string{"open-cluster-management.io/aggregate-to-work": "true"}},
			Rules:      []rbacv1.PolicyRule{{APIGroups: []string{l.Name + ".example.com"}, Resources: []string{"toys"}, Verbs: []string{"*"}}},
		})
		l.ledgers[cluster] = ledger.Keep(cluster, l.Name, &corev1.Namespace{}, &apiextensionsv1.CustomResourceDefinition{}, &corev1.ConfigMap{},
			&corev1.Secret{}, &corev1.Service{}, &appsv1.Deployment{}, &v1alpha1.BatchRelease{}, &corev1.Pod{})
	}
	rigHub(&l.trap, "hub-of-"+l.Name, "--allow-source-hosts", "127.0.0.0/8")
	return l
}

// definition has 300 KB, so no two fit in one work.
func (l *large) definition(kind string) *apiextensionsv1.CustomResourceDefinition {
	group, plural := l.Name+".example.com", strings.ToLower(kind)+"s"
	schema := &apiextensionsv1.JSONSchemaProps{Type: "object", Description: strings.Repeat("A thing. ", 300_000/9)}
	return &apiextensionsv1.CustomResourceDefinition{
		ObjectMeta: metav1.ObjectMeta{Name: plural + "." + group},
		Spec: apiextensionsv1.CustomResourceDefinitionSpec{
			Group: group, Scope: apiextensionsv1.NamespaceScoped, Names: apiextensionsv1.CustomResourceDefinitionNames{Kind: kind, Plural: plural},
			Versions: []apiextensionsv1.CustomResourceDefinitionVersion{
				{Name: "v1", Served: true, Storage: true, Schema: &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: schema}},
			},
		},
	}
}

func pageName(i int) string { return fmt.Sprintf("page-%02d", i) }

// publish pushes an edition, and puts it in the spec.
func (l *large) publish(e edition) {
	GinkgoHelper()
	for _, workload := range []*appsv1.Deployment{l.Web, l.worker} {
		sample.SetImage(workload, e.image)
		workload.Spec.Template.Labels[editionLabel] = e.name
	}
	l.config.Data["mode"] = e.name
	objects := slices.Clone(l.lasting)
	for i, kilobytes := range e.pages {
		page := &corev1.ConfigMap{ObjectMeta: l.Within(pageName(i)), Data: map[string]string{"text": strings.Repeat("x", kilobytes*1000)}}
		page.Labels = map[string]string{editionLabel: e.name}
		objects = append(objects, page)
	}
	l.Spec.Source = l.registry.PushArtifact(e.name, objects...)
}

// killing takes a step, and kills the hub once it has written so many works, as it is about to write another.
func (l *large) killing(written int, step func()) {
	GinkgoHelper()
	l.trap.SetFor("/manifestworks", fault.KillBefore, written)
	step()
	Eventually(l.trap.Caught).WithTimeout(largePatience).ShouldNot(BeEmpty())
	By("killed at " + l.trap.Caught())
}

func (l *large) works(cluster string) func() ([]workv1.ManifestWork, error) {
	return func() ([]workv1.ManifestWork, error) {
		var list workv1.ManifestWorkList
		err := bed.Fleet.Hub.List(ctx, &list, client.InNamespace(cluster), client.MatchingLabels(l.Reference().Labels()))
		return list.Items, err
	}
}

// pages describes each that a cluster has.
func (l *large) pages(cluster string) (described []string, err error) {
	var list corev1.ConfigMapList
	err = bed.Fleet.Clusters[cluster].List(ctx, &list, client.InNamespace(l.Name), client.HasLabels{editionLabel})
	for _, page := range list.Items {
		described = append(described, fmt.Sprintln(page.Name, page.Labels[editionLabel], len(page.Data["text"])/1000))
	}
	return described, err
}

// expect waits for a state, in which every cluster must have all of an edition. What it lacks may still be on its way out.
func (l *large) expect(state OmegaMatcher, e edition) {
	GinkgoHelper()
	Eventually(l.Rollout).WithTimeout(largePatience).Should(state)
	var want []string
	for i, kilobytes := range e.pages {
		want = append(want, fmt.Sprintln(pageName(i), e.name, kilobytes))
	}
	for _, cluster := range l.clusters {
		Expect(l.pages(cluster)).To(ContainElements(want), cluster)
		Eventually(l.pages).WithArguments(cluster).WithPolling(time.Second).Should(Equal(want), cluster)
		expectRunning(l.App, pods{e.image: 3}, cluster)
		Eventually(l.On(cluster).Reading("mode")).Should(Equal(pods{e.name: 3}), cluster)
		Eventually(site.Site{Cluster: cluster, Namespace: l.Name, Name: l.worker.Name}.Running).Should(Equal(pods{e.image: 2}), cluster)
		Expect(l.ledgers[cluster].Remade()).To(BeEmpty(), cluster)
	}
}

// arrivals returns when each of an edition's objects of a kind was first seen with it.
func arrivals(writes []ledger.Write, e edition) (versions []uint64) {
	seen := map[string]bool{}
	for _, write := range writes {
		if write.Labels[editionLabel] == e.name && !seen[write.Name] {
			seen[write.Name] = true
			versions = append(versions, write.Version)
		}
	}
	return versions
}

func (l *large) expectPodsLast(e edition) {
	GinkgoHelper()
	for cluster, kept := range l.ledgers {
		pages := arrivals(kept.Writes("ConfigMap"), e)
		Expect(pages).To(HaveLen(len(e.pages)), cluster)
		Expect(arrivals(kept.Writes("Pod"), e)).To(HaveEach(BeNumerically(">", slices.Max(pages))), cluster)
	}
}

var _ = Describe("An application of 5 MB", Label("sources"), func() {
	It("is installed, updated, rolled back, grown, shrunk and deleted by a hub that is killed between two works", Serial, func() {
		pages := slices.Repeat([]int{100}, 41)
		l := newLarge(cluster1, cluster2)
		l.Spec.OnFailure = v1alpha1.FailureRollback

		By("installing")
		first := edition{"first", v1, pages}
		l.publish(first)
		l.killing(2, func() { l.Create() })
		l.expect(be.Ready("revision 1: 2 of 2"), first)
		l.expectPodsLast(first)
		toys := func() string {
			return bed.Kubectl(cluster1, "get", "toys."+l.Name+".example.com", "--namespace", l.Name, "--output=jsonpath={.items[*].metadata.uid}")
		}
		toy := toys()
		Expect(toy).NotTo(BeEmpty())
		for cluster, kept := range l.ledgers {
			Expect(l.works(cluster)()).To(WithTransform(func(works []workv1.ManifestWork) int { return len(works) }, BeNumerically(">=", 10)))
			founded := slices.DeleteFunc(kept.Writes("Namespace", "CustomResourceDefinition"), func(e ledger.Write) bool {
				return e.Type != watch.Added
			})
			firstPage := arrivals(kept.Writes("ConfigMap"), first)[0]
			Expect(founded).To(And(HaveLen(4), HaveEach(HaveField("Version", BeNumerically("<", firstPage)))), cluster)
		}

		By("updating")
		second := edition{"second", v2, pages}
		l.publish(second)
		l.killing(4, l.Apply)
		l.expect(be.Ready("revision 2: 2 of 2"), second)
		l.expectPodsLast(second)

		By("breaking on the second cluster, with a page more and a page that outgrows its work")
		l.publish(edition{"bad", v3, slices.Concat([]int{300}, pages)})
		l.BreakOn(cluster2)
		l.Spec.Overrides[0].Target.Name = l.Web.Name
		l.Release().RolloutPlan.ProgressDeadline = &metav1.Duration{Duration: 3 * sample.ShortDeadline}
		l.Apply()
		Eventually(l.On(cluster2).Running).WithTimeout(largePatience).Should(HaveKey(broken))
		l.killing(3, func() {})
		l.expect(be.Stalled(v1alpha1.ReasonRolledBack, "2 of 2 touched clusters", "cluster2: "), second)
		Expect(l.On(cluster1).History().Created(v3)).To(Equal(3))

		By("growing, so that pages have to move")
		l.Spec.Overrides, l.Release().RolloutPlan.ProgressDeadline = nil, nil
		grown := edition{"grown", v2, slices.Clone(pages)}
		grown.pages[5], grown.pages[6], grown.pages[20] = 350, 350, 450
		l.publish(grown)
		l.killing(2, l.Apply)
		l.expect(be.Ready("revision 4: 2 of 2"), grown)
		l.expectPodsLast(grown)

		By("shrinking")
		shrunk := edition{"shrunk", v2, slices.Repeat([]int{10}, 7)}
		l.publish(shrunk)
		l.killing(2, l.Apply)
		l.expect(be.Ready("revision 5: 2 of 2"), shrunk)
		Eventually(func() (int, error) {
			works, err := l.works(cluster1)()
			return len(works), err
		}).Should(BeNumerically("<", 10))
		Expect(toys()).To(Equal(toy))

		By("deleting")
		l.killing(2, func() { Expect(bed.Fleet.Hub.Delete(ctx, l.Rollout.Now())).To(Succeed()) })
		Eventually(l.Rollout.Exists).WithTimeout(largePatience).Should(BeFalse())
		Eventually(storedSecrets(l.Reference())).Should(BeEmpty())
		for cluster, kept := range l.ledgers {
			Eventually(l.works(cluster)).Should(BeEmpty())
			Eventually(l.pages).WithArguments(cluster).Should(BeEmpty())
			Eventually(l.On(cluster).Deployment().Exists).Should(BeFalse())
			Expect(kept.Remade()).To(BeEmpty())
			Expect(kept.Writes("Namespace", "CustomResourceDefinition")).NotTo(ContainElement(HaveField("Type", watch.Deleted)))
		}
	})
})
