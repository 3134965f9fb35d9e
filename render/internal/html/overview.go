package html

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/model/causes"
	"github.com/pulsereport/pulsereport/model/compare/gates"
	"github.com/pulsereport/pulsereport/model/compare/prose"
	"github.com/pulsereport/pulsereport/model/measures"
	"github.com/pulsereport/pulsereport/render/internal/col"
	"github.com/pulsereport/pulsereport/render/internal/html/changeviews"
	"github.com/pulsereport/pulsereport/render/internal/html/kit"
	"github.com/pulsereport/pulsereport/render/internal/page"
	"github.com/pulsereport/pulsereport/render/internal/view"
)

// lead says what the headline rests on.
func lead(r *view.Report, answer view.Answer) string {
	if answer.Grounds != "" {
		return answer.Grounds
	}
	if r.OnlyBenchmarks() {
		return view.BenchmarkValueNote
	}
	if !r.HasProfile() {
		return "The inputs hold no profile, so no time is shown. To add one, pass it with the same label."
	}
	return r.StepNote()
}

func overviewSection(r *view.Report) *page.Section {
	table := r.WithPeaks(r.Facts()).WithoutBlank()
	// Beside a trend, the revisions between the ends add nothing.
	if c := r.Latest(); r.History.IsLong() && table.Column(col.Revision) >= 0 {
		table.Where(col.Revision, func(label any) bool { return label == c.Base.Label || label == c.New.Label })
	}
	facts := page.Brief(table)
	if len(r.Shown) < len(r.Revisions) {
		facts.Note = fmt.Sprintf("The other chapters show the baseline and the latest %d. The history has all %d revisions.", len(r.Shown)-1, len(r.Revisions))
		if r.History == nil {
			facts.Note = fmt.Sprintf("The other chapters show the baseline and the last %d variants.", len(r.Shown)-1)
		}
	}
	measured := (&page.Card{ID: "facts", Title: "What was measured", Wide: !r.HasProfile()}).Show(facts)
	cards := leadingCards(r)
	if r.HasBenchmarks() {
		cards = append(cards, changeviews.LeadingBenchmarks(r))
	}
	// Counters come from a profiler that times kernels one by one, so they seldom have a step to divide.
	if limits := limitsCard(r); limits != nil {
		cards = append(cards, limits)
	} else if r.HasProfile() && !r.History.IsLong() {
		cards = append(cards, stepCard(r))
	}
	// The names of a library's kernels need the whole width, which leaves room for the facts beside the chart.
	wideNames := r.HasProfile() && r.Subject().Traced && !r.History.IsLong()
	if wideNames {
		cards = append(cards, measured)
	}
	if r.HasProfile() {
		largest := largestCard(r)
		largest.Wide, cards = wideNames, append(cards, largest)
	}
	// Advice that holds for the base too must not take the place of a change.
	if c := r.Latest(); c != nil && r.History == nil && len(r.Ranking.Timed) == 0 && len(prose.Findings(c)) == 0 {
		cards = append(cards, diagnosisCard(r))
	}
	if !wideNames {
		cards = append(cards, measured)
	}
	cards = append(cards, notices(r))
	return &page.Section{ID: "overview", Title: "Overview", Cards: cards}
}

// leadingCards give the answer: the advice for one revision, and else the change. A ranking brings its own.
func leadingCards(r *view.Report) []*page.Card {
	switch {
	case r.Latest() == nil:
		return []*page.Card{diagnosisCard(r)}
	case !r.HasProfile():
		return []*page.Card{changeviews.LeadingTrend(r)}
	}
	change, trend := changeviews.ChangeCard(r), changeviews.LeadingTrend(r)
	if trend == nil {
		return []*page.Card{change}
	}
	if change.Wide = false; r.Answer().OfPair {
		return []*page.Card{change, trend}
	}
	return []*page.Card{trend, change}
}

// limitsCard is nil unless hardware counters tell what limits some kernels.
func limitsCard(r *view.Report) *page.Card {
	table := r.LeadingLimits()
	if len(table.Rows) == 0 {
		return nil
	}
	card := &page.Card{ID: "leading-limits", Title: table.Title, Link: "limits", LinkText: "All limits",
		Wide: !model.Measured(r.Subject().Steady(measures.Total)),
		Note: "The gain is what the kernel would save if it did the same work with its busiest hardware unit at its peak."}
	return card.Show(page.Brief(table))
}

