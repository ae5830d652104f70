package archive

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/fleetwave/fleetwave/hub/internal/source"
)

// Pack returns a folder's files as an archive that Unpack takes. The result depends only on their paths and content.
//
// It leaves out empty folders, and whatever is named .git. A relative symbolic link to a file within the folder becomes a copy of that
// file. Any other link is refused, as are special files and a folder with no file. Every error is a *source.Fault.
func Pack(folder string) ([]byte, error) {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return nil, source.Faultf(source.NotFound, "%v; name a folder that you can read", err)
	}
	defer root.Close()
	data, err := pack(root.FS())
	if fault, isFault := errors.AsType[*source.Fault](err); isFault {
		return nil, source.Faultf(fault.Cause, "%s: %s", folder, fault.Message)
	}
	if err != nil {
		return nil, source.Faultf(source.InvalidArchive, "%s: %v; make the file readable, or move it out", folder, err)
	}
	return data, nil
}

func pack(folder fs.FS) ([]byte, error) {
	headers, err := list(folder)
	if err != nil {
		return nil, err
	}
	if len(headers) == 0 {
		return nil, source.Faultf(source.InvalidArchive, "the folder has no files; name the one that has the manifests")
	}
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	entries := tar.NewWriter(zipped)
	for _, header := range headers {
		if err := write(entries, folder, header); err != nil {
			return nil, err
		}
	}
	if err := errors.Join(entries.Close(), zipped.Close()); err != nil {
		return nil, err
	}
	if packed.Len() > source.MaxArchiveBytes {
		return nil, overPackedLimit()
	}
	return packed.Bytes(), nil
}

// list relies on WalkDir's lexical order.
func list(folder fs.FS) ([]*tar.Header, error) {
	var headers []*tar.Header
	var used tally
	err := fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil, name == ".":
			return err
		case entry.Name() == ".git" && entry.IsDir():
			return fs.SkipDir
		case entry.Name() == ".git", entry.IsDir():
			return nil
		}
		if _, err := cleanPath(name); err != nil {
			return err
		}
		info, err := fs.Stat(folder, name)
		if err != nil || !info.Mode().IsRegular() {
			return source.Faultf(source.InvalidArchive,
				"%q is neither a file nor a relative link to a file within the folder; put a copy in its place, or move it out", name)
		}
		headers = append(headers, &tar.Header{Typeflag: tar.TypeReg, Name: name, Size: info.Size(), Mode: 0o644})
		return used.add(name, info.Size())
	})
	return headers, err
}

func write(entries *tar.Writer, folder fs.FS, header *tar.Header) error {
	file, err := folder.Open(header.Name)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := entries.WriteHeader(header); err != nil {
		return err
	}
	_, err = io.Copy(entries, file)
	return err
}
