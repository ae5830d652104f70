// Package route reads and writes a release's HTTPRoute, and the Services that it is split over.
//
// Several releases may share a route. Each notes its split in an annotation, and every write renders all of them onto
// the route as its author wrote it, under the route's resourceVersion. So no writer undoes another's work.
package route

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/fleetwave/fleetwave/agent/internal/traffic"
	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/agent/internal/workload/manifest"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// splitsAnnotation holds the split of each release, by its name, as JSON.
const splitsAnnotation = "fleetwave.io/splits"

// Kind is that of a route.
var Kind = gatewayv1.SchemeGroupVersion.WithKind("HTTPRoute")

// Names returns a release's route and Service: those that it has split, or else those of its spec, or "" for none.
func Names(release *v1alpha1.BatchRelease) (route, service string) {
	if split := release.Status.Traffic; split != nil {
		return split.HTTPRoute, split.Service
	} else if spec := release.Spec.Traffic; spec != nil {
		return spec.HTTPRoute, spec.Service
	}
	return "", ""
}

// Control acts on a route as it was observed.
type Control struct {
	Facts traffic.Facts

	clients manifest.Clients
	release *v1alpha1.BatchRelease
	// route and service are nil if they are missing.
	route       *gatewayv1.HTTPRoute
	service     *corev1.Service
	serviceName string
	ours        []corev1.Service
	splits      map[string]traffic.Split
}

// Observe reads a release's route and Services. The pods are its workload's.
func Observe(ctx context.Context, clients manifest.Clients, release *v1alpha1.BatchRelease, pods []workload.Pod) (*Control, error) {
	name, service := Names(release)
	c := &Control{clients: clients, release: release, serviceName: service, route: &gatewayv1.HTTPRoute{}, splits: map[string]traffic.Split{}}
	var failures []string
	switch err := clients.Live.Get(ctx, client.ObjectKey{Namespace: release.Namespace, Name: name}, c.route); {
	case meta.IsNoMatchError(err):
		c.route, failures = nil, []string{fmt.Sprintf("HTTPRoute %s does not exist, since this cluster has no Gateway API", name)}
	case apierrors.IsNotFound(err):
		c.route, failures = nil, []string{fmt.Sprintf("HTTPRoute %s does not exist", name)}
	case err != nil:
		return nil, fmt.Errorf("reading HTTPRoute %s: %w", name, err)
	default:
		if failures, err = c.observeRoute(); err != nil {
			return nil, err
		}
	}
	more, err := c.observeServices(ctx, pods)
	c.Facts.Failed = strings.Join(append(failures, more...), ", and ")
	return c, err
}

func (c *Control) observeRoute() (failures []string, err error) {
	f := &c.Facts
	// Notes that cannot be read count as none, and each release then writes its own again.
	_ = json.Unmarshal([]byte(c.route.Annotations[splitsAnnotation]), &c.splits)
	if split, ok := c.splits[c.release.Name]; ok {
		f.Split = &split
	}
	plain := c.joined()
	f.UID, f.Routes = c.route.UID, plain.Names(c.serviceName)
	f.Intact = equality.Semantic.DeepEqual(render(plain, c.splits), c.route.Spec.Rules)
	if !f.Routes {
		failures = append(failures, fmt.Sprintf("HTTPRoute %s has no backend for Service %s", c.route.Name, c.serviceName))
	}
	for other, split := range c.splits {
		if other != c.release.Name && split.Service == c.serviceName {
			failures = append(failures, fmt.Sprintf("BatchRelease %s is splitting Service %s", other, c.serviceName))
		}
	}
	if rejection := c.judge(); rejection != "" {
		f.Rejected, failures = true, append(failures, rejection)
	}

	written := &gatewayv1.HTTPRoute{Spec: *c.route.Spec.DeepCopy()}
	written.Spec.Rules = plain.List
	f.AsWritten = &runtime.RawExtension{}
	f.AsWritten.Raw, err = json.Marshal(written)
	return failures, err
}

