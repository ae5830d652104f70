// Package archive turns a folder into a compressed tar file, and such a file into files in memory, within the limits on a source.
package archive

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"maps"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/fleetwave/fleetwave/hub/internal/source"
)

const (
	maxPathBytes = 1024
	// maxTarBytes leaves room for each file's headers and padding. It stops an archive that has no end of folders or of headers.
	maxTarBytes = source.MaxUnpackedBytes + source.MaxFiles*4096
)

// Files has the content of each file, by its clean, relative, slash-separated path. No path is a folder of another.
type Files map[string][]byte

// Unpack returns the files of a tar file that is compressed with gzip. It refuses links, devices, a path that occurs twice, and one
// that is absolute or has "..". Every error is a *source.Fault.
func Unpack(data []byte) (Files, error) {
	if len(data) > source.MaxArchiveBytes {
		return nil, overPackedLimit()
	}
	unzipped, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, unreadable(err)
	}
	stream := http.MaxBytesReader(nil, unzipped, maxTarBytes)
	files, err := readFiles(tar.NewReader(stream))
	if err != nil {
		return nil, err
	}
	// The checksum of gzip comes after the end of the tar file.
	if _, err := io.Copy(io.Discard, stream); err != nil {
		return nil, unreadable(err)
	}
	if err := checkFolders(files); err != nil {
		return nil, err
	}
	return files, nil
}

func readFiles(entries *tar.Reader) (Files, error) {
	files := Files{}
	var used tally
	for {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			return files, nil
		}
		if err != nil {
			return nil, unreadable(err)
		}
		if header.Typeflag == tar.TypeDir || header.Typeflag == tar.TypeXGlobalHeader {
			continue
		}
		name, err := cleanPath(header.Name)
		if err != nil {
			return nil, err
		}
		if header.Typeflag != tar.TypeReg {
			return nil, source.Faultf(source.InvalidArchive, "%q in the archive is a link or a special file; pack a plain file in its place", name)
		}
		if _, seen := files[name]; seen {
			return nil, source.Faultf(source.InvalidArchive, "%q is in the archive twice; pack it once", name)
		}
		if err := used.add(name, header.Size); err != nil {
			return nil, err
		}
		files[name] = make([]byte, header.Size)
		if _, err := io.ReadFull(entries, files[name]); err != nil {
			return nil, unreadable(err)
		}
	}
}

func cleanPath(name string) (string, error) {
	if len(name) > maxPathBytes {
		return "", source.Faultf(source.OverLimit, "the path %.60q... has more than %d bytes; shorten it", name, maxPathBytes)
	}
	clean := path.Clean(name)
	if path.IsAbs(name) || slices.Contains(strings.Split(name, "/"), "..") {
		return "", source.Faultf(source.InvalidArchive, `%q can lead outside the archive's folder; use relative paths with no ".."`, name)
	}
	if clean == "." || !fs.ValidPath(clean) || strings.Contains(clean, `\`) {
		return "", source.Faultf(source.InvalidArchive, "%q is no name for a file; use UTF-8, with no backslash", name)
	}
	// A name can be part of the string that has all of its header, which it would keep in memory.
	return strings.Clone(clean), nil
}

func checkFolders(files Files) error {
	names := slices.Sorted(maps.Keys(files))
	for _, name := range names {
		next, _ := slices.BinarySearch(names, name+"/")
		if next < len(names) && strings.HasPrefix(names[next], name+"/") {
			return source.Faultf(source.InvalidArchive, "%q is both a file and a folder in the archive; rename one", name)
		}
	}
	return nil
}

func unreadable(err error) error {
	if _, endless := errors.AsType[*http.MaxBytesError](err); endless {
		return source.Faultf(source.OverLimit, "the archive unpacks to more than %d MiB; leave some of it out", source.MaxUnpackedBytes>>20)
	}
	return source.Faultf(source.InvalidArchive, "the archive is not a whole tar file compressed with gzip (%v); publish it again", err)
}
