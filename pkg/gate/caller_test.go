package gate_test

import (
	"context"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/pkg/gate"
)

var scope = gate.Scope{
	ID: "try", Namespace: "shop", Name: "store-web", Workload: "web", RevisionName: "r2", AttemptNumber: 4,
	Phase: "batchFinalizing", Batch: 2, UpdatedPods: []string{"web.a-1", "web.a-2"},
}

func newCaller(t *testing.T, objects ...client.Object) *gate.Caller {
	g := NewWithT(t)
	scheme := runtime.NewScheme()
	g.Expect(v1alpha1.AddToScheme(scheme)).To(Succeed())
	g.Expect(corev1.AddToScheme(scheme)).To(Succeed())
	guard := &gate.Guard{}
	g.Expect(guard.Set("127.0.0.0/8")).To(Succeed())
	return &gate.Caller{Reader: fake.NewClientBuilder().WithScheme(scheme).WithObjects(objects...).Build(), Guard: guard, Cluster: "edge"}
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func secret(pairs ...string) *corev1.Secret {
	s := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "credentials"}, Data: map[string][]byte{}}
	for i := 0; i < len(pairs); i += 2 {
		s.Data[pairs[i]] = []byte(pairs[i+1])
	}
	return s
}

var credentials = &v1alpha1.LocalReference{Name: "credentials"}

func hookCall(hook v1alpha1.RolloutWebhook) gate.Call {
	return gate.Call{Key: "key", Scope: scope, Hooks: []v1alpha1.RolloutWebhook{hook}}
}

func endless(w http.ResponseWriter, r *http.Request) {
	for r.Context().Err() == nil {
		fmt.Fprint(w, strings.Repeat(" ", 1<<16))
	}
}

func silent(_ http.ResponseWriter, r *http.Request) {
	// The server notices a caller that has gone only once the body is read.
	_, _ = io.Copy(io.Discard, r.Body)
	<-r.Context().Done()
}

func TestAHookIsSentItsPayloadAgainAtEachTry(t *testing.T) {
	g := NewWithT(t)
	payloads := make(chan gate.Payload, 4)
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		var payload gate.Payload
		if json.NewDecoder(r.Body).Decode(&payload) != nil || r.Method != http.MethodPut || r.Header.Get("X-Token") != "hunter2" {
			w.WriteHeader(http.StatusBadRequest)
			return
		}
		payloads <- payload
		if len(payloads) < 3 {
			w.WriteHeader(http.StatusBadGateway)
		}
	})
	hook := v1alpha1.RolloutWebhook{
		URL: url, Method: http.MethodPut, Metadata: map[string]string{"suite": `"smoke"`}, HeadersFrom: credentials,
	}
	g.Expect(newCaller(t, secret("x-token", "hunter2\r\n")).Do(t.Context(), hookCall(hook))).To(HaveField("Outcome", good))

	first := <-payloads
	g.Expect(first.ID).NotTo(BeEmpty())
	g.Expect([]gate.Payload{first, <-payloads, <-payloads}).To(HaveEach(gate.Payload{
		Name: "web", Namespace: "shop", Phase: "batchFinalizing", Metadata: hook.Metadata,
		ID: first.ID, RolloutID: "try", Cluster: "edge", RevisionName: "r2", AttemptNumber: 4, Batch: 2,
	}))
}

func TestAHooksReply(t *testing.T) {
	status := func(code int) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(code)
		}
	}
	for _, c := range []struct {
		handler  http.HandlerFunc
		expected []int32
		outcome  v1alpha1.GateOutcome
		message  string
		requests int32
	}{
		{status(204), nil, good, "status 204", 1},
		{status(503), []int32{503}, good, "status 503", 1},
		{status(200), []int32{201}, failed, "unexpected status 200 OK", 1},
		{status(403), nil, failed, "unexpected status 403 Forbidden", 1},
		{status(307), nil, failed, "unexpected status 307 Temporary Redirect", 1},
		{status(500), nil, failed, "unexpected status 500 Internal Server Error", 4},
		{endless, nil, failed, "the reply is larger than 1048576 bytes", 1},
		{silent, nil, failed, "no whole reply within 2s", 1},
	} {
		var requests atomic.Int32
		url := serve(t, func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodPost {
				requests.Add(1)
			}
			c.handler(w, r)
		})
		hook := v1alpha1.RolloutWebhook{URL: url, ExpectedStatus: c.expected, Timeout: &metav1.Duration{Duration: 2 * time.Second}}
		reply := newCaller(t).Do(t.Context(), hookCall(hook))
		if want := (gate.Reply{Outcome: c.outcome, Message: c.message}); reply != want || requests.Load() != c.requests {
			t.Errorf("got %+v after %d requests, want %+v after %d", reply, requests.Load(), want, c.requests)
		}
	}
}

