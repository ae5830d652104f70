package bed

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

var (
	// owned has the names of the spec that is running in this process.
	owned      []string
	namesGiven int
)

// NewName returns a name for a namespace or a rollout, which this spec owns. None is the start of another.
func NewName() string {
	namesGiven++
	name := fmt.Sprintf("app%d-%03d", GinkgoParallelProcess(), namesGiven)
	Own(name)
	return name
}

// Own makes a breach fail this spec if it is in a namespace with one of these names, or concerns a rollout, a workload or
// a Service of that name in the namespace default. A breach that no spec owns fails the suite at its end.
func Own(names ...string) { owned = append(owned, names...) }

// Breaches returns the promises that were broken in what this spec owns, since it last asked.
func Breaches() ([]string, error) { return Watcher.Breaches(owned) }

// Create makes an object that is deleted after the spec.
func Create(c client.Client, object client.Object) {
	GinkgoHelper()
	Expect(c.Create(Ctx, object)).To(Succeed())
	DeferCleanup(func() error { return client.IgnoreNotFound(c.Delete(Ctx, object)) })
}
