// Package findings words what the analyses found: what costs time or bytes, the
// evidence, and what to try.
package findings

import (
	"cmp"
	"slices"

	"github.com/pulsereport/pulsereport/model"
)

// smallestShare of a step is what a finding must cost to be worth a reader's time.
const smallestShare = 0.01

// A Finding is one thing worth acting on.
type Finding struct {
	// Kind is stable, for scripts.
	Kind     string
	Revision string
	// NS and Bytes are what it costs a step. Either may be missing.
	NS, Bytes float64
	// Evidence and Advice are whole sentences. The first of Evidence stands alone on the first screen.
	Evidence, Advice string
	// Cause is the kind of the diagnosis's cause that tells the same, if any. Reports then show that instead.
	Cause string
	// View is the ID of the chart that showed it in the first release's report.
	//
	// Deprecated: The report chooses a chart by Kind.
	View string
}

// Text is the finding in full.
func (f *Finding) Text() string { return f.Evidence + " " + f.Advice }

// explainedBy lists, for a finding that only describes a pattern, the kinds that also name its likely cause.
var explainedBy = map[string][]string{"outlier-steps": {"signal-spikes", "signal-periodic"}, "drift": {"signal-trend", "signal-level-shift"}}

// Rank orders findings by their time a step, and those without one by bytes.
// It leaves out those that another finding of their revision explains.
func Rank(groups ...[]Finding) []Finding {
	all := slices.Concat(groups...)
	found := map[[2]string]bool{}
	for _, f := range all {
		found[[2]string{f.Revision, f.Kind}] = true
	}
	all = slices.DeleteFunc(all, func(f Finding) bool {
		return slices.ContainsFunc(explainedBy[f.Kind], func(kind string) bool { return found[[2]string{f.Revision, kind}] })
	})
	slices.SortStableFunc(all, func(a, b Finding) int { return cmp.Or(cmp.Compare(b.NS, a.NS), cmp.Compare(b.Bytes, a.Bytes)) })
	return all
}

// matters reports whether a cost is at least the smallest share of a step.
func matters(ns, step float64) bool {
	return model.Measured(step) && ns > 0 && ns >= smallestShare*step
}
