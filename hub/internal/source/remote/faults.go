package remote

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"

	"k8s.io/apimachinery/pkg/util/sets"
	"oras.land/oras-go/v2/content"
	"oras.land/oras-go/v2/errdef"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/errcode"

	"github.com/fleetwave/fleetwave/hub/internal/source"
	"github.com/fleetwave/fleetwave/pkg/gate"
)

// explain turns the error of a call into a Fault about subject.
func (c *call) explain(subject string, err error) error {
	if err == nil {
		return nil
	}
	if c.ctx.Err() != nil {
		err = context.Cause(c.ctx)
	} else {
		err = faultOf(err)
	}
	if fault, isFault := errors.AsType[*source.Fault](err); isFault {
		return source.Faultf(fault.Cause, "%s: %s", subject, fault.Message)
	}
	return err
}

// faultOf quotes no answer, which can echo a credential, and no URL of a request, which can be signed.
func faultOf(err error) error {
	if fault, isFault := errors.AsType[*source.Fault](err); isFault {
		return fault
	}
	if response, isResponse := errors.AsType[*errcode.ErrorResponse](err); isResponse {
		return registryFault(response)
	}
	if request, isRequest := errors.AsType[*url.Error](err); isRequest && errors.Is(err, gate.ErrRefused) {
		return source.Faultf(source.AddressRefused, "%.400v; use an address that the hub's operator allows", request.Err)
	}
	if untrusted, isTLS := errors.AsType[*tls.CertificateVerificationError](err); isTLS {
		return source.Faultf(source.Unavailable, "the server cannot be trusted (%.300v); give the certificate of its authority", untrusted.Err)
	}
	if lookup, isDNS := errors.AsType[*net.DNSError](err); isDNS {
		return source.Faultf(source.Unavailable, "the server cannot be found (%.300v); check its name", lookup)
	}
	if network, isNetwork := errors.AsType[*net.OpError](err); isNetwork {
		return source.Faultf(source.Unavailable, "the server cannot be reached (%v); check that it is up", network)
	}
	switch {
	case errors.Is(err, errdef.ErrNotFound):
		return source.Faultf(source.NotFound, "the registry does not have it; check the name and the version, or push it")
	case errors.Is(err, auth.ErrBasicCredentialNotFound):
		return source.Faultf(source.LoginRefused, "the registry wants a login, and there is none for its host; give one")
	case errors.Is(err, errdef.ErrSizeExceedsLimit):
		return source.Faultf(source.OverLimit, "its manifest has more than %d KiB; publish it with less metadata", maxManifestBytes>>10)
	case errors.Is(err, content.ErrTrailingData):
		return source.Faultf(source.OverLimit, "the registry sends more than it has announced; check the registry, and publish it again")
	case errors.Is(err, content.ErrMismatchedDigest):
		return source.Faultf(source.InvalidArchive, "what the server sends does not match its digest; publish it again")
	case errors.Is(err, http.ErrSchemeMismatch):
		return source.Faultf(source.Unavailable, "the server speaks plain HTTP; give it TLS, or allow that with the option insecure")
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return source.Faultf(source.Unavailable, "the server broke off its answer; check it, and the network on the way")
	default:
		return source.Faultf(source.Unavailable, "the server's answer breaks the protocol; check the address, and the server's log")
	}
}

// refusals are the codes with which a registry says what is wrong with an upload.
var refusals = sets.New(
	errcode.ErrorCodeNameInvalid, errcode.ErrorCodeManifestInvalid, errcode.ErrorCodeSizeInvalid, errcode.ErrorCodeUnsupported, "TAG_INVALID",
)

func registryFault(response *errcode.ErrorResponse) error {
	for _, reason := range response.Errors {
		if refusals.Has(reason.Code) {
			return source.Faultf(source.InvalidReference, "%.300s refuses it as %s; check the name, the tag and what the repository accepts",
				response.URL.Host, reason.Code)
		}
	}
	return statusFault(response.URL.Host, response.StatusCode)
}

func proxyFault(_ context.Context, proxy *url.URL, _ *http.Request, response *http.Response) error {
	if response.StatusCode == http.StatusOK {
		return nil
	}
	return source.Faultf(source.Unavailable, "the proxy %s answers %d %s; check HTTPS_PROXY and NO_PROXY",
		proxy.Host, response.StatusCode, http.StatusText(response.StatusCode))
}

func statusFault(what string, status int) error {
	cause, advice := source.Unavailable, "check the server's log"
	switch status {
	case http.StatusUnauthorized, http.StatusForbidden:
		cause, advice = source.LoginRefused, "give a login that has the right, and check the repository's name"
	case http.StatusNotFound, http.StatusGone:
		cause, advice = source.NotFound, "check the address"
	}
	return source.Faultf(cause, "%.300s answers %d %s; %s", what, status, http.StatusText(status), advice)
}

func tooLarge(what string, limit int) error {
	return source.Faultf(source.OverLimit, "%s has more than %d MiB; publish a smaller one", what, limit>>20)
}
