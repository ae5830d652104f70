package route

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// gatewayDomains are those under which gateways and meshes read, from a Service, how to speak to its pods.
var gatewayDomains = []string{"konghq.com", "linkerd.io", "projectcontour.io", "traefik.io", "traefik.ingress.kubernetes.io"}

// withBackendAnnotations gives a revision's Service those annotations of the user's that say how to speak to its pods.
// Copying all would have other controllers act on each copy: publish a DNS name, expose it, scrape it or adopt it.
func withBackendAnnotations(own, users map[string]string) map[string]string {
	annotations := map[string]string{}
	maps.Copy(annotations, own)
	maps.DeleteFunc(annotations, func(key, _ string) bool { return describesBackend(key) })
	for key, value := range users {
		if describesBackend(key) {
			annotations[key] = value
		}
	}
	return annotations
}

func describesBackend(key string) bool {
	domain, name, _ := strings.Cut(strings.ToLower(key), "/")
	return key == corev1.AnnotationTopologyMode || strings.Contains(name, "protocol") ||
		slices.ContainsFunc(gatewayDomains, func(known string) bool { return strings.HasSuffix("."+domain, "."+known) })
}
