package archive_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	"github.com/fleetwave/fleetwave/hub/internal/source"
	"github.com/fleetwave/fleetwave/hub/internal/source/archive"
)

func fault(cause source.Cause, phrase string) types.GomegaMatcher {
	return And(HaveField("Cause", cause), MatchError(ContainSubstring(phrase)))
}

// tarOf fills each file with zeros.
func tarOf(headers ...tar.Header) []byte {
	var out bytes.Buffer
	entries := tar.NewWriter(&out)
	for _, header := range headers {
		utilruntime.Must(entries.WriteHeader(&header))
		_, err := entries.Write(make([]byte, header.Size))
		utilruntime.Must(err)
	}
	utilruntime.Must(entries.Close())
	return out.Bytes()
}

func zip(data []byte) []byte {
	var out bytes.Buffer
	zipped, err := gzip.NewWriterLevel(&out, gzip.BestSpeed)
	utilruntime.Must(err)
	_, err = zipped.Write(data)
	utilruntime.Must(errors.Join(err, zipped.Close()))
	return out.Bytes()
}

func archiveOf(headers ...tar.Header) []byte { return zip(tarOf(headers...)) }

func TestUnpackGivesFilesByCleanPaths(t *testing.T) {
	NewWithT(t).Expect(archive.Unpack(archiveOf(
		tar.Header{Typeflag: tar.TypeXGlobalHeader, PAXRecords: map[string]string{"comment": "as git archive writes"}},
		tar.Header{Name: ".", Typeflag: tar.TypeDir},
		tar.Header{Name: "./base/", Typeflag: tar.TypeDir},
		tar.Header{Name: "./base//web.yaml", Size: 2},
		tar.Header{Name: "base..old"},
	))).To(Equal(archive.Files{"base/web.yaml": {0, 0}, "base..old": {}}))
}

func TestUnpackRefusesWhatIsNoPlainFolder(t *testing.T) {
	whole := archiveOf(tar.Header{Name: "a", Size: 2000})
	badSum := bytes.Clone(whole)
	badSum[len(badSum)-5]++
	for name, c := range map[string]struct {
		data   []byte
		phrase string
	}{
		"nothing":         {nil, "not a whole tar file"},
		"no gzip":         {tarOf(tar.Header{Name: "a"}), "not a whole tar file"},
		"no tar":          {zip([]byte("kind: Service")), "not a whole tar file"},
		"cut short":       {whole[:len(whole)/2], "not a whole tar file"},
		"wrong checksum":  {badSum, "checksum"},
		"parent":          {archiveOf(tar.Header{Name: "a/../../b"}), `"a/../../b" can lead outside`},
		"absolute":        {archiveOf(tar.Header{Name: "/b"}), `"/b" can lead outside`},
		"backslash":       {archiveOf(tar.Header{Name: `..\b`}), "no backslash"},
		"no name":         {archiveOf(tar.Header{Name: "."}), "no name for a file"},
		"symbolic link":   {archiveOf(tar.Header{Name: "a", Typeflag: tar.TypeSymlink, Linkname: "b"}), `"a" in the archive is a link`},
		"hard link":       {archiveOf(tar.Header{Name: "a", Typeflag: tar.TypeLink, Linkname: "b"}), `"a" in the archive is a link`},
		"pipe":            {archiveOf(tar.Header{Name: "a", Typeflag: tar.TypeFifo}), "special file"},
		"twice":           {archiveOf(tar.Header{Name: "a"}, tar.Header{Name: "./a"}), `"a" is in the archive twice`},
		"file and folder": {archiveOf(tar.Header{Name: "a/b/c"}, tar.Header{Name: "a.b"}, tar.Header{Name: "a"}), `"a" is both`},
	} {
		_, err := archive.Unpack(c.data)
		NewWithT(t).Expect(err).To(fault(source.InvalidArchive, c.phrase), name)
	}
}

func TestUnpackStopsAtEachLimit(t *testing.T) {
	g := NewWithT(t)
	many := make([]tar.Header, source.MaxFiles+1)
	for i := range many {
		many[i].Name = fmt.Sprint(i)
	}
	g.Expect(archive.Unpack(archiveOf(many[1:]...))).To(HaveLen(source.MaxFiles))

	var announced bytes.Buffer
	g.Expect(tar.NewWriter(&announced).WriteHeader(&tar.Header{Name: "b", Size: source.MaxUnpackedBytes})).To(Succeed())
	small := tarOf(tar.Header{Name: "a", Size: 1})[:1024]
	folders := zip(bytes.Repeat(tarOf(tar.Header{Name: "a/", Typeflag: tar.TypeDir})[:512], 2048))
	for phrase, data := range map[string][]byte{
		"more than 10000 files":                     archiveOf(many...),
		`with "b", the files have more than 64 MiB`: zip(append(small, announced.Bytes()...)),
		"unpacks to more than 64 MiB":               bytes.Repeat(folders, 200),
		"more than 20 MiB when compressed":          make([]byte, source.MaxArchiveBytes+1),
		"more than 1024 bytes":                      archiveOf(tar.Header{Name: strings.Repeat("a", 1025)}),
	} {
		_, err := archive.Unpack(data)
		g.Expect(err).To(fault(source.OverLimit, phrase))
	}
}

// FuzzUnpack also compresses its input, since hardly any change to compressed bytes would pass their checksum.
func FuzzUnpack(f *testing.F) {
	f.Add(tarOf(tar.Header{Name: "a/", Typeflag: tar.TypeDir}, tar.Header{Name: "a/b", Size: 3}, tar.Header{Name: "./c"}))
	f.Add(tarOf(tar.Header{Name: "é/../a"}, tar.Header{Name: "l", Typeflag: tar.TypeSymlink, Linkname: "a"}))
	f.Add(archiveOf(tar.Header{Name: strings.Repeat("a/", 200) + "b", Size: 1}))
	f.Fuzz(func(t *testing.T, input []byte) {
		g := NewWithT(t)
		for _, data := range [][]byte{input, zip(input)} {
			files, err := archive.Unpack(data)
			if err != nil {
				g.Expect(err).To(HaveField("Cause", BeElementOf(source.InvalidArchive, source.OverLimit)))
			}
			size := 0
			for name, content := range files {
				size += len(content)
				g.Expect(fs.ValidPath(name)).To(BeTrue(), name)
				g.Expect(files).NotTo(HaveKey(path.Dir(name)))
			}
			g.Expect(size).To(BeNumerically("<=", source.MaxUnpackedBytes))
		}
	})
}
