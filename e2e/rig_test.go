package e2e_test

import (
	"bufio"
	"flag"
	"net/http"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/e2e/internal/fault"
	"github.com/fleetwave/fleetwave/e2e/internal/program"
)

const hubNamespace, agentNamespace = "fleetwave-system", "open-cluster-management-agent-addon"

var full = flag.Bool("full", false, "run the specs labelled chaos or soak at full size")

// sized picks a size for `make test`, or the one for -full.
func sized(short, long int) int {
	if *full {
		return long
	}
	return short
}

// asProcess has the flags that a program of the chart needs outside a pod.
func asProcess(namespace string, more ...string) []string {
	return append([]string{"--leader-election-namespace", namespace, "--health-probe-bind-address", "0"}, more...)
}

// rig is a hub controller or an agent that the spec runs itself.
type rig struct {
	*fault.Program
	stop           func()
	client         client.Client
	lease          handle[*coordinationv1.Lease]
	metrics, pprof string
}

// rigHub takes the place of the sandbox's hub controller until the spec ends.
func rigHub(trap *fault.Trap, name string, args ...string) *rig {
	GinkgoHelper()
	stop("hub-controller")
	r := newRig("hub", fleet.Hub, "fleetwave-hub", hubNamespace, trap)
	r.Name, r.Args = name, slices.Concat(r.Args, args, []string{"--removal-grace-period", removalGrace.String()})
	return r.start()
}

func rigAgent(trap *fault.Trap, cluster string) *rig {
	GinkgoHelper()
	stop(cluster + "-agent")
	r := newRig(cluster, fleet.Clusters[cluster], "fleetwave-agent", agentNamespace, trap)
	r.Args, r.Kubeconfigs["--hub-kubeconfig"] = append(r.Args, "--cluster-name", cluster), fleet.AgentHubKubeconfig(cluster)
	return r.start()
}

func newRig(cluster string, c client.Client, name, namespace string, trap *fault.Trap) *rig {
	GinkgoHelper()
	kubeconfig, err := fleet.KubeconfigAs(cluster, namespace, name)
	Expect(err).NotTo(HaveOccurred())
	r := &rig{client: c, lease: handleOf[coordinationv1.Lease](c, namespace, name)}
	for _, address := range []*string{&r.metrics, &r.pprof} {
		*address, err = program.FreeAddress()
		Expect(err).NotTo(HaveOccurred())
	}
	r.Program = &fault.Program{
		Name: cluster + "-rigged", Path: fleet.Path(name), Dir: filepath.Join(fleet.Dir, "logs"), Trap: trap, Kubeconfigs: map[string]string{"--kubeconfig": kubeconfig},
		Args: asProcess(namespace, "--allow-gate-hosts", "127.0.0.0/8", "--metrics-bind-address", r.metrics, "--pprof-bind-address", r.pprof),
		// That saves the 15 s in which the Lease would run out. If it fails, they pass.
		Killed: func() {
			_ = c.Delete(ctx, &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}})
		},
	}
	DeferCleanup(func() { r.stop() })
	return r
}

func (r *rig) start() *rig {
	GinkgoHelper()
	var err error
	r.stop, err = r.Start()
	Expect(err).NotTo(HaveOccurred())
	return r
}

func (r *rig) holder() (string, error) {
	lease, err := r.lease()
	if err != nil || lease.Spec.HolderIdentity == nil {
		return "", err
	}
	return *lease.Spec.HolderIdentity, nil
}

// series returns each of its metrics, just after a garbage collection.
func (r *rig) series() map[string]float64 {
	GinkgoHelper()
	series := map[string]float64{}
	for _, url := range []string{r.pprof + "/debug/pprof/heap?gc=1", r.pprof + "/debug/pprof/heap?gc=1", r.metrics + "/metrics"} {
		reply, err := http.Get("http://" + url)
		Expect(err).NotTo(HaveOccurred())
		for lines := bufio.NewScanner(reply.Body); strings.HasSuffix(url, "/metrics") && lines.Scan(); {
			if at := strings.LastIndex(lines.Text(), " "); !strings.HasPrefix(lines.Text(), "#") {
				series[lines.Text()[:at]], err = strconv.ParseFloat(lines.Text()[at+1:], 64)
				Expect(err).NotTo(HaveOccurred())
			}
		}
		Expect(reply.Body.Close()).To(Succeed())
	}
	return series
}
