package controller_test

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
)

func listening(tag, portName string, port int) *v1alpha1.FleetRollout {
	ports := fmt.Sprintf("{ports: [{name: %q, containerPort: %d}], name: web, image", portName, port)
	return fixture.Rollout(strings.Replace(fixture.Deployment(tag), "{name: web, image", ports, 1),
		fixture.Object("Service", "web", fmt.Sprintf("spec: {selector: {app: web}, ports: [{port: 80, targetPort: %d}]}", port)))
}

func TestAPortMovesInTwoStepsAndAClusterThatMissedTheFirstIsHeld(t *testing.T) {
	h := newHub(t, "a b")
	h.install(listening("v1", "", 8080))
	h.submit(listening("v3", "http", 9090), allAtOnce)
	h.expectState(stalled, v1alpha1.ReasonInvalidSpec, "first release a name for the container's port")

	h.setAvailable("b", false)
	h.restart()
	h.submit(listening("v2", "http", 8080), allAtOnce)
	h.pass("v2", "a")
	h.expectState(ready, v1alpha1.ReasonSucceeded, "revision 2")

	h.submit(listening("v3", "http", 9090), allAtOnce)
	h.await("v3", "a")
	h.Expect(h.sent("a")["Service"]).To(ContainSubstring(`"targetPort":"http"`))
	h.apply("a")
	h.Eventually(h.sent).WithArguments("a").Should(HaveKeyWithValue("Service", ContainSubstring(`"targetPort":9090`)))
	h.apply("a")
	h.expectState(ready, v1alpha1.ReasonSucceeded, "revision 3")

	h.setAvailable("b", true)
	h.Eventually(h.rollout).Should(HaveField("Status.Clusters", ContainElement(HaveField("Message", ContainSubstring("from 8080 to 9090")))))
	h.expectOn("v1", "b")
}
