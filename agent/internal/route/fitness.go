package route

import (
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"
	gatewayv1alpha3 "sigs.k8s.io/gateway-api/apis/v1alpha3"

	"github.com/fleetwave/fleetwave/agent/internal/traffic"
	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// observeFitness finds what a split would break, and what its tags would miss.
func (c *Control) observeFitness(ctx context.Context, pods []workload.Pod) error {
	split := c.widestSplit(pods)
	var causes, untagged []string
	var sending []*httpRoute
	for _, route := range c.routes {
		if route.leaving {
			continue
		}
		if route.sends() {
			sending = append(sending, route)
		}
		if excess := render(route.plain, route.besides(c.release.Name)).Excess(split); excess != "" {
			route.unfit = true
			causes = append(causes, fmt.Sprintf("HTTPRoute %s would need %s", route.Name, excess))
		}
		for _, rule := range route.plain.Untagged(split) {
			untagged = append(untagged, fmt.Sprintf("rule %s of HTTPRoute %s", rule, route.Name))
		}
	}
	if len(untagged) > 0 {
		c.Facts.Untagged = []string{"tags skip " + some(untagged) + ", so that their header gets around no policy (see traffic.taggedRules)"}
	}
	lost, err := c.lostPolicies(ctx, sending)
	c.Facts.Unfit = strings.Join(slices.Concat(causes, lost), ", and ")
	return err
}

// widestSplit stands for the one that takes the most room: each revision has an equal share.
func (c *Control) widestSplit(pods []workload.Pod) traffic.Split {
	revisions := 2
	if slices.ContainsFunc(pods, func(pod workload.Pod) bool { return pod.Role == workload.Superseded }) {
		revisions++
	}
	if c.Facts.Split != nil {
		revisions = max(revisions, len(c.Facts.Split.Backends))
	}
	split := traffic.Split{Service: c.serviceName}
	for i := range revisions {
		split.Backends = append(split.Backends, traffic.Backend{Percent: int32((100 + i) / revisions)})
	}
	if spec := c.release.Spec.Traffic; spec != nil {
		split.TaggedRules = spec.TaggedRules
		for _, tag := range spec.Tags {
			if tag.Visibility != v1alpha1.TagClusterLocal {
				split.Tags = append(split.Tags, traffic.Tag{Name: tag.Name})
			}
		}
	}
	return split
}

// lostPolicies names the BackendTLSPolicies for ports that some routes use, and marks those routes as unfit. A policy
// names its Service, so a gateway would speak plain text to the revisions'.
func (c *Control) lostPolicies(ctx context.Context, routes []*httpRoute) (lost []string, err error) {
	if c.service == nil || len(routes) == 0 {
		return nil, nil
	}
	policies, err := c.tlsPolicies(ctx)
	if apierrors.IsForbidden(err) {
		for _, route := range routes {
			route.unfit = true
		}
		// An error would hold up a revert too.
		return []string{"the agent may not list BackendTLSPolicies, to see whether one applies"}, nil
	}
	if err != nil {
		return nil, fmt.Errorf("listing BackendTLSPolicies: %w", err)
	}
	for _, policy := range policies {
		for _, route := range routes {
			if c.applies(policy, route.plain.Ports(c.serviceName)) {
				route.unfit = true
				lost = append(lost, fmt.Sprintf(
					"BackendTLSPolicy %s of Service %s would not apply to the revisions' Services", policy.Name, c.serviceName))
			}
		}
	}
	return slices.Compact(lost), nil
}

// applies reports whether a policy is for one of some ports of the Service.
func (c *Control) applies(policy gatewayv1.BackendTLSPolicy, ports []int32) bool {
	return slices.ContainsFunc(policy.Spec.TargetRefs, func(ref gatewayv1.LocalPolicyTargetReferenceWithSectionName) bool {
		used := ref.SectionName == nil || slices.ContainsFunc(c.service.Spec.Ports, func(port corev1.ServicePort) bool {
			return port.Name == string(*ref.SectionName) && slices.Contains(ports, port.Port)
		})
		return used && ref.Kind == serviceKind && string(ref.Name) == c.serviceName
	})
}

// tlsPolicies reads v1alpha3 where Gateway API is older than 1.4.
func (c *Control) tlsPolicies(ctx context.Context) ([]gatewayv1.BackendTLSPolicy, error) {
	var current gatewayv1.BackendTLSPolicyList
	if err := c.clients.Live.List(ctx, &current, client.InNamespace(c.release.Namespace)); !unserved(err) {
		return current.Items, err
	}
	var older gatewayv1alpha3.BackendTLSPolicyList
	if err := c.clients.Live.List(ctx, &older, client.InNamespace(c.release.Namespace)); err != nil && !unserved(err) {
		return nil, err
	}
	policies := make([]gatewayv1.BackendTLSPolicy, len(older.Items))
	for i, policy := range older.Items {
		policies[i] = gatewayv1.BackendTLSPolicy(policy)
	}
	return policies, nil
}

// unserved also covers a version that the client remembers, and that an upgrade of the CRDs has since taken away.
func unserved(err error) bool { return meta.IsNoMatchError(err) || apierrors.IsNotFound(err) }
