package dashboard_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
	"github.com/fleetwave/fleetwave/hub/internal/revision"
)

func TestTheSourceIsShownAsText(t *testing.T) {
	objects := fixture.Unwell()
	rollout := objects[0].(*v1alpha1.FleetRollout)
	rollout.Spec.Source = fixture.Decode[*v1alpha1.Source](
		`helm: {chart: "oci://example.com/shop", version: 1.2.3, valuesFrom: [{kind: Secret, name: values}]}`)
	rollout.Status.Source = fixture.Decode[*v1alpha1.SourceStatus](`{state: Failed, cause: BuildFailed, message: "<b>bad</b>",
		digest: "sha256:0a1b", notes: ["<img src=x>"], generated: [{object: Secret keys, path: data.password, value: Changed}]}`)
	var err error
	rollout.Status.Source.SpecHash, err = revision.SpecHash(rollout)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	p := openStore(t, hubWith(objects), desktop)
	p.Expect(p.text("#headline .source")()).To(MatchRegexp(`failed\s+build failed\s+oci://example.com/shop\s+1.2.3\s+sha256:0a1b\s+` +
		`reads Secret values\s+<b>bad</b>\s+made up anew\s+Secret keys\s+data.password\s+<img src=x>`))
}