func stepCard(r *view.Report) *page.Card {
	return (&page.Card{ID: "step", Title: "Where the time of a step goes"}).ShowEach(func(scope view.Scope, _ view.Fold) page.Content {
		if len(r.Shown) == 1 && r.HasKinds() {
			return kindStacks(r, scope)
		}
		rows, figures := make([]page.Row, len(r.Shown)), make([]model.Figures, len(r.Shown))
		var profiler []map[string]float64
		for i, revision := range r.Shown {
			profiler = append(profiler, r.ProfilerParts(revision, scope))
			rows[i], figures[i] = page.Row{Label: revision.Label}, scope.Of(&revision.Summary)
		}
		if bound := r.Diagnosis().Bound; bound != causes.ByKernels && bound != causes.ByCommunication || !r.HasClasses(r.Subject()) {
			return kit.PhaseStacks(r.Words(), rows, figures, profiler)
		}
		content := kit.PhaseStacks(r.Words(), rows, figures, profiler, kit.ClassSeries(r, scope)...)
		content.Note = strings.TrimSpace(r.StepRateText(r.Subject()) + " " + content.Note)
		return content
	})
}

// kindStacks has a bar for each of the most frequent kinds of step, since no real step is like their average.
func kindStacks(r *view.Report, scope view.Scope) page.Content {
	const mostKinds = 4
	revision := r.Subject()
	var rows []page.Row
	var figures []model.Figures
	for _, kind := range revision.Kinds[:min(len(revision.Kinds), mostKinds)] {
		rows, figures = append(rows, page.Row{Label: kind.Name}), append(figures, scope.Of(&kind.Summary))
	}
	rows, figures = append(rows, page.Row{Label: "average step"}), append(figures, scope.Of(&revision.Summary))
	return kit.PhaseStacks(r.Words(), rows, figures, nil)
}

func largestCard(r *view.Report) *page.Card {
	if r.Latest() != nil {
		return changeviews.LargestCard(r)
	}
	card := &page.Card{ID: "largest", Link: "kernels", LinkText: "All"}
	return card.ShowEach(func(scope view.Scope, fold view.Fold) page.Content {
		table := r.Largest(scope, fold)
		if card.Title = table.Title; len(table.Rows) == 0 {
			return page.Content{Empty: kit.NoKernels}
		}
		return page.Brief(table)
	})
}

// notices has the first warnings.
func notices(r *view.Report) *page.Card {
	const shown = 2
	card := &page.Card{ID: "notices", Title: "Warnings"}
	for _, w := range r.Warnings[:min(len(r.Warnings), shown)] {
		if isAlert(w) {
			continue
		}
		if w.File != "" {
			w.File = filepath.Base(w.File)
		}
		card.Items = append(card.Items, page.Item{Tone: "warning", Lead: "Warning", Text: w.String()})
	}
	if len(r.Warnings) > 0 {
		card.Link, card.LinkText = "warnings", fmt.Sprintf("All warnings (%d)", len(r.Warnings))
	}
	return card
}

// alerts stand beside the headline: the gates, and the warning that a comparison was probably not meant.
func alerts(r *view.Report) []page.Item {
	items := gateAlerts(r)
	if at := slices.IndexFunc(r.Warnings, isAlert); at >= 0 {
		items = append(items, page.Item{Tone: "warning", Lead: "Are these one run?", Text: r.Warnings[at].Text})
	}
	return items
}

func isAlert(w model.Warning) bool { return w.Kind == "unjoined" }

// gateAlerts are the gates that did not pass, or else one line for those that did. If they are many, one line counts them.
func gateAlerts(r *view.Report) (items []page.Item) {
	const shown = 2
	worstFirst := r.GatesWorstFirst()
	var names []string
	for _, gate := range worstFirst {
		if outcome := string(gate.Outcome); gate.Outcome != gates.Passed || len(r.Gates) == 1 {
			names, items = append(names, gate.Name), append(items, page.Item{
				Tone: view.Tone(outcome), Lead: "Gate " + outcome, Text: gate.Name + ": " + r.GateReason(gate),
			})
		}
	}
	// Where each gate has its own line, a count adds nothing.
	if len(r.Gates) < 2 || len(r.Gates) == len(items) && len(items) <= shown {
		return items
	}
	tally := page.Item{Tone: view.Tone(string(worstFirst[0].Outcome)), Lead: r.GateTally(), Link: "gates",
		LinkText: "All " + model.Counted(len(r.Gates), "gate")}
	switch len(items) {
	case 0:
	case 1:
		tally.Text, items = items[0].Text, nil
	default:
		const mostNames = 8
		tally.Text = model.FirstOf(names, mostNames)
	}
	return append([]page.Item{tally}, items[:min(len(items), shown)]...)
}
