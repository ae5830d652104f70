// Package sandbox runs bin/fleetwave-sandbox as a user would, and connects to the fleet that it starts.
package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	kruisev1alpha1 "github.com/openkruise/kruise-api/apps/v1alpha1"
	kruisev1beta1 "github.com/openkruise/kruise-api/apps/v1beta1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/tools/clientcmd"
	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1alpha1 "open-cluster-management.io/api/cluster/v1alpha1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	clusterv1beta2 "open-cluster-management.io/api/cluster/v1beta2"
	workv1 "open-cluster-management.io/api/work/v1"
	workv1alpha1 "open-cluster-management.io/api/work/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// Fleet is a sandbox in a directory.
type Fleet struct {
	Program, Dir string
	// Hub and Clusters hold admin clients, once Up or Connect has returned.
	Hub      client.WithWatch
	Clusters map[string]client.WithWatch
}

// Up starts the fleet.
func (f *Fleet) Up(ctx context.Context, clusters int, flags ...string) error {
	err := f.Run(ctx, "up", append(flags, "--clusters", strconv.Itoa(clusters))...)
	if err != nil {
		return err
	}
	return f.Connect(clusters)
}

// Connect makes the clients for a fleet that is up.
func (f *Fleet) Connect(clusters int) (err error) {
	f.Hub, err = f.Client("hub")
	f.Clusters = map[string]client.WithWatch{}
	for i := 1; i <= clusters && err == nil; i++ {
		name := fmt.Sprintf("cluster%d", i)
		f.Clusters[name], err = f.Client(name)
	}
	return err
}

// Run gives the sandbox a command, such as "cut" with "cluster1".
func (f *Fleet) Run(ctx context.Context, command string, args ...string) error {
	_, err := Output(exec.CommandContext(ctx, f.Program, append([]string{command, "--dir", f.Dir}, args...)...))
	return err
}

// Kubectl runs kubectl on "hub" or a cluster. An error includes what it printed.
func (f *Fleet) Kubectl(ctx context.Context, cluster, stdin string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, filepath.Join(f.Dir, "bin", "kubectl"),
		append([]string{"--kubeconfig", f.Kubeconfig(cluster), "--cache-dir", filepath.Join(f.Dir, "kubectl-cache")}, args...)...)
	cmd.Stdin = strings.NewReader(stdin)
	return Output(cmd)
}

// Output runs a command. An error includes what it printed.
func Output(cmd *exec.Cmd) (string, error) {
	printed, err := cmd.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%s: %w: %s", cmd, err, printed)
	}
	return string(printed), nil
}

// A controller recovers from a panic, and a program that is built with the race detector goes on after a race.
var crash = regexp.MustCompile(`(?m)^panic: |^fatal error: |Observed a panic|WARNING: DATA RACE`)

// Crashes returns the logs that tell of a panic or a data race.
func (f *Fleet) Crashes() (logs []string, err error) {
	all, err := filepath.Glob(filepath.Join(f.Dir, "logs", "*.log"))
	for _, log := range all {
		text, unread := os.ReadFile(log)
		err = errors.Join(err, unread)
		if crash.Match(text) {
			logs = append(logs, log)
		}
	}
	return logs, err
}

// Kubeconfig returns the path of an admin's, for "hub" or a cluster.
func (f *Fleet) Kubeconfig(cluster string) string { return filepath.Join(f.Dir, cluster+".kubeconfig") }

// As is the name under which Kubeconfig finds the one that KubeconfigAs has written.
func As(cluster, account string) string { return cluster + "-as-" + account }

// KubeconfigAs writes one with which the admin acts as a service account, and returns its path.
func (f *Fleet) KubeconfigAs(cluster, namespace, account string) (string, error) {
	config, err := clientcmd.LoadFromFile(f.Kubeconfig(cluster))
	if err != nil {
		return "", err
	}
	config.AuthInfos[cluster].Impersonate = "system:serviceaccount:" + namespace + ":" + account
	path := f.Kubeconfig(As(cluster, account))
	return path, clientcmd.WriteToFile(*config, path)
}

// AgentHubKubeconfig returns the path of the credential with which a cluster's agent reports.
func (f *Fleet) AgentHubKubeconfig(cluster string) string {
	return f.Kubeconfig(cluster + "-agent-hub")
}

// Path returns that of one of the other programs that `make build` writes.
func (f *Fleet) Path(program string) string { return filepath.Join(filepath.Dir(f.Program), program) }

// Beside returns a command of such a program.
func (f *Fleet) Beside(ctx context.Context, program string, args ...string) *exec.Cmd {
	return exec.CommandContext(ctx, f.Path(program), args...)
}

// Client connects with the Kubeconfig of that name.
func (f *Fleet) Client(cluster string) (client.WithWatch, error) {
	config, err := clientcmd.BuildConfigFromFlags("", f.Kubeconfig(cluster))
	if err != nil {
		return nil, err
	}
	config.QPS = -1
	scheme := runtime.NewScheme()
	if err := errors.Join(clientgoscheme.AddToScheme(scheme), v1alpha1.AddToScheme(scheme), workv1.Install(scheme),
		clusterv1.Install(scheme), clusterv1beta1.Install(scheme), kruisev1alpha1.AddToScheme(scheme), kruisev1beta1.AddToScheme(scheme),
		gatewayv1.Install(scheme), workv1alpha1.Install(scheme), addonv1alpha1.Install(scheme), apiextensionsv1.AddToScheme(scheme),
		clusterv1alpha1.Install(scheme), clusterv1beta2.Install(scheme)); err != nil {
		return nil, err
	}
	return client.NewWithWatch(config, client.Options{Scheme: scheme})
}
