package cli_test

import (
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
	"github.com/fleetwave/fleetwave/hub/internal/revision"
)

func TestHistoryShowsWhatChangedButNoSecret(t *testing.T) {
	var objects []client.Object
	var rollout *v1alpha1.FleetRollout
	for i, tag := range []string{"v1", "v2", "v3"} {
		secret := fixture.Object("Secret", "keys", `stringData: {same: hunter2, rotated: hunter2-`+tag+`}`)
		rollout = fixture.Releasing(fixture.Deployment(tag), secret)
		rollout.Spec.Overrides = fixture.Decode[[]v1alpha1.Override](
			`[{target: {kind: Secret}, patch: [{op: add, path: /stringData/own, value: hunter2-` + tag + `}]}]`)
		stored, err := revision.Of(rollout)
		NewWithT(t).Expect(err).NotTo(HaveOccurred())
		stored.Spec.Revision = int64(i + 1)
		rollout.Status.RevisionName = stored.Name
		objects = append(objects, stored)
	}
	s := newShell(t, append(objects, rollout)...)
	s.Expect(s.ok("fleetwave history store -n apps")).To(MatchRegexp(`\n1 +store-\w+ .*\n2 .*\n3 .* current\n$`))
	s.Expect(s.ok("fleetwave history store 3 -n apps")).To(says(
		"-      - image: example.com/web:v2\n+      - image: example.com/web:v3\n",
		"+  rotated: (hidden, changed)\n   same: (hidden)\n", "+    value: (hidden, changed)"))
	s.Expect(s.ok("fleetwave history store 3 1 -n apps")).To(says(
		"-      - image: example.com/web:v3\n+      - image: example.com/web:v1\n"))
	for _, args := range []string{"1", "1 3", "--diff", "--diff -o yaml", "2 -o json"} {
		s.Expect(s.ok("fleetwave history store -n apps " + args)).To(And(ContainSubstring("(hidden"), Not(ContainSubstring("hunter2"))))
	}
	s.Expect(s.run("fleetwave history store 7 -n apps")).To(fails(`no revision "7"; the stored ones are 1, 2, 3`))
}
