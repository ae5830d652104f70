package archive

import "github.com/fleetwave/fleetwave/hub/internal/source"

// tally counts each file before it is read.
type tally struct {
	files int
	bytes int64
}

func (t *tally) add(name string, size int64) error {
	if t.files == source.MaxFiles {
		return source.Faultf(source.OverLimit, "there are more than %d files; leave some out", source.MaxFiles)
	}
	if size > source.MaxUnpackedBytes-t.bytes {
		return source.Faultf(source.OverLimit, "with %q, the files have more than %d MiB; leave some out", name, source.MaxUnpackedBytes>>20)
	}
	t.files++
	t.bytes += size
	return nil
}

func overPackedLimit() error {
	return source.Faultf(source.OverLimit, "the files have more than %d MiB when compressed; leave some out", source.MaxArchiveBytes>>20)
}
