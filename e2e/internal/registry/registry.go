// Package registry runs Debian's docker-registry for one spec, and fills it with Helm and with fleetwave push.
package registry

import (
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/e2e/internal/bed"
	"github.com/fleetwave/fleetwave/e2e/internal/program"
	"github.com/fleetwave/fleetwave/e2e/internal/sample"
	"github.com/fleetwave/fleetwave/e2e/internal/sandbox"
)

// The only login that it takes. The file htpasswd has the hash.
const (
	user     = "tester"
	password = "open-sesame"
)

// files is the folder that has the configuration, which the hub's own tests use too.
const files = bed.Root + "/hub/internal/fixture/registry"

// Registry speaks plain HTTP on loopback.
type Registry struct {
	// Stop ends it before the spec does.
	Stop func()
	// Login is on the hub, in the namespace default.
	Login   *corev1.Secret
	address string
}

// Start runs one until the spec ends. Without the program, the spec is skipped, or in CI fails.
func Start() *Registry {
	GinkgoHelper()
	path, err := exec.LookPath("docker-registry")
	if err != nil {
		bed.Lacking(GinkgoT(), err)
	}
	r := &Registry{Login: &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, GenerateName: "login-"},
		Data:       map[string][]byte{"username": []byte(user), "password": []byte(password)},
	}}
	bed.Create(bed.Fleet.Hub, r.Login)
	r.address, err = program.FreeAddress()
	Expect(err).NotTo(HaveOccurred())
	command := exec.Command(path, "serve", "config.yml")
	command.Dir = files
	command.Env = []string{"REGISTRY_HTTP_ADDR=" + r.address, "REGISTRY_STORAGE_FILESYSTEM_ROOTDIRECTORY=" + GinkgoT().TempDir()}
	log, err := os.Create(filepath.Join(bed.Fleet.Dir, "logs", "registry-"+r.Login.Name+".log"))
	Expect(err).NotTo(HaveOccurred())
	defer log.Close()
	r.Stop, err = program.Start(command, log)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(r.Stop)
	Eventually(func() error {
		connection, err := net.Dial("tcp", r.address)
		if err != nil {
			return err
		}
		return connection.Close()
	}).Should(Succeed())
	return r
}

func (r *Registry) source() *v1alpha1.Source {
	return &v1alpha1.Source{SecretRef: &v1alpha1.SourceLogin{Name: r.Login.Name}, Insecure: true}
}

// PushChart packs a folder, which has the name of its chart, and returns a source for it. A version can be pushed again.
func (r *Registry) PushChart(folder, version, appVersion string) *v1alpha1.Source {
	GinkgoHelper()
	path, home, name := bed.Need("helm", "kubernetes-helm", "4.1.3"), GinkgoT().TempDir(), filepath.Base(folder)
	charts := "oci://" + r.address + "/charts"
	for _, args := range [][]string{
		{"package", folder, "--version", version, "--app-version", appVersion, "--destination", home},
		{"push", filepath.Join(home, name+"-"+version+".tgz"), charts, "--plain-http", "--username", user, "--password", password},
	} {
		helm := exec.CommandContext(bed.Ctx, path, args...)
		helm.Env = []string{"HOME=" + home}
		Expect(sandbox.Output(helm)).Error().NotTo(HaveOccurred())
	}
	source := r.source()
	source.Helm = &v1alpha1.HelmSource{Chart: charts + "/" + name, Version: version}
	return source
}

// PushArtifact writes a file for each object, and returns a source for them. A tag can be pushed again.
func (r *Registry) PushArtifact(tag string, objects ...client.Object) *v1alpha1.Source {
	GinkgoHelper()
	folder := GinkgoT().TempDir()
	for i, object := range objects {
		manifest, err := json.Marshal(sample.Embed(object))
		Expect(os.WriteFile(filepath.Join(folder, fmt.Sprintf("%03d.yaml", i)), manifest, 0o600), err).To(Succeed())
	}
	source := r.source()
	source.OCI = &v1alpha1.OCISource{URL: "oci://" + r.address + "/apps/shop:" + tag}
	bed.CLI(0, "hub", password, "push", folder, source.OCI.URL, "--insecure", "--username", user, "--password-stdin")
	return source
}
