package fleet

import (
	"context"
	"fmt"
	"os"

	"github.com/fleetwave/fleetwave/hack/internal/process"
)

const gateServer = "gate-server"

// startGateServer gives gates something to call, and writes its address to a file, since the port differs in each
// sandbox. It reads every cluster's kubeconfig, so it starts after them.
func (f *fleet) startGateServer(ctx context.Context) error {
	if f.Clusters == 0 {
		return nil
	}
	args := []string{gateServer, "--listen=" + process.ProbeAddress}
	for i := 1; i <= f.Clusters; i++ {
		c := &cluster{fleet: f, name: fmt.Sprintf("cluster%d", i)}
		args = append(args, "--cluster="+c.name+"="+c.systemKubeconfig())
	}
	if err := f.run(ctx, process.Spec{Name: gateServer, Path: f.Self, Probe: process.ProbeListen, Args: args}); err != nil {
		return err
	}
	record, err := f.processes.Lookup(gateServer)
	if err != nil {
		return err
	}
	path, err := f.dir.claim(gateServer + ".url")
	if err != nil {
		return err
	}
	return os.WriteFile(path, []byte("http://"+record.Address+"\n"), 0o600)
}
