// Package view words and tabulates results once, so that the page, the workbook,
// the Markdown and the terminal say the same thing.
package view

import (
	"slices"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/model/compare"
	"github.com/pulsereport/pulsereport/model/diagnosis"
	"github.com/pulsereport/pulsereport/model/findings"
	"github.com/pulsereport/pulsereport/model/memory"
	"github.com/pulsereport/pulsereport/model/profile"
	"github.com/pulsereport/pulsereport/model/vertical"
)

// Results are the analyses of one build.
type Results struct {
	// Revisions are in the order of the history. There is at least one.
	Revisions []*profile.Revision
	Baseline  *profile.Revision
	// Comparisons set each other revision against the baseline, in order.
	Comparisons []*compare.Comparison
	// History is nil for fewer than three revisions.
	History  *compare.History
	Gates    []compare.Gate
	Memory   *memory.Analysis
	Vertical *vertical.Analysis
	// Diagnoses may be nil.
	Diagnoses *diagnosis.Analysis
	// Findings are ranked by what they cost a step.
	Findings []findings.Finding
	Warnings []model.Warning
	// SheetRows is the most rows of data on a sheet of the workbook.
	SheetRows int
}

// A Report is results ready for showing. It is safe for use by several outputs at once.
type Report struct {
	Results
	// Shown are the revisions that views set side by side: all, or the baseline and the latest.
	Shown []*profile.Revision
	// StoredHistory is for summary.json, which has change points for the variants of a built-in workload too.
	StoredHistory *compare.History

	statistics map[*profile.Revision]func() (byGraph, byFamily []profile.Statistic)
}

// mostShown is as many revisions as stay readable side by side, and have a colour each.
const mostShown = 6

// NewReport prepares results for showing.
func NewReport(results Results) *Report {
	r := &Report{Results: results, Shown: slices.Clone(results.Revisions), statistics: describeOnce(results.Revisions)}
	if r.StoredHistory = r.History; r.History != nil && areVariants(r.Revisions) {
		if r.History = nil; fromKernelFile(r.Baseline) {
			r.StoredHistory = nil
		}
	}
	for at := 0; len(r.Shown) > mostShown; {
		if r.Shown[at] == r.Baseline {
			at++
		}
		r.Shown = slices.Delete(r.Shown, at, at+1)
	}
	return r
}

// Latest is the comparison that the headline and the gates are about, and nil for a single revision.
func (r *Report) Latest() *compare.Comparison {
	if len(r.Comparisons) == 0 {
		return nil
	}
	return r.Comparisons[len(r.Comparisons)-1]
}

// HasProfile reports whether any revision has timings; a report of other logs alone has none.
func (r *Report) HasProfile() bool {
	return slices.ContainsFunc(r.Revisions, func(revision *profile.Revision) bool {
		t := &revision.Totals
		return model.Measured(model.Add(model.Add(t[profile.Total], t[profile.Kernel]), model.Add(t[profile.Copy], t[profile.Compile])))
	})
}

// Scope is which executions a view covers.
type Scope string

// The scopes.
const (
	// Steady is the median steady step.
	Steady Scope = "steady"
	// All is the mean of every step.
	All Scope = "all"
)

// Of picks the figures of a step in this scope.
func (s Scope) Of(summary *profile.Summary) *profile.Figures {
	if s == All {
		return &summary.All
	}
	return &summary.Steady
}

// Fold is whether a view folds the graphs of a family into one row.
type Fold string

// The ways to show families.
const (
	Folded Fold = "folded"
	Open   Fold = "open"
)

// Of picks a revision's graphs or families.
func (f Fold) Of(revision *profile.Revision) []*profile.Graph {
	if f == Folded {
		return revision.Families
	}
	return revision.Graphs
}

// Changes picks a comparison's tasks, folded or not.
func (f Fold) Changes(c *compare.Comparison) []*compare.TaskChange {
	if f == Folded {
		return c.Families
	}
	return c.Tasks
}
