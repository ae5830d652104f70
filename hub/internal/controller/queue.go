package controller

import (
	"time"

	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"
)

// smallFleet is the most clusters of a rollout that goes ahead of others. Its passes are short and few, while in turn
// it would wait at each of them for every large rollout's writes.
const smallFleet = 20

// queue takes small rollouts first, and otherwise each in turn.
type queue struct {
	priorityqueue.PriorityQueue[ctrl.Request]
	memories *memories
}

func (m *memories) newQueue(
	name string, limiter workqueue.TypedRateLimiter[ctrl.Request],
) workqueue.TypedRateLimitingInterface[ctrl.Request] {
	return queue{priorityqueue.New(name, func(o *priorityqueue.Opts[ctrl.Request]) { o.RateLimiter = limiter }), m}
}

// Add, AddAfter and AddWithOpts are the ways in which requests are added to a priority queue.
func (q queue) Add(request ctrl.Request) { q.AddAfter(request, 0) }

func (q queue) AddAfter(request ctrl.Request, after time.Duration) {
	q.AddWithOpts(priorityqueue.AddOpts{After: after}, request)
}

func (q queue) AddWithOpts(options priorityqueue.AddOpts, requests ...ctrl.Request) {
	for _, request := range requests {
		options.Priority = nil
		if q.memories.of(request.NamespacedName).small.Load() {
			options.Priority = new(1)
		}
		q.PriorityQueue.AddWithOpts(options, request)
	}
}
