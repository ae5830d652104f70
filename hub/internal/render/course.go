package render

import "github.com/fleetwave/fleetwave/apis/v1alpha1"

// Phase is the part of its course that a cluster has been sent.
type Phase string

// The phases, in their order. One with nothing to wait for is passed over.
const (
	// BeforePods runs a Job while the cluster keeps what it had.
	BeforePods Phase = "before"
	// WithPods has all but what comes after the pods.
	WithPods Phase = "pods"
	// AfterPods runs a Job once that is healthy.
	AfterPods Phase = "after"
	// Whole leaves nothing to send.
	Whole Phase = ""
)

// Course is one cluster's way through the moments of a revision. It is stored on the work, so later builds must read
// it. The zero value has no moment, and runs no timed Job.
type Course struct {
	Pre  v1alpha1.Moment `json:"pre,omitempty"`
	Post v1alpha1.Moment `json:"post,omitempty"`
	// Since is the number of the attempt that began it. A retry goes on with the same course.
	Since int64 `json:"since,omitempty"`
	Phase Phase `json:"phase,omitempty"`
	// Job is the one that runs in this phase, counted from 0.
	Job int `json:"job,omitempty"`
}

// Begin returns the first step of a course. Either moment may be "".
func (c *Content) Begin(pre, post v1alpha1.Moment, attempt int64) Course {
	if !c.timed || pre == "" && post == "" {
		return Course{}
	}
	return c.settled(Course{Pre: pre, Post: post, Since: attempt, Phase: BeforePods})
}

// Next returns the step after one that has succeeded.
func (c *Content) Next(course Course) Course {
	if course.Phase == WithPods {
		course.Phase = AfterPods
	} else {
		course.Job++
	}
	return c.settled(course)
}

// settled passes over the phases that have nothing left to do.
func (c *Content) settled(course Course) Course {
	post := c.sequenceAt(course.Post)
	if course.Phase == BeforePods && course.Job >= len(c.sequenceAt(course.Pre).jobs()) {
		course.Phase = WithPods
		course.Job = 0
	}
	if course.Phase == WithPods && len(post) == 0 || course.Phase == AfterPods && course.Job >= len(post.jobs()) {
		course.Phase = Whole
		course.Job = 0
	}
	return course
}

// due returns what a course has reached of each of its moments.
func (c *Content) due(course Course) (pre, post sequence) {
	pre = c.sequenceAt(course.Pre)
	switch course.Phase {
	case BeforePods:
		return pre.through(course.Job), nil
	case WithPods:
		return pre, nil
	case AfterPods:
		return pre, c.sequenceAt(course.Post).through(course.Job)
	default:
		return pre, c.sequenceAt(course.Post)
	}
}

// Progress is how much of its revision a work has.
type Progress struct {
	Course
	// Leading is how many manifests, from the first, the phase BeforePods has added to what the cluster had.
	Leading int `json:"leading,omitempty"`
	// Awaited names a Job for which a new workload is left out of the work, or is "".
	Awaited string `json:"awaited,omitempty"`
}

// Partial reports whether there is more to send.
func (p Progress) Partial() bool { return p.Phase != Whole || p.Awaited != "" }
