package workload

// Verb names a method of Control.
type Verb string

// The verbs.
const (
	VerbNone     Verb = ""
	VerbCreate   Verb = "Create"
	VerbDiscard  Verb = "Discard"
	VerbHold     Verb = "Hold"
	VerbMove     Verb = "Move"
	VerbScale    Verb = "Scale"
	VerbApply    Verb = "Apply"
	VerbHandBack Verb = "HandBack"
	VerbRecreate Verb = "Recreate"
)

// Action is a call to make on a Control, with its arguments.
type Action struct {
	Verb    Verb
	Size    int32
	Move    Move
	OneStep bool
}
