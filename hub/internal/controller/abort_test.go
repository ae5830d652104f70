package controller_test

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// holdWrite lets some writes through, and holds the next until it is given a reply. Later ones get the same.
func (h *hub) holdWrite(after int64) (held <-chan struct{}, reply func(error)) {
	reached := make(chan struct{})
	replied := make(chan struct{})
	var writes atomic.Int64
	var answer error
	h.beforeWrite.Store(new(func() error {
		n := writes.Add(1)
		if n <= after {
			return nil
		}
		if n == after+1 {
			close(reached)
		}
		<-replied
		return answer
	}))
	var once sync.Once
	reply = func(err error) {
		once.Do(func() {
			answer = err
			close(replied)
		})
	}
	h.t.Cleanup(func() { reply(nil) })
	return reached, reply
}

// A completion takes four writes: the status, the revision, the work with its new baseline, and the status again.
func TestAnAbortAsTheFleetCompletesRollsBackOrFails(t *testing.T) {
	for write := range int64(4) {
		for _, dies := range []bool{false, true} {
			t.Run(fmt.Sprintf("before write %d, the hub dies %t", write+1, dies), func(t *testing.T) {
				h := newHub(t, "a")
				author := h.as("author")
				h.install(released("v1"))
				h.submit(released("v2"), allAtOnce)
				h.await("v2", "a")
				h.apply("a")
				h.expectState(reconciling, v1alpha1.ReasonProgressing, "waiting for fleetwave-agent to report on attempt 2")

				held, reply := h.holdWrite(write)
				h.report("a", v1alpha1.ReleaseReport{Phase: v1alpha1.ReportSucceeded})
				h.Eventually(held).Should(BeClosed())
				command := author.begin("fleetwave abort store")
				h.awaitRequests(1)
				// Only the annotation can make a write of the status fail that is already on its way.
				h.annotate(v1alpha1.AbortAnnotation, h.rollout().Status.Attempt.ID)
				if dies {
					reply(errors.New("the hub has died"))
					h.stop()
					h.beforeWrite.Store(nil)
					h.start(shortGrace)
				}
				reply(nil)

				if write == 0 {
					h.Expect(<-command).To(HaveField("Code", 0))
					h.pass("v1", "a")
					h.expectState(stalled, v1alpha1.ReasonRolledBack, "1 of 1 touched clusters are back")
					h.Expect(h.revisions()).To(ContainElement(And(HaveField("Spec.Revision", int64(2)), HaveField("Status", BeZero()))))
					return
				}
				h.Expect(<-command).To(And(HaveField("Code", 1), HaveField("Output", ContainSubstring("already complete"))))
				h.expectState(ready, v1alpha1.ReasonSucceeded, "already complete")
				h.Expect(h.asksFor(h.work("a"), "v2")).To(BeTrue())
				h.Expect(h.revisions()).To(HaveEach(HaveField("Status.CompletedAttempt", Not(BeZero()))))
			})
		}
	}
}

func TestAnAbortThatTheHubFindsBesideANewSpecTakesEffect(t *testing.T) {
	h := newHub(t, "a b")
	author := h.as("author")
	h.install(released("v1"))
	h.submit(released("v2"), oneByOne)
	h.pass("v2", "a")
	h.await("v2", "b")

	h.stop()
	command := author.begin("fleetwave abort store")
	h.awaitRequests(1)
	h.submit(released("v3"), oneByOne)
	h.start(shortGrace)
	h.Expect(<-command).To(HaveField("Code", 0))
	h.pass("v1", "b", "a")
	h.expectOn("v3", "a")
}

// late lets something happen between a command's read and its write.
type late struct {
	client.Client
	first func()
}

func (l late) Create(ctx context.Context, object client.Object, options ...client.CreateOption) error {
	if _, isRequest := object.(*v1alpha1.RolloutRequest); isRequest {
		l.first()
	}
	return l.Client.Create(ctx, object, options...)
}

func TestAnAbortThatComesTooLateFails(t *testing.T) {
	for phrase, first := range map[string]func(*hub){
		"is over": func(h *hub) {
			h.submit(released("v3"), allAtOnce)
			h.await("v3", "a")
		},
		"already complete": func(h *hub) {
			h.pass("v2", "a")
			h.expectState(ready, v1alpha1.ReasonSucceeded, "revision 2")
		},
	} {
		t.Run(phrase, func(t *testing.T) {
			h := newHub(t, "a")
			author := h.as("author")
			h.install(released("v1"))
			h.submit(released("v2"), allAtOnce)
			h.await("v2", "a")

			read := make(chan struct{})
			write := make(chan struct{})
			author.client = late{author.client, func() {
				close(read)
				<-write
			}}
			command := author.begin("fleetwave abort store")
			h.Eventually(read).Should(BeClosed())
			first(h)
			close(write)
			h.Expect(<-command).To(And(HaveField("Code", 1), HaveField("Output", ContainSubstring(phrase))))
		})
	}
}

func (h *hub) expectPaused(name string) {
	h.t.Helper()
	h.Eventually(func() bool { return h.release(h.work(name)).Spec.RolloutPlan.Paused }).Should(BeTrue(), "%s is not paused", name)
}

func TestAnAbortOfTheFirstRevisionPausesItsReleases(t *testing.T) {
	h := newHub(t, "a")
	h.submit(released("v1"), allAtOnce)
	h.await("v1", "a")
	h.as("author").expect(0, "fleetwave abort store", "Halted")
	h.expectPaused("a")
}

func TestAFinishedClusterThatCrashesHaltsTheRollout(t *testing.T) {
	h := newHub(t, "a b c")
	h.install(released("v1"))
	h.submit(released("v2"), oneByOne)
	h.pass("v2", "a")
	h.expectState(reconciling, v1alpha1.ReasonProgressing, "1 of 3 clusters succeeded")

	crash := v1alpha1.ReleaseReport{Phase: v1alpha1.ReportSucceeded}
	crash.Crashing = "web-1 was OOMKilled"
	h.report("a", crash)
	h.expectState(stalled, v1alpha1.ReasonHalted, h.cluster("a")+": web: web-1 was OOMKilled")
	h.restart()
	h.pass("v2", "b")
	h.expectOn("v2", "a", "b")
}
