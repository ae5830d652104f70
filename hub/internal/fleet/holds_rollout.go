package fleet

import "github.com/fleetwave/fleetwave/apis/v1alpha1"

// doubt stops all but a rollback, which goes by the works and so needs neither the decisions nor a valid spec.
func doubt(kind v1alpha1.HoldKind, reason, cause string) holds {
	return holds{{Hold: v1alpha1.Hold{Kind: kind, Cause: cause}, stops: turns | installs | removals, reason: reason}}
}

func invalidSpec(s situation) holds {
	if s.attempt.invalidSpec == "" {
		return nil
	}
	return doubt(v1alpha1.HoldInvalidSpec, v1alpha1.ReasonInvalidSpec, s.attempt.invalidSpec)
}

func invalidPlacement(s situation) holds {
	for _, stage := range s.attempt.stages {
		if stage.Invalid != "" {
			return doubt(v1alpha1.HoldInvalidPlacement, v1alpha1.ReasonInvalidPlacement, stage.Invalid)
		}
	}
	// A group that seems to be missing says nothing while the decisions cannot be trusted.
	if s.waves.invalid == "" || invalidSpec(s) != nil || membershipUncertain(s) != nil {
		return nil
	}
	return doubt(v1alpha1.HoldInvalidPlacement, v1alpha1.ReasonInvalidPlacement, s.waves.invalid)
}

func membershipUncertain(s situation) holds {
	for _, stage := range s.attempt.stages {
		if stage.Uncertain != "" {
			return doubt(v1alpha1.HoldMembershipUncertain, v1alpha1.ReasonMembershipUncertain, stage.Uncertain)
		}
	}
	return nil
}

func paused(s situation) holds {
	h := hold{Hold: v1alpha1.Hold{Kind: v1alpha1.HoldPaused}, stops: everyStep, reason: v1alpha1.ReasonPaused}
	switch {
	case s.facts.Rollout.Spec.Paused:
		h.Cause = "spec.paused is true"
	case s.attempt.paused:
		h.Cause = "an operator has paused this attempt"
		h.Lift = s.attempt.suggest(v1alpha1.ActionResume, "")
	default:
		return nil
	}
	return holds{h}
}
