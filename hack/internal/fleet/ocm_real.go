package fleet

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/fleetwave/fleetwave/hack/internal/pki"
	"github.com/fleetwave/fleetwave/hack/internal/process"
)

// bootstrapUser may ask to join the hub; see ocm-hub.yaml.
const bootstrapUser = "sandbox:bootstrap"

func (f *fleet) findOCM() (err error) {
	if f.OCMBin == "" {
		return nil
	}
	f.OCMBin, err = filepath.Abs(f.OCMBin)
	if err != nil {
		return err
	}
	for _, name := range []string{"registration", "placement", "work"} {
		if _, err := exec.LookPath(filepath.Join(f.OCMBin, name)); err != nil {
			return fmt.Errorf("OCM_BIN must hold OCM's registration, placement and work programs: %w", err)
		}
	}
	return nil
}

func (f *fleet) ocmFlavour() string {
	if f.OCMBin == "" {
		return "stand-ins for OCM"
	}
	return "OCM from " + f.OCMBin
}

func (f *fleet) startRealOCMOnHub(ctx context.Context) error {
	hub := []string{"controller", "--kubeconfig=" + f.hub.systemKubeconfig(), "--namespace=" + ocmHubNamespace}
	return together(
		f.hub.realOCM("placement", "placement", hub...),
		f.hub.realOCM("registration", "registration", append(hub,
			"--feature-gates=ManagedClusterAutoApproval=true", "--auto-approved-csr-users="+bootstrapUser)...),
	)(ctx)
}

func (s *spoke) startRealOCM(ctx context.Context) error {
	bootstrap := s.file("bootstrap.kubeconfig")
	if err := s.writeHubKubeconfig(bootstrap, pki.User{Name: bootstrapUser}); err != nil {
		return err
	}
	agent := func(args ...string) []string {
		return append([]string{"agent", "--namespace=" + ocmAgentNamespace, "--spoke-cluster-name=" + s.name, "--agent-id=agent"}, args...)
	}
	return together(
		s.realOCM("registration", "registration", agent("--kubeconfig="+s.systemKubeconfig(),
			"--bootstrap-kubeconfig="+bootstrap, "--hub-kubeconfig-dir="+s.file("hub-kubeconfig"))...),
		s.realOCM("work-agent", "work", agent("--kubeconfig="+s.workAgentKubeconfig(),
			"--workload-source-config="+s.klusterletKubeconfig())...),
	)(ctx)
}

func (c *cluster) realOCM(role, program string, args ...string) step {
	spec := process.Spec{
		Name: c.name + "-" + role,
		Path: filepath.Join(c.fleet.OCMBin, program),
		// Without --listen they listen on every interface.
		Args: slices.Concat(args, []string{"--disable-leader-election", "--listen=" + process.ProbeAddress}),
		// They leave their serving certificates in the temporary directory.
		Env:   []string{"TMPDIR=" + c.file("")},
		Probe: process.ProbeListen,
	}
	return func(ctx context.Context) error { return c.fleet.run(ctx, spec) }
}