func template(address, query string, ref *v1alpha1.LocalReference) *v1alpha1.MetricTemplate {
	return &v1alpha1.MetricTemplate{
		ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "errors"},
		Spec:       v1alpha1.MetricTemplateSpec{Query: query, Provider: v1alpha1.MetricProvider{Address: address, SecretRef: ref}},
	}
}

var sample = gate.Call{Scope: scope, Metrics: []v1alpha1.CanaryMetric{{
	Name:              "errors",
	TemplateRef:       v1alpha1.LocalReference{Name: "errors"},
	TemplateVariables: map[string]string{"team": "a\"} or '`\\\n{{ name }}"},
	MetricsRange:      v1alpha1.MetricsRange{Min: ptr.To(intstr.FromInt32(0)), Max: ptr.To(intstr.FromString("0.5"))},
}}}

func success(resultType, result string) string {
	return fmt.Sprintf(`{"status":"success","data":{"resultType":%q,"result":%s}}`, resultType, result)
}

func vector(values ...string) string {
	for i, value := range values {
		values[i] = fmt.Sprintf(`{"metric":{},"value":[1,%q]}`, value)
	}
	return success("vector", "["+strings.Join(values, ",")+"]")
}

func TestASamplesOutcome(t *testing.T) {
	body := func(text string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, text) }
	}
	for _, c := range []struct {
		handler http.HandlerFunc
		outcome v1alpha1.GateOutcome
		message string
	}{
		{body(vector("0", "0.5")), good, "0.5"},
		{body(success("scalar", `[1,"0.25"]`)), good, "0.25"},
		{body(vector("0.1", "NaN", "0.7", "0.2")), breach, "0.7 is above 0.5"},
		{body(vector("-1")), breach, "-1 is below 0"},
		{body(vector("+Inf")), breach, "+Inf is above 0.5"},
		{body(vector()), noData, "the query matched nothing"},
		{body(vector("0.1", "NaN")), noData, "the value is NaN"},
		{body(success("matrix", "[]")), failed, "scalar or an instant vector"},
		{body(success("string", `[1,"0"]`)), failed, "string"},
		{body(success("vector", `[{"metric":{},"histogram":[1,{"count":"1","sum":"0","buckets":[]}]}]`)), failed, "histogram"},
		{body(`{"warnings":["a store is down"],` + vector("0")[1:]), failed, "partial: a store is down"},
		{body("<html>"), failed, "bad_response"},
		{func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) }, failed, "503"},
		{endless, failed, "larger than 1048576 bytes"},
	} {
		reply := newCaller(t, template(serve(t, c.handler), "up", nil)).Do(t.Context(), sample)
		if reply.Outcome != c.outcome || !strings.Contains(reply.Message, c.message) {
			t.Errorf("got %+v, want %s with %q", reply, c.outcome, c.message)
		}
	}
}

func TestAQuerysVariablesStayValues(t *testing.T) {
	g := NewWithT(t)
	queries := make(chan string, 1)
	url := serve(t, func(_ http.ResponseWriter, r *http.Request) { queries <- r.FormValue("query") })
	const query = `{{name}} {{ namespace }} {{ target }} {{ cluster }} ` +
		`x{pod=~"{{ updatedPods }}",old=~"{{ stablePods }}",team="{{ variables.team }}"}[{{ interval }}]`
	newCaller(t, template(url, query, nil)).Do(t.Context(), sample)
	const want = `store-web shop web edge ` +
		`x{pod=~"web\\.a-1|web\\.a-2",old=~"no pods",team="a\x22} or \x27\x60\\\n{{ name }}"}[1m]`
	g.Expect(queries).To(Receive(Equal(want)))
}

