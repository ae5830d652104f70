package gateserver

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"
)

// queryForm is the one query that the server knows. It has no PromQL engine.
const queryForm = `sandbox_error_rate{cluster="NAME", namespace="NAME", pod=~"REGEXP"}`

var queryPattern = regexp.MustCompile(`^sandbox_error_rate\{cluster="([^"]*)", *namespace="([^"]*)", *pod=~("[^"]*")\}$`)

// selection is the pods that a query asks about.
type selection struct {
	cluster   string
	namespace string
	pods      *regexp.Regexp
}

// reply is the JSON of Prometheus's query API.
type reply struct {
	Status    string  `json:"status"`
	Data      *vector `json:"data,omitempty"`
	ErrorType string  `json:"errorType,omitempty"`
	Error     string  `json:"error,omitempty"`
}

type vector struct {
	ResultType string   `json:"resultType"`
	Result     []sample `json:"result"`
}

type sample struct {
	Metric map[string]string `json:"metric"`
	// Value is the time as a number, and the value as a string.
	Value [2]any `json:"value"`
}

// query answers with a sample for each serving pod that the query selects.
func (s *server) query(w http.ResponseWriter, r *http.Request) {
	selected, err := parseQuery(r.FormValue("query"))
	if err != nil {
		s.send(w, http.StatusBadRequest, reply{Status: "error", ErrorType: "bad_data", Error: err.Error()})
		return
	}
	data := &vector{ResultType: "vector", Result: []sample{}}
	cluster, found := s.clusters[selected.cluster]
	if !found {
		s.send(w, http.StatusOK, reply{Status: "success", Data: data})
		return
	}
	pods, err := servingPods(r.Context(), cluster, client.InNamespace(selected.namespace))
	if err != nil {
		s.send(w, http.StatusUnprocessableEntity, reply{Status: "error", ErrorType: "execution", Error: err.Error()})
		return
	}
	for _, pod := range pods {
		if selected.pods.MatchString(pod.Name) {
			value := [2]any{time.Now().Unix(), fmt.Sprint(errorRate(pod))}
			data.Result = append(data.Result, sample{Metric: map[string]string{"pod": pod.Name}, Value: value})
		}
	}
	s.send(w, http.StatusOK, reply{Status: "success", Data: data})
}

func parseQuery(query string) (selection, error) {
	parts := queryPattern.FindStringSubmatch(strings.TrimSpace(query))
	if parts == nil {
		return selection{}, fmt.Errorf("the sandbox is no Prometheus, and answers only %s", queryForm)
	}
	expression, err := strconv.Unquote(parts[3])
	if err != nil {
		return selection{}, fmt.Errorf("pod: %w", err)
	}
	// Prometheus matches a label's whole value.
	pods, err := regexp.Compile("^(?:" + expression + ")$")
	if err != nil {
		return selection{}, fmt.Errorf("pod: %w", err)
	}
	return selection{cluster: parts[1], namespace: parts[2], pods: pods}, nil
}

func (s *server) send(w http.ResponseWriter, status int, body reply) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	if err := json.NewEncoder(w).Encode(body); err != nil {
		s.log.Printf("answering a query: %v", err)
	}
}