// judge reads the gateways' verdicts, and returns a rejection if there is one.
func (c *Control) judge() (rejection string) {
	f, name := &c.Facts, "HTTPRoute "+c.route.Name
	f.Observed = true
	if len(c.route.Status.Parents) < max(1, len(c.route.Spec.ParentRefs)) {
		f.Pending = name + " is not taken up by each of its gateways yet"
	}
	for _, parent := range c.route.Status.Parents {
		// A gateway that the route no longer names may never update its entry.
		if !slices.ContainsFunc(c.route.Spec.ParentRefs, func(ref gatewayv1.ParentReference) bool { return ref.Name == parent.ParentRef.Name }) {
			continue
		}
		accepted := meta.FindStatusCondition(parent.Conditions, string(gatewayv1.RouteConditionAccepted))
		resolved := meta.FindStatusCondition(parent.Conditions, string(gatewayv1.RouteConditionResolvedRefs))
		switch {
		case accepted == nil || accepted.ObservedGeneration < c.route.Generation || accepted.Status == metav1.ConditionUnknown:
			f.Observed, f.Pending = false, fmt.Sprintf("gateway %s has not accepted generation %d of %s yet", parent.ParentRef.Name, c.route.Generation, name)
		case accepted.Status == metav1.ConditionFalse:
			rejection = fmt.Sprintf("gateway %s rejects %s (%s: %s)", parent.ParentRef.Name, name, accepted.Reason, accepted.Message)
		case resolved != nil && resolved.Status != metav1.ConditionTrue:
			f.Pending = fmt.Sprintf("gateway %s has not resolved the backends of %s (%s: %s)", parent.ParentRef.Name, name, resolved.Reason, resolved.Message)
		}
	}
	return rejection
}

// joined returns the live rules without any release's split.
func (c *Control) joined() traffic.Rules {
	rules := traffic.Rules{Namespace: c.route.Namespace, List: c.route.Spec.Rules}.Join(c.serviceName)
	for _, split := range c.splits {
		rules = rules.Join(split.Service)
	}
	return rules
}

func render(rules traffic.Rules, splits map[string]traffic.Split) []gatewayv1.HTTPRouteRule {
	for _, release := range slices.Sorted(maps.Keys(splits)) {
		rules = rules.Apply(splits[release])
	}
	return rules.List
}

// Apply makes Services before the route names them, and deletes them only once it does not.
func (c *Control) Apply(ctx context.Context, order traffic.Order) error {
	if err := c.ensureServices(ctx, order); err != nil {
		return err
	}
	if c.route != nil {
		if err := c.writeRoute(ctx, order); err != nil {
			return fmt.Errorf("writing HTTPRoute %s: %w", c.route.Name, err)
		}
	}
	return c.pruneServices(ctx, order)
}

func (c *Control) writeRoute(ctx context.Context, order traffic.Order) error {
	route, rules := c.route.DeepCopy(), c.joined()
	if order.Manifest != nil {
		var wanted gatewayv1.HTTPRoute
		if err := json.Unmarshal(order.Manifest.Raw, &wanted); err != nil {
			return err
		}
		route.Spec, rules.List = wanted.Spec, wanted.Spec.Rules
		route.Labels, route.Annotations = manifest.Merged(route.Labels, wanted.Labels), manifest.Merged(route.Annotations, wanted.Annotations)
	}

	splits := maps.Clone(c.splits)
	if delete(splits, c.release.Name); order.Split != nil {
		splits[c.release.Name] = *order.Split
	}
	route.Spec.Rules, route.Annotations = render(rules, splits), manifest.Merged(route.Annotations, nil, splitsAnnotation)
	if len(splits) > 0 {
		raw, err := json.Marshal(splits)
		if err != nil {
			return err
		}
		route.Annotations[splitsAnnotation] = string(raw)
	}
	if equality.Semantic.DeepEqual(route, c.route) {
		return nil
	}
	return c.clients.Cached.Patch(ctx, route, client.MergeFromWithOptions(c.route, client.MergeFromWithOptimisticLock{}))
}
