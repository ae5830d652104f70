package unstable

import (
	"crypto/x509"
	"net"
	"slices"

	"k8s.io/client-go/util/cert"

	"github.com/fleetwave/fleetwave/hub/internal/source"
)

// checkCertificates refuses to mix those of two renderings. To renew them all unasked would be the rotation that the user has ruled out.
func checkCertificates(choices []choice) error {
	const wayOut = "set spec.source.helm.generatedValues to Regenerate for one revision, or give the chart the certificates as values"
	var fresh []choice
	for _, c := range choices {
		if !c.keep {
			fresh = append(fresh, c)
		}
	}
	for _, c := range choices {
		dropped, first := c.certificatesIn(c.current), c.certificatesIn(c.first)
		if !c.keep || len(dropped) == 0 {
			continue
		}
		if len(first) > 0 && !covers(first[0], dropped[0]) {
			return source.Faultf(source.BuildFailed, "%s: the first certificate lacks a name that the chart now asks for; %s", c.Field, wayOut)
		}
		for _, other := range fresh {
			if related(dropped, other.certificatesIn(other.current)) {
				return source.Faultf(source.BuildFailed, "%s is new, and does not fit the first certificate in %s; %s", other.Field, c.Field, wayOut)
			}
		}
	}
	return nil
}

// certificatesIn returns none for most values.
func (f Field) certificatesIn(value any) []*x509.Certificate {
	certificates, _ := cert.ParseCertsPEM([]byte(f.textOf(value)))
	return certificates
}

func covers(first, wanted *x509.Certificate) bool {
	return !slices.ContainsFunc(wanted.DNSNames, func(name string) bool { return !slices.Contains(first.DNSNames, name) }) &&
		!slices.ContainsFunc(wanted.IPAddresses, func(ip net.IP) bool { return !slices.ContainsFunc(first.IPAddresses, ip.Equal) })
}

// related reports whether a certificate on one side has signed one on the other.
func related(ours, theirs []*x509.Certificate) bool {
	return slices.ContainsFunc(ours, func(a *x509.Certificate) bool {
		return slices.ContainsFunc(theirs, func(b *x509.Certificate) bool {
			return a.CheckSignatureFrom(b) == nil || b.CheckSignatureFrom(a) == nil
		})
	})
}
