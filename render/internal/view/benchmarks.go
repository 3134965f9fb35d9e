package view

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/model/compare"
	"github.com/pulsereport/pulsereport/model/compare/history"
	"github.com/pulsereport/pulsereport/model/profile"
	"github.com/pulsereport/pulsereport/render/internal/col"
)

// Notes that every output gives with the benchmarks.
const (
	BenchmarkValueNote = "Each value is the median of the runs, as the benchmark harness measured them."
	SpreadsNote        = "The changes are ranked by their size in standard deviations, which does not test whether they are real."
)

// HasBenchmarks reports whether any revision has results of a harness.
func (r *Report) HasBenchmarks() bool {
	return slices.ContainsFunc(r.Revisions, func(revision *profile.Revision) bool { return len(revision.Benchmarks) > 0 })
}

// OnlyBenchmarks reports whether there are benchmarks, and no steps or kernels to show.
func (r *Report) OnlyBenchmarks() bool { return r.HasBenchmarks() && !r.HasProfile() }

// ComparedBenchmarks is that part of the latest comparison, or nil.
func (r *Report) ComparedBenchmarks() *compare.Benchmarks {
	if c := r.Latest(); c != nil {
		return c.Benchmarks
	}
	return nil
}

func benchmarksHeadline(revision *profile.Revision) string {
	measured := slices.DeleteFunc(slices.Clone(revision.Benchmarks), func(b *profile.Benchmark) bool {
		return len(b.Results) == 0
	})
	if len(revision.Benchmarks) == 1 && len(measured) == 1 {
		main := measured[0].Results[0]
		return fmt.Sprintf("%s: %s for %s", revision.Label, main.Unit.Format(main.Steady), measured[0].Label())
	}
	headline := revision.Label + ": " + model.Counted(len(measured), "benchmark")
	units, values := model.GroupBy(measured, func(b *profile.Benchmark) (model.Unit, bool) { return b.Results[0].Unit, true })
	if len(units) != 1 {
		return headline + " measured with " + harnessesOf(revision)
	}
	low, high := math.Inf(1), math.Inf(-1)
	for _, b := range values[units[0]] {
		low, high = min(low, b.Results[0].Steady), max(high, b.Results[0].Steady)
	}
	return fmt.Sprintf("%s, from %s to %s", headline, units[0].Format(low), units[0].Format(high))
}

func benchmarkChangeHeadline(c *compare.Comparison) string {
	b, base, changed := c.Benchmarks, ShortHashes(c.Base.Label), ShortHashes(c.New.Label)
	if len(b.Matched) == 0 {
		return fmt.Sprintf("%s and %s have no benchmark that both measured", changed, base)
	}
	all := model.Counted(len(b.Matched), "benchmark")
	worse, better := b.Count(compare.Regression), b.Count(compare.Improvement)
	switch main := b.Matched[0].Measures[0]; {
	case len(b.Matched) == 1 && main.Verdict != compare.Unchanged && main.Effect() != "" && main.Base > 0:
		verb := map[compare.Verdict]string{compare.NotTested: "seems", compare.Inconclusive: "may be"}[main.Verdict]
		return fmt.Sprintf("%s %s %s %s than %s in %s", changed, cmp.Or(verb, "is"), model.Share.Format(math.Abs(main.Estimate()-1)),
			main.Effect(), base, b.Matched[0].Label())
	case worse > 0 && better > 0:
		return fmt.Sprintf("%s is worse than %s in %d of %s, and better in %d", changed, base, worse, all, better)
	case worse > 0:
		return fmt.Sprintf("%s is worse than %s in %d of %s", changed, base, worse, all)
	case better > 0:
		return fmt.Sprintf("%s is better than %s in %d of %s", changed, base, better, all)
	case b.Verdict == compare.Unchanged:
		return fmt.Sprintf("%s is as good as %s in %s", changed, base, all)
	case leadsWithMean(b):
		return fmt.Sprintf("%s seems %s than %s, on average over %s", changed, slowdown(b), base, all)
	}
	return fmt.Sprintf("%s shows no clear difference from %s in %s", changed, base, all)
}

