package gate

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
)

// ErrRefused marks the guard's own verdict.
var ErrRefused = errors.New("refused")

const gateFlag = "allow-gate-hosts"

// Two clouds serve instance metadata outside the link-local ranges.
var metadataAddresses = []netip.Addr{netip.MustParseAddr("fd00:ec2::254"), netip.MustParseAddr("100.100.100.200")}

// Guard decides which addresses a gate may reach. It never allows a link-local or metadata address. With an empty
// allow-list it allows any other but loopback, and otherwise only what is on the list. It implements flag.Value.
type Guard struct {
	// Resolve and Dial default to the system's.
	Resolve func(ctx context.Context, network, host string) ([]netip.Addr, error)
	Dial    func(ctx context.Context, network, address string) (net.Conn, error)
	// Flag is the flag that a refusal names, for a list that is not the one of AddFlag.
	Flag string

	names  []string
	ranges []netip.Prefix
}

// AddFlag lets an operator give the allow-list, as --allow-gate-hosts.
func (g *Guard) AddFlag(flags *flag.FlagSet) {
	flags.Var(g, gateFlag, "The only hosts that webhooks and metric queries may reach: "+
		"names, *.domain or address ranges, parted by commas. "+
		"The default is any but loopback. Link-local addresses are always refused.")
}

// Set adds to the allow-list. Entries are parted by commas, and each is a host name, *.domain, or an address range.
func (g *Guard) Set(list string) error {
	for entry := range strings.SplitSeq(strings.ToLower(list), ",") {
		entry = strings.TrimSpace(entry)
		if prefix, err := netip.ParsePrefix(entry); err == nil {
			g.ranges = append(g.ranges, prefix)
		} else if address, err := netip.ParseAddr(entry); err == nil {
			g.ranges = append(g.ranges, netip.PrefixFrom(address, address.BitLen()))
		} else if len(validation.IsDNS1123Subdomain(strings.TrimPrefix(entry, "*."))) == 0 {
			g.names = append(g.names, entry)
		} else {
			return fmt.Errorf("%q is not a host name, *.domain, or an address range such as 10.0.0.0/8", entry)
		}
	}
	return nil
}

func (g *Guard) String() string {
	entries := slices.Clone(g.names)
	for _, prefix := range g.ranges {
		entries = append(entries, prefix.String())
	}
	return strings.Join(entries, ",")
}

func (g *Guard) lists(host string) bool {
	host = strings.TrimSuffix(strings.ToLower(host), ".")
	return slices.ContainsFunc(g.names, func(name string) bool {
		suffix, wildcard := strings.CutPrefix(name, "*")
		return name == host || wildcard && strings.HasSuffix(host, suffix)
	})
}

// lookUp returns a host's addresses, if all of them are allowed.
func (g *Guard) lookUp(ctx context.Context, host string) ([]netip.Addr, error) {
	addresses, err := g.addressesOf(ctx, host)
	if err != nil {
		return nil, err
	}
	for _, address := range addresses {
		address = address.Unmap().WithZone("")
		switch {
		case address.IsLinkLocalUnicast(), address.IsMulticast(), address.IsUnspecified(), slices.Contains(metadataAddresses, address):
			return nil, fmt.Errorf("%s is %w: %s is a link-local, metadata or unroutable address", host, ErrRefused, address)
		case slices.ContainsFunc(g.ranges, func(prefix netip.Prefix) bool { return prefix.Contains(address) }):
		case address.IsLoopback(), !g.allowsName(host):
			return nil, g.unlisted(host)
		}
	}
	return addresses, nil
}

// addressesOf does not resolve a name that is refused whatever its addresses are.
func (g *Guard) addressesOf(ctx context.Context, host string) ([]netip.Addr, error) {
	if literal, err := netip.ParseAddr(host); err == nil {
		return []netip.Addr{literal}, nil
	}
	if len(g.ranges) == 0 && !g.allowsName(host) {
		return nil, g.unlisted(host)
	}
	if g.Resolve != nil {
		return g.Resolve(ctx, "ip", host)
	}
	return net.DefaultResolver.LookupNetIP(ctx, "ip", host)
}

func (g *Guard) allowsName(host string) bool {
	listIsEmpty := len(g.names) == 0 && len(g.ranges) == 0
	return listIsEmpty || g.lists(host)
}

func (g *Guard) unlisted(host string) error {
	return fmt.Errorf("%s is %w: it is not on the list of --%s", host, ErrRefused, cmp.Or(g.Flag, gateFlag))
}

// DialContext connects to the very addresses that it has checked, so a name cannot change its meaning in between.
func (g *Guard) DialContext(ctx context.Context, network, hostPort string) (net.Conn, error) {
	host, port, err := net.SplitHostPort(hostPort)
	if err != nil {
		return nil, err
	}
	addresses, err := g.lookUp(ctx, host)
	if err != nil {
		return nil, err
	}
	dial := g.Dial
	if dial == nil {
		dial = new(net.Dialer).DialContext
	}
	lastErr := fmt.Errorf("%s has no address", host)
	for _, address := range addresses {
		conn, err := dial(ctx, network, net.JoinHostPort(address.String(), port))
		if err == nil {
			return conn, nil
		}
		lastErr = err
	}
	return nil, lastErr
}
