package team

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"
	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/e2e/internal/bed"
	"github.com/fleetwave/fleetwave/e2e/internal/handle"
	"github.com/fleetwave/fleetwave/e2e/internal/sandbox"
)

// Person is a user of the hub, with no rights but those of the roles that they are given.
type Person struct {
	client.Client
	// Name is theirs to the API server.
	Name string

	namespace, account string
}

func newPerson(namespace, job string) *Person {
	GinkgoHelper()
	p := &Person{namespace: namespace, account: namespace + "-" + job}
	p.Name = "system:serviceaccount:" + namespace + ":" + p.account
	_, err := bed.Fleet.KubeconfigAs("hub", namespace, p.account)
	Expect(err).NotTo(HaveOccurred())
	p.Client, err = bed.Fleet.Client(p.kubeconfig())
	Expect(err).NotTo(HaveOccurred())
	return p
}

func (p *Person) kubeconfig() string { return sandbox.As("hub", p.account) }

// Give binds one of the chart's roles in the team's namespace, and waits until it is in force.
func (p *Person) Give(role string) *Person {
	GinkgoHelper()
	meta, ref, subjects := p.binding(role)
	meta.Namespace = p.namespace
	bed.Create(bed.Fleet.Hub, &rbacv1.RoleBinding{ObjectMeta: meta, RoleRef: ref, Subjects: subjects})
	return p.awaitRole(role, p.namespace)
}

// GiveEverywhere binds one cluster-wide.
func (p *Person) GiveEverywhere(role string) *Person {
	GinkgoHelper()
	meta, ref, subjects := p.binding(role)
	bed.Create(bed.Fleet.Hub, &rbacv1.ClusterRoleBinding{ObjectMeta: meta, RoleRef: ref, Subjects: subjects})
	return p.awaitRole(role, metav1.NamespaceAll)
}

func (p *Person) binding(role string) (metav1.ObjectMeta, rbacv1.RoleRef, []rbacv1.Subject) {
	return metav1.ObjectMeta{Name: p.account + "-" + role}, rbacv1.RoleRef{Kind: "ClusterRole", Name: role},
		[]rbacv1.Subject{{Kind: rbacv1.UserKind, Name: p.Name}}
}

// awaitRole asks for the role's first right, since the API server authorizes from a cache.
func (p *Person) awaitRole(role, namespace string) *Person {
	GinkgoHelper()
	rule := handle.Of[rbacv1.ClusterRole](bed.Fleet.Hub, "", role).Now().Rules[0]
	Eventually(func() (bool, error) {
		review := &authorizationv1.SelfSubjectAccessReview{}
		review.Spec.ResourceAttributes = &authorizationv1.ResourceAttributes{
			Namespace: namespace, Group: rule.APIGroups[0], Resource: rule.Resources[0], Verb: rule.Verbs[0],
		}
		err := p.Create(bed.Ctx, review)
		return review.Status.Allowed, err
	}).Should(BeTrue())
	return p
}

// Start runs the CLI in the team's namespace, and does not wait for it.
func (p *Person) Start(stdin string, args ...string) *gexec.Session {
	GinkgoHelper()
	session := bed.StartCLI(p.kubeconfig(), stdin, append(args, "--namespace", p.namespace)...)
	DeferCleanup(func() { session.Kill() })
	return session
}

// Runs checks that a command of the CLI succeeds, and returns all that it printed.
func (p *Person) Runs(args ...string) string {
	GinkgoHelper()
	return Printed(p.Start("", args...), 0)
}

// Fails checks that one exits with 1, and returns all that it printed.
func (p *Person) Fails(args ...string) string {
	GinkgoHelper()
	return Printed(p.Start("", args...), 1)
}

// Printed waits for a command's exit code, and returns its stdout and then its stderr.
func Printed(session *gexec.Session, code int) string {
	GinkgoHelper()
	Eventually(session).Should(gexec.Exit(code))
	return string(session.Out.Contents()) + string(session.Err.Contents())
}

// Kubectl runs in the team's namespace. An error includes what it printed.
func (p *Person) Kubectl(stdin string, args ...string) (string, error) {
	return bed.Fleet.Kubectl(bed.Ctx, p.kubeconfig(), stdin, append(args, "--namespace", p.namespace)...)
}