func TestCredentialsAreSentAndNeverReported(t *testing.T) {
	g := NewWithT(t)
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); r.Header.Get("Authorization") == "Bearer right" || user+password == "meright" {
			fmt.Fprint(w, vector("0"))
			return
		}
		w.WriteHeader(http.StatusBadRequest)
		fmt.Fprintf(w, `{"status":"error","errorType":"bad_data","error":"refused %s"}`, r.Header.Get("Authorization"))
	}))
	defer server.Close()
	ca := string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	try := func(pairs ...string) gate.Reply {
		return newCaller(t, template(server.URL, "up", credentials), secret(pairs...)).Do(t.Context(), sample)
	}
	g.Expect(try("ca.crt", ca, "token", "right\n")).To(HaveField("Outcome", good))
	g.Expect(try("ca.crt", ca, "username", "me", "password", "right")).To(HaveField("Outcome", good))
	g.Expect(try("token", "right").Message).To(ContainSubstring("certificate"))
	g.Expect(try("ca.crt", ca, "token", "wrong").Message).To(HaveSuffix("refused Bearer [secret]"))
	g.Expect(try("ca.crt", ca, "username", "me", "password", "wrong").Message).To(HaveSuffix("refused Basic [secret]"))
}

func TestPreflightNamesWhatCannotRun(t *testing.T) {
	const allowed = "http://127.0.0.1:1"
	hooks := []v1alpha1.RolloutWebhook{{Name: "smoke", URL: allowed, HeadersFrom: credentials}}
	preflight := gate.Call{Preflight: true, Scope: scope, Metrics: sample.Metrics, Hooks: hooks}
	token := secret("token", "x")
	for want, objects := range map[string][]client.Object{
		"":                                       {token, template(allowed, "{{ target }}", credentials)},
		`hook smoke: headersFrom: secrets "cred`: {template(allowed, "up", nil)},
		"the value of token in Secret":           {secret("token", "two\nlines")},
		"metric errors: templateRef: ":           {token},
		"spec.query: {{ targte }} is not":        {token, template(allowed, "{{ targte }}", nil)},
		"{{ variables.other }} is not":           {token, template(allowed, "{{ variables.other }}", nil)},
		"secretRef: the Secret has none":         {secret("key", "x"), template(allowed, "up", credentials)},
		"ca.crt holds no PEM":                    {secret("ca.crt", "x"), template(allowed, "up", credentials)},
		"spec.provider.address: 192.0.2.1 is re": {token, template("http://192.0.2.1", "up", nil)},
	} {
		caller := newCaller(t, objects...)
		caller.Guard.Dial = func(_ context.Context, _, address string) (net.Conn, error) {
			t.Errorf("a preflight dialled %s", address)
			return nil, net.ErrClosed
		}
		if reply := caller.Do(t.Context(), preflight); (reply.Outcome == good) != (want == "") || !strings.Contains(reply.Message, want) {
			t.Errorf("got %+v, want %q", reply, want)
		}
	}
}

func TestRunnerMakesEachCallOnceAndCancelsWhatIsNotWanted(t *testing.T) {
	g := NewWithT(t)
	owner := types.NamespacedName{Name: "web"}
	started := make(chan string, 10)
	woken := make(chan types.NamespacedName, 10)
	runner := gate.NewRunner(func(ctx context.Context, call gate.Call) gate.Reply {
		started <- call.ID
		if call.ID == "slow" {
			<-ctx.Done()
		}
		return gate.Reply{Outcome: good}
	}, func(owner types.NamespacedName) { woken <- owner })

	for range 2 {
		runner.Sync(t.Context(), owner, []gate.Call{{ID: "slow"}, {ID: "quick"}})
	}
	g.Eventually(woken).Should(Receive(Equal(owner)))
	g.Expect(runner.Replies(owner)).To(And(
		HaveKeyWithValue("quick", gate.Reply{Outcome: good}),
		HaveKeyWithValue("slow", HaveField("Outcome", BeEmpty())),
	))

	runner.Sync(t.Context(), owner, nil)
	g.Eventually(woken).Should(Receive())
	g.Expect(runner.Replies(owner)).To(BeEmpty())
	g.Expect(started).To(HaveLen(2))
}
