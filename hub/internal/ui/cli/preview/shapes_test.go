package preview

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
)

func TestPlanSaysWhatAChangeToAnImmutableFieldCosts(t *testing.T) {
	const (
		autoscaler = `{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {namespace: shop, name: web},
			spec: {maxReplicas: 9, scaleTargetRef: {kind: Deployment, name: web}}}`
		data  = "volumeClaimTemplates: [{metadata: {name: data}, spec: {resources: {requests: {storage: %s}}}}]"
		optIn = v1alpha1.ImmutableChangeRecreate
	)
	manifest := func(kind, labels, more string) string {
		version := map[bool]string{false: "apps/v1", true: "apps.kruise.io/v1alpha1"}[kind == "CloneSet"]
		return fmt.Sprintf(`{apiVersion: %s, kind: %s, metadata: {namespace: shop, name: web}, spec: {selector: {matchLabels: {%s}},
			template: {metadata: {labels: {%s}}, spec: {containers: [{name: c, image: i}]}}, %s}}`, version, kind, labels, labels, more)
	}
	const old, more, other = "app: web", "app: web, tier: a", "app: shop"
	for name, c := range map[string]struct {
		kind, selector, from, to, beside string
		policy                           v1alpha1.ImmutableChangePolicy
		unreleased                       bool
		says                             string
	}{
		"no change":      {kind: "StatefulSet", selector: old, to: "podManagementPolicy: OrderedReady"},
		"no opt-in":      {kind: "DaemonSet", selector: more, says: "spec.selector of DaemonSet.*refuse.*set onImmutableChange: Recreate"},
		"no release":     {kind: "Deployment", selector: more, unreleased: true, says: "add it to spec.releases"},
		"a CloneSet":     {kind: "CloneSet", selector: more, policy: optIn, says: "refuse.*a new name.*empty claims"},
		"a label more":   {kind: "DaemonSet", selector: more, policy: optIn, says: "finds them too [^.]*starts on the new revision"},
		"another value":  {kind: "Deployment", selector: other, policy: optIn, says: "serve until their batch"},
		"a label lost":   {kind: "StatefulSet", selector: other, policy: optIn, says: "old pods lose app=web at once.*NetworkPolicy"},
		"an autoscaler":  {kind: "Deployment", selector: other, beside: autoscaler, policy: optIn, says: "refuse.*autoscaler"},
		"with Recreate":  {kind: "Deployment", selector: other, to: "strategy: {type: Recreate}", policy: optIn, says: "refuse.*would not wait"},
		"the pod policy": {kind: "StatefulSet", selector: old, to: "podManagementPolicy: Parallel", policy: optIn, says: "no pod is replaced"},
		"a larger claim": {
			kind: "StatefulSet", selector: old, from: fmt.Sprintf(data, "1Gi"), to: fmt.Sprintf(data, "2Gi"), policy: optIn,
			says: "claims data stay as they are, size included",
		},
		"a claim less": {
			kind: "StatefulSet", selector: old, from: fmt.Sprintf(data, "1Gi"), policy: optIn, says: "every pod is replaced.*keep their data",
		},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			planOf := func(manifests ...string) *Plan {
				rollout := fixture.Rollout(manifests...)
				if !c.unreleased {
					rollout.Spec.ReleaseDefaults = &v1alpha1.ReleaseDefaults{OnImmutableChange: c.policy}
				}
				p, err := Of(rollout)
				g.Expect(err).NotTo(HaveOccurred())
				p.Warnings = nil
				return p
			}
			next := []string{manifest(c.kind, c.selector, c.to)}
			if c.beside != "" {
				next = append(next, c.beside)
			}
			p := planOf(next...)
			p.checkShapes(planOf(manifest(c.kind, old, c.from)).content)
			if c.says == "" {
				g.Expect(p.Warnings).To(BeEmpty())
			}
			g.Expect(strings.Join(p.Warnings, " ")).To(MatchRegexp(c.says))
		})
	}
}
