package html

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/model/compare"
	"github.com/pulsereport/pulsereport/model/profile"
	"github.com/pulsereport/pulsereport/render/internal/page"
	"github.com/pulsereport/pulsereport/render/internal/view"
)

// leadingBenchmarks is the card of the first screen.
func leadingBenchmarks(r *view.Report) *page.Card {
	block := r.LeadingBenchmarks()
	card := &page.Card{ID: "leading-benchmarks", Title: block.Title, Wide: true, Link: "benchmark-values",
		LinkText: "All benchmarks"}
	if len(block.Table.Rows) == 0 {
		card.Title, card.Link = "Benchmarks that are not compared", ""
		return card.Show(tableOr(r.UncomparedBenchmarks(), "The latest revision has no benchmark to show."))
	}
	content := page.Brief(block.Table)
	if r.ComparedBenchmarks() != nil {
		card.Link, content.Note = "benchmark-changes", spreadsNote(block.Table)
	}
	return card.Show(content)
}

func spreadsNote(table *view.Table) string {
	if table.Column("Spreads") < 0 {
		return ""
	}
	return view.SpreadsNote
}

// benchmarkChangesSection compares the benchmarks of any pair of revisions.
func benchmarkChangesSection(r *view.Report) *page.Section {
	if r.Latest() == nil || !r.HasBenchmarks() {
		return nil
	}
	v := newPairViews(r)
	card := func(card *page.Card, content func(c *compare.Comparison, rows int) page.Content) *page.Card {
		card.Wide = true
		return v.card(card, false, func(c *compare.Comparison, _ view.Fold, rows int) page.Content {
			if c.Benchmarks == nil {
				return page.Content{Empty: "Neither of these two revisions has benchmarks."}
			}
			if c == r.Latest() {
				rows = page.MostRows
			}
			return content(c, rows)
		})
	}
	return &page.Section{ID: "benchmark-comparison", Title: "Benchmarks compared", Cards: []*page.Card{
		card(&page.Card{ID: "benchmark-changes", Title: "Main figures", Note: view.BenchmarkValueNote}, mainFigures),
		card(&page.Card{
			ID: "benchmark-runs", Title: "Every run, by benchmark",
			Note: "A dot is a run, against the base's value. Bands span one standard deviation to either side.",
		}, v.benchmarkDots),
		card(&page.Card{
			ID: "benchmark-others", Title: "Other measures",
			Note: "They are tested among themselves, and decide nothing: -budget limits one.",
		}, func(c *compare.Comparison, rows int) page.Content {
			return someRows(view.BenchmarkChanges(c.Benchmarks.Matched, view.OtherMeasures), rows,
				"The harness gives one figure for each benchmark.")
		}),
		card(&page.Card{
			ID: "benchmarks-apart", Title: "Benchmarks that are not compared",
			Note: "They stay out of the tests and of the geometric mean. -match OLD=NEW pairs a renamed one.",
		}, func(c *compare.Comparison, rows int) page.Content {
			return someRows(view.BenchmarksApart(c.Benchmarks), rows, "None: both revisions measured every benchmark.")
		}),
	}}
}

func someRows(table *view.Table, rows int, empty string) page.Content {
	all := len(table.Rows)
	content := tableOr(table.Limit(rows), empty)
	content.Note = largestOnly(rows, all)
	return content
}

func mainFigures(c *compare.Comparison, rows int) page.Content {
	table := view.BenchmarkChanges(c.Benchmarks.Matched, view.MainFigures)
	content := someRows(table, rows, "No benchmark was measured in both revisions.")
	if content.Table != nil {
		content.Lead = view.ComparisonHeadline(c) + ". " + c.Explanation()
		content.Note = strings.TrimSpace(fmt.Sprintf("A change counts from %s, if significant. %s %s",
			model.Share.Format(c.Threshold), spreadsNote(table), content.Note))
	}
	return content
}

// benchmarkDots scales each row to its base, since rows differ in unit.
func (v *pairViews) benchmarkDots(c *compare.Comparison, most int) page.Content {
	const mostDots = 60
	drawn := slices.DeleteFunc(slices.Clone(c.Benchmarks.Matched), func(b *compare.BenchmarkChange) bool {
		return b.Hidden() || !(b.Measures[0].Base > 0 && b.Measures[0].New > 0)
	})
	most = min(most, mostRows)
	var rows []page.DotRow
	for _, b := range drawn[:min(len(drawn), most)] {
		main := b.Measures[0]
		row := page.DotRow{Label: b.Label(), Reference: 1, Text: main.Relative() + ", " + view.VerdictText(main.Verdict)}
		baseRuns, newRuns := main.RunValues()
		for side, runs := range [][]float64{baseRuns, newRuns} {
			result := []*profile.Benchmark{b.Base, b.New}[side].Results[0]
			level, dots := result.Steady/main.Base, min(len(runs), mostDots)
			row.Sides[side] = page.DotSide{Low: level * max(1-result.Spread, 0.1), High: level * (1 + result.Spread)}
			for i := range dots {
				row.Sides[side].Values = append(row.Sides[side].Values, runs[i*len(runs)/dots]/main.Base)
			}
		}
		rows = append(rows, row)
	}
	if len(rows) == 0 {
		return page.Content{Empty: "No benchmark has a figure above zero in both revisions."}
	}
	base, changed := v.colours(c)
	content := page.Draw(page.Dots(model.Ratio, [2]string{c.Base.Label, c.New.Label}, [2]string{base, changed}, rows))
	if content.Note = largestOnly(most, len(drawn)); c.Benchmarks.TrustedRepeats {
		content.Lead = "With -trust-repeats, each repeat is drawn as a run."
	}
	return content
}

