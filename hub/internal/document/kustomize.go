package document

import (
	"errors"
	"path/filepath"
	"runtime/metrics"
	"slices"
	"time"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
)

const (
	kustomizeGroup = "kustomize.config.k8s.io"
	// maxCopied is how much one JSON patch may copy within an object. It stops patches that double a value while that is cheap.
	maxCopied = 64 << 10
)

// Kustomize applies JSON patches with this package, and has no option of its own.
func init() { jsonpatch.AccumulatedCopySizeLimit = maxCopied }

func isKustomization(path string) bool {
	return slices.Contains(konfig.RecognizedKustomizationFileNames(), filepath.Base(path))
}

func hasKustomization(tree Tree, folder string) bool {
	return slices.ContainsFunc(konfig.RecognizedKustomizationFileNames(), func(name string) bool {
		info, err := tree.Stat(filepath.Join(folder, name))
		return err == nil && !info.IsDir()
	})
}

// kustomize returns what kubectl kustomize prints. Kustomize cannot be stopped, so a build that takes too much memory
// is left behind, to end with the command.
func kustomize(tree Tree, folder string, limits Limits) ([]byte, error) {
	if limits.BuildMemory == 0 {
		return runKustomize(tree, folder, limits)
	}
	type result struct {
		built []byte
		err   error
	}
	limit := heapBytes() + limits.BuildMemory
	done := make(chan result, 1)
	go func() {
		built, err := runKustomize(tree, folder, limits)
		done <- result{built, err}
	}()
	ticks := time.Tick(2 * time.Millisecond)
	for heapBytes() <= limit {
		select {
		case r := <-done:
			return r.built, r.err
		case <-ticks:
		}
	}
	return nil, overLimit("building it takes more than %d MiB of memory; look for a patch or a replacement that multiplies a value",
		limits.BuildMemory>>20)
}

func heapBytes() uint64 {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

func runKustomize(tree Tree, folder string, limits Limits) ([]byte, error) {
	// Kustomize would clone a relative path such as github.com/shop/web.
	folder, err := tree.Abs(folder)
	if err != nil {
		return nil, err
	}
	// The defaults allow no plugin, and no file outside its kustomization's folder.
	options := krusty.MakeDefaultOptions()
	options.Reorder = krusty.ReorderOptionUnspecified
	disk := newGuardedDisk(tree, limits)
	objects, err := krusty.MakeKustomizer(options).Run(disk, folder)
	if disk.refusal != nil {
		return nil, disk.refusal
	}
	if _, copies := errors.AsType[*jsonpatch.AccumulatedCopySizeError](err); copies {
		return nil, overLimit("a patch copies more than %d KiB within one object", maxCopied>>10)
	}
	if err != nil {
		return nil, err
	}
	// Copies share their text until they are written out.
	used := usage{limits: limits}
	for _, object := range objects.Resources() {
		if err := used.measureNodes(object.YNode().Content, 1); err != nil {
			return nil, err
		}
	}
	return objects.AsYaml()
}
