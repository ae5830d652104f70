package agent_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/e2e/internal/solo"
)

var _ = Describe("Deleting", func() {
	It("a BatchRelease that waits at 10% returns the Deployment to its stable revision", func() {
		s := solo.New().Install()
		stable := s.Web.DeepCopy()
		s.SubmitUpTo(v2, 1, pods{v1: 9, v2: 1})

		Expect(s.Client().Delete(ctx, s.Status.Now())).To(Succeed())
		Eventually(s.Status.Exists).Should(BeFalse())
		s.ExpectPlain(stable)
		Expect(s.History().Created(v2)).To(Equal(1))
		Expect(s.History().Since(v2).FewestReady()).To(Equal(10))
	})
})
