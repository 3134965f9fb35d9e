package compare

// A Culprit is the narrowest place of the program that holds most of a change.
type Culprit struct {
	// Where is a path of the user's own scopes, outermost first. Without modules or functions it ends in operators.
	Where string
	// DeltaNS is the change of a step's time there.
	DeltaNS float64
	// Text says all this in a sentence, with what changed there.
	Text string
}