// leadsWithMean reports whether the geometric mean is all that a headline can say.
func leadsWithMean(b *compare.Benchmarks) bool {
	return b.Verdict == compare.NotTested && slowdown(b) != "" && b.Count(compare.Regression)+b.Count(compare.Improvement) == 0
}

// benchmarkMean is a sentence on the geometric mean, unless the headline has that or there is none.
func benchmarkMean(c *compare.Comparison) string {
	b := c.Benchmarks
	if b == nil || len(b.Matched) < 2 || slowdown(b) == "" || b.Decides && leadsWithMean(b) {
		return ""
	}
	return fmt.Sprintf(" %s is %s in the geometric mean of all benchmarks.", ShortHashes(c.New.Label), slowdown(b))
}

// slowdown words the geometric mean of the changes, in terms that fit times and rates alike. It is empty for none.
func slowdown(b *compare.Benchmarks) string {
	switch {
	case !model.Measured(b.Slowdown) || model.Share.Format(b.Slowdown-1) == model.Share.Format(0):
		return ""
	case b.Slowdown > 1:
		return speedFactor(b.Slowdown) + " slower"
	}
	return speedFactor(1/b.Slowdown) + " faster"
}

// speedFactor words one above 1, which is the same whether it is one of times or of rates.
func speedFactor(ratio float64) string {
	if ratio < 1.5 {
		return model.Share.Format(ratio - 1)
	}
	return model.Ratio.Format(ratio)
}

func harnessesOf(revision *profile.Revision) string {
	harnesses, _ := model.GroupBy(revision.Benchmarks, func(b *profile.Benchmark) (string, bool) {
		return b.ID.Harness, b.ID.Harness != ""
	})
	return cmp.Or(strings.Join(harnesses, ", "), "no known harness")
}

// benchmarkFacts says what the benchmarks of some revisions rest on.
func benchmarkFacts(revisions []*profile.Revision) *Table {
	t := &Table{Columns: []Column{RevisionName(), Name("Harness"), Name("Device").As(col.Device), Number("Benchmarks", model.Count),
		Name("Runs of each")}}
	for _, revision := range revisions {
		measured, runs := BenchmarkRuns(revision)
		t.Add(revision.Label, harnessesOf(revision), strings.Join(revision.Devices, ", "), measured, runs)
	}
	return t.WithoutEmpty()
}

// BenchmarkRuns counts the benchmarks that have figures, and words how many runs each has.
func BenchmarkRuns(revision *profile.Revision) (measured int, runs string) {
	fewest, most := math.MaxInt, 0
	for _, b := range revision.Benchmarks {
		if len(b.Results) > 0 {
			count := len(b.Results[0].RunValues)
			measured, fewest, most = measured+1, min(fewest, count), max(most, count)
		}
	}
	if runs = strconv.Itoa(most); fewest < most {
		runs = strconv.Itoa(fewest) + " to " + runs
	}
	return measured, runs
}

// A Choice says which measures of each benchmark a table has.
type Choice int

// The choices.
const (
	MainFigures Choice = iota
	OtherMeasures
	EveryMeasure
)

func (c Choice) has(measure int) bool {
	return c == EveryMeasure || (measure == 0) == (c == MainFigures)
}

func betterText(better model.Direction) string {
	if better == model.NoDirection {
		return "not known"
	}
	return better.String()
}

// BenchmarkValues has the measured benchmarks of some revisions, in the order in which they ran.
func BenchmarkValues(revisions []*profile.Revision, choice Choice) *Table {
	t := &Table{Columns: []Column{
		RevisionName(), Name("Benchmark").As(col.Benchmark), Category("Measure"), {Title: "Unit", Unit: UnitName}, Number("Value", RowUnit).As(col.Value),
		Number("Standard deviation", model.Share), Number("Runs", model.Count), Name("Better").As(col.Better),
	}}
	for _, revision := range revisions {
		for _, b := range revision.Benchmarks {
			for i, result := range b.Results {
				if choice.has(i) && !b.Hidden {
					t.Add(revision.Label, b.Label(), result.Name, string(result.Unit), result.Steady,
						Known(result.Spread), len(result.RunValues), betterText(result.Better))
				}
			}
		}
	}
	if len(revisions) == 1 {
		t.Without(col.Revision)
	}
	return t
}

