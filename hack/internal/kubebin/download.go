package kubebin

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

func (f Finder) download(ctx context.Context, prefix string) error {
	bin := filepath.Join(prefix, "bin")
	if err := os.MkdirAll(bin, 0o750); err != nil {
		return err
	}
	for _, name := range names {
		url := fmt.Sprintf("%s/v%s/bin/%s/%s/%s", f.ReleaseURL, Version, runtime.GOOS, runtime.GOARCH, name)
		f.Log.Printf("Downloading %s into %s", url, bin)
		if err := downloadVerified(ctx, url, filepath.Join(bin, name)); err != nil {
			return fmt.Errorf("download %s: %w", name, err)
		}
	}
	return nil
}

// downloadVerified makes the file executable only once it matches its published checksum.
func downloadVerified(ctx context.Context, url, path string) error {
	var published strings.Builder
	if err := get(ctx, url+".sha256", &published); err != nil {
		return err
	}
	want, _, _ := strings.Cut(strings.TrimSpace(published.String()), " ")

	file, err := os.Create(path)
	if err != nil {
		return err
	}
	hash := sha256.New()
	if err := errors.Join(get(ctx, url, io.MultiWriter(file, hash)), file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	if got := hex.EncodeToString(hash.Sum(nil)); got != want {
		return errors.Join(fmt.Errorf("its checksum is %s, but %.64q was published", got, want), os.Remove(path))
	}
	return os.Chmod(path, 0o700)
}

func get(ctx context.Context, url string, to io.Writer) (err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, response.Body.Close()) }()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %s", url, response.Status)
	}
	_, err = io.Copy(to, response.Body)
	return err
}
