package input_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"

	"github.com/fleetwave/fleetwave/hub/internal/ui/cli/input"
)

func TestACRDIsTakenThoughALibraryAddsItsGroupToTheSharedScheme(t *testing.T) {
	g := NewWithT(t)
	g.Expect(apiextensionsv1.AddToScheme(clientgoscheme.Scheme)).To(Succeed())
	const crd = "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: things.example.com}}"
	documents, err := input.Read([]string{"-"}, strings.NewReader(crd))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(input.Typed(documents[0])).To(BeNil())
}
