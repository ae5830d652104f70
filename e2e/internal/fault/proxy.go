// Package fault runs Fleetwave's programs behind proxies that make their writes fail, and their clocks wrong.
package fault

import (
	"bytes"
	"encoding/json"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// Kind is what befalls a write.
type Kind string

// The kinds.
const (
	KillBefore Kind = "killed before a write"
	KillAfter  Kind = "killed after a write"
	Error      Kind = "an API error"
	Conflict   Kind = "a conflict"
	LostReply  Kind = "a lost reply"
)

// Trap catches one write of any program that shares it.
type Trap struct {
	mu     sync.Mutex
	kind   Kind
	path   string
	spare  int
	caught string
}

// Set lets some writes through, and catches the next.
func (t *Trap) Set(kind Kind, spare int) { t.SetFor("", kind, spare) }

// SetFor is Set for only those writes that have a text in their path.
func (t *Trap) SetFor(path string, kind Kind, spare int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.path = path
	t.kind = kind
	t.spare = spare
	t.caught = ""
}

// Caught names the write, or is "" if there has been none.
func (t *Trap) Caught() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.caught
}

func (t *Trap) spring(write string) (kind Kind) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !strings.Contains(write, t.path) {
		return ""
	}
	t.spare--
	if t.kind != "" && t.spare < 0 {
		kind = t.kind
		t.kind = ""
		t.caught = write
	}
	return kind
}

// isWrite leaves out what holds no state of a release.
func isWrite(r *http.Request) bool {
	return r.Method != http.MethodGet && !isDryRun(r) &&
		!slices.ContainsFunc([]string{"/leases", "/events"}, func(part string) bool { return strings.Contains(r.URL.Path, part) })
}

// isDryRun reads the body of a deletion, which has its options, and puts that back.
func isDryRun(r *http.Request) bool {
	if r.Method != http.MethodDelete || r.ContentLength == 0 {
		return r.URL.Query().Has("dryRun")
	}
	body, err := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	if err != nil {
		return false
	}
	var options metav1.DeleteOptions
	if r.Header.Get("Content-Type") == runtime.ContentTypeProtobuf {
		_, _, err = scheme.Codecs.UniversalDeserializer().Decode(body, nil, &options)
	} else {
		err = json.Unmarshal(body, &options)
	}
	return err == nil && len(options.DryRun) > 0
}

// proxy serves a kubeconfig's API server on loopback, with its credential, and writes a kubeconfig for that to path.
func (p *Program) proxy(kubeconfig, path string) error {
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	if err != nil {
		return err
	}
	target, err := url.Parse(config.Host)
	if err != nil {
		return err
	}
	transport, err := rest.TransportFor(config)
	if err != nil {
		return err
	}
	forward := &httputil.ReverseProxy{
		Rewrite:   func(r *httputil.ProxyRequest) { r.SetURL(target) },
		Transport: skewed{transport, &p.skew}, FlushInterval: -1, ErrorLog: log.New(io.Discard, "", 0),
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var kind Kind
		if isWrite(r) {
			kind = p.Trap.spring(p.Name + ": " + r.Method + " " + r.URL.Path)
		}
		switch kind {
		case "":
			forward.ServeHTTP(w, r)
		case Error:
			http.Error(w, string(kind), http.StatusInternalServerError)
		case Conflict:
			refuseAsConflict(w)
		case KillAfter, LostReply:
			forward.ServeHTTP(httptest.NewRecorder(), r)
			fallthrough
		default:
			if kind != LostReply {
				p.Kill()
			}
			panic(http.ErrAbortHandler)
		}
	}))
	p.servers = append(p.servers, server)
	return clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters: map[string]*clientcmdapi.Cluster{"proxy": {Server: server.URL}},
		Contexts: map[string]*clientcmdapi.Context{"proxy": {Cluster: "proxy"}}, CurrentContext: "proxy",
	}, path)
}

// Without a Status, client-go would take a 409 to a POST for AlreadyExists.
func refuseAsConflict(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(http.StatusConflict)
	_, _ = io.WriteString(w, `{"apiVersion":"v1","kind":"Status","status":"Failure","reason":"Conflict","code":409,"message":"a conflict"}`)
}
