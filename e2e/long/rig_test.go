package long_test

import (
	"io"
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

	"github.com/fleetwave/fleetwave/e2e/internal/bed"
	"github.com/fleetwave/fleetwave/e2e/internal/fault"
	"github.com/fleetwave/fleetwave/e2e/internal/handle"
	"github.com/fleetwave/fleetwave/e2e/internal/program"
)

// rig is a hub controller or an agent that the spec runs itself.
type rig struct {
	*fault.Program
	stop           func()
	client         client.Client
	lease          handle.To[*coordinationv1.Lease]
	metrics, pprof string
}

// rigHub takes the place of the sandbox's hub controller until the spec ends.
func rigHub(trap *fault.Trap, name string, args ...string) *rig {
	GinkgoHelper()
	bed.Stop("hub-controller")
	r := newRig("hub", bed.Fleet.Hub, "fleetwave-hub", bed.HubNamespace, trap)
	r.Name = name
	r.Args = slices.Concat(r.Args, args, []string{"--removal-grace-period", bed.RemovalGrace.String()})
	return r.start()
}

func rigAgent(trap *fault.Trap, cluster string) *rig {
	GinkgoHelper()
	bed.Stop(cluster + "-agent")
	r := newRig(cluster, bed.Fleet.Clusters[cluster], "fleetwave-agent", bed.AgentNamespace, trap)
	r.Args = append(r.Args, "--cluster-name", cluster)
	r.Kubeconfigs["--hub-kubeconfig"] = bed.Fleet.AgentHubKubeconfig(cluster)
	return r.start()
}

func newRig(cluster string, c client.Client, name, namespace string, trap *fault.Trap) *rig {
	GinkgoHelper()
	kubeconfig, err := bed.Fleet.KubeconfigAs(cluster, namespace, name)
	Expect(err).NotTo(HaveOccurred())
	r := &rig{client: c, lease: handle.Of[coordinationv1.Lease](c, namespace, name)}
	for _, address := range []*string{&r.metrics, &r.pprof} {
		*address, err = program.FreeAddress()
		Expect(err).NotTo(HaveOccurred())
	}
	r.Program = &fault.Program{
		Name: cluster + "-rigged", Path: bed.Fleet.Path(name), Dir: filepath.Join(bed.Fleet.Dir, "logs"), Trap: trap,
		Kubeconfigs: map[string]string{"--kubeconfig": kubeconfig},
		Args: bed.AsProcess(namespace, "--allow-gate-hosts", "127.0.0.0/8",
			"--metrics-bind-address", r.metrics, "--pprof-bind-address", r.pprof),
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
	// The second collection frees what the first took out of the pools.
	fetch(r.pprof + "/debug/pprof/heap?gc=1")
	fetch(r.pprof + "/debug/pprof/heap?gc=1")
	series := map[string]float64{}
	for line := range strings.Lines(fetch(r.metrics + "/metrics")) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		at := strings.LastIndex(line, " ")
		value, err := strconv.ParseFloat(strings.TrimSpace(line[at:]), 64)
		Expect(err).NotTo(HaveOccurred())
		series[line[:at]] = value
	}
	return series
}

func fetch(url string) string {
	GinkgoHelper()
	reply, err := http.Get("http://" + url)
	Expect(err).NotTo(HaveOccurred())
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	Expect(err).NotTo(HaveOccurred())
	return string(body)
}
