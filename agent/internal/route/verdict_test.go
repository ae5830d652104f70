package route_test

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"
)

// nginx is an entry as NGINX Gateway Fabric writes it: with the kind and the namespace, and never the port.
func nginx(section string, generation int, reason string) string {
	status := map[bool]string{true: "True", false: "False"}[reason == "Accepted"]
	return fmt.Sprintf(`{controllerName: gateway.nginx.org/nginx-gateway-controller,
		parentRef: {group: gateway.networking.k8s.io, kind: Gateway, namespace: "", name: public, sectionName: %s}, conditions: [
		{type: Accepted, status: %q, reason: %s, observedGeneration: %d},
		{type: ResolvedRefs, status: "True", reason: ResolvedRefs, observedGeneration: %[4]d}]}, `, section, status, reason, generation)
}

// linkerd is an entry as Linkerd writes it: with the group core, and never a section or a generation.
func linkerd(port int, accepted, resolved string) string {
	return fmt.Sprintf(`{controllerName: linkerd.io/policy-controller,
		parentRef: {group: core, kind: Service, namespace: "", name: public, port: %d},
		conditions: [{type: Accepted, status: %q}, {type: ResolvedRefs, status: %q}]}, `, port, accepted, resolved)
}

func TestVerdictsAsGatewaysWriteThem(t *testing.T) {
	const (
		gateway  = `{name: public}, `
		mesh     = `{group: "", kind: Service, name: public, port: 80}, `
		meshToo  = `{group: core, kind: Service, name: public, port: 81}, `
		accepted = "Accepted"
	)
	for name, c := range map[string]struct{ parents, entries, want string }{
		"the only listener":           {gateway, nginx("http", 5, accepted), ""},
		"several listeners as one":    {gateway, nginx("null", 5, accepted), ""},
		"each listener":               {gateway, nginx("http", 5, accepted) + nginx("https", 5, accepted), ""},
		"a listener that is behind":   {gateway, nginx("http", 5, accepted) + nginx("https", 4, accepted), "not accepted generation 5"},
		"a listener for another host": {gateway, nginx("http", 5, accepted) + nginx("api", 5, "NoMatchingListenerHostname"), ""},
		"no listener for the host":    {gateway, nginx("api", 5, "NoMatchingListenerHostname"), "gateway public rejects"},
		"a listener that refuses":     {gateway, nginx("http", 5, accepted) + nginx("https", 5, "UnsupportedValue"), "rejects"},
		"an entry of an older spec":   {gateway, nginx("http", 2, accepted) + nginx("null", 5, accepted), ""},
		"a port that is not repeated": {`{name: public, port: 443}`, nginx("null", 5, accepted), ""},
		"another listener":            {`{name: public, sectionName: https}`, nginx("http", 5, accepted), "has not taken up"},
		"a mesh":                      {mesh, linkerd(80, "True", "True"), ""},
		"a mesh that lacks a backend": {mesh, linkerd(80, "True", "False"), "has not resolved"},
		"a mesh's other port":         {mesh + meshToo, linkerd(80, "True", "True"), "parent Service public on port 81 has not taken up"},
		"a port that is refused":      {mesh + meshToo, linkerd(80, "True", "True") + linkerd(81, "False", "True"), "on port 81 rejects"},
		"a mesh for a gateway":        {gateway + mesh, linkerd(80, "True", "True"), "gateway public has not taken up"},
		"a gateway for a mesh":        {gateway + mesh, nginx("null", 5, accepted), "parent Service public on port 80 has not taken up"},
		"a mesh and a gateway":        {gateway + mesh, nginx("http", 5, accepted) + linkerd(80, "True", "True"), ""},
	} {
		cluster := newCluster(t, "")
		cluster.put(&gatewayv1.HTTPRoute{}, `{metadata: {name: web, generation: 5}, status: {parents: [`+c.entries+`]},
			spec: {parentRefs: [`+c.parents+`], rules: [{backendRefs: [{name: web}]}]}}`)
		facts := cluster.observe().Facts
		if c.want == "" {
			cluster.Expect(facts).To(And(HaveField("Pending", ""), HaveField("Failed", ""), HaveField("Observed", true)), name)
		} else {
			cluster.Expect(facts.Pending+facts.Failed).To(ContainSubstring(c.want), name)
		}
	}
}
