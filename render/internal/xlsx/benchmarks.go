package xlsx

import (
	"slices"

	"github.com/xuri/excelize/v2"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/render/internal/view"
)

const unitsOfRows = "Each row is in the unit that it names; times are in nanoseconds."

// benchmarkSheets are those of a report that has benchmarks.
func benchmarkSheets(r *view.Report) (sheets []*sheet) {
	if !r.HasBenchmarks() {
		return nil
	}
	if r.Latest() != nil {
		sheets = append(sheets, benchmarkChangesSheet(r))
	}
	sheets = append(sheets, &sheet{
		name: "Benchmarks", table: withAllDigits(view.BenchmarkValues(r.Revisions, view.EveryMeasure)),
		notes: []string{view.BenchmarkValueNote + " " + unitsOfRows},
	})
	if apart := r.UncomparedBenchmarks(); len(apart.Rows) > 0 {
		sheets = append(sheets, &sheet{name: "Not compared", table: apart, notes: []string{"They stay out of the tests and of the geometric mean."}})
	}
	if trends := r.BenchmarkTrends(); len(trends) > 0 {
		t := &view.Table{Columns: []view.Column{view.Name("Benchmark"), view.Name("Measure"), view.Name("Unit")}}
		// A sheet has 16,384 columns.
		first := max(len(r.Revisions)-16_000, 0)
		for _, revision := range r.Revisions[first:] {
			t.Columns = append(t.Columns, view.Number(revision.Label, model.AsLogged))
		}
		for _, trend := range trends {
			row := []any{trend.Benchmark.Label(), trend.Measure.Name, string(trend.Measure.Unit)}
			for _, value := range trend.Values[first:] {
				row = append(row, value)
			}
			t.Add(row...)
		}
		sheets = append(sheets, &sheet{name: "Benchmark history", table: t, frozen: 1, notes: []string{unitsOfRows + " " + emptyIsUnmeasured}})
	}
	return sheets
}

func benchmarkChangesSheet(r *view.Report) *sheet {
	t := view.BenchmarkChanges(nil, view.EveryMeasure)
	if compared := r.ComparedBenchmarks(); compared != nil {
		t = view.BenchmarkChanges(compared.Matched, view.EveryMeasure)
	}
	t.Columns[t.Column("Change")].Formula = "{New}/{Base}-1"
	c := r.Latest()
	return &sheet{name: "Benchmark changes", table: withAllDigits(t), frozen: 1, notes: []string{
		c.New.Label + " against " + c.Base.Label + ". A benchmark's first row is its main figure, which alone decides. " + unitsOfRows,
	}}
}

// withAllDigits suits columns in which 0.002 stands beside 2,000,000.
func withAllDigits(t *view.Table) *view.Table {
	for i, column := range t.Columns {
		switch {
		case column.Unit == view.RowUnit:
			t.Columns[i].Unit = model.AsLogged
		case column.Title == "Spreads":
			t.Columns[i].Unit = view.RowUnit
		}
	}
	return t
}

// benchmarkSummarySheet is the first sheet of a report that has nothing else.
func benchmarkSummarySheet(r *view.Report) *sheet {
	block := r.LeadingBenchmarks()
	s := &sheet{name: "Summary", table: withAllDigits(block.Table), notes: []string{r.Headline()}}
	s.table.Omitted = 0
	if c := r.Latest(); c != nil {
		s.notes = append(s.notes, c.Explanation())
		s.chart = func(at cells) *excelize.Chart {
			chart := barChart(at, excelize.Bar, "Change of the main figure", 0, []int{s.table.Column("Change")}, revisionColours)
			chart.Legend.Position, chart.YAxis.NumFmt = "none", excelize.ChartNumFmt{CustomNumFmt: "+0%;-0%;0%"}
			return chart
		}
	}
	s.notes = append(s.notes, block.Title+". "+unitsOfRows)
	return s
}

// sheetsOfBenchmarksAlone leaves out those about steps and kernels.
func sheetsOfBenchmarksAlone(r *view.Report) []*sheet {
	optional := slices.DeleteFunc(optionalSheets(r), func(s *sheet) bool { return s.name == "History" })
	return slices.Concat([]*sheet{benchmarkSummarySheet(r)}, benchmarkSheets(r), optional, verticalSheets(r),
		[]*sheet{{name: "Inputs", table: r.Inputs()}, warningsSheet(r)})
}
