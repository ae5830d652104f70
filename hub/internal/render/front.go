package render

import (
	"encoding/json"
	"fmt"
	"slices"

	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"
)

var ingressKind = schema.GroupKind{Group: networkingv1.GroupName, Kind: "Ingress"}

// entrance is one way by which an Ingress or a route sends requests to a Service.
type entrance struct {
	front key
	hosts string
	// position is the backend's place in the manifest.
	position string
	service  key
}

func entrancesOf(objects []object) (all []entrance) {
	for _, o := range objects {
		add := func(hosts, position, service string) {
			all = append(all, entrance{o.key, hosts, position, key{GroupKind: serviceKind, namespace: o.namespace, name: service}})
		}
		var ingress networkingv1.Ingress
		// Every kind of route has these fields of an HTTPRoute, if it has any hosts.
		var route struct {
			Spec struct {
				Hostnames []string
				Rules     []struct{ BackendRefs []gatewayv1.BackendRef }
			}
		}
		switch {
		case o.GroupKind == ingressKind && json.Unmarshal(o.raw, &ingress) == nil:
			if backend := ingress.Spec.DefaultBackend; backend != nil && backend.Service != nil {
				add("", "default", backend.Service.Name)
			}
			for _, rule := range ingress.Spec.Rules {
				for _, path := range ptr.Deref(rule.HTTP, networkingv1.HTTPIngressRuleValue{}).Paths {
					if path.Backend.Service != nil {
						add(rule.Host, rule.Host+path.Path, path.Backend.Service.Name)
					}
				}
			}
		case o.Group == routeKind.Group && json.Unmarshal(o.raw, &route) == nil:
			for i, rule := range route.Spec.Rules {
				for j, backend := range rule.BackendRefs {
					add(fmt.Sprint(route.Spec.Hostnames), fmt.Sprint(i, "/", j), string(backend.Name))
				}
			}
		}
	}
	return all
}

// movedServices returns, for each Service to which a revision turns an entrance, the dropped one that had it.
func movedServices(before []object, after *Content) map[key]key {
	moved := map[key]key{}
	entrances := entrancesOf(after.objects)
	for _, old := range entrancesOf(before) {
		if _, stays := after.find(old.service); stays {
			continue
		}
		_, frontStays := after.find(old.front)
		i := slices.IndexFunc(entrances, func(e entrance) bool {
			renamed := !frontStays && e.front.GroupKind == old.front.GroupKind && e.front.namespace == old.front.namespace && e.hosts == old.hosts
			return e.position == old.position && (e.front == old.front || renamed)
		})
		if i >= 0 {
			moved[entrances[i].service] = old.service
		}
	}
	return moved
}
