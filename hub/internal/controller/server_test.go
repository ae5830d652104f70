package controller_test

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/go-logr/logr"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/yaml"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/utils/ptr"
	workv1alpha1 "open-cluster-management.io/api/work/v1alpha1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/fleetwave/fleetwave/hub/internal/controller"
	"github.com/fleetwave/fleetwave/hub/internal/source/build/server"
)

const (
	root       = "../../.."
	chartFiles = root + "/manifests/chart/files"
	hubUser    = "fleetwave-hub"
)

// One API server serves every test. admin is the tests' client, and asHub the credential that the controller ships with.
var (
	environment    *envtest.Environment
	admin          client.Client
	asHub, asAdmin *rest.Config

	errNoSandbox = errors.New("these tests need bin/fleetwave-sandbox, which finds their API server: run make build")
)

func TestMain(m *testing.M) {
	server.Main()
	ctrl.SetLogger(logr.Discard())
	// The tests mostly wait, so more of them can run than there are processors. The command line still overrides this.
	utilruntime.Must(flag.Set("test.parallel", "5"))
	code := m.Run()
	if environment != nil {
		if err := environment.Stop(); err != nil {
			fmt.Fprintln(os.Stderr, "stopping the API server:", err)
			code = 1
		}
	}
	os.Exit(code)
}

func needServer(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("needs an API server")
	}
	if err := startServer(); errors.Is(err, errNoSandbox) && os.Getenv("CI") == "" {
		t.Skip(err)
	} else if err != nil {
		t.Fatal(err)
	}
	t.Parallel()
}

func output(program string, args ...string) (string, error) {
	command := exec.Command(program, args...)
	command.Stderr = os.Stderr
	out, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w", command, err)
	}
	return strings.TrimSpace(string(out)), nil
}

func findAssets() (string, error) {
	if dir := os.Getenv("KUBEBUILDER_ASSETS"); dir != "" {
		return dir, nil
	}
	sandbox := filepath.Join(root, "bin", "fleetwave-sandbox")
	if _, err := os.Stat(sandbox); err != nil {
		return "", errNoSandbox
	}
	return output(sandbox, "assets")
}

var startServer = sync.OnceValue(func() error {
	assets, err := findAssets()
	if err != nil {
		return err
	}
	ocm, err := output("go", "list", "-m", "-f", "{{.Dir}}", "open-cluster-management.io/api")
	if err != nil {
		return err
	}
	environment = &envtest.Environment{
		BinaryAssetsDirectory: assets, UseExistingCluster: ptr.To(false), ErrorIfCRDPathMissing: true,
		CRDDirectoryPaths: []string{filepath.Join(chartFiles, "crds")},
	}
	for _, dir := range []string{"addon/v1alpha1", "cluster/v1", "cluster/v1beta1", "cluster/v1beta2", "work/v1", "work/v1alpha1"} {
		environment.CRDDirectoryPaths = append(environment.CRDDirectoryPaths, filepath.Join(ocm, dir))
	}
	// OpenShift turns this on, and it asks more rights of whoever sets an owner.
	environment.ControlPlane.GetAPIServer().Configure().Append("enable-admission-plugins", "OwnerReferencesPermissionEnforcement")
	config, err := environment.Start()
	if err != nil {
		return err
	}

	scheme := controller.ManagerOptions().Scheme
	if err := errors.Join(clientgoscheme.AddToScheme(scheme), workv1alpha1.Install(scheme)); err != nil {
		return err
	}
	admin, err = client.New(config, client.Options{Scheme: scheme})
	if err != nil {
		return err
	}
	user, err := environment.AddUser(envtest.User{Name: hubUser}, config)
	if err != nil {
		return err
	}
	asHub = user.Config()
	asAdmin = config
	return errors.Join(
		install("roles/hub", "roles/reporter", "roles/people", "roles/liveness"),
		install("policies/approver", "policies/requester", "policies/rollout-author", "policies/template-author", "policies/deletion-protection"),
		install("policies/secret-reader", "policies/stored-content", "policies/change-author", "policies/exempter", "policies/suspender"),
		admin.Create(context.Background(), bindEverywhere(hubUser, "fleetwave-hub")))
})

func bindEverywhere(user, role string) *rbacv1.ClusterRoleBinding {
	return &rbacv1.ClusterRoleBinding{
		ObjectMeta: metav1.ObjectMeta{Name: user}, RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: role},
		Subjects: []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: user}},
	}
}

func install(names ...string) error {
	for _, name := range names {
		file, err := os.ReadFile(filepath.Join(chartFiles, name+".yaml"))
		if err != nil {
			return err
		}
		for decoder := yaml.NewYAMLOrJSONDecoder(bytes.NewReader(file), len(file)); ; {
			var object unstructured.Unstructured
			err := decoder.Decode(&object.Object)
			if errors.Is(err, io.EOF) {
				break
			}
			if err != nil {
				return err
			}
			if object.Object == nil {
				continue
			}
			if err := admin.Create(context.Background(), &object); client.IgnoreAlreadyExists(err) != nil {
				return err
			}
		}
	}
	return nil
}
