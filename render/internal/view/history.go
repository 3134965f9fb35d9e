package view

import (
	"cmp"
	"math"
	"slices"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/model/compare"
)

// Trends picks a history's tasks, folded or not.
func (f Fold) Trends(history *compare.History) []*compare.Trend {
	if f == Folded {
		return history.Families
	}
	return history.Tasks
}

// TrendLabel names a metric or a task.
func TrendLabel(trend *compare.Trend) string {
	if trend.Benchmark != nil {
		return trend.Benchmark.Label()
	}
	if trend.Graph == "" {
		return trend.Measure.Title
	}
	return model.TaskLabel(trend.Graph, trend.Task, trend.Operator)
}

// PointNote is what limits trust in a change point, if anything does.
func PointNote(point compare.ChangePoint) string {
	if point.Unconfirmed {
		return "unconfirmed"
	}
	return ""
}

// ChangePoints names the revisions where lasting changes began: the latest first,
// and for each the metrics, then the tasks by the size of their change.
func (r *Report) ChangePoints(fold Fold) *Table {
	t := &Table{Columns: []Column{
		RevisionName(), Name("What changed"), {Title: "Unit", Unit: UnitName}, Number("Before", RowUnit), Number("After", RowUnit), {Title: "Change", Unit: model.Change, Signed: true},
		Name("Note"),
	}}
	if r.History == nil {
		return t
	}
	type entry struct {
		*compare.Trend
		compare.ChangePoint
		size float64
	}
	var entries []entry
	for _, trend := range slices.Concat(r.History.Measures(), fold.Trends(r.History), r.BenchmarkTrends()) {
		for _, point := range trend.ChangePoints {
			e := entry{trend, point, math.Abs(point.After - point.Before)}
			if trend.Graph == "" {
				e.size = math.Inf(1)
			}
			entries = append(entries, e)
		}
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Or(b.Revision-a.Revision, cmp.Compare(b.size, a.size)) })
	for _, e := range entries {
		var change any = e.After/e.Before - 1
		if e.Before == 0 {
			change = ChangeText(e.Before, e.After)
		}
		t.Add(r.Revisions[e.Revision].Label, TrendLabel(e.Trend), string(e.Measure.Unit), e.Before, e.After, change,
			PointNote(e.ChangePoint))
	}
	return t.WithoutEmpty()
}
