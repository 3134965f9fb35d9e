package store

// A Diagnosis says what bounds a revision's step, and why the step is longer than it need be.
type Diagnosis struct {
	// Bound is "kernels", "copies", "launches", "host" or "communication".
	Bound  string  `json:"bound"`
	Text   string  `json:"text"`
	Caveat *string `json:"caveat"`
	// Causes have the largest gain first, and no moment counts for two.
	Causes []Cause `json:"causes"`
	// Places let a later comparison name its culprit. They are kept only for traces.
	Places []Place `json:"places"`
}

// A Cause is a reason why a step is longer than it need be.
type Cause struct {
	Kind   string  `json:"kind"`
	Where  string  `json:"where"`
	Source *string `json:"source"`
	GainNS Number  `json:"gain_ns"`
	// Text ends in Advice.
	Text   string `json:"text"`
	Advice string `json:"advice"`
}

// A Place is the time that a step spends on one thing at one point of the program.
type Place struct {
	// Outer has the scopes around the first module, and Inner those from it on, each with " › " between them.
	Outer    string `json:"outer,omitempty"`
	Inner    string `json:"inner,omitempty"`
	InCode   bool   `json:"in_code,omitempty"`
	Operator string `json:"operator,omitempty"`
	Type     string `json:"type,omitempty"`
	Activity string `json:"activity"`
	NS       Number `json:"ns"`
	Launches Number `json:"launches,omitempty"`
}

// A Culprit is the narrowest place of the program that holds most of a change.
type Culprit struct {
	Where   string `json:"where"`
	DeltaNS Number `json:"delta_ns"`
	Text    string `json:"text"`
}

// A ScopeChange is the change of the kernel time under an operator, range, module or function.
type ScopeChange struct {
	Kind    string `json:"kind"`
	Name    string `json:"name"`
	Status  string `json:"status"`
	DeltaNS Number `json:"delta_ns"`
	Change
	Split
}

// A Split sees a change of kernel time as launches × time a launch. Its two parts add up to the change.
type Split struct {
	BaseLaunches Number `json:"base_launches"`
	NewLaunches  Number `json:"new_launches"`
	ByLaunchesNS Number `json:"by_launches_ns"`
	ByTimeNS     Number `json:"by_time_ns"`
}

// A Mapping says which tasks of a regrouping became which.
type Mapping struct {
	From []string `json:"from"`
	To   []string `json:"to"`
}
