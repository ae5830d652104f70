// Package kruise brings OpenKruise's own controller to the first cluster, if the environment says how.
package kruise

import (
	"os"
	"os/exec"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	kruisev1alpha1 "github.com/openkruise/kruise-api/apps/v1alpha1"
	kruisev1beta1 "github.com/openkruise/kruise-api/apps/v1beta1"

	"github.com/fleetwave/fleetwave/e2e/internal/bed"
	"github.com/fleetwave/fleetwave/e2e/internal/sandbox"
)

// installer names a program that installs OpenKruise, controller and all, in the cluster of $KUBECONFIG.
var installer = os.Getenv("KRUISE_SETUP")

// SetUp runs that program, if there is one. It is for bed.Suite.
func SetUp() {
	if installer == "" {
		return
	}
	install := exec.CommandContext(bed.Ctx, installer)
	install.Env = append(os.Environ(), "KUBECONFIG="+bed.Fleet.Kubeconfig(bed.Cluster1))
	Expect(sandbox.Output(install)).Error().NotTo(HaveOccurred())
	Expect(bed.HostedWatcher.Follow(bed.Ctx, bed.Cluster1, bed.Fleet.Clusters[bed.Cluster1],
		&kruisev1alpha1.CloneSetList{}, &kruisev1beta1.StatefulSetList{})).To(Succeed())
}

// Need skips the spec if there is none.
func Need() {
	if installer == "" {
		Skip("needs OpenKruise's own controller: set KRUISE_SETUP")
	}
}
