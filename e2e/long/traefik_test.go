package long_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/e2e/internal/bed"
	"github.com/fleetwave/fleetwave/e2e/internal/gateway"
	"github.com/fleetwave/fleetwave/e2e/internal/island"
	"github.com/fleetwave/fleetwave/e2e/internal/site"
)

// preStop is how long a pod answers after it is deleted. Any pod behind a gateway needs one, while its endpoints catch up.
const preStop = 5 * time.Second

// podServer answers as the pod that was dialled, with its image, once that is Ready.
func podServer(s site.Site) http.Handler {
	events, err := bed.Fleet.Clusters[s.Cluster].Watch(ctx, &corev1.PodList{}, client.InNamespace(s.Namespace))
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(events.Stop)
	var serving sync.Map
	go func() {
		for event := range events.ResultChan() {
			switch pod, ok := event.Object.(*corev1.Pod); {
			case ok && pod.DeletionTimestamp != nil:
				if last, _ := serving.Load(pod.Status.PodIP); last != nil && last.(*corev1.Pod).UID == pod.UID {
					time.AfterFunc(preStop, func() { serving.CompareAndDelete(pod.Status.PodIP, last) })
				}
			case ok && site.IsReady(*pod):
				serving.Store(pod.Status.PodIP, pod)
			}
		}
	}()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if pod, ok := serving.Load(r.Header.Get(island.PodHeader)); ok {
			fmt.Fprint(w, pod.(*corev1.Pod).Spec.Containers[0].Image)
		} else {
			http.Error(w, "no pod has "+r.Header.Get(island.PodHeader), http.StatusBadGateway)
		}
	})
}

// traefik is the gateway public of one namespace.
type traefik struct{ door *http.Client }

func startTraefik(s site.Site) traefik {
	GinkgoHelper()
	path := bed.Need("traefik", "traefik", "3.7.1")
	gateway.Install(s.Cluster, "backendtlspolicies", "gatewayclasses", "gateways", "grpcroutes", "httproutes", "listenersets",
		"referencegrants", "tcproutes", "tlsroutes", "udproutes")
	bed.Create(s.Client(), &gatewayv1.GatewayClass{
		ObjectMeta: metav1.ObjectMeta{Name: s.Namespace}, Spec: gatewayv1.GatewayClassSpec{ControllerName: "traefik.io/gateway-controller"},
	})
	bed.Create(s.Client(),
		&gatewayv1.Gateway{ObjectMeta: metav1.ObjectMeta{Namespace: s.Namespace, Name: "public"}, Spec: gatewayv1.GatewaySpec{
			GatewayClassName: gatewayv1.ObjectName(s.Namespace),
			Listeners:        []gatewayv1.Listener{{Name: "web", Port: island.GatewayPort, Protocol: gatewayv1.HTTPProtocolType}},
		}})
	config, err := clientcmd.BuildConfigFromFlags("", bed.Fleet.Kubeconfig(s.Cluster))
	Expect(err).NotTo(HaveOccurred())

	command := exec.Command(path, "--global.checkNewVersion=false", "--global.sendAnonymousUsage=false",
		fmt.Sprint("--entryPoints.web.address=127.0.0.1:", island.GatewayPort),
		"--providers.kubernetesGateway.namespaces="+s.Namespace, "--providers.providersThrottleDuration=100ms", "--log.level=FATAL")
	command.Env = []string{"KUBECONFIG=" + bed.Fleet.Kubeconfig(s.Cluster)}
	dir, err := os.MkdirTemp(bed.Fleet.Dir, "")
	Expect(err).NotTo(HaveOccurred())
	home := island.Island{
		Dir: dir, APIServer: strings.TrimPrefix(config.Host, "https://"), Pods: podServer(s), Gateway: command, Log: GinkgoWriter,
	}
	stop, err := home.Start()
	if errors.Is(err, island.ErrNoNamespace) {
		bed.Lacking(GinkgoT(), err)
	}
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(stop)
	return traefik{home.Client()}
}

// get returns the image that answered, or else what went wrong.
func (t traefik) get(tag string) string {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://gateway/", http.NoBody)
	if err != nil {
		return err.Error()
	}
	if tag != "" {
		request.Header.Set(v1alpha1.TagHeader, tag)
	}
	response, err := t.door.Do(request)
	if err != nil {
		return err.Error()
	}
	body, err := io.ReadAll(response.Body)
	err = errors.Join(err, response.Body.Close())
	if err != nil || response.StatusCode != http.StatusOK {
		return fmt.Sprintf("%s: %s %v", response.Status, body, err)
	}
	return string(body)
}

// answers counts what get returned.
type answers = map[string]int

func (t traefik) sample(tag string, requests int) answers {
	got := answers{}
	for range requests {
		got[t.get(tag)]++
	}
	return got
}

// load sends a request every 10 ms until the returned function is called.
func (t traefik) load(tag string) (end func() answers) {
	running, cancel := context.WithCancel(ctx)
	got := answers{}
	done := make(chan struct{})
	go func() {
		defer close(done)
		wait.UntilWithContext(running, func(context.Context) { got[t.get(tag)]++ }, 10*time.Millisecond)
	}()
	end = func() answers {
		cancel()
		<-done
		return got
	}
	DeferCleanup(func() { end() })
	return end
}
