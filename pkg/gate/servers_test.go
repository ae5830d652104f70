package gate_test

import (
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/pkg/gate"
)

const goodVector = `"data":{"resultType":"vector","result":[{"metric":{},"value":[1767225600,"0.25"]}]}`

// thanos answers as its Query component does, with every annotation and every store's failure among the warnings.
func thanos(warnings ...string) string {
	list, _ := json.Marshal(warnings)
	return `{"status":"success",` + strings.TrimSuffix(goodVector, "}") + `,"analysis":{}},"warnings":` + string(list) + `}`
}

// victoriaMetrics answers as the vmselect of a cluster does.
func victoriaMetrics(partial bool) string {
	return fmt.Sprintf(`{"status":"success","isPartial":%t,%s,"stats":{"seriesFetched": "1","executionTimeMsec":2}}`, partial, goodVector)
}

func TestOnlyAWholeResultPasses(t *testing.T) {
	const (
		notACounter = `PromQL info: metric might not be a counter, name does not end in _total/_sum/_count/_bucket: "errors"`
		storeDown   = "receive series from Addr: 192.0.2.7:10901 MinTime: 0 MaxTime: 9223372036854775807: rpc error: code = Unavailable"
		seriesLost  = `PromQL warning: bucket label "le" is missing or has a malformed value of "" for metric name "latency_bucket"`
	)
	for name, c := range map[string]struct {
		body    string
		outcome v1alpha1.GateOutcome
		message string
	}{
		"Thanos, with a remark":            {thanos(notACounter), good, "0.25"},
		"Thanos, without a store":          {thanos(storeDown), failed, "may be partial: receive series from"},
		"Thanos, with both":                {thanos(notACounter, storeDown), failed, "may be partial: receive series from"},
		"Thanos, with no store at all":     {thanos("No StoreAPIs matched for this query"), failed, "No StoreAPIs"},
		"a failure that quotes a remark":   {thanos(storeDown + ": " + notACounter), failed, "may be partial"},
		"series that the engine left out":  {thanos(seriesLost), failed, "bucket label"},
		"Prometheus, with a remark":        {`{"status":"success",` + goodVector + `,"infos":["PromQL info: a remark"]}`, good, "0.25"},
		"VictoriaMetrics":                  {victoriaMetrics(false), good, "0.25"},
		"VictoriaMetrics, without a store": {victoriaMetrics(true), failed, "isPartial"},
	} {
		url := serve(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, c.body) })
		reply := newCaller(t, template(url, "up", nil)).Do(t.Context(), sample)
		if reply.Outcome != c.outcome || !strings.Contains(reply.Message, c.message) {
			t.Errorf("%s: got %+v, want %s with %q", name, reply, c.outcome, c.message)
		}
	}
}

func TestAQuerySendsItsTenantFromASecret(t *testing.T) {
	g := NewWithT(t)
	// Without a tenant, Mimir answers with this status and text.
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch tenant := r.Header.Get("X-Scope-OrgID"); {
		case tenant == "":
			http.Error(w, "no org id", http.StatusUnauthorized)
		case tenant == "2" && r.Header.Get("Authorization") == "Bearer team":
			fmt.Fprint(w, vector("0.25"))
		default:
			w.WriteHeader(http.StatusUnprocessableEntity)
			fmt.Fprintf(w, `{"status":"error","errorType":"execution","error":"unknown tenant %s"}`, tenant)
		}
	})
	try := func(headers ...string) gate.Reply {
		metrics := template(url, "up", credentials)
		tenant := secret(headers...)
		tenant.Name = "tenant"
		if len(headers) > 0 {
			metrics.Spec.Provider.HeadersFrom = &v1alpha1.LocalReference{Name: tenant.Name}
		}
		return newCaller(t, metrics, tenant, secret("token", "team")).Do(t.Context(), sample)
	}
	g.Expect(try()).To(And(HaveField("Outcome", failed), HaveField("Message", MatchRegexp("401.*headersFrom"))))
	g.Expect(try("X-Scope-OrgID", "2\n")).To(Equal(gate.Reply{Outcome: good, Value: "0.25", Message: "0.25"}))
	g.Expect(try("X-Scope-OrgID", "team-blue").Message).To(HaveSuffix("unknown tenant [secret]"))
	g.Expect(try("X-Scope-OrgID", "two\nlines").Message).To(ContainSubstring("spec.provider.headersFrom: the value of X-Scope-OrgID"))
	g.Expect(try("authorization", "other").Message).To(ContainSubstring("spec.provider.headersFrom: the key authorization"))
}

func TestAHookTrustsAPrivateCA(t *testing.T) {
	g := NewWithT(t)
	server := httptest.NewTLSServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer server.Close()
	ca := secret("ca.crt", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	hook := v1alpha1.RolloutWebhook{Name: "smoke", URL: server.URL}
	g.Expect(newCaller(t, ca).Do(t.Context(), hookCall(hook)).Message).To(ContainSubstring("unknown authority"))
	hook.CAFrom = credentials
	g.Expect(newCaller(t, ca).Do(t.Context(), hookCall(hook))).To(HaveField("Outcome", good))

	preflight := hookCall(hook)
	preflight.Preflight = true
	g.Expect(newCaller(t).Do(t.Context(), preflight).Message).To(MatchRegexp("hook smoke: caFrom: .* not found"))
	g.Expect(newCaller(t, secret("tls.crt", "x")).Do(t.Context(), preflight).Message).To(ContainSubstring("caFrom: ca.crt holds no PEM"))
}