// BenchmarkChanges has the compared benchmarks in the order given.
func BenchmarkChanges(changes []*compare.BenchmarkChange, choice Choice) *Table {
	t := &Table{Columns: []Column{
		Name("Benchmark").As(col.Benchmark), Category("Measure"), {Title: "Unit", Unit: UnitName}, Number("Base", RowUnit).As(col.Base),
		Number("New", RowUnit).As(col.New),
		Number("Change", model.Change).As(col.Change), effectColumn(), Name("95% interval").As(col.Interval),
		Number("Standard deviations", model.AsLogged).As(col.Spreads),
		Number("Threshold", model.Share).As(col.Threshold), badge("Verdict").As(col.Verdict), Name("Runs needed").As(col.RunsNeeded), Name("Name in the base").As(col.FormerName),
	}}
	thresholds, tested := map[float64]bool{}, true
	for _, b := range changes {
		for i, m := range b.Measures {
			if !choice.has(i) || b.Hidden() {
				continue
			}
			var change, spreads any = m.Estimate() - 1, nil
			if !model.Measured(m.Ratio) {
				change = m.Relative()
			}
			if i == 0 {
				spreads, tested = Known(b.Spreads), tested && m.Verdict != compare.NotTested
			}
			former, advice := "", ""
			if b.Base.Name != b.Name {
				former = b.Base.Label()
			}
			if m.Verdict == compare.Inconclusive {
				advice = m.BriefAdvice()
			}
			thresholds[b.Threshold] = true
			t.Add(b.Label(), m.Measure.Name, string(m.Measure.Unit), m.Base, m.New, change, effectCell(&m.Change),
				m.Interval(), spreads, b.Threshold, VerdictText(m.Verdict), advice, former)
		}
	}
	if len(thresholds) < 2 {
		t.Without(col.Threshold)
	}
	t.WithoutColumns(func(c Column, cells []any) bool {
		return c.Key == col.Spreads && (tested || !slices.ContainsFunc(cells, func(cell any) bool { return cell != nil }))
	})
	return t.WithoutEmpty()
}

// BenchmarksApart has those of a comparison that were added or removed, or that failed or were skipped.
func BenchmarksApart(all *compare.Benchmarks) *Table {
	t := apartTable()
	for _, b := range all.Apart {
		if b.Hidden() {
			continue
		}
		value := ""
		if only := cmp.Or(b.New, b.Base); b.Status == compare.Added || b.Status == compare.Removed {
			value = only.Results[0].Unit.Format(only.Results[0].Steady)
		}
		t.Add(b.Label(), string(b.Status), value, b.Note)
	}
	return t.WithoutEmpty()
}

func apartTable() *Table {
	return &Table{Columns: []Column{Name("Benchmark").As(col.Benchmark), badge("Status").As(col.Status), Name("Value").As(col.Value), Name("Why")}}
}

// UncomparedBenchmarks is like [BenchmarksApart] for the latest comparison. A single revision has those without figures.
func (r *Report) UncomparedBenchmarks() *Table {
	if compared := r.ComparedBenchmarks(); compared != nil {
		return BenchmarksApart(compared)
	}
	t := apartTable()
	for _, status := range []compare.Status{compare.Broken, compare.Skipped} {
		for _, b := range r.Baseline.Benchmarks {
			if len(b.Results) == 0 && !b.Hidden && b.Skipped == (status == compare.Skipped) {
				t.Add(b.Label(), string(status), "", b.Failure)
			}
		}
	}
	return t.WithoutEmpty()
}

// LeadingBenchmarks is the short table of the first screen.
func (r *Report) LeadingBenchmarks() *Table {
	if compared := r.ComparedBenchmarks(); compared != nil {
		return LeadingBenchmarkChanges(compared)
	}
	return firstRows("Benchmarks", mainFiguresWithCompanions(r.Revisions[len(r.Revisions)-1]), leadingBenchmarks)
}

const leadingBenchmarks = 10

