package dashboard_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
)

func TestObjectsThatAnotherRolloutHasChangedAreShown(t *testing.T) {
	objects := fixture.Unwell()
	objects[0].(*v1alpha1.FleetRollout).Status.Overlaps = []v1alpha1.Overlap{fixture.Overlap(v1alpha1.OverlapDiffers)}
	p := openStore(t, hubWith(objects), desktop)
	p.Expect(p.text("#headline .overlap")()).To(MatchRegexp(
		`differs\s+a, b: FleetRollout team/base has sent other content for ConfigMap shop/flags`))
}