// benchmarksSection shows what each revision measured.
func benchmarksSection(r *view.Report) *page.Section {
	if !r.HasBenchmarks() {
		return nil
	}
	values := &page.Card{
		ID: "benchmark-values", Title: "All results", Wide: true,
		Note: view.BenchmarkValueNote + " Spread is the standard deviation inside a run, or else that between the runs.",
	}
	values.Show(tableOr(view.BenchmarkValues(r.Shown, view.EveryMeasure), "No benchmark has figures."))
	cards := []*page.Card{sweepsCard(r), values}
	if unmeasured := r.UncomparedBenchmarks(); r.Latest() == nil && len(unmeasured.Rows) > 0 {
		cards = append(cards, (&page.Card{ID: "benchmarks-apart", Title: "Benchmarks without figures",
			Wide: true}).Show(page.Tabulate(unmeasured)))
	}
	return &page.Section{ID: "benchmarks", Title: "Benchmarks", Cards: cards}
}

// benchmarkSubjects puts those first that the latest comparison does.
func benchmarkSubjects(r *view.Report, all *page.Subjects) {
	changes := changesOfBenchmarks(r)
	if compared := r.ComparedBenchmarks(); compared != nil {
		for _, change := range compared.Matched {
			if !change.Hidden() {
				all.Get("benchmark", change.Name)
			}
		}
	}
	var names []string
	sides := map[string][]*profile.Benchmark{}
	for i, revision := range r.Shown {
		for _, b := range revision.Benchmarks {
			if b.Hidden {
				continue
			}
			if sides[b.Name] == nil {
				sides[b.Name], names = make([]*profile.Benchmark, len(r.Shown)), append(names, b.Name)
			}
			sides[b.Name][i] = b
		}
	}
	for _, name := range names {
		describeBenchmark(r, all.Get("benchmark", name), sides[name], changes[name])
	}
}

// describeBenchmark takes a benchmark in each shown revision, and nil in those that lack it.
func describeBenchmark(r *view.Report, s *page.Subject, sides []*profile.Benchmark,
	changes paired[*compare.BenchmarkChange]) {
	var latest *profile.Benchmark
	for i, b := range sides {
		if b == nil {
			continue
		}
		if latest, s.Summary = b, "no figures"; len(b.Results) > 0 {
			s.Summary = b.Results[0].Unit.Format(b.Results[0].Steady)
		}
		s.Summary += inRevision(r, r.Shown[i])
	}
	if latest.Label() != s.Name {
		s.Label = latest.Label()
	}
	s.AlsoNamed(latest.ID.Package + latest.ID.Name)
	s.Add("Why it has no figures", page.Content{Lead: latest.Failure})
	changes.addTo(s, func(changes []*compare.BenchmarkChange) *view.Table {
		return view.BenchmarkChanges(changes, view.EveryMeasure).
			Without("Benchmark", "Better", "Spreads", "Threshold", "To settle it", "95% interval")
	}, func(change *compare.BenchmarkChange) int { return len(change.Measures) })
	if len(latest.Results) > 0 {
		s.AddLazily("Figures", func() page.Content {
			return benchmarkFigures(r, sides, latest, len(changes.changes) == 0 || len(sides) > 2)
		})
		s.AddLazily("Single values of "+latest.Results[0].Name, func() page.Content {
			return singleValues(r, sides, latest.Results[0].Measure)
		})
	}
	s.AddLazily("Parameters", func() page.Content { return page.Brief(view.BenchmarkParameters(latest)) })
}

func resultIn(b *profile.Benchmark, measure model.Measure) *profile.BenchmarkResult {
	if b == nil || b.Result(measure.Name) == nil || b.Result(measure.Name).Unit != measure.Unit {
		return nil
	}
	return b.Result(measure.Name)
}

func benchmarkFigures(r *view.Report, sides []*profile.Benchmark, latest *profile.Benchmark, withValues bool) page.Content {
	t, main := newSideBySide(r, "Measure"), latest.Results[0].Measure
	add := func(title string, unit model.Unit, of model.Measure, value func(*profile.BenchmarkResult) float64) {
		t.add(title, unit, func(i int) float64 {
			if result := resultIn(sides[i], of); result != nil {
				return value(result)
			}
			return model.Missing()
		})
	}
	for _, result := range latest.Results {
		if withValues {
			add(result.Name, result.Unit, result.Measure, func(r *profile.BenchmarkResult) float64 { return r.Steady })
		}
	}
	add("Spread of "+main.Name, model.Share, main, func(r *profile.BenchmarkResult) float64 { return r.Spread })
	add("Runs", model.Count, main, func(r *profile.BenchmarkResult) float64 { return float64(len(r.RunValues)) })
	return page.Brief(&t.Table)
}

// singleValues draws the repeats of all runs in their order, which shows a warm-up or a drift.
func singleValues(r *view.Report, sides []*profile.Benchmark, measure model.Measure) page.Content {
	var lines []page.Line
	several, axis := false, "Run"
	for i, b := range sides {
		result := resultIn(b, measure)
		if result == nil {
			continue
		}
		line := page.Line{Name: r.Shown[i].Label, Colour: page.RevisionColour(i), Symbol: "circle"}
		for at, value := range result.Repeats().RunValues {
			line.Points = append(line.Points, page.Point{X: float64(at + 1), Y: value})
		}
		if len(line.Points) > len(result.RunValues) {
			axis = "Repeat"
		}
		line.Points, several = page.Thin(line.Points, mostPanelPoints), several || len(line.Points) > 1
		lines = append(lines, line)
	}
	if !several {
		return page.Content{}
	}
	return panelChart(axis, measure.Unit, lines)
}
