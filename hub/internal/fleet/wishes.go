package fleet

import (
	"slices"
	"strconv"
	"strings"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// wishes are what operators ask of the current attempt.
type wishes struct {
	pause, resume, abort, retry, undo bool
	// undoTo is the name of the stored revision that the undo asks for, or "" if there is none.
	undoTo string
	skip   []string
	// removalCount is the number of clusters whose removal is confirmed, or 0.
	removalCount int
}

func wishesOf(facts Facts) wishes {
	meant := facts.Rollout.Status.Attempt.ID
	if facts.restored() {
		// A retry that came back with the backup must not count.
		meant = facts.furthest().ID
	}
	given := func(annotation string) (argument string, ok bool) {
		id, argument, _ := strings.Cut(facts.Rollout.Annotations[annotation], "/")
		return argument, id != "" && id == meant
	}

	var w wishes
	_, w.pause = given(v1alpha1.PauseAnnotation)
	_, w.resume = given(v1alpha1.ResumeAnnotation)
	_, w.abort = given(v1alpha1.AbortAnnotation)
	_, w.retry = given(v1alpha1.RetryAnnotation)
	if names, ok := given(v1alpha1.SkipAnnotation); ok {
		w.skip = strings.Split(names, ",")
	}
	if number, ok := given(v1alpha1.UndoAnnotation); ok {
		w.undo = true
		w.undoTo = facts.revisionNumbered(numberOrZero(number))
	}
	if count, ok := given(v1alpha1.ConfirmRemovalAnnotation); ok {
		w.removalCount = int(numberOrZero(count))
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

// spent lists the annotations that go once they have had their effect, so that they can be given again.
func (w wishes) spent() []string {
	var annotations []string
	if w.resume {
		annotations = append(annotations, v1alpha1.ResumeAnnotation)
	}
	if w.pause {
		annotations = append(annotations, v1alpha1.PauseAnnotation)
	}
	return annotations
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
