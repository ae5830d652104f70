package gate

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/client_golang/api"
	prometheus "github.com/prometheus/client_golang/api/prometheus/v1"
	"github.com/prometheus/common/model"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

func (c *Caller) prepareQuery(ctx context.Context, e *endpoint, scope Scope, metric v1alpha1.CanaryMetric) (address, query string, err error) {
	var template v1alpha1.MetricTemplate
	if err := c.Reader.Get(ctx, client.ObjectKey{Namespace: scope.Namespace, Name: metric.TemplateRef.Name}, &template); err != nil {
		return "", "", fmt.Errorf("templateRef: %w", err)
	}
	if query, err = renderQuery(template.Spec.Query, c.Cluster, scope, metric); err != nil {
		return "", "", fmt.Errorf("MetricTemplate %s: spec.query: %w", template.Name, err)
	}
	provider := template.Spec.Provider
	if err := c.useSecret(ctx, e, scope.Namespace, provider.SecretRef, e.authenticate); err != nil {
		return "", "", fmt.Errorf("MetricTemplate %s: spec.provider.secretRef: %w", template.Name, err)
	}
	if err := c.useSecret(ctx, e, scope.Namespace, provider.HeadersFrom, e.addHeaders); err != nil {
		return "", "", fmt.Errorf("MetricTemplate %s: spec.provider.headersFrom: %w", template.Name, err)
	}
	return provider.Address, query, nil
}

// wholeResults is a client that refuses what Prometheus's own would overlook, or word badly.
type wholeResults struct{ api.Client }

func (c wholeResults) Do(ctx context.Context, request *http.Request) (*http.Response, []byte, error) {
	response, body, err := c.Client.Do(ctx, request)
	// VictoriaMetrics sets this, and gives no warning, when some of its storage nodes did not answer.
	var result struct {
		IsPartial bool `json:"isPartial"`
	}
	switch {
	case err != nil:
	case response.StatusCode == http.StatusUnauthorized:
		err = errors.New("status 401 Unauthorized: the MetricTemplate's secretRef gives a login, and its headersFrom a tenant")
	case json.Unmarshal(body, &result) == nil && result.IsPartial:
		err = errors.New("the result is partial: the server has set isPartial")
	}
	return response, body, err
}

// infoPrefix is all that tells a remark on the query from news of missing data, where a server such as Thanos sends both
// as warnings. A "PromQL warning" is no mere remark: most mean that series were left out of the result.
const infoPrefix = "PromQL info: "

func (c *Caller) sample(ctx context.Context, e *endpoint, scope Scope, metric v1alpha1.CanaryMetric) (Reply, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, queryTimeout, fmt.Errorf("no whole reply within %s", queryTimeout))
	defer cancel()
	address, query, err := c.prepareQuery(ctx, e, scope, metric)
	if err != nil {
		return Reply{}, err
	}
	server, err := api.NewClient(api.Config{Address: address, Client: e.client()})
	if err != nil {
		return Reply{}, err
	}
	// With no time given, the server uses its own clock.
	result, warnings, err := prometheus.NewAPI(wholeResults{server}).Query(ctx, query, time.Time{})
	if err != nil {
		return Reply{}, explain(ctx, err)
	}
	for _, warning := range warnings {
		if !strings.HasPrefix(warning, infoPrefix) {
			return Reply{}, fmt.Errorf("the result may be partial: %s", warning)
		}
	}
	values, err := numbers(result)
	if err != nil {
		return Reply{}, err
	}
	return judge(values, metric.MetricsRange)
}

func numbers(result model.Value) ([]float64, error) {
	switch result := result.(type) {
	case *model.Scalar:
		return []float64{float64(result.Value)}, nil
	case model.Vector:
		values := make([]float64, len(result))
		for i, sample := range result {
			if sample.Histogram != nil {
				return nil, errors.New("the query gives a histogram, not a number")
			}
			values[i] = float64(sample.Value)
		}
		return values, nil
	default:
		return nil, errors.New("the query must give a scalar or an instant vector")
	}
}

// judge lets the worst of the values decide, whatever their order.
func judge(values []float64, allowed v1alpha1.MetricsRange) (Reply, error) {
	low, lowErr := bound(allowed.Min, math.Inf(-1))
	high, highErr := bound(allowed.Max, math.Inf(1))
	least, most, undefined := math.Inf(1), math.Inf(-1), ""
	for _, value := range values {
		if math.IsNaN(value) || math.IsInf(value, 0) {
			undefined = format(value)
		}
		if !math.IsNaN(value) {
			least, most = min(least, value), max(most, value)
		}
	}
	var reply Reply
	switch {
	case len(values) == 0:
		reply = Reply{Outcome: v1alpha1.GateNoData, Message: "the query matched nothing"}
	case most > high:
		reply = Reply{Outcome: v1alpha1.GateBreach, Value: format(most), Message: format(most) + " is above " + format(high)}
	case least < low:
		reply = Reply{Outcome: v1alpha1.GateBreach, Value: format(least), Message: format(least) + " is below " + format(low)}
	case undefined != "":
		reply = Reply{Outcome: v1alpha1.GateNoData, Value: undefined, Message: "the value is " + undefined}
	case allowed.Max == nil:
		reply = Reply{Outcome: v1alpha1.GateGood, Value: format(least), Message: format(least)}
	default:
		reply = Reply{Outcome: v1alpha1.GateGood, Value: format(most), Message: format(most)}
	}
	return reply, errors.Join(lowErr, highErr)
}

func bound(value *intstr.IntOrString, absent float64) (float64, error) {
	if value == nil {
		return absent, nil
	}
	return strconv.ParseFloat(value.String(), 64)
}

func format(value float64) string { return strconv.FormatFloat(value, 'g', 6, 64) }
