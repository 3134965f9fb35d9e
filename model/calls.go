package model

// A CallTree holds the whole stacks of a sampling profiler, merged from their outermost frames.
// Its roots are threads, and a call comes after its parent.
type CallTree []Call

// A Call is a method at one place in a [CallTree].
type Call struct {
	Name string
	// Parent is [None] for a thread.
	Parent int32
	// Samples counts the stacks that end here.
	Samples int
}
