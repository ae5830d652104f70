package fleet

import (
	"slices"
	"strconv"
	"strings"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// wishes are what operators ask of the current attempt, by its annotations and by the one request that a pass takes.
type wishes struct {
	pause, resume, abort, retry, undo bool
	// hold comes with a pause that is also to keep later revisions from starting.
	hold bool
	// undoTo is the name of the stored revision that the undo asks for, or "" if there is none.
	undoTo string
	skip   []string
	// removalCount is the number of clusters whose removal is confirmed, or 0.
	removalCount int

	// request may be nil. If answer is set, that is its answer, and it is not among the wishes above.
	request *v1alpha1.RolloutRequest
	answer  v1alpha1.Answer
	// spent are the annotations that go once they have had their effect, so that they can be given again. So does the
	// confirmation of a removal, if confirmedByAnnotation.
	spent                 []string
	confirmedByAnnotation bool
}

func wishesOf(facts Facts) wishes {
	w := annotatedWishes(facts)
	w.request = facts.nextRequest()
	if w.request == nil {
		return w
	}
	spec := w.request.Spec
	w.answer = answerAtOnce(facts, w, spec)
	if w.answer.Result != "" {
		return w
	}
	switch spec.Action {
	case v1alpha1.ActionPause:
		w.pause = true
		w.hold = spec.Hold
	case v1alpha1.ActionResume:
		w.resume = true
	case v1alpha1.ActionAbort:
		w.abort = true
	case v1alpha1.ActionRetry:
		w.retry = true
	case v1alpha1.ActionSkip:
		w.skip = append(w.skip, spec.Clusters...)
	case v1alpha1.ActionUndo:
		w.undoTo = facts.revisionNumbered(spec.Revision)
	case v1alpha1.ActionConfirmRemoval:
		w.removalCount = int(spec.Count)
		w.confirmedByAnnotation = false
	}
	return w
}

// requestFor returns the request if it asks for an action and is among the wishes, or else nil.
func (w wishes) requestFor(action v1alpha1.Action) *v1alpha1.RolloutRequest {
	if w.request == nil || w.answer.Result != "" || w.request.Spec.Action != action {
		return nil
	}
	return w.request
}

func annotatedWishes(facts Facts) wishes {
	retried := facts.Rollout.Status.Attempt.ID
	if facts.restored() {
		// A retry that came back with the backup must not count.
		retried = facts.furthest().ID
	}
	given := func(annotation string) (argument string, ok bool) {
		meant := facts.Rollout.Status.Attempt.ID
		if annotation == v1alpha1.RetryAnnotation {
			meant = retried
		}
		id, argument, _ := strings.Cut(facts.Rollout.Annotations[annotation], "/")
		return argument, id != "" && id == meant
	}

	var w wishes
	_, w.pause = given(v1alpha1.PauseAnnotation)
	_, w.resume = given(v1alpha1.ResumeAnnotation)
	_, w.abort = given(v1alpha1.AbortAnnotation)
	_, w.retry = given(v1alpha1.RetryAnnotation)
	w.retry = w.retry && !facts.barsRetry()
	if names, ok := given(v1alpha1.SkipAnnotation); ok {
		w.skip = strings.Split(names, ",")
	}
	if number, ok := given(v1alpha1.UndoAnnotation); ok {
		w.undo = true
		w.undoTo = facts.revisionNumbered(numberOrZero(number))
	}
	if count, ok := given(v1alpha1.ConfirmRemovalAnnotation); ok {
		w.removalCount = int(numberOrZero(count))
		w.confirmedByAnnotation = true
	}
	if w.resume {
		w.spent = append(w.spent, v1alpha1.ResumeAnnotation)
	}
	if w.pause {
		w.spent = append(w.spent, v1alpha1.PauseAnnotation)
	}
	return w
}

func numberOrZero(text string) int64 {
	number, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return 0
	}
	return number
}

// revisionNumbered returns the name of a stored revision, or "".
func (f Facts) revisionNumbered(number int64) string {
	for name, revision := range f.Revisions {
		if revision.Number == number {
			return name
		}
	}
	return ""
}

// skips reports whether a cluster has been skipped, or is about to be.
func (w wishes) skips(stored v1alpha1.AttemptActions, cluster string) bool {
	return isSkipped(stored, cluster) || slices.Contains(w.skip, cluster)
}

func isSkipped(actions v1alpha1.AttemptActions, cluster string) bool {
	_, found := slices.BinarySearch(actions.SkippedClusters, cluster)
	return found
}

// suggestion returns an action as the status offers it.
func suggestion(action v1alpha1.Action, attemptID, argument string) *v1alpha1.OperatorAction {
	return &v1alpha1.OperatorAction{Name: string(action), AttemptID: attemptID, Argument: argument}
}
