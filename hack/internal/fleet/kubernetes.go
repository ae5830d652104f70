package fleet

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/util/keyutil"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/hack/internal/kubebin"
	"github.com/fleetwave/fleetwave/hack/internal/nodes"
	"github.com/fleetwave/fleetwave/hack/internal/process"
)

// Pod, node and Service addresses are made up, and may be someone's on the user's network. The API server's calls to
// them (webhooks, aggregated APIs, logs) are sent to a socket that does not exist.
const noClusterEgress = `apiVersion: apiserver.k8s.io/v1beta1
kind: EgressSelectorConfiguration
egressSelections:
- name: cluster
  connection:
    proxyProtocol: HTTPConnect
    transport:
      uds:
        udsName: the-sandbox-has-no-pod-network
`

func (f *fleet) startEtcd(ctx context.Context) error {
	peer, err := process.FreeAddress()
	if err != nil {
		return err
	}
	if err := f.run(ctx, process.Spec{Name: "etcd", Path: f.Self, Probe: process.ProbeReadyz, Args: []string{
		"etcd",
		"--data-dir=" + f.dir.run("etcd"),
		"--listen-client-urls=http://" + process.ProbeAddress,
		"--advertise-client-urls=http://" + process.ProbeAddress,
		"--listen-peer-urls=http://" + peer,
		"--initial-advertise-peer-urls=http://" + peer,
		"--initial-cluster=default=http://" + peer,
		"--unsafe-no-fsync",
		// The default, 2 GiB, is less than what a large application on 200 clusters writes between two compactions.
		"--quota-backend-bytes=8589934592",
		"--log-level=error",
	}}); err != nil {
		return err
	}
	record, err := f.processes.Lookup("etcd")
	f.etcd = "http://" + record.Address
	return err
}

func (c *cluster) startAPIServer(ctx context.Context) error {
	serving, err := c.authority.Serving()
	if err != nil {
		return err
	}
	tokenKey, err := keyutil.MakeEllipticPrivateKeyPEM()
	if err != nil {
		return err
	}
	for name, content := range map[string][]byte{
		"ca.crt": c.authority.Cert, "ca.key": c.authority.Key,
		"serving.crt": serving.Cert, "serving.key": serving.Key,
		"token.key": tokenKey, "egress.yaml": []byte(noClusterEgress),
	} {
		if err := os.WriteFile(c.file(name), content, 0o600); err != nil {
			return err
		}
	}
	host, port, err := net.SplitHostPort(c.address)
	if err != nil {
		return err
	}
	audit, err := c.auditArgs()
	if err != nil {
		return err
	}
	if err := c.runKubernetes(ctx, kubebin.APIServer, append(audit,
		"--bind-address="+host,
		"--advertise-address="+host,
		"--secure-port="+port,
		"--endpoint-reconciler-type=none",
		"--etcd-servers="+c.fleet.etcd,
		"--etcd-prefix=/"+c.name,
		"--authorization-mode=RBAC",
		"--client-ca-file="+c.file("ca.crt"),
		"--tls-cert-file="+c.file("serving.crt"),
		"--tls-private-key-file="+c.file("serving.key"),
		"--service-account-issuer=https://kubernetes.default.svc",
		"--service-account-key-file="+c.file("token.key"),
		"--service-account-signing-key-file="+c.file("token.key"),
		"--service-cluster-ip-range=10.96.0.0/16",
		"--egress-selector-config-file="+c.file("egress.yaml"),
		"--allow-privileged",
		"--enable-priority-and-fairness=false",
		// Only the node lifecycle controller, which does not run, would lift the taint that this puts on a new node.
		"--disable-admission-plugins=TaintNodesByCondition",
	)...); err != nil {
		return err
	}
	api, err := discovery.NewDiscoveryClientForConfig(c.config)
	if err != nil {
		return err
	}
	return c.await(ctx, "the API server", func(ctx context.Context) error {
		return api.RESTClient().Get().AbsPath("/readyz").Do(ctx).Error()
	})
}

func (c *cluster) startHubControllers(ctx context.Context) error {
	return c.startControllerManager(ctx,
		"--controllers=garbagecollector,namespace,serviceaccount,clusterrole-aggregation,csrsigning",
		"--cluster-signing-cert-file="+c.file("ca.crt"),
		"--cluster-signing-key-file="+c.file("ca.key"))
}

func (s *spoke) startSpokeControllers(ctx context.Context) error {
	if err := s.runController(ctx, kubebin.Scheduler); err != nil {
		return err
	}
	// Without the node lifecycle controller, nodes need no heartbeat, and a test can mark one not Ready.
	return s.startControllerManager(ctx, "--controllers=*,-nodelifecycle")
}

func (c *cluster) startControllerManager(ctx context.Context, args ...string) error {
	if err := c.runController(ctx, kubebin.ControllerManager, append(args,
		"--service-account-private-key-file="+c.file("token.key"),
		"--root-ca-file="+c.file("ca.crt"),
		// The default is a folder under /usr, which the controller manager tries to create.
		"--flex-volume-plugin-dir="+c.file("volume-plugins"),
	)...); err != nil {
		return err
	}
	return c.await(ctx, "the controller manager", func(ctx context.Context) error {
		return c.client.Get(ctx, client.ObjectKey{Namespace: metav1.NamespaceDefault, Name: "default"}, &corev1.ServiceAccount{})
	})
}

func (c *cluster) runController(ctx context.Context, program string, args ...string) error {
	return c.runKubernetes(ctx, program, append(args, "--kubeconfig="+c.systemKubeconfig(),
		"--secure-port=0", "--leader-elect=false", "--kube-api-qps=500", "--kube-api-burst=1000")...)
}

func (c *cluster) runKubernetes(ctx context.Context, program string, args ...string) error {
	return c.fleet.run(ctx, process.Spec{Name: c.name + "-" + program, Path: c.fleet.kubernetes[program], Args: args})
}

func (s *spoke) startNodes(ctx context.Context) error {
	for _, node := range nodes.Nodes() {
		if err := s.create(ctx, node); err != nil {
			return err
		}
	}
	if err := s.standIn("kubelet", process.ProbeReadyz, "kubelet", "--kubeconfig="+s.systemKubeconfig())(ctx); err != nil {
		return err
	}
	return s.await(ctx, "the nodes", func(ctx context.Context) error {
		var list corev1.NodeList
		err := s.client.List(ctx, &list)
		for _, node := range list.Items {
			if !slices.ContainsFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool { return c.Type == corev1.NodeReady }) {
				err = errors.Join(err, fmt.Errorf("%s is not Ready", node.Name))
			}
		}
		return err
	})
}

func (s *spoke) startLink(ctx context.Context) (err error) {
	s.hubAddress, err = process.FreeAddress()
	if err != nil {
		return err
	}
	return s.fleet.run(ctx, process.Spec{Name: s.name + "-link", Path: s.fleet.Self, Probe: process.ProbeReadyz, Args: []string{
		"link", "--listen=" + s.hubAddress, "--target=" + s.fleet.hub.address, "--control=" + process.ProbeAddress,
	}})
}
