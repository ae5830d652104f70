package fleet

import (
	"context"
	"errors"

	"github.com/fleetwave/fleetwave/hack/internal/pki"
	"github.com/fleetwave/fleetwave/hack/internal/process"
	"github.com/fleetwave/fleetwave/manifests"
)

// Each program's service account has the program's name.
const (
	hubProgram     = "fleetwave-hub"
	hubNamespace   = "fleetwave-system"
	agentProgram   = "fleetwave-agent"
	agentNamespace = "open-cluster-management-agent-addon"
	reporterRole   = "fleetwave-reporter"
)

func (f *fleet) installFleetwaveOnHub(ctx context.Context) error {
	return f.hub.install(ctx, manifests.Hub()...)
}

func (s *spoke) installFleetwave(ctx context.Context) error {
	return s.install(ctx, manifests.Agent()...)
}

func (f *fleet) startFleetwaveOnHub(ctx context.Context) error {
	return f.hub.runFleetwave(ctx, "hub-controller", hubProgram, hubNamespace, f.HubArgs...)
}

func (s *spoke) startFleetwave(ctx context.Context) error {
	hubKubeconfig, err := s.fleet.dir.claim(s.name + "-agent-hub.kubeconfig")
	if err != nil {
		return err
	}
	// This is the identity that OCM issues to an add-on. Only the first group is the cluster's own.
	group := "system:open-cluster-management:cluster:" + s.name + ":addon:fleetwave"
	addon := pki.User{
		Name:   group + ":agent:" + agentProgram,
		Groups: []string{group, "system:open-cluster-management:addon:fleetwave"},
	}
	if err := errors.Join(
		s.writeHubKubeconfig(hubKubeconfig, addon),
		s.fleet.hub.create(ctx, groupBinding(s.name, reporterRole, group)),
	); err != nil {
		return err
	}
	return s.runFleetwave(ctx, s.name+"-agent", agentProgram, agentNamespace,
		"--hub-kubeconfig", hubKubeconfig, "--cluster-name", s.name)
}

func (c *cluster) runFleetwave(ctx context.Context, name, program, namespace string, args ...string) error {
	kubeconfig := c.file(program + ".kubeconfig")
	if err := c.writeKubeconfig(kubeconfig, c.address, serviceAccount(namespace, program)); err != nil {
		return err
	}
	return c.fleet.run(ctx, process.Spec{Name: name, Path: c.fleet.sibling(program), Probe: process.ProbeReadyz, Args: append([]string{
		"--kubeconfig", kubeconfig,
		"--leader-election-namespace", namespace,
		"--health-probe-bind-address", process.ProbeAddress,
		"--metrics-bind-address", "0",
		"--allow-gate-hosts", "127.0.0.0/8,::1",
	}, args...)})
}
