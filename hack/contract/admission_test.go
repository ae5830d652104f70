package contract_test

import (
	"encoding/json"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// workOfSize has one manifest, of that many bytes as OCM counts them.
func workOfSize(size int) workv1.ManifestWorkSpec {
	GinkgoHelper()
	holding := func(length int) workv1.Manifest {
		raw, err := json.Marshal(manifestsOf(configMap("default", "large", strings.Repeat("x", length)))[0].Object)
		Expect(err).NotTo(HaveOccurred())
		return workv1.Manifest{RawExtension: runtime.RawExtension{Raw: raw}}
	}
	overhead := new(holding(size)).Size() - size
	return workv1.ManifestWorkSpec{Workload: workv1.ManifestsTemplate{Manifests: []workv1.Manifest{holding(size - overhead)}}}
}

// A stand-in answers these with OCM_BIN too.
var _ = Describe("The hub's admission of a work", func() {
	try := func(spec workv1.ManifestWorkSpec) error {
		work := &workv1.ManifestWork{ObjectMeta: metav1.ObjectMeta{Namespace: "cluster1", GenerateName: "work-"}, Spec: spec}
		return hub.Create(ctx, work, client.DryRunAll)
	}
	refused := func(words string) OmegaMatcher {
		return And(MatchError(apierrors.IsBadRequest, "a bad request"), MatchError(ContainSubstring(words)))
	}

	It("allows 512,000 bytes of manifests, and not one more", func() {
		Expect(try(workOfSize(512_000))).To(Succeed())
		Expect(try(workOfSize(512_001))).To(refused("512001 bytes"))
	})

	It("refuses no manifest, one with no name, and the same one twice", func() {
		Expect(try(workOf())).To(refused("there is none"))
		Expect(try(workOf(configMap("default", "", "a")))).To(refused("no fixed name"))
		Expect(try(workOf(configMap("default", "twin", "a"), configMap("default", "twin", "b")))).To(refused("twice"))
	})

	It("judges an update too", func() {
		work := awaitApplied(send(workOf(configMap(newNamespace(spoke), "small", "a"))))
		before := work.DeepCopy()
		work.Spec = workOfSize(512_001)
		Expect(hub.Patch(ctx, work, client.MergeFrom(before))).To(refused("the limit is 512000"))
	})
})
