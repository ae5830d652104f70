// Package route reads and writes a release's HTTPRoutes, and the Services that they are split over.
//
// Several releases may share a route. Each notes its split in an annotation, and every write renders all of them onto
// the route as its author wrote it, under the route's resourceVersion. So no writer undoes another's work.
package route

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/fleetwave/fleetwave/agent/internal/traffic"
	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/agent/internal/workload/manifest"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// Kind is that of a route.
var Kind = schema.GroupVersion(gatewayv1.GroupVersion).WithKind("HTTPRoute")

// Names returns a release's first route and its Service: those that it has split, or else those of its spec, or "" for none.
func Names(release *v1alpha1.BatchRelease) (route, service string) {
	if split := release.Status.Traffic; split != nil {
		return split.HTTPRoute, split.Service
	}
	if spec := release.Spec.Traffic; spec != nil {
		return spec.HTTPRoute, spec.Service
	}
	return "", ""
}

// All returns the names of all the routes that a release has split, or is to split along with those.
func All(release *v1alpha1.BatchRelease) []string {
	staying, leaving := members(release)
	return slices.Concat(staying, leaving)
}

// members parts the routes that follow the split from those that the spec has dropped while the split goes on.
func members(release *v1alpha1.BatchRelease) (staying, leaving []string) {
	spec, split := release.Spec.Traffic, release.Status.Traffic
	switch {
	case split == nil:
		return spec.HTTPRoutes(), nil
	case spec == nil || spec.HTTPRoute != split.HTTPRoute || spec.Service != split.Service:
		return append([]string{split.HTTPRoute}, split.AdditionalHTTPRoutes...), nil
	}
	staying = spec.HTTPRoutes()
	stays := func(name string) bool { return slices.Contains(staying, name) }
	return staying, slices.DeleteFunc(slices.Clone(split.AdditionalHTTPRoutes), stays)
}

// Control acts on routes as they were observed.
type Control struct {
	Facts traffic.Facts

	clients manifest.Clients
	release *v1alpha1.BatchRelease
	// routes are those that exist, and service is nil if it does not.
	routes      []*httpRoute
	service     *corev1.Service
	serviceName string
	ours        []corev1.Service
}

// Observe reads a release's routes and Services. The pods are its workload's.
func Observe(ctx context.Context, clients manifest.Clients, release *v1alpha1.BatchRelease, pods []workload.Pod) (*Control, error) {
	c := &Control{clients: clients, release: release}
	_, c.serviceName = Names(release)
	routeFailures, err := c.findRoutes(ctx)
	if err != nil {
		return nil, err
	}
	c.findSplit()
	serviceFailures, err := c.observeServices(ctx, pods)
	if err != nil {
		return nil, err
	}
	if err := c.observeFitness(ctx, pods); err != nil {
		return nil, err
	}
	splitFailures, err := c.observeRoutes()
	if err != nil {
		return nil, err
	}
	c.Facts.Failed = strings.Join(slices.Concat(routeFailures, splitFailures, serviceFailures), ", and ")
	return c, nil
}

// findRoutes lists the namespace's routes, so that it also finds those which the release leaves out.
func (c *Control) findRoutes(ctx context.Context) (failures []string, err error) {
	var list gatewayv1.HTTPRouteList
	why := ""
	if err := c.clients.Live.List(ctx, &list, client.InNamespace(c.release.Namespace)); meta.IsNoMatchError(err) {
		why = ", since this cluster has no Gateway API"
	} else if err != nil {
		return nil, fmt.Errorf("listing HTTPRoutes: %w", err)
	}
	staying, leaving := members(c.release)
	var leftOut []string
	for i := range list.Items {
		route := parse(&list.Items[i], c.serviceName)
		route.leaving = slices.Contains(leaving, route.Name)
		if route.leaving || slices.Contains(staying, route.Name) {
			route.plain.Rivals = rivals(route.HTTPRoute, list.Items)
			c.routes = append(c.routes, route)
		}
		if !slices.Contains(staying, route.Name) && route.sends() {
			leftOut = append(leftOut, route.Name)
		}
	}
	if len(leftOut) > 0 {
		c.Facts.LeftOut = []string{fmt.Sprintf(
			"Service %s also gets requests, for every revision, from HTTPRoute %s, which traffic.additionalHTTPRoutes leaves out",
			c.serviceName, some(leftOut))}
	}
	for _, name := range staying {
		if !slices.ContainsFunc(c.routes, func(route *httpRoute) bool { return route.Name == name }) {
			failures = append(failures, fmt.Sprintf("HTTPRoute %s does not exist%s", name, why))
		}
	}
	return failures, nil
}

func (c *Control) findSplit() {
	for _, route := range c.routes {
		split := route.splitOf(c.release.Name)
		route.pinned = split != nil
		c.Facts.Split = cmp.Or(c.Facts.Split, split)
	}
}

// observeRoutes sums the routes up. Of one that is leaving, it matters only that its gateways have let go of the split.
func (c *Control) observeRoutes() (failures []string, err error) {
	f := &c.Facts
	f.UIDs = map[string]types.UID{}
	f.AsWritten = traffic.Manifests{}
	f.Intact = len(c.routes) > 0
	f.Observed = len(c.routes) > 0
	wanted := traffic.WantedManifests(c.release.Spec)
	for _, route := range c.routes {
		f.UIDs[route.Name] = route.UID
		f.AsWritten[route.Name], err = route.asWritten(wanted[route.Name])
		if err != nil {
			return nil, err
		}
		verdict := judge(route.HTTPRoute)
		f.Routes = f.Routes || route.sends()
		f.Observed = f.Observed && !verdict.behind
		f.Intact = f.Intact && route.intact() && equality.Semantic.DeepEqual(route.splitOf(c.release.Name), route.partIn(f.Split))
		if verdict.pending != "" && (verdict.behind || !route.leaving) {
			f.Pending = verdict.pending
		}
		if route.leaving {
			continue
		}
		failures = append(failures, route.faults(c.release.Name)...)
		if verdict.rejection != "" {
			f.Rejected = true
			failures = append(failures, verdict.rejection)
		}
	}
	return failures, nil
}

// Apply deletes Services only once no route names them. One that cannot be made does not stop the weights, which may
// have to fall: none rises for a Service that has no endpoint. Nor does one route stop another.
func (c *Control) Apply(ctx context.Context, order traffic.Order) error {
	servicesErr := c.ensureServices(ctx, order)
	var routesErr error
	for _, route := range c.routes {
		if err := c.write(ctx, route, order); err != nil {
			routesErr = errors.Join(routesErr, fmt.Errorf("writing HTTPRoute %s: %w", route.Name, err))
		}
	}
	if routesErr != nil {
		return errors.Join(servicesErr, routesErr)
	}
	return errors.Join(servicesErr, c.pruneServices(ctx, order))
}

// some lists the first few of many, for a message.
func some(names []string) string {
	const most = 4
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
