package promise

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

type namespace struct{ cluster, name string }

func (w Workload) namespace() namespace { return namespace{w.Cluster, w.Namespace} }

// port is one of a Service's, as its clients know it.
type port struct {
	service  string
	number   int32
	protocol corev1.Protocol
}

// endpoints counts the Ready pods that answer on each port, by workload.
type endpoints map[port]map[string]int

func (w *Watcher) noteService(service *corev1.Service, e event) {
	in := namespace{e.cluster, service.Namespace}
	before := w.endpointsIn(in)
	if w.services[in] == nil {
		w.services[in] = map[string]*corev1.Service{}
	}
	switch {
	case e.deleted:
		delete(w.services[in], service.Name)
	case w.services[in][service.Name] == nil && service.Labels[v1alpha1.HeldByLabel] != "":
		// A release made it for one revision, so it is meant to run empty.
	default:
		w.services[in][service.Name] = service
	}
	w.checkServices(in, before, "a change to it", e)
}

func (w *Watcher) endpointsIn(in namespace) endpoints {
	all := endpoints{}
	for _, service := range w.services[in] {
		if len(service.Spec.Selector) == 0 {
			continue
		}
		for _, p := range service.Spec.Ports {
			all[port{service.Name, p.Port, p.Protocol}] = w.answering(in, labels.SelectorFromSet(service.Spec.Selector), p.TargetPort)
		}
	}
	return all
}

func (w *Watcher) answering(in namespace, selector labels.Selector, target intstr.IntOrString) map[string]int {
	counts := map[string]int{}
	for name, l := range w.workloads {
		if name.namespace() != in {
			continue
		}
		for _, p := range l.pods {
			if p.ready && selector.Matches(labels.Set(p.labels)) && p.listensOn(target) {
				counts[name.Name]++
			}
		}
	}
	return counts
}

// listensOn takes a pod that declares no port to listen on any number.
func (p pod) listensOn(target intstr.IntOrString) bool {
	if target.Type == intstr.String {
		return slices.ContainsFunc(p.ports, func(c corev1.ContainerPort) bool { return c.Name == target.StrVal })
	}
	return len(p.ports) == 0 || slices.ContainsFunc(p.ports, func(c corev1.ContainerPort) bool { return c.ContainerPort == target.IntVal })
}

// checkServices holds each port that has just lost endpoints to the highest floor of the workloads that served it. A port
// or a Service that is gone was taken away on purpose.
func (w *Watcher) checkServices(in namespace, before endpoints, cause string, e event) {
	for p, now := range w.endpointsIn(in) {
		left := Sum(now)
		floor := 0
		for name := range before[p] {
			l := w.workload(Workload{in.cluster, in.name, name})
			if e.seen.Sub(l.excusedAt) > grace && (l.exists || w.stillDelivers(in, p.service)) {
				floor = max(floor, l.servingFloor()-l.justLost(e))
			}
		}
		if left < Sum(before[p]) && left < floor {
			w.breach(subjectOf(in.name, p.service), "%s: Service %s/%s: %s left %d ready endpoints on port %d, below the floor of %d",
				in.cluster, in.name, p.service, cause, left, p.number, floor)
		}
	}
}

// stillDelivers says whether a rollout still sends a Service, and a workload beside it. One that has gone was then renamed.
func (w *Watcher) stillDelivers(in namespace, service string) bool {
	for _, r := range w.rollouts {
		d := r.sent[in.cluster]
		if d != nil && len(d.images) > 0 && slices.Contains(d.services, types.NamespacedName{Namespace: in.name, Name: service}) {
			return true
		}
	}
	return false
}

// servingFloor is, for a workload that is not released, what its own strategy keeps.
func (l *workload) servingFloor() int {
	switch {
	case len(l.plans) > 0:
		return l.floor()
	case !l.exists && l.lastFloor > 0:
		return l.lastFloor
	case l.shape.Spec.Strategy.Type == "Recreate":
		return 0
	}
	surges, down := l.shape.own(l.size)
	if !surges {
		down = max(1, down)
	}
	return l.size - down
}
