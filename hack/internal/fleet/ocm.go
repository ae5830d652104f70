package fleet

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"slices"

	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1beta2 "open-cluster-management.io/api/cluster/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/hack/internal/pki"
)

const (
	ocmHubNamespace   = "open-cluster-management-hub"
	ocmAgentNamespace = "open-cluster-management-agent"
	// A cluster is unreachable after five silent lease periods. With one second, a busy machine would make it flap.
	leaseSeconds = 2
)

var (
	//go:embed ocm-hub.yaml
	ocmHubObjects []byte
	//go:embed ocm-spoke.yaml
	ocmSpokeObjects []byte

	workAgent = serviceAccount(ocmAgentNamespace, "klusterlet-work-sa")
)

func (f *fleet) installOCMOnHub(ctx context.Context) error {
	if err := f.hub.install(ctx, f.hubCRDs...); err != nil {
		return err
	}
	return f.hub.install(ctx, ocmHubObjects)
}

func (s *spoke) installOCM(ctx context.Context) error {
	return s.install(ctx, slices.Concat(s.fleet.spokeCRDs, [][]byte{ocmSpokeObjects})...)
}

// register makes the hub expect the spoke.
func (s *spoke) register(ctx context.Context) error {
	return s.fleet.hub.create(ctx,
		&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: s.name, Labels: map[string]string{clusterv1.ClusterNameLabelKey: s.name}}},
		&clusterv1.ManagedCluster{
			ObjectMeta: metav1.ObjectMeta{Name: s.name, Labels: map[string]string{
				"name":                         s.name,
				clusterv1beta2.ClusterSetLabel: "default",
			}},
			Spec: clusterv1.ManagedClusterSpec{HubAcceptsClient: true, LeaseDurationSeconds: leaseSeconds},
		})
}

func (f *fleet) startOCMOnHub(ctx context.Context) error {
	if f.OCMBin != "" {
		return f.startRealOCMOnHub(ctx)
	}
	return f.startStandInsOnHub(ctx)
}

func (s *spoke) startOCM(ctx context.Context) error {
	if err := errors.Join(
		s.writeKubeconfig(s.workAgentKubeconfig(), s.address, workAgent),
		s.writeHubKubeconfig(s.klusterletKubeconfig(), pki.User{
			Name:   s.klusterletGroup() + ":agent",
			Groups: []string{s.klusterletGroup(), "system:open-cluster-management:managed-clusters"},
		}),
	); err != nil {
		return err
	}
	start := s.startStandIns
	if s.fleet.OCMBin != "" {
		start = s.startRealOCM
	}
	return inOrder(start, s.awaitAvailable, s.awaitWorkRights)(ctx)
}

func (s *spoke) workAgentKubeconfig() string {
	return s.file("work-agent.kubeconfig")
}

// klusterletKubeconfig is the credential of the spoke's OCM agents on the hub.
func (s *spoke) klusterletKubeconfig() string {
	return s.file("klusterlet-hub.kubeconfig")
}

func (s *spoke) klusterletGroup() string {
	return "system:open-cluster-management:" + s.name
}

func (s *spoke) awaitAvailable(ctx context.Context) error {
	return s.await(ctx, "registration", func(ctx context.Context) error {
		var cluster clusterv1.ManagedCluster
		if err := s.fleet.hub.client.Get(ctx, client.ObjectKey{Name: s.name}, &cluster); err != nil {
			return err
		}
		if !meta.IsStatusConditionTrue(cluster.Status.Conditions, clusterv1.ManagedClusterConditionAvailable) || len(cluster.Spec.Taints) > 0 {
			return errors.New("the ManagedCluster is not Available, or is still tainted")
		}
		return nil
	})
}

// awaitWorkRights waits for the controller manager to fill in the work agent's two aggregated roles.
func (s *spoke) awaitWorkRights(ctx context.Context) error {
	return s.await(ctx, "the work agent's rights", func(ctx context.Context) error {
		for group, resource := range map[string]string{"apps": "deployments", rbacv1.GroupName: "clusterroles"} {
			review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
				User:               workAgent.Name,
				ResourceAttributes: &authorizationv1.ResourceAttributes{Verb: "create", Group: group, Resource: resource},
			}}
			if err := s.client.Create(ctx, review); err != nil {
				return err
			}
			if !review.Status.Allowed {
				return fmt.Errorf("it may not create %s", resource)
			}
		}
		return nil
	})
}
