package report

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"os"
	"time"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/transport"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
)

// client-go reads a rotated certificate or token from its file, and then drops the connections that had the old one. By
// default it looks only every five minutes.
func init() { transport.CertCallbackRefreshDuration = 2 * time.Second }

// hubCredential loads a kubeconfig. The check fails once that file itself has changed, as it does with the hub's address
// or CA, so that the kubelet restarts the agent.
func hubCredential(path string) (*rest.Config, healthz.Checker, error) {
	loaded, err := os.ReadFile(path)
	if err != nil {
		return nil, nil, fmt.Errorf("--hub-kubeconfig: %w", err)
	}
	config, err := clientcmd.BuildConfigFromFlags("", path)
	if err != nil {
		return nil, nil, fmt.Errorf("--hub-kubeconfig: %w", err)
	}
	return config, func(*http.Request) error {
		// A file that has gone would keep the next agent from starting, and releases need no hub.
		if now, err := os.ReadFile(path); err == nil && !bytes.Equal(now, loaded) {
			return errors.New("the hub's kubeconfig has changed")
		}
		return nil
	}, nil
}
