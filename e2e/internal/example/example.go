// Package example applies the files of manifests/examples, as a user would.
package example

import (
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/e2e/internal/bed"
)

// applied holds the files that will be deleted after their spec.
var applied = map[string]bool{}

// Apply applies a file with kubectl, after replacing pairs of strings in it. No spec waits out a pause of a minute.
// The examples are in the namespace default, so the spec has to name their objects to bed.Own.
func Apply(cluster, file string, replacements ...string) {
	GinkgoHelper()
	path := filepath.Join(bed.Root, "manifests", "examples", file)
	content, err := os.ReadFile(path)
	Expect(err).NotTo(HaveOccurred())
	replaced := strings.NewReplacer(append(replacements, ", pause: 1m", "")...).Replace(string(content))
	Expect(bed.Fleet.Kubectl(bed.Ctx, cluster, replaced, "apply", "--filename", "-")).Error().NotTo(HaveOccurred())
	if !applied[file] {
		applied[file] = true
		DeferCleanup(func() { bed.Kubectl(cluster, "delete", "--filename", path) })
	}
}
