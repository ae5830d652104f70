package gate_test

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/pkg/gate"
)

// The resolver and the dialer are fakes, so nothing here reaches a network.
func TestGuard(t *testing.T) {
	zone := map[string][]string{
		"smoke.shop":  {"10.0.0.1"},
		"notshop":     {"10.0.0.2"},
		"sneaky.shop": {"10.0.0.1", "169.254.169.254"},
		"self.shop":   {"127.0.0.1"},
	}
	for _, c := range []struct{ allow, host, dialled string }{
		{"", "smoke.shop", "10.0.0.1:80"},
		{"", "[2001:db8::1]", "[2001:db8::1]:80"},
		{"", "169.254.169.254", ""},
		{"", "[::ffff:169.254.169.254]", ""},
		{"", "[fe80::1%25eth0]", ""},
		{"", "[fd00:ec2::254]", ""},
		{"", "0.0.0.0", ""},
		{"", "sneaky.shop", ""},
		{"", "self.shop", ""},
		{"0.0.0.0/0", "169.254.169.254", ""},
		{"127.0.0.1", "self.shop", "127.0.0.1:80"},
		{"*.shop", "SMOKE.shop", "10.0.0.1:80"},
		{"*.shop", "notshop", ""},
		{"*.shop", "self.shop", ""},
		{"*.shop", "10.0.0.1", ""},
		{"other.shop, 10.0.0.2/32", "smoke.shop", ""},
		{"other.shop, 10.0.0.2/32", "notshop", "10.0.0.2:80"},
	} {
		dialled := ""
		guard := &gate.Guard{
			Resolve: func(_ context.Context, _, host string) (addresses []netip.Addr, _ error) {
				for _, address := range zone[strings.ToLower(host)] {
					addresses = append(addresses, netip.MustParseAddr(address))
				}
				return addresses, nil
			},
			Dial: func(_ context.Context, _, address string) (net.Conn, error) {
				dialled = address
				return nil, errors.New("the dialer is a fake")
			},
		}
		if c.allow != "" {
			NewWithT(t).Expect(guard.Set(c.allow)).To(Succeed())
		}
		reply := (&gate.Caller{Guard: guard}).Do(t.Context(), hookCall(v1alpha1.RolloutWebhook{URL: "http://" + c.host}))
		if dialled != c.dialled || strings.Contains(reply.Message, "is refused") != (c.dialled == "") {
			t.Errorf("%s with the list %q: dialled %q, want %q: %s", c.host, c.allow, dialled, c.dialled, reply.Message)
		}
	}
	NewWithT(t).Expect(new(gate.Guard).Set("http://smoke.shop")).To(MatchError(ContainSubstring("not a host name")))
}
