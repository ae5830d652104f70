package contract_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
)

var _ = Describe("A sandbox's life", func() {
	It("leaves no process after Ctrl-C or down, and the directory can be used again beside another sandbox", func() {
		own := sandboxDir()
		Expect(os.Mkdir(filepath.Join(own, "logs"), 0o750)).To(Succeed())
		notes := filepath.Join(own, "logs", "notes.log")
		Expect(os.WriteFile(notes, []byte("mine"), 0o600)).To(Succeed())

		up, err := gexec.Start(exec.CommandContext(ctx, program, "up", "--dir", own, "--clusters", "1"), GinkgoWriter, GinkgoWriter)
		Expect(err).NotTo(HaveOccurred())
		Eventually(processesIn).WithArguments(own).Should(ContainElement(ContainSubstring("kube-apiserver")))
		Eventually(up.Interrupt()).Should(gexec.Exit(1))
		Expect(processesIn(own)).To(BeEmpty())

		sandbox("up", "--dir", own, "--clusters", "0", "--hub-arg=--metrics-bind-address=0")
		Expect(processesIn(own)).To(ContainElement(MatchRegexp("fleetwave-hub .* --metrics-bind-address=0")))
		Expect(filepath.Join(own, "cluster1.kubeconfig")).NotTo(BeAnExistingFile())
		var clusters clusterv1.ManagedClusterList
		Expect(connect(own, "hub").List(ctx, &clusters)).To(Succeed())
		Expect(clusters.Items).To(BeEmpty())

		sandbox("down", "--dir", own)
		Expect(processesIn(own)).To(BeEmpty())
		Expect(os.ReadFile(notes)).To(BeEquivalentTo("mine"))
		Expect(hub.List(ctx, &clusters)).To(Succeed())
	})

	It("leaves no process after a failed up, and says what failed", func() {
		own := sandboxDir()
		output, err := trySandbox("up", "--dir", own, "--clusters", "0", "--hub-arg=--no-such-flag")
		Expect(err).To(HaveOccurred())
		Expect(output).To(ContainSubstring("hub-controller ended"))
		Expect(processesIn(own)).To(BeEmpty())
	})

	It("does not overwrite a file of the user's", func() {
		own := sandboxDir()
		kubeconfig := filepath.Join(own, "hub.kubeconfig")
		Expect(os.WriteFile(kubeconfig, []byte("mine"), 0o600)).To(Succeed())
		output, err := trySandbox("up", "--dir", own)
		Expect(err).To(HaveOccurred())
		Expect(output).To(ContainSubstring("not written by the sandbox"))
		Expect(os.ReadFile(kubeconfig)).To(BeEquivalentTo("mine"))
		Expect(processesIn(own)).To(BeEmpty())
	})

	DescribeTable("refuses a wrong command, and leaves the fleet as it is", func(command, want string) {
		before := processesIn(dir)
		output, err := trySandbox(append(strings.Fields(command), "--dir", dir)...)
		Expect(err).To(HaveOccurred())
		Expect(output).To(ContainSubstring(want))
		Expect(processesIn(dir)).To(Equal(before))
	},
		Entry(nil, "up", "already running"),
		Entry(nil, "up --clusters=-1", "cannot be negative"),
		Entry(nil, "stop etcd", "name hub-controller"),
		Entry(nil, "start cluster9-agent", "cluster9-agent"),
		Entry(nil, "cut cluster9", "cluster9"),
	)

	DescribeTable("stops and starts a process, twice over", func(name, pattern string) {
		for range 2 {
			sandbox("stop", "--dir", dir, name)
			Expect(processesIn(dir)).NotTo(ContainElement(MatchRegexp(pattern)))
		}
		for range 2 {
			sandbox("start", "--dir", dir, name)
			var matching map[int]string
			Expect(processesIn(dir)).To(ContainElement(MatchRegexp(pattern), &matching))
			Expect(matching).To(HaveLen(1))
		}
	},
		Entry(nil, "hub-controller", "/fleetwave-hub "),
		Entry(nil, "cluster1-agent", "/fleetwave-agent .*cluster1"),
		Entry(nil, "cluster1-work-agent", "cluster1/work-agent.kubeconfig"),
	)

	It("comes with kubectl", func() {
		kubectl := exec.CommandContext(ctx, filepath.Join(dir, "bin", "kubectl"), "--cache-dir", GinkgoT().TempDir(),
			"--kubeconfig", filepath.Join(dir, "hub.kubeconfig"), "get", "managedclusters", "-l", "name=cluster2", "-o", "name")
		Expect(kubectl.Output()).To(HaveSuffix("/cluster2\n"))
	})

	It("lends its programs to envtest", func() {
		assets, err := exec.CommandContext(ctx, program, "assets").Output()
		Expect(err).NotTo(HaveOccurred())
		GinkgoT().Setenv("KUBEBUILDER_ASSETS", strings.TrimSuffix(string(assets), "\n"))
		environment := &envtest.Environment{}
		config, err := environment.Start()
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(environment.Stop)
		c, err := client.New(config, client.Options{})
		Expect(err).NotTo(HaveOccurred())
		Expect(c.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "lent"}})).To(Succeed())
	})
})
