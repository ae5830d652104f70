package fault

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	appsclient "k8s.io/client-go/kubernetes/typed/apps/v1"
	"k8s.io/client-go/rest"
)

func TestADeletionIsAWriteUnlessItIsADryRun(t *testing.T) {
	for _, encoding := range []string{runtime.ContentTypeJSON, runtime.ContentTypeProtobuf} {
		for write, dryRun := range map[bool][]string{true: nil, false: {metav1.DryRunAll}} {
			g := NewWithT(t)
			server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
				if isWrite(r) != write {
					t.Errorf("%s: a deletion with the dry run %q is misjudged", encoding, dryRun)
				}
				if body, err := io.ReadAll(r.Body); err != nil || int64(len(body)) != r.ContentLength {
					t.Errorf("%s: the body cannot be passed on", encoding)
				}
			}))
			t.Cleanup(server.Close)
			apps, err := appsclient.NewForConfig(&rest.Config{Host: server.URL, ContentConfig: rest.ContentConfig{ContentType: encoding}})
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(apps.Deployments("shop").Delete(t.Context(), "web", metav1.DeleteOptions{DryRun: dryRun})).To(Succeed())
		}
	}
}
