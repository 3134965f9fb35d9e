package xlsx

import (
	"slices"

	"github.com/xuri/excelize/v2"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/model/compare"
	"github.com/pulsereport/pulsereport/render/internal/view"
)

func comparisonSheet(r *view.Report) *sheet {
	notes := []string{"Times are those of " + r.OneStep() + "; a task's is its kernel time. " +
		"Base and New are medians of the runs; the interval comes from all pairs of runs."}
	if len(r.Comparisons) == 0 {
		notes = []string{"There is one revision, so nothing to compare. Give -in a second time."}
	}
	return &sheet{name: "Comparison", table: r.AllChanges(), time: microseconds, frozen: 4, notes: notes}
}

func findingsSheet(r *view.Report) *sheet {
	t := &view.Table{Columns: []view.Column{
		view.RevisionName(), view.Name("Kind"), view.Time("Cost a step"), view.Number("Size a step", model.Bytes), view.Name("Evidence"), view.Name("What to try"),
	}}
	for _, f := range r.Findings {
		t.Add(f.Revision, f.Kind, f.NS, f.Bytes, f.Evidence, f.Advice)
	}
	return &sheet{name: "Findings", table: t, shaded: []string{"Cost a step"}, notes: []string{"Nothing under 1% of a step is listed. Findings can overlap, so their costs do not add up."}}
}

// optionalSheets are those of gates, groups and history, where there are any.
func optionalSheets(r *view.Report) (sheets []*sheet) {
	if len(r.Gates) > 0 {
		sheets = append(sheets, &sheet{name: "Gates", table: r.GatesTable()})
	}
	if len(r.Baseline.Groups) > 0 {
		sheets = append(sheets, &sheet{name: "Groups", table: r.Groups(), time: microseconds})
	}
	if r.History != nil {
		sheets = append(sheets, historySheet(r), &sheet{name: "Change points", table: r.ChangePoints(view.Open), notes: []string{
			"Where a lasting change of at least the threshold began. Each row is in the unit that it names.",
		}})
	}
	return sheets
}

// historySheet has a row for each revision, and a column for each metric and folded task.
func historySheet(r *view.Report) *sheet {
	const mostColumns = 1000
	trends := slices.Concat(r.History.Measures(), r.History.Families)
	trends = trends[:min(len(trends), mostColumns)]
	t := &view.Table{Columns: []view.Column{view.RevisionName()}}
	s := &sheet{name: "History", table: t, frozen: 1, notes: []string{
		"In " + r.OneStep() + ". A task's column is its kernel time; the sheet Tasks has each graph's.",
	}}
	for _, trend := range trends {
		t.Columns, s.shaded = append(t.Columns, view.Number(view.TrendLabel(trend), trend.Measure.Unit)),
			append(s.shaded, view.TrendLabel(trend))
	}
	for i, revision := range r.Revisions {
		row := []any{revision.Label}
		for _, trend := range trends {
			row = append(row, trend.Values[i])
		}
		t.Add(row...)
	}
	s.chart = func(at cells) *excelize.Chart {
		chart := newChart(excelize.Line, "A step, by revision (ms)", 380)
		for i, trend := range r.History.Metrics {
			if judged := slices.Index(compare.Judged(), trend.Quantity); judged >= 0 {
				colour := phaseColours[[]string{"host", "kernel", "copy-in"}[judged]]
				chart.Series = append(chart.Series, lineSeries(at.header(i+1), at.span(0, 0, len(t.Rows)), at.span(i+1, 0, len(t.Rows)), colour))
			}
		}
		return chart
	}
	return s
}
