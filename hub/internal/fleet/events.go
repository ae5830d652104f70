package fleet

import (
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/wording"
	"github.com/fleetwave/fleetwave/pkg/condition"
)

// Event is something that has happened to a rollout. A cluster that merely starts or succeeds is none, since that would
// double the hub's writes.
type Event struct {
	Kind EventKind
	// Reason is the rollout's new one, for StateChanged.
	Reason string
	// Subject is the stage for WaveOpened, the RolloutRequest for an answer, and the RolloutExemption for GlassBroken.
	Subject string
	Warning bool
	Message string
}

// EventKind says what has happened.
type EventKind string

// The kinds of Event.
const (
	AttemptStarted EventKind = "AttemptStarted"
	Expedited      EventKind = "Expedited"
	GlassBroken    EventKind = "GlassBroken"
	WaveOpened     EventKind = "WaveOpened"
	RequestApplied EventKind = "RequestApplied"
	RequestRefused EventKind = "RequestRefused"
	StateChanged   EventKind = "StateChanged"
)

// Events returns those to record once the attempt's status is stored.
func (s Start) Events(status v1alpha1.FleetRolloutStatus) []Event {
	return append(answerEvents(s.request, status), Event{Kind: AttemptStarted, Message: wording.Starting(status).Full})
}

// answerEvents tells of the request that a status has just answered, if that is not nil.
func answerEvents(request *v1alpha1.RolloutRequest, status v1alpha1.FleetRolloutStatus) []Event {
	if request == nil {
		return nil
	}
	answer := logged(status.Requests, request)
	event := Event{Kind: RequestApplied, Subject: answer.Name, Message: wording.Answer(*answer)}
	if answer.Result == v1alpha1.RequestRefused {
		event.Kind = RequestRefused
	}
	return []Event{event}
}

func eventsOf(s situation, status v1alpha1.FleetRolloutStatus) []Event {
	stored := s.facts.Rollout
	events := answerEvents(s.attempt.wishes.request, status)
	if s.attempt.expedited() && stored.Status.Actions.ExpeditedBy == "" {
		events = append(events, Event{Kind: Expedited, Message: wording.Expedited(status)})
	}
	if s.attempt.newGlass {
		exemption := status.Actions.BrokenGlass.Exemption
		events = append(events, Event{Kind: GlassBroken, Subject: exemption, Warning: true, Message: wording.GlassBroken(status)})
	}
	for _, stage := range status.Stages {
		opened := stage.Wave != "" && stage.Wave != s.facts.storedStage(stage.Name).Wave
		if opened && !stored.Spec.Paused {
			events = append(events, Event{Kind: WaveOpened, Subject: stage.Name, Message: wording.WaveOpened(status.Revision, stage)})
		}
	}
	return append(events, stateEvents(stored.Status, status)...)
}

// stateEvents tells of a new reason, unless that is only progress.
func stateEvents(stored, status v1alpha1.FleetRolloutStatus) []Event {
	current := condition.Current(status.Conditions)
	if current.Reason == v1alpha1.ReasonProgressing || current.Reason == condition.Current(stored.Conditions).Reason {
		return nil
	}
	warning := current.Type == v1alpha1.ConditionStalled || current.Reason == v1alpha1.ReasonBlocked
	return []Event{{Kind: StateChanged, Reason: current.Reason, Warning: warning, Message: current.Message}}
}
