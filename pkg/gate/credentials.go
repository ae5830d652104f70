package gate

import (
	"context"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

const caKey = "ca.crt"

// useSecret gives use a Secret's values, without the line end that a file leaves on each. With no Secret it does nothing.
func (c *Caller) useSecret(
	ctx context.Context, e *endpoint, namespace string, ref *v1alpha1.LocalReference, use func(name string, values map[string]string) error,
) error {
	if ref == nil {
		return nil
	}
	var secret corev1.Secret
	if err := c.Reader.Get(ctx, client.ObjectKey{Namespace: namespace, Name: ref.Name}, &secret); err != nil {
		return err
	}
	values := map[string]string{}
	for key, value := range secret.Data {
		values[key] = strings.TrimRight(string(value), "\r\n")
		if values[key] != "" {
			e.secrets = append(e.secrets, values[key])
		}
	}
	return use(ref.Name, values)
}

func (e *endpoint) addHeaders(secret string, values map[string]string) error {
	for name, value := range values {
		if !httpguts.ValidHeaderFieldValue(value) {
			return fmt.Errorf("the value of %s in Secret %s cannot be sent as a header", name, secret)
		}
		if e.headers.Get(name) != "" {
			return fmt.Errorf("the key %s of Secret %s sets a header that is set already", name, secret)
		}
		e.headers.Set(name, value)
	}
	return nil
}

func (e *endpoint) trust(secret string, values map[string]string) error {
	e.roots = x509.NewCertPool()
	if !e.roots.AppendCertsFromPEM([]byte(values[caKey])) {
		return fmt.Errorf("%s holds no PEM certificate, in Secret %s", caKey, secret)
	}
	return nil
}

func (e *endpoint) authenticate(secret string, values map[string]string) error {
	switch {
	case values["token"] != "":
		e.headers.Set("Authorization", "Bearer "+values["token"])
	case values["username"] != "":
		pair := base64.StdEncoding.EncodeToString([]byte(values["username"] + ":" + values["password"]))
		e.secrets = append(e.secrets, pair)
		e.headers.Set("Authorization", "Basic "+pair)
	case values[caKey] == "":
		return errors.New("the Secret has none of the keys token, username and ca.crt")
	}
	if values[caKey] == "" {
		return nil
	}
	return e.trust(secret, values)
}

// redact tries the longest value first, so that one which contains another leaves no part behind.
func (e *endpoint) redact(message string) string {
	var pairs []string
	for _, secret := range slices.SortedFunc(slices.Values(e.secrets), func(a, b string) int { return len(b) - len(a) }) {
		pairs = append(pairs, secret, "[secret]")
	}
	return strings.NewReplacer(pairs...).Replace(message)
}
