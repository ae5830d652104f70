package part

import (
	"encoding/json"
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/fleetwave/fleetwave/hub/internal/render"
)

// webhook is one that an application both configures and serves. Until its pods run, the cluster refuses what it has to see.
type webhook struct {
	// source is its configuration, or the CRD whose objects it converts.
	source  *render.Piece
	rules   []admissionv1.Rule
	servers []*render.Piece
}

type webhooks []webhook

// clientConfig has the same form in a CRD.
type clientConfig = admissionv1.WebhookClientConfig

// webhooksIn passes over a manifest that cannot be read, which no cluster takes either.
func webhooksIn(pieces []*render.Piece) (found webhooks) {
	add := func(source *render.Piece, client clientConfig, rules []admissionv1.Rule) {
		if servers := serversOf(client.Service, pieces); len(servers) > 0 {
			found = append(found, webhook{source: source, rules: rules, servers: servers})
		}
	}
	for _, piece := range pieces {
		var object struct {
			Webhooks []struct {
				ClientConfig clientConfig
				Rules        []admissionv1.Rule
			}
			Spec struct {
				Group      string
				Names      struct{ Plural string }
				Conversion struct {
					Webhook struct{ ClientConfig clientConfig }
				}
			}
		}
		configures := piece.Key.Group == admissionv1.GroupName || piece.Key.Kind == "CustomResourceDefinition"
		if !configures || json.Unmarshal(piece.Manifest.Raw, &object) != nil {
			continue
		}
		for _, hook := range object.Webhooks {
			add(piece, hook.ClientConfig, hook.Rules)
		}
		add(piece, object.Spec.Conversion.Webhook.ClientConfig,
			[]admissionv1.Rule{{APIGroups: []string{object.Spec.Group}, Resources: []string{object.Spec.Names.Plural}}})
	}
	return found
}

// serversOf returns the workloads and releases whose pods a Service among the pieces selects. The reference may be nil.
func serversOf(ref *admissionv1.ServiceReference, pieces []*render.Piece) []*render.Piece {
	if ref == nil {
		return nil
	}
	key := render.PieceKey{Kind: "Service", Namespace: ref.Namespace, Name: ref.Name}
	i := slices.IndexFunc(pieces, func(piece *render.Piece) bool { return piece.Key == key })
	var service corev1.Service
	if i < 0 || json.Unmarshal(pieces[i].Manifest.Raw, &service) != nil || len(service.Spec.Selector) == 0 {
		return nil
	}
	selector := labels.SelectorFromSet(service.Spec.Selector)
	return slices.DeleteFunc(slices.Clone(pieces), func(piece *render.Piece) bool {
		return piece.Template == nil || piece.Key.Namespace != ref.Namespace || !selector.Matches(labels.Set(piece.Template.Labels))
	})
}

func (w webhook) sees(group, resource string) bool {
	lists := func(names []string, name string) bool {
		return slices.ContainsFunc(names, func(n string) bool { return n == name || n == "*" || n == "*/*" })
	}
	return slices.ContainsFunc(w.rules, func(rule admissionv1.Rule) bool {
		return lists(rule.APIGroups, group) && lists(rule.Resources, resource)
	})
}

// serversFor returns those of the webhooks that see a resource.
func (all webhooks) serversFor(group, resource string) (servers []*render.Piece) {
	for _, w := range all {
		if w.sees(group, resource) {
			servers = append(servers, w.servers...)
		}
	}
	return servers
}

// barsItsServer reports whether a piece configures a webhook that has to see the very workload that serves it.
func (all webhooks) barsItsServer(piece *render.Piece) bool {
	return slices.ContainsFunc(all, func(w webhook) bool {
		return w.source == piece && slices.ContainsFunc(w.servers, func(server *render.Piece) bool {
			return w.sees(server.Key.Group, render.Plural(server.Key.Kind))
		})
	})
}
