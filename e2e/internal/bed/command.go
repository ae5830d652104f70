package bed

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"
)

// Kubectl runs kubectl on "hub" or a cluster, checks that it succeeds, and returns what it printed.
func Kubectl(cluster string, args ...string) string {
	GinkgoHelper()
	output, err := Fleet.Kubectl(Ctx, cluster, "", args...)
	Expect(err).NotTo(HaveOccurred())
	return output
}

// CLI runs bin/fleetwave, checks its exit code, and returns its stdout.
func CLI(code int, cluster, stdin string, args ...string) string {
	GinkgoHelper()
	session := StartCLI(cluster, stdin, args...)
	Eventually(session).Should(gexec.Exit(code))
	return string(session.Out.Contents())
}

// StartCLI runs bin/fleetwave, and does not wait for it.
func StartCLI(cluster, stdin string, args ...string) *gexec.Session {
	GinkgoHelper()
	command := Fleet.Beside(Ctx, "fleetwave", append(args, "--kubeconfig", Fleet.Kubeconfig(cluster))...)
	command.Stdin = strings.NewReader(stdin)
	session, err := gexec.Start(command, GinkgoWriter, GinkgoWriter)
	Expect(err).NotTo(HaveOccurred())
	return session
}

// AsProcess has the flags that a program of the chart needs outside a pod.
func AsProcess(namespace string, more ...string) []string {
	return append([]string{"--leader-election-namespace", namespace, "--health-probe-bind-address", "0"}, more...)
}
