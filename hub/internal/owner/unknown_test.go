package owner_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
	"github.com/fleetwave/fleetwave/hub/internal/owner"
)

func TestARolloutMayInheritUntilItsObjectsAreKnown(t *testing.T) {
	const (
		shop   = `spec: {targetNamespace: shop, source: {oci: {url: "oci://example.com/apps/shop:v1"}}}`
		moved  = `spec: {targetNamespace: shop, source: {oci: {url: "oci://example.org:5000/shop@sha256:1"}}}`
		other  = `spec: {targetNamespace: bank, source: {oci: {url: "oci://example.com/apps/bank:v1"}}}`
		nearby = `metadata: {namespace: apps}, `
		afar   = `metadata: {namespace: others}, `
	)
	deleted := fixture.Decode[*v1alpha1.FleetRollout]("{" + nearby + shop + "}")
	for heir, may := range map[string]bool{
		nearby + other:                           true,
		afar + shop:                              true,
		afar + other:                             false,
		nearby + `spec: {targetNamespace: shop}`: false,
		nearby + other + `, status: {source: {state: Resolving}}`:              true,
		nearby + other + `, status: {source: {state: Failed}}`:                 false,
		nearby + moved + `, status: {source: {state: Failed}}`:                 true,
		nearby + shop + `, status: {source: {state: Resolved}}`:                false,
		nearby + shop + `, status: {revisionName: a, source: {state: Failed}}`: false,
	} {
		NewWithT(t).Expect(owner.MayInherit(fixture.Decode[*v1alpha1.FleetRollout]("{"+heir+"}"), deleted)).To(Equal(may), heir)
	}
}
