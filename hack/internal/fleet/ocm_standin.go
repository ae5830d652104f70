package fleet

import (
	"context"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/fleetwave/fleetwave/hack/internal/process"
)

// klusterletRole is what a cluster's agents may do in its namespace on the hub; see ocm-hub.yaml.
const klusterletRole = "sandbox:klusterlet"

func (f *fleet) startStandInsOnHub(ctx context.Context) error {
	hub := "--hub-kubeconfig=" + f.hub.systemKubeconfig()
	return together(
		f.hub.standIn("placement", process.ProbeReadyz, "placement", hub),
		f.hub.standIn("registration", process.ProbeReadyz, "registration-hub", hub),
	)(ctx)
}

func (s *spoke) startStandIns(ctx context.Context) error {
	inNamespace := groupBinding(s.name, klusterletRole, s.klusterletGroup())
	own := metav1.ObjectMeta{Name: klusterletRole + ":" + s.name}
	if err := s.fleet.hub.create(ctx,
		inNamespace,
		&rbacv1.ClusterRole{ObjectMeta: own, Rules: []rbacv1.PolicyRule{{
			APIGroups:     []string{clusterv1.GroupName},
			Resources:     []string{"managedclusters", "managedclusters/status"},
			ResourceNames: []string{s.name},
			Verbs:         []string{"get", "update"},
		}}},
		&rbacv1.ClusterRoleBinding{
			ObjectMeta: own,
			RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: own.Name},
			Subjects:   inNamespace.Subjects,
		},
	); err != nil {
		return err
	}
	hub := "--hub-kubeconfig=" + s.klusterletKubeconfig()
	name := "--cluster-name=" + s.name
	return together(
		s.standIn("registration", process.ProbeNone, "registration-agent", hub, name, "--kubeconfig="+s.systemKubeconfig()),
		s.standIn("work-agent", process.ProbeReadyz, "work-agent", hub, name, "--kubeconfig="+s.workAgentKubeconfig()),
	)(ctx)
}

func (c *cluster) standIn(role string, probe process.Probe, args ...string) step {
	spec := process.Spec{Name: c.name + "-" + role, Path: c.fleet.Self, Probe: probe, Args: args}
	if probe != process.ProbeNone {
		spec.Args = append(spec.Args, "--probe-address="+process.ProbeAddress)
	}
	return func(ctx context.Context) error { return c.fleet.run(ctx, spec) }
}
