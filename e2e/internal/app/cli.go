package app

import (
	"encoding/json"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/yaml"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/e2e/internal/be"
	"github.com/fleetwave/fleetwave/e2e/internal/bed"
	"github.com/fleetwave/fleetwave/e2e/internal/handle"
	"github.com/fleetwave/fleetwave/e2e/internal/sample"
)

// Created returns the rollout that `fleetwave create` writes for the app's Deployment, with an image.
func (a *App) Created(image string) string {
	GinkgoHelper()
	sample.SetImage(a.Web, image)
	manifest, err := json.Marshal(sample.Embed(a.Web))
	Expect(err).NotTo(HaveOccurred())
	return bed.CLI(0, "hub", string(manifest), "create", a.Name, "--placement", a.Name, "--filename", "-")
}

// ApplyFile gives the hub a manifest of the rollout, with kubectl.
func (a *App) ApplyFile(file string) {
	GinkgoHelper()
	Expect(bed.Fleet.Kubectl(bed.Ctx, "hub", file, "apply", "--filename", "-")).To(ContainSubstring(a.Name))
}

// Plan returns what the CLI says of the spec as it stands.
func (a *App) Plan(code int) string {
	GinkgoHelper()
	return bed.CLI(code, "hub", a.File(), "plan", "--filename", "-")
}

// File returns a manifest of the rollout, with the spec as it stands.
func (a *App) File() string {
	GinkgoHelper()
	file, err := yaml.Marshal(sample.Embed(&v1alpha1.FleetRollout{ObjectMeta: a.Meta(), Spec: a.FullSpec()}))
	Expect(err).NotTo(HaveOccurred())
	return string(file)
}

// Approve waits until the rollout asks for an approval, and gives it as the message says.
func Approve(rollout handle.To[*v1alpha1.FleetRollout], phrase string) {
	GinkgoHelper()
	Eventually(rollout).Should(be.Reconciling(v1alpha1.ReasonAwaitingApproval, phrase))
	_, command, _ := strings.Cut(meta.FindStatusCondition(rollout.Now().Status.Conditions, v1alpha1.ConditionReady).Message, ": fleetwave ")
	bed.CLI(0, "hub", "", strings.Fields(command)...)
}
