package store

// Counted is what hardware counters say of a task. All of it is null without them.
type Counted struct {
	// Limit is "memory", "compute", "shared-memory", "too-few-blocks" or "latency".
	Limit *string `json:"limit"`
	// Counters are those of one launch.
	Counters map[string]Number `json:"counters"`
	Headroom *Headroom         `json:"headroom,omitempty"`
}

// Headroom says how much faster a kernel could be, and how.
type Headroom struct {
	// PeakShare is how near its busiest unit comes to its peak, and GainNS what reaching that would save a step.
	PeakShare Number   `json:"peak_share"`
	GainNS    Number   `json:"gain_ns"`
	Advice    []Advice `json:"advice"`
}

// Advice is what one of the profiler's rules says. Speedup is the share of the kernel's time that it expects to save.
type Advice struct {
	Rule    *string `json:"rule"`
	Speedup Number  `json:"speedup"`
	Text    string  `json:"text"`
}

// A CounterChange is a task whose time a launch changed by Ratio, with the counters that explain it.
type CounterChange struct {
	Graph    string          `json:"graph"`
	Name     string          `json:"name"`
	Ratio    Number          `json:"ratio"`
	Text     string          `json:"text"`
	Counters []CounterReason `json:"counters"`
}

// A CounterReason is one counter of one launch on both sides.
type CounterReason struct {
	Name  string `json:"name"`
	Base  Number `json:"base"`
	New   Number `json:"new"`
	Ratio Number `json:"ratio"`
}
