package fleet

import (
	"errors"
	"os"

	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/hack/internal/kube"
	"github.com/fleetwave/fleetwave/hack/internal/pki"
	"github.com/fleetwave/fleetwave/hack/internal/process"
)

// cluster is one API server, the hub's or a spoke's, and the credentials for it.
type cluster struct {
	fleet           *fleet
	name            string
	address         string
	authority       *pki.Authority
	adminKubeconfig string
	config          *rest.Config
	client          client.Client
}

// spoke is a managed cluster.
type spoke struct {
	*cluster
	// hubAddress is the end of the link at which the spoke's agents reach the hub.
	hubAddress string
}

func (f *fleet) newCluster(name string) (c *cluster, err error) {
	c = &cluster{fleet: f, name: name}
	if err := os.Mkdir(c.file(""), 0o700); err != nil {
		return nil, err
	}
	c.address, err = process.FreeAddress()
	if err != nil {
		return nil, err
	}
	c.authority, err = pki.NewAuthority(name)
	if err != nil {
		return nil, err
	}
	c.adminKubeconfig, err = f.dir.claim(name + kubeconfigSuffix)
	if err != nil {
		return nil, err
	}
	admin := pki.User{Name: "admin", Groups: []string{user.SystemPrivilegedGroup}}
	// The processes get a copy, so that the user may edit or move the other.
	if err := errors.Join(
		c.writeKubeconfig(c.adminKubeconfig, c.address, admin),
		c.writeKubeconfig(c.systemKubeconfig(), c.address, pki.User{Name: "sandbox", Groups: admin.Groups}),
	); err != nil {
		return nil, err
	}
	c.config, err = kube.Config(c.systemKubeconfig())
	if err != nil {
		return nil, err
	}
	c.client, err = client.New(c.config, client.Options{Scheme: kube.Scheme()})
	return c, err
}

// file is the path of one of the cluster's private files.
func (c *cluster) file(name string) string {
	return c.fleet.dir.run(c.name, name)
}

// systemKubeconfig has full rights, for the processes that make up the cluster itself.
func (c *cluster) systemKubeconfig() string {
	return c.file("system.kubeconfig")
}

func (c *cluster) writeKubeconfig(path, address string, as pki.User) error {
	config, err := c.authority.Kubeconfig(address, as)
	if err != nil {
		return err
	}
	return clientcmd.WriteToFile(config, path)
}

// writeHubKubeconfig writes a kubeconfig that reaches the hub through the spoke's link.
func (s *spoke) writeHubKubeconfig(path string, as pki.User) error {
	return s.fleet.hub.writeKubeconfig(path, s.hubAddress, as)
}

func serviceAccount(namespace, name string) pki.User {
	return pki.User{Name: serviceaccount.MakeUsername(namespace, name), Groups: serviceaccount.MakeGroupNames(namespace)}
}
