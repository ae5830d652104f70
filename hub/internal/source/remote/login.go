package remote

import (
	"context"
	"crypto/x509"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/credentials"

	"github.com/fleetwave/fleetwave/hub/internal/source"
)

const caKey = "ca.crt"

// Login is who calls, and whom they trust. The zero value is anonymous, and trusts the system's authorities.
type Login struct {
	// Credential is asked only about the host of the registry or the repository.
	Credential auth.CredentialFunc
	Roots      *x509.CertPool
}

// LoginFrom reads a Secret's data: .dockerconfigjson, or else username and password; and ca.crt. Of a Docker configuration it takes only
// "auths", so it runs no credential helper. The caller adds the Secret's name to an error.
func LoginFrom(data map[string][]byte) (login Login, err error) {
	config, username, password := data[corev1.DockerConfigJsonKey], data[corev1.BasicAuthUsernameKey], data[corev1.BasicAuthPasswordKey]
	switch {
	case len(config) > 0:
		login.Credential, err = fromDockerConfig(config)
	case len(username) > 0 || len(password) > 0:
		login.Credential, err = Password(string(username), string(password))
	case len(data[caKey]) == 0:
		err = source.Faultf(source.InvalidReference, "there is no login; give the key .dockerconfigjson, username and password, or ca.crt")
	}
	if err != nil || len(data[caKey]) == 0 {
		return login, err
	}
	login.Roots, err = Trust(caKey, data[caKey])
	return login, err
}

// Password returns a Login's Credential. It drops the line end that a file leaves on each value.
func Password(username, password string) (auth.CredentialFunc, error) {
	credential := auth.Credential{Username: strings.TrimRight(username, "\r\n"), Password: strings.TrimRight(password, "\r\n")}
	if credential.Username == "" || credential.Password == "" {
		return nil, source.Faultf(source.InvalidReference, "the username or the password is empty; give both")
	}
	return func(context.Context, string) (auth.Credential, error) { return credential, nil }, nil
}

// Trust returns a Login's Roots, from the PEM file of that name. The system's stay, since a registry may redirect to public storage.
func Trust(name string, pem []byte) (*x509.CertPool, error) {
	roots, err := x509.SystemCertPool()
	if err != nil {
		return nil, source.Faultf(source.Unavailable, "the system's certificates cannot be read: %v", err)
	}
	if !roots.AppendCertsFromPEM(pem) {
		return nil, source.Faultf(source.InvalidReference, "%s holds no PEM certificate; put that of the server's authority in it", name)
	}
	return roots, nil
}

func fromDockerConfig(config []byte) (auth.CredentialFunc, error) {
	store, err := credentials.NewMemoryStoreFromDockerConfig(config)
	if err != nil {
		// The library's error can quote the password.
		return nil, source.Faultf(source.InvalidReference,
			".dockerconfigjson is not well formed; make it with kubectl create secret docker-registry")
	}
	return func(ctx context.Context, host string) (auth.Credential, error) {
		// Docker files its own registry's login under a URL, of which this store keeps only the host.
		host, _, _ = strings.Cut(strings.TrimPrefix(credentials.ServerAddressFromHostname(host), "https://"), "/")
		return store.Get(ctx, host)
	}, nil
}
