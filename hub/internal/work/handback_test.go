package work_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/hub/internal/fixture"
)

func TestAJobAfterThePodsWaitsForAWorkloadThatIsHandedBack(t *testing.T) {
	h := newHub(t, "a")
	h.install(fixture.Releasing(fixture.Deployment("v1")))
	stable := h.record("a").Variant
	h.submit(fixture.Rollout(fixture.Deployment("v2"), jobAt("smoke", "post-upgrade")), allAtOnce)
	h.settle()
	h.apply("a")
	h.settle()
	h.Expect(h.sent("a", "Job")).To(BeEmpty(), "the agent still has the workload")

	delete(h.reports, "a")
	h.settle()
	h.Expect(h.sent("a", "Deployment")).To(ContainSubstring("web:v2"))
	h.Expect(h.sent("a", "Job")).To(BeEmpty(), "its pods have yet to change")
	h.Expect(h.record("a").Stable).To(Equal(stable))

	h.apply("a")
	h.settle()
	h.Expect(h.sent("a", "Job")).To(ContainSubstring("smoke"))
}

func TestAServiceStaysBridgedForAWorkloadThatIsHandedBack(t *testing.T) {
	withPort := func(tag, port string) []string {
		return []string{
			strings.Replace(fixture.Deployment(tag), "name: web, image", "name: web, ports: [{name: http, containerPort: "+port+"}], image", 1),
			fixture.Object("Service", "web", `spec: {selector: {app: web}, ports: [{port: 80, targetPort: `+port+`}]}`),
		}
	}
	h := newHub(t, "a")
	h.install(fixture.Releasing(withPort("v1", "8080")...))
	h.submit(fixture.Rollout(withPort("v2", "9090")...), allAtOnce)
	h.settle()
	h.apply("a")
	h.settle()
	h.Expect(h.sent("a", "Service")).To(ContainSubstring(`"targetPort":"http"`), "the pods still listen on the old port")

	delete(h.reports, "a")
	h.settle()
	h.apply("a")
	h.settle()
	h.Expect(h.sent("a", "Service")).To(ContainSubstring(`"targetPort":9090`))
}
