// Package runbooks follows each page of docs/runbooks as a reader would, on one fleet. docs/development.md says what a page
// may rely on.
package runbooks

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1beta2 "open-cluster-management.io/api/cluster/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/e2e/internal/page"
	"github.com/fleetwave/fleetwave/e2e/internal/sandbox"
)

const (
	hub      = "hub"
	clusters = 3
	patience = 3 * time.Minute
)

// The last try shows its output, and ends the shell if it fails too.
const prelude = `eventually() {
  local end=$((SECONDS + 60))
  while ((SECONDS < end)); do "$@" >/dev/null 2>&1 && return; sleep 0.3; done
  "$@"
}`

func TestEveryCommandPrintsWhatThePageShows(t *testing.T) {
	root := page.Checkout(t)
	pages, err := filepath.Glob(filepath.Join(root, "docs", "runbooks", "*.md"))
	NewWithT(t).Expect(pages, err).NotTo(BeEmpty())
	fleet := startFleet(t, root)
	for _, path := range pages {
		name := strings.TrimSuffix(filepath.Base(path), ".md")
		t.Run(name, func(t *testing.T) {
			defer mend(t, fleet)
			createNamespace(t, fleet, name)
			shellFor(t, fleet, name).Follow(t, path)
		})
	}
}

// startFleet returns one that ends with the test. After a failure its logs stay.
func startFleet(t *testing.T, root string) *sandbox.Fleet {
	g := NewWithT(t)
	dir, err := os.MkdirTemp("", "fleetwave-runbooks-")
	g.Expect(err).NotTo(HaveOccurred())
	fleet := &sandbox.Fleet{Program: filepath.Join(root, "bin", "fleetwave-sandbox"), Dir: dir}
	t.Cleanup(func() {
		g.Expect(fleet.Run(context.Background(), "down")).To(Succeed())
		g.Expect(fleet.Crashes()).To(BeEmpty())
		if t.Failed() {
			t.Log("The logs are in", filepath.Join(dir, "logs"))
			return
		}
		g.Expect(os.RemoveAll(dir)).To(Succeed())
	})
	g.Expect(fleet.Up(t.Context(), clusters, "--hub-arg=--removal-grace-period=2s")).To(Succeed())
	return fleet
}

// createNamespace makes it everywhere, and lets the hub's select every cluster.
func createNamespace(t *testing.T, fleet *sandbox.Fleet, name string) {
	g := NewWithT(t)
	for _, server := range serversOf(fleet) {
		g.Expect(server.Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}})).To(Succeed())
	}
	g.Expect(clusterv1beta2.Install(fleet.Hub.Scheme())).To(Succeed())
	g.Expect(fleet.Hub.Create(t.Context(), &clusterv1beta2.ManagedClusterSetBinding{
		ObjectMeta: metav1.ObjectMeta{Namespace: name, Name: "global"},
		Spec:       clusterv1beta2.ManagedClusterSetBindingSpec{ClusterSet: "global"},
	})).To(Succeed())
}

func serversOf(fleet *sandbox.Fleet) map[string]client.WithWatch {
	servers := maps.Clone(fleet.Clusters)
	servers[hub] = fleet.Hub
	return servers
}

func shellFor(t *testing.T, fleet *sandbox.Fleet, namespace string) page.Shell {
	g := NewWithT(t)
	dir, home := t.TempDir(), t.TempDir()
	g.Expect(os.Symlink(fleet.Dir, filepath.Join(dir, ".sandbox"))).To(Succeed())

	config := clientcmdapi.NewConfig()
	config.CurrentContext = hub
	for name := range serversOf(fleet) {
		own, err := clientcmd.LoadFromFile(fleet.Kubeconfig(name))
		g.Expect(err).NotTo(HaveOccurred())
		current := own.Contexts[own.CurrentContext]
		config.Clusters[name] = own.Clusters[current.Cluster]
		config.AuthInfos[name] = own.AuthInfos[current.AuthInfo]
		config.Contexts[name] = &clientcmdapi.Context{Cluster: name, AuthInfo: name, Namespace: namespace}
	}
	kubeconfig := filepath.Join(home, "kubeconfig")
	g.Expect(clientcmd.WriteToFile(*config, kubeconfig)).To(Succeed())

	path := []string{filepath.Dir(fleet.Program), filepath.Join(fleet.Dir, "bin"), os.Getenv("PATH")}
	return page.Shell{Dir: dir, Prelude: prelude, Patience: patience, Env: []string{
		"PATH=" + strings.Join(path, string(filepath.ListSeparator)),
		"KUBECONFIG=" + kubeconfig,
		"KUBECACHEDIR=" + filepath.Join(fleet.Dir, "kubectl-cache"),
	}}
}

// mend leaves the next page a whole fleet, wherever this one has stopped.
func mend(t *testing.T, fleet *sandbox.Fleet) {
	g := NewWithT(t)
	g.Expect(fleet.Run(t.Context(), "start", "hub-controller")).To(Succeed())
	for name := range fleet.Clusters {
		g.Expect(fleet.Run(t.Context(), "heal", name)).To(Succeed())
		g.Expect(fleet.Run(t.Context(), "start", name+"-work-agent")).To(Succeed())
		g.Expect(fleet.Run(t.Context(), "start", name+"-agent")).To(Succeed())
		g.Eventually(func(g Gomega) {
			var cluster clusterv1.ManagedCluster
			g.Expect(fleet.Hub.Get(t.Context(), client.ObjectKey{Name: name}, &cluster)).To(Succeed())
			g.Expect(meta.IsStatusConditionTrue(cluster.Status.Conditions, clusterv1.ManagedClusterConditionAvailable)).To(BeTrue())
			g.Expect(cluster.Spec.Taints).To(BeEmpty())
		}, time.Minute, 200*time.Millisecond).Should(Succeed())
	}
}
