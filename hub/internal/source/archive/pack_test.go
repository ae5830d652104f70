package archive_test

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/hub/internal/source"
	"github.com/fleetwave/fleetwave/hub/internal/source/archive"
)

func folderOf(t *testing.T, files archive.Files) string {
	g, folder := NewWithT(t), t.TempDir()
	for name, content := range files {
		g.Expect(os.MkdirAll(filepath.Dir(filepath.Join(folder, name)), 0o700)).To(Succeed())
		g.Expect(os.WriteFile(filepath.Join(folder, name), content, 0o600)).To(Succeed())
	}
	return folder
}

func TestPackDependsOnlyOnPathsAndContent(t *testing.T) {
	g := NewWithT(t)
	web := []byte("kind: Deployment")
	files := archive.Files{"base/web.yaml": web, "prod/wéb.yaml": web, ".gitignore": {}}
	packed, err := archive.Pack(folderOf(t, files))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(archive.Unpack(packed)).To(Equal(files))

	other := folderOf(t, archive.Files{"base/web.yaml": web, ".gitignore": {}, ".git/config": web, "prod/.git": web})
	g.Expect(os.Symlink("../base/web.yaml", filepath.Join(other, "prod/wéb.yaml"))).To(Succeed())
	g.Expect(os.Mkdir(filepath.Join(other, "empty"), 0o700)).To(Succeed())
	g.Expect(os.Chmod(filepath.Join(other, "base/web.yaml"), 0o755)).To(Succeed())
	g.Expect(os.Chtimes(filepath.Join(other, "base/web.yaml"), time.Time{}, time.Unix(1e9, 0))).To(Succeed())
	g.Expect(archive.Pack(other)).To(Equal(packed))
}

func TestPackRefusesOtherLinksAndSpecialFiles(t *testing.T) {
	g := NewWithT(t)
	for _, target := range []string{"../outside", "base", "missing", "odd", "ABSOLUTE", "PIPE"} {
		parent := folderOf(t, archive.Files{"outside": {}, "app/base/web.yaml": {}})
		odd := filepath.Join(parent, "app/odd")
		switch target {
		case "PIPE":
			g.Expect(syscall.Mkfifo(odd, 0o600)).To(Succeed())
		case "ABSOLUTE":
			g.Expect(os.Symlink(filepath.Join(parent, "outside"), odd)).To(Succeed())
		default:
			g.Expect(os.Symlink(target, odd)).To(Succeed())
		}
		_, err := archive.Pack(filepath.Join(parent, "app"))
		g.Expect(err).To(fault(source.InvalidArchive, `app: "odd" is neither a file nor`), target)
	}
}

func TestPackRefusesWhatCouldNotBeUsed(t *testing.T) {
	g := NewWithT(t)
	noise := make([]byte, source.MaxArchiveBytes)
	_, _ = rand.Read(noise)
	large := folderOf(t, archive.Files{"large": {}})
	g.Expect(os.Truncate(filepath.Join(large, "large"), source.MaxUnpackedBytes+1)).To(Succeed())
	for folder, want := range map[string]OmegaMatcher{
		filepath.Join(large, "missing"):             fault(source.NotFound, "no such file"),
		filepath.Join(large, "large"):               fault(source.NotFound, "not a directory"),
		folderOf(t, archive.Files{".git/HEAD": {}}): fault(source.InvalidArchive, "has no files"),
		folderOf(t, archive.Files{`a\b`: {}}):       fault(source.InvalidArchive, "no backslash"),
		folderOf(t, archive.Files{"noise": noise}):  fault(source.OverLimit, "20 MiB when compressed"),
		large: fault(source.OverLimit, `with "large", the files have more than 64 MiB`),
	} {
		_, err := archive.Pack(folder)
		g.Expect(err).To(want)
	}
}
