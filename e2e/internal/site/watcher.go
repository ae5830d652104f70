package site

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/e2e/internal/bed"
	"github.com/fleetwave/fleetwave/e2e/internal/promise"
)

// History returns what the pods have been through so far.
func (s Site) History() promise.History {
	GinkgoHelper()
	history, err := bed.Watcher.History(promise.Workload(s))
	Expect(err).NotTo(HaveOccurred())
	return history
}

// Excuse lets the spec itself disturb the pods.
func (s Site) Excuse() {
	GinkgoHelper()
	Expect(bed.Watcher.Excuse(promise.Workload(s))).To(Succeed())
}

// Aborting has the watcher take any further pod of an image for a breach. The release must stand still.
func (s Site) Aborting(image string) {
	GinkgoHelper()
	Expect(bed.Watcher.Aborting(promise.Workload(s), image)).To(Succeed())
}

// Cramp tells the watcher that the workload has no room to surge.
func (s Site) Cramp() {
	GinkgoHelper()
	Expect(bed.Watcher.Cramp(promise.Workload(s))).To(Succeed())
}
