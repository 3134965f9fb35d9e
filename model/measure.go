package model

import "slices"

// A Measure is a named quantity that comparisons, budgets, history and tables follow.
//
// A reader adds one with [Run.Declare], and gives values or aggregates of the metric that it gets.
type Measure struct {
	// Name is the stable key in summary.json, metrics.csv and budgets.
	Name, Title string
	Unit        Unit
	Better      Direction
	Combine     Combination
}

// Info gives the measure as a metric of records.
func (m Measure) Info() MetricInfo { return MetricInfo{Name: m.Name, Title: m.Title, Unit: m.Unit} }

// Direction says which way a measure improves.
type Direction uint8

// The directions.
const (
	LowerIsBetter Direction = iota
	HigherIsBetter
	// NoDirection is for a figure whose meaning is not known. It is shown, and never judged.
	NoDirection
)

// String gives the word that summary.json uses.
func (d Direction) String() string { return [...]string{"lower", "higher", "unknown"}[d] }

// A Combination is the rule by which several readings of a measure give one value, over launches, tasks or graphs.
type Combination uint8

// The rules.
const (
	// Summed suits times, bytes and counts. Such a measure is zero in a step that has no reading of it.
	Summed Combination = iota
	// Averaged suits rates and shares.
	Averaged
	// Highest suits peaks.
	Highest
)

// String gives the word that summary.json uses.
func (c Combination) String() string { return [...]string{"sum", "mean", "max"}[c] }

// Declare gives the metric under which the run's records hold a measure, and lists the measure if it is new.
func (r *Run) Declare(measure Measure) Metric {
	if !slices.Contains(r.Measures, measure) {
		r.Measures = append(r.Measures, measure)
	}
	at := slices.IndexFunc(r.Extra, func(info MetricInfo) bool {
		return info.Name == measure.Name && info.Unit == measure.Unit
	})
	if at < 0 {
		at, r.Extra = len(r.Extra), append(r.Extra, measure.Info())
	}
	return FirstExtraMetric + Metric(at)
}
