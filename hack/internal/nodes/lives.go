package nodes

import (
	"net/netip"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Pods get the addresses of this range in turn. Those below it are for nodes.
var (
	firstAddress = netip.MustParseAddr("10.244.16.1")
	lastAddress  = netip.MustParseAddr("10.244.255.254")
)

// lives remembers each pod, since the API keeps its times in whole seconds only.
type lives struct {
	mu     sync.Mutex
	byName map[client.ObjectKey]*life
	taken  sets.Set[string]
	next   netip.Addr
}

func newLives() *lives {
	return &lives{byName: map[client.ObjectKey]*life{}, taken: sets.New[string](), next: firstAddress}
}

// of returns a pod's life, which starts when it is first seen on a node.
func (s *lives) of(pod *corev1.Pod, node *corev1.Node) *life {
	s.mu.Lock()
	defer s.mu.Unlock()
	name := client.ObjectKeyFromObject(pod)
	if known := s.byName[name]; known != nil {
		if known.uid == pod.UID {
			return known
		}
		s.taken.Delete(known.podIP)
	}
	l := newLife(pod)
	for _, address := range node.Status.Addresses {
		if address.Type == corev1.NodeInternalIP {
			l.hostIP = address.Address
		}
	}
	l.podIP = l.hostIP
	if !pod.Spec.HostNetwork {
		l.podIP = s.take()
	}
	s.byName[name] = l
	return l
}

func (s *lives) forget(name client.ObjectKey) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if known := s.byName[name]; known != nil {
		s.taken.Delete(known.podIP)
	}
	delete(s.byName, name)
}

func (s *lives) take() string {
	for {
		address := s.next.String()
		s.next = s.next.Next()
		if lastAddress.Less(s.next) {
			s.next = firstAddress
		}
		if !s.taken.Has(address) {
			s.taken.Insert(address)
			return address
		}
	}
}
