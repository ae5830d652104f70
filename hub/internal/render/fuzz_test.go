package render_test

import (
	"encoding/json"
	"testing"
	"unicode/utf8"

	appsv1 "k8s.io/api/apps/v1"
	exact "k8s.io/apimachinery/pkg/util/json"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
)

// Whatever the patch, it gives an error or the same workload.
func FuzzOverrides(f *testing.F) {
	f.Add(`[{"op":"replace","path":"/spec/template/spec/containers/0/image",
		"value":"{{ cluster.labels.size }}/{{cluster.claims.motto.example.com}}"}]`)
	f.Add(`[{"op":"copy","from":"/spec/template","path":"/spec/a"},{"op":"move","from":"/spec/a","path":"/b"},{"op":"remove","path":"/b"}]`)
	f.Add(`[{"op":"test","path":"/kind","value":"Deployment"},{"op":"add","path":"/spec/template/spec/containers/-","value":{"name":"a"}}]`)
	f.Fuzz(func(t *testing.T, operations string) {
		overrides := []v1alpha1.Override{{Target: v1alpha1.OverrideTarget{Kind: "Deployment"}}}
		if json.Unmarshal([]byte(operations), &overrides[0].Patch) != nil {
			return
		}
		raw, _, err := sentTo(small, overrides)
		if err != nil {
			return
		}
		var web struct {
			Kind     string                     `json:"kind"`
			Metadata map[string]json.RawMessage `json:"metadata"`
		}
		if err := exact.Unmarshal(raw, &web); err != nil || web.Kind != "Deployment" || string(web.Metadata["name"]) != `"web"` {
			t.Fatalf("%s gives %s: %v", operations, raw, err)
		}
	})
}

func FuzzAClustersValueStaysText(f *testing.F) {
	f.Add(hostile)
	overrides := fixture.Decode[[]v1alpha1.Override](
		patch(`{op: replace, path: /spec/template/spec/containers/0/image, value: "<{{ cluster.claims.c }}>"}`))
	f.Fuzz(func(t *testing.T, value string) {
		// The API server stores no other.
		if !utf8.ValidString(value) || len(value) > 1024 {
			return
		}
		cluster := &clusterv1.ManagedCluster{
			Status: clusterv1.ManagedClusterStatus{ClusterClaims: []clusterv1.ManagedClusterClaim{{Name: "c", Value: value}}},
		}
		raw, _, err := sentTo(cluster, overrides)
		var web appsv1.Deployment
		if err != nil || exact.Unmarshal(raw, &web) != nil || web.Spec.Template.Spec.Containers[0].Image != "<"+value+">" {
			t.Fatalf("%q gives %s: %v", value, raw, err)
		}
	})
}
