package store

// A Benchmark is one measure of one benchmark. A benchmark's rows follow each other, its main figure first.
type Benchmark struct {
	Name    string `json:"name"`
	Measure string `json:"measure"`
	Unit    string `json:"unit"`
	// Better is "lower" or "higher", and null for a unit that is not known.
	Better *string `json:"better"`
	// Value is the median of RunValues.
	Value     Number   `json:"value"`
	RunValues []Number `json:"run_values"`
	// RunDeviations and RunRepeats say how the repeats inside each run varied.
	RunDeviations []Number   `json:"run_deviations"`
	RunRepeats    [][]Number `json:"run_repeats"`
	// Identity stands in the row of the main figure alone.
	Identity *BenchmarkID `json:"identity,omitempty"`
}

// A BenchmarkID is what a benchmark's name is made from, which depends on the others that it must be told from.
type BenchmarkID struct {
	Harness    string      `json:"harness"`
	Package    string      `json:"package"`
	Name       string      `json:"name"`
	Family     string      `json:"family"`
	Parameters []Parameter `json:"parameters"`
}

// A Parameter has the role "argument", "qualifier" or "setting".
type Parameter struct {
	Name  string `json:"name"`
	Value string `json:"value"`
	Role  string `json:"role"`
}

// An UncomparedBenchmark has no figures, or none on one side of a comparison.
type UncomparedBenchmark struct {
	Name string `json:"name"`
	// Status is "failed" or "skipped", and in a comparison also "added" or "removed".
	Status string  `json:"status"`
	Reason *string `json:"reason"`
	// Identity is given in a revision.
	Identity *BenchmarkID `json:"identity,omitempty"`
}

// A BenchmarkChange is the change of one measure of a benchmark that both sides have.
type BenchmarkChange struct {
	Name string `json:"name"`
	// BaseName is present where the base had another name.
	BaseName string `json:"base_name,omitempty"`
	Measure  string `json:"measure"`
	Change
	Threshold Number `json:"threshold"`
	// Spreads is the size of a main figure's change in standard deviations.
	Spreads Number `json:"spreads"`
}

// RevisionBenchmarks are the fields of a revision that harnesses fill. They are null without benchmarks.
type RevisionBenchmarks struct {
	Benchmarks           []Benchmark           `json:"benchmarks"`
	UnmeasuredBenchmarks []UncomparedBenchmark `json:"unmeasured_benchmarks,omitempty"`
}

// ComparedBenchmarks are those of a comparison.
type ComparedBenchmarks struct {
	Benchmarks           []BenchmarkChange     `json:"benchmarks"`
	UncomparedBenchmarks []UncomparedBenchmark `json:"uncompared_benchmarks,omitempty"`
	// BenchmarkSlowdown is the geometric mean of the main figures' ratios, each turned so that above 1 is worse.
	BenchmarkSlowdown *Number `json:"benchmark_slowdown,omitempty"`
	TrustedRepeats    bool    `json:"trusted_repeats,omitempty"`
}

// The kinds of row in metrics.csv that hold benchmarks: the main figure with the identity, and the other measures.
const (
	BenchmarkKind = "benchmark"
	SecondaryKind = "secondary"
)
