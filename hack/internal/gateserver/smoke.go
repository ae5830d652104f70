package gateserver

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// hookCall is the part of a webhook's body that the smoke test reads.
type hookCall struct {
	Cluster   string `json:"cluster"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	Batch     int32  `json:"batch"`
}

// smoke answers a release's webhook. It logs each verdict, since Fleetwave shows no reply's body.
func (s *server) smoke(w http.ResponseWriter, r *http.Request) {
	var call hookCall
	if err := json.NewDecoder(r.Body).Decode(&call); err != nil {
		http.Error(w, "the body is not a webhook's: "+err.Error(), http.StatusBadRequest)
		return
	}
	subject := fmt.Sprintf("smoke test of %s/%s on %s, batch %d", call.Namespace, call.Name, call.Cluster, call.Batch)
	if err := s.checkDeployment(r.Context(), call); err != nil {
		s.log.Printf("%s: failed: %v", subject, err)
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	s.log.Printf("%s: passed", subject)
}

// checkDeployment passes a Deployment that has a serving pod, and none that fails requests.
func (s *server) checkDeployment(ctx context.Context, call hookCall) error {
	cluster, found := s.clusters[call.Cluster]
	if !found {
		return fmt.Errorf("the sandbox has no cluster %q", call.Cluster)
	}
	var deployment appsv1.Deployment
	if err := cluster.Get(ctx, client.ObjectKey{Namespace: call.Namespace, Name: call.Name}, &deployment); err != nil {
		return err
	}
	selector, err := metav1.LabelSelectorAsSelector(deployment.Spec.Selector)
	if err != nil {
		return err
	}
	pods, err := servingPods(ctx, cluster, client.InNamespace(call.Namespace), client.MatchingLabelsSelector{Selector: selector})
	if err != nil {
		return err
	}
	if len(pods) == 0 {
		return errors.New("no pod is Ready")
	}
	for _, pod := range pods {
		if errorRate(pod) > 0 {
			return fmt.Errorf("pod %s fails requests", pod.Name)
		}
	}
	return nil
}
