package long_test

import (
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1alpha1 "open-cluster-management.io/api/cluster/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/e2e/internal/app"
	"github.com/fleetwave/fleetwave/e2e/internal/be"
	"github.com/fleetwave/fleetwave/e2e/internal/bed"
	"github.com/fleetwave/fleetwave/e2e/internal/handle"
	"github.com/fleetwave/fleetwave/e2e/internal/sample"
	"github.com/fleetwave/fleetwave/e2e/internal/team"
)

// changeControl marks the specs of RolloutPolicies and dependsOn. This file has what they share.
var changeControl = Label("change-control")

// What the two pods of a team's app run before, in and after a release.
var (
	allV1   = pods{v1: 2}
	halfway = pods{v1: 1, v2: 1}
	allV2   = pods{v2: 2}
)

// frozen is the field of a policy that closes its clusters for longer than any spec lasts.
const frozen = `freezes: [{name: peak, from: "2000-01-01T00:00:00Z", until: "2999-01-01T00:00:00Z", reason: Peak season}]`

// oneSlot is that of a policy which lets one cluster be in flight.
const oneSlot = `budgets: [{maxClusters: 1}]`

// only is that of a policy which selects one cluster.
func only(cluster string) string { return "clusterSelector: {matchLabels: {name: " + cluster + "}}" }

// daily is that of a policy whose window opens each day at the time on a clock.
func daily(opens time.Time, lasts time.Duration) string {
	return fmt.Sprintf(`windows: [{start: "%d %d * * *", duration: %s}]`, opens.Minute(), opens.Hour(), lasts)
}

// flags is a rollout of one ConfigMap, for a spec that needs no pods.
type flags struct {
	*app.App
	config *corev1.ConfigMap
}

func newFlags(t *team.Team, clusters ...string) flags {
	GinkgoHelper()
	f := flags{App: t.App(clusters...)}
	f.Drop(f.Web)
	f.Spec.Releases = nil
	f.config = &corev1.ConfigMap{ObjectMeta: f.Within("flags"), Data: map[string]string{"mode": v1}}
	f.Add(f.config)
	return f
}

func installFlags(t *team.Team, clusters ...string) flags {
	GinkgoHelper()
	f := newFlags(t, clusters...)
	f.Install()
	return f
}

func (f flags) submit(mode string) {
	GinkgoHelper()
	f.config.Data["mode"] = mode
	f.Apply()
}

// modes returns what each cluster has, if it has the ConfigMap.
func (f flags) modes() (map[string]string, error) {
	found := modes{}
	for cluster, c := range bed.Fleet.Clusters {
		config, err := handle.Of[corev1.ConfigMap](c, f.config.Namespace, f.config.Name)()
		if client.IgnoreNotFound(err) != nil {
			return nil, err
		}
		if err == nil {
			found[cluster] = config.Data["mode"]
		}
	}
	return found, nil
}

type modes = map[string]string

// expectToStay waits until the clusters have those modes, and checks that no more comes.
func (f flags) expectToStay(want modes) {
	GinkgoHelper()
	Eventually(f.modes).Should(Equal(want))
	Consistently(f.modes).Should(Equal(want))
}

// allAtOnce gives an app the strategy All.
func allAtOnce(a *app.App) *app.App {
	a.Spec.PlacementRefs[0].RolloutStrategy = clusterv1alpha1.RolloutStrategy{Type: clusterv1alpha1.All}
	return a
}

// installAll creates rollouts side by side, and waits until the fleet runs them.
func installAll(apps ...*app.App) {
	GinkgoHelper()
	for _, a := range apps {
		a.Create()
	}
	expectReady(apps...)
}

func expectReady(apps ...*app.App) {
	GinkgoHelper()
	for _, a := range apps {
		Eventually(a.Rollout).Should(be.Ready())
	}
}

// submitHeld applies v2, which stays in flight after its first pod until letGo.
func submitHeld(a *app.App) {
	GinkgoHelper()
	sample.HoldAt(a.Release(), 1)
	a.Submit(v2)
}

func letGo(a *app.App) {
	GinkgoHelper()
	sample.HoldAt(a.Release(), 0)
	a.Apply()
}

// applyWith applies an app's spec, and a change to its metadata in the same write.
func applyWith(a *app.App, change func(*metav1.ObjectMeta)) {
	GinkgoHelper()
	a.Rollout.Edit(a.Author, func(r *v1alpha1.FleetRollout) {
		r.Spec = a.FullSpec()
		change(&r.ObjectMeta)
	})
}

// freezeTeam has the owner run `fleetwave freeze` for one team, which must exit with a code.
func freezeTeam(t *team.Team, code int) (_ *team.Policy, printed string) {
	GinkgoHelper()
	p := t.PolicyNamed(bed.NewName())
	DeferCleanup(func() error {
		return client.IgnoreNotFound(t.Owner.Delete(ctx, &v1alpha1.RolloutPolicy{ObjectMeta: metav1.ObjectMeta{Name: p.Name}}))
	})
	args := []string{"freeze", p.Name, "--reason", "Database down", "--namespace-selector", corev1.LabelMetadataName + "=" + t.Name}
	if code == 0 {
		args = append(args, "--timeout", "1m")
	} else {
		args = append(args, "--timeout", "3s")
	}
	return p, team.Printed(t.Owner.Start("", args...), code)
}

// notReady matches the status of a policy with a fault, whose message says all of the phrases.
func notReady(reason string, phrases ...string) OmegaMatcher {
	return HaveField("Conditions", ContainElement(And(HaveField("Type", v1alpha1.ConditionReady), HaveField("Status", metav1.ConditionFalse),
		HaveField("Reason", reason), HaveField("Message", be.Saying(phrases...)))))
}

// sampling matches a policy's list of just those clusters.
func sampling(clusters ...string) OmegaMatcher {
	return Equal(&v1alpha1.ClusterSample{Total: int32(len(clusters)), Clusters: clusters})
}
