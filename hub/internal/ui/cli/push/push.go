// Package push is what fleetwave push does: it packs a folder, finds the user's login, and uploads the artifact.
package push

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/credentials"

	"github.com/fleetwave/fleetwave/hub/internal/source"
	"github.com/fleetwave/fleetwave/hub/internal/source/archive"
	"github.com/fleetwave/fleetwave/hub/internal/source/remote"
)

const maxPasswordBytes = 64 << 10

// Options are the command's flags.
type Options struct {
	Username      string
	PasswordStdin bool
	CAFile        string
	Insecure      bool
}

// Result names what was pushed.
type Result struct {
	// Reference is oci://HOST/REPOSITORY:TAG@DIGEST.
	Reference string `json:"reference"`
	Digest    string `json:"digest"`
}

// Run pushes a folder. It connects only once the folder is packed.
func (o Options) Run(ctx context.Context, folder, address string, stdin io.Reader) (Result, error) {
	data, err := archive.Pack(folder)
	if err != nil {
		return Result{}, err
	}
	login, err := o.login(stdin)
	if err != nil {
		return Result{}, err
	}
	digest, err := remote.Push(ctx, address, data, remote.Access{Login: login, Insecure: o.Insecure})
	if err != nil {
		return Result{}, err
	}
	return Result{Reference: address + "@" + digest, Digest: digest}, nil
}

func (o Options) login(stdin io.Reader) (remote.Login, error) {
	credential, err := o.credential(stdin)
	if err != nil || o.CAFile == "" {
		return remote.Login{Credential: credential}, err
	}
	pem, err := os.ReadFile(o.CAFile)
	if err != nil {
		return remote.Login{}, fmt.Errorf("--ca-file: %w", err)
	}
	roots, err := remote.Trust(o.CAFile, pem)
	return remote.Login{Credential: credential, Roots: roots}, err
}

func (o Options) credential(stdin io.Reader) (auth.CredentialFunc, error) {
	if o.PasswordStdin != (o.Username != "") {
		return nil, errors.New("give --username and --password-stdin together, or neither to use your docker login")
	}
	if !o.PasswordStdin {
		return dockerLogin, nil
	}
	password, err := io.ReadAll(io.LimitReader(stdin, maxPasswordBytes))
	if err != nil {
		return nil, fmt.Errorf("--password-stdin: %w", err)
	}
	return remote.Password(o.Username, string(password))
}

// dockerLogin is called only if the registry asks for a login. It drops the library's errors, which can quote the password.
func dockerLogin(ctx context.Context, host string) (auth.Credential, error) {
	store, err := credentials.NewStoreFromDocker(credentials.StoreOptions{})
	if err != nil {
		return auth.EmptyCredential, source.Faultf(source.InvalidReference,
			"Docker's config.json cannot be read; repair it, or give --username and --password-stdin")
	}
	credential, err := credentials.Credential(store)(ctx, host)
	if err != nil {
		return auth.EmptyCredential, source.Faultf(source.InvalidReference,
			"Docker's login for %s is not well formed, or its credential helper fails; run docker login, or give --username", host)
	}
	return credential, nil
}
