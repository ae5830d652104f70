package app

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/rand"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/e2e/internal/bed"
	"github.com/fleetwave/fleetwave/e2e/internal/handle"
	"github.com/fleetwave/fleetwave/e2e/internal/site"
)

// On is Web in one cluster.
func (a *App) On(cluster string) site.Site {
	return site.Site{Cluster: cluster, Namespace: a.Name, Name: a.Web.Name}
}

// Reference is how works and reports name the rollout.
func (a *App) Reference() v1alpha1.RolloutReference {
	return v1alpha1.RolloutReference{Namespace: a.Namespace, Name: a.Name}
}

// Work is what the hub has sent to a cluster.
func (a *App) Work(cluster string) handle.To[*workv1.ManifestWork] {
	return handle.Of[workv1.ManifestWork](bed.Fleet.Hub, cluster, a.Reference().WorkName())
}

// Resync makes the first cluster's work agent apply every manifest again, as it does by itself every few minutes.
func (a *App) Resync() {
	GinkgoHelper()
	label := fmt.Appendf(nil, `{"metadata":{"labels":{"resync":%q}}}`, rand.String(8))
	Expect(bed.Fleet.Hub.Patch(bed.Ctx, a.Work(bed.Cluster1).Now(), client.RawPatch(types.MergePatchType, label))).To(Succeed())
}

// Report is what a cluster's agent tells the hub.
func (a *App) Report(cluster string) handle.To[*v1alpha1.ClusterRolloutStatus] {
	return handle.Of[v1alpha1.ClusterRolloutStatus](bed.Fleet.Hub, cluster, a.Reference().WorkName())
}

// BatchRelease is what one entry of Spec.Releases has become in a cluster.
func (a *App) BatchRelease(cluster string, index int) handle.To[*v1alpha1.BatchRelease] {
	return handle.Of[v1alpha1.BatchRelease](bed.Fleet.Clusters[cluster], a.Name, a.Reference().ReleaseName(a.Spec.Releases[index].WorkloadRef))
}

// Untouched returns a check that a cluster has been sent nothing since.
func (a *App) Untouched(cluster string) (expect func()) {
	GinkgoHelper()
	generation := a.Work(cluster).Now().Generation
	return func() {
		GinkgoHelper()
		Consistently(a.Work(cluster)).Should(HaveField("Generation", generation))
	}
}