// LeadingBenchmarkChanges has the first rows of a comparison's main figures.
func LeadingBenchmarkChanges(compared *compare.Benchmarks) *Table {
	t, title := withoutUntested(BenchmarkChanges(compared.Matched, MainFigures).Without(col.RunsNeeded)), "largest"
	if t.Column(col.Spreads) >= 0 {
		title = "clearest"
	}
	return firstRows("Benchmarks, "+title+" changes first", t, leadingBenchmarks)
}

// mainFiguresWithCompanions has beside each main figure those that its users read first.
func mainFiguresWithCompanions(revision *profile.Revision) *Table {
	t := BenchmarkValues([]*profile.Revision{revision}, MainFigures)
	shown := slices.DeleteFunc(slices.Clone(revision.Benchmarks), func(b *profile.Benchmark) bool {
		return b.Hidden || len(b.Results) == 0
	})
	for _, companion := range []struct {
		measure string
		column  Column
	}{
		{model.SpeedupMeasure, Number("Speed-up over Java", model.Ratio)},
		{"median_ttft", Number("Median time to first token", model.Nanoseconds)},
		{"median_tpot", Number("Median time per token", model.Nanoseconds)},
	} {
		t.Columns = append(t.Columns, companion.column)
		for i, b := range shown {
			var cell any
			if result := b.Result(companion.measure); result != nil && result.Unit == companion.column.Unit {
				cell = result.Steady
			}
			t.Rows[i] = append(t.Rows[i], cell)
		}
	}
	return t.WithoutColumns(func(c Column, cells []any) bool {
		return !slices.ContainsFunc(cells, func(cell any) bool { return cell != nil }) && c.Unit != model.Text &&
			c.Unit != UnitName && c.Unit != RowUnit
	})
}

func firstRows(title string, table *Table, rows int) *Table {
	if len(table.Rows) > rows {
		title += fmt.Sprintf(" (%d of %s)", rows, model.Count.Format(float64(len(table.Rows))))
	}
	return table.Limit(rows).titled(title)
}

var _ = declare(
	&Listing{Rank: 240, TextRows: everyRow, Rows: func(r *Report, _ Output) *Table { return r.LeadingBenchmarks() }},
	&Listing{Rank: 250, TextRows: 5, Rows: otherRegressions},
	&Listing{
		Rank: 260, Sheet: "Not compared", Note: "They are left out of the tests and of the geometric mean.", TextRows: 10,
		Rows: func(r *Report, o Output) *Table {
			t, title := r.UncomparedBenchmarks(), "Benchmarks that are not compared"
			if o.Medium == Workbook {
				return t
			} else if r.Latest() == nil {
				title = "Benchmarks that failed"
			}
			// A sweep can skip dozens on purpose; the page lists them.
			return firstRows(title, t.Where(col.Status, func(status any) bool { return status != string(compare.Skipped) }), o.Rows)
		},
	},
)

// otherRegressions leaves out a measure that goes with a main figure which changed: that is no news.
func otherRegressions(r *Report, o Output) *Table {
	if r.ComparedBenchmarks() == nil {
		return nil
	}
	steady := slices.DeleteFunc(slices.Clone(r.ComparedBenchmarks().Matched), func(b *compare.BenchmarkChange) bool {
		return b.Measures[0].Verdict == compare.Regression
	})
	t := BenchmarkChanges(steady, OtherMeasures).Without(col.RunsNeeded)
	t.Where(col.Verdict, func(verdict any) bool { return verdict == VerdictText(compare.Regression) })
	return firstRows("Other measures that regressed (only -budget fails on these)", t, o.Rows)
}

// BenchmarkParameters has what the harness says of a benchmark beside its name.
func BenchmarkParameters(b *profile.Benchmark) *Table {
	t := &Table{Columns: []Column{Name("Parameter"), Name("Value").As(col.Value)}}
	add := func(name, value string) {
		if value != "" {
			t.Add(name, value)
		}
	}
	add("harness", b.ID.Harness)
	add("package", strings.TrimRight(b.ID.Package, ".:"))
	for _, p := range b.ID.Parameters {
		add(p.Name, p.Value)
	}
	return t
}

// BenchmarkTrends are those of the history that views show.
func (r *Report) BenchmarkTrends() []*history.Trend {
	if r.History == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(r.History.Benchmarks), func(t *history.Trend) bool { return t.Benchmark.Hidden })
}
