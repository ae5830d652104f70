// Package gateway gives a cluster Gateway API, and a stand-in for its controller.
package gateway

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/fleetwave/fleetwave/e2e/internal/be"
	"github.com/fleetwave/fleetwave/e2e/internal/bed"
	"github.com/fleetwave/fleetwave/e2e/internal/site"
)

// Install gives a cluster some of Gateway API's kinds, such as "httproutes", from their Go module. Each costs the API server
// seconds of CPU, so a spec asks only for those that it needs. The third cluster stands for one with none.
func Install(cluster string, resources ...string) {
	GinkgoHelper()
	for _, resource := range resources {
		bed.Once(cluster+"-"+resource, func() { createCRD(cluster, resource) })
	}
}

func createCRD(cluster, resource string) {
	GinkgoHelper()
	dir, err := exec.CommandContext(bed.Ctx, "go", "list", "-m", "-f", "{{.Dir}}", "sigs.k8s.io/gateway-api").Output()
	Expect(err).NotTo(HaveOccurred())
	crd, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(dir)), "config/crd/standard/gateway.networking.k8s.io_"+resource+".yaml"))
	Expect(err).NotTo(HaveOccurred())
	// Traefik needs the kind TLSRoute, which has a rule that Kubernetes 1.30 cannot compile. No spec makes one.
	text := strings.ReplaceAll(string(crd), "!isIP(h)", "true")
	Expect(bed.Fleet.Kubectl(bed.Ctx, cluster, text, "create", "--validate=false", "--filename", "-")).To(be.Saying("created"))
	// kubectl wait fails at once on a new CRD whose conditions are still null.
	Eventually(func() (string, error) {
		return bed.Fleet.Kubectl(bed.Ctx, cluster, "", "wait", "--for=condition=Established", "crd/"+resource+".gateway.networking.k8s.io")
	}).Should(ContainSubstring("condition met"))
}

// Mock gives each route of a namespace a verdict, and carries no request.
type Mock struct {
	// While Silent it gives none, and while it Rejects the verdict is no.
	Silent, Rejects atomic.Bool
}

// NewMock runs one for a workload's namespace, until the spec ends.
func NewMock(s site.Site) *Mock {
	Install(s.Cluster, "backendtlspolicies", "httproutes")
	g := &Mock{}
	running, end := context.WithCancel(bed.Ctx)
	DeferCleanup(func() { end() })
	fromCache := &client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: "0"}}
	// A call that fails is made again in the next round.
	go wait.UntilWithContext(running, func(ctx context.Context) {
		var routes gatewayv1.HTTPRouteList
		if g.Silent.Load() || s.Client().List(ctx, &routes, client.InNamespace(s.Namespace), fromCache) != nil {
			return
		}
		for _, route := range routes.Items {
			verdict := metav1.Condition{
				Type: "Accepted", Status: metav1.ConditionTrue, Reason: "Accepted", ObservedGeneration: route.Generation,
				LastTransitionTime: route.CreationTimestamp,
			}
			if g.Rejects.Load() {
				verdict.Status = metav1.ConditionFalse
				verdict.Reason = "UnsupportedValue"
			}
			parents := []gatewayv1.RouteParentStatus{
				{ParentRef: route.Spec.ParentRefs[0], ControllerName: "example.com/mock", Conditions: []metav1.Condition{verdict}},
			}
			if !equality.Semantic.DeepEqual(route.Status.Parents, parents) {
				route.Status.Parents = parents
				_ = s.Client().Status().Update(ctx, &route)
			}
		}
	}, 200*time.Millisecond)
	return g
}
