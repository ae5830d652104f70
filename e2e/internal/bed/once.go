package bed

import (
	"os"
	"path/filepath"
	"syscall"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/e2e/internal/program"
)

// Once calls a function unless one with that key has succeeded on this fleet, in any process. Others wait for it meanwhile.
func Once(key string, do func()) {
	GinkgoHelper()
	exclusively(key, func() {
		mark := filepath.Join(Fleet.Dir, key+".done")
		if exists(mark) {
			return
		}
		do()
		Expect(os.WriteFile(mark, nil, 0o600)).To(Succeed())
	})
}

// Need returns the path of a program, as program.Find does, while no other process of the suite is installing it.
// If there is none, the spec is skipped, or in CI fails.
func Need(name, pkg, version string) (path string) {
	GinkgoHelper()
	exclusively(name, func() {
		var err error
		path, err = program.Find(Ctx, name, pkg, version)
		if err != nil {
			Lacking(GinkgoT(), err)
		}
	})
	return path
}

func exclusively(key string, do func()) {
	GinkgoHelper()
	lock, err := os.Create(filepath.Join(Fleet.Dir, key+".lock"))
	Expect(err).NotTo(HaveOccurred())
	defer lock.Close()
	Expect(syscall.Flock(int(lock.Fd()), syscall.LOCK_EX)).To(Succeed())
	do()
}
