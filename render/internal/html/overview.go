package html

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/model/profile"
	"github.com/pulsereport/pulsereport/render/internal/page"
	"github.com/pulsereport/pulsereport/render/internal/view"
)

// lead says what the headline rests on.
func lead(r *view.Report) string {
	if c := r.Latest(); c != nil {
		return fmt.Sprintf("Against %s. %s", c.Base.Label, c.Explanation())
	}
	if r.OnlyBenchmarks() {
		return view.BenchmarkValueNote
	}
	if !r.HasProfile() {
		return "The inputs hold no profile, so no time is shown. Give one under the same label to add it."
	}
	return r.StepNote()
}

func overviewSection(r *view.Report) *page.Section {
	facts := page.Brief(withoutUnmeasured(r.Facts()))
	if len(r.Shown) < len(r.Revisions) {
		facts.Note = fmt.Sprintf("Views set the baseline and the latest %d side by side. History has all %d revisions.", len(r.Shown)-1, len(r.Revisions))
		if r.History == nil {
			facts.Note = fmt.Sprintf("Views set the baseline and the last %d variants side by side.", len(r.Shown)-1)
		}
	}
	measured, found := (&page.Card{ID: "facts", Title: "What was measured"}).Show(facts), firstFindings(r)
	cards := []*page.Card{measured, found, notices(r)}
	if r.HasProfile() {
		cards = []*page.Card{stepCard(r), largestCard(r), found, measured, notices(r)}
	} else {
		measured.Wide, found.Wide = true, true
	}
	if r.OnlyBenchmarks() {
		cards = []*page.Card{leadingBenchmarks(r), measured, notices(r)}
	} else if r.HasBenchmarks() {
		cards = append([]*page.Card{leadingBenchmarks(r)}, cards...)
	}
	if card := diagnosisCard(r); card != nil {
		cards = slices.Insert(cards, 0, card)
	}
	if card := variantsCard(r); card != nil {
		cards = slices.Insert(cards, 0, card)
	}
	return &page.Section{ID: "overview", Title: "Overview", Cards: cards}
}

// withoutUnmeasured drops the columns of numbers that no row has.
func withoutUnmeasured(t *view.Table) *view.Table {
	for at, column := range slices.Backward(slices.Clone(t.Columns)) {
		if !slices.ContainsFunc(t.Rows, func(row []any) bool {
			number, isNumber := row[at].(float64)
			return !isNumber || model.Measured(number)
		}) {
			t.Without(column.Title)
		}
	}
	return t
}

func stepCard(r *view.Report) *page.Card {
	return (&page.Card{ID: "step", Title: "Where a step goes"}).ShowEach(func(scope view.Scope, _ view.Fold) page.Content {
		rows, figures := make([]page.Row, len(r.Shown)), make([]*profile.Figures, len(r.Shown))
		for i, revision := range r.Shown {
			rows[i], figures[i] = page.Row{Label: revision.Label}, scope.Of(&revision.Summary)
		}
		return phaseStacks(rows, figures)
	})
}

func largestCard(r *view.Report) *page.Card {
	card := &page.Card{ID: "largest", Link: "kernels", LinkText: "All"}
	if r.Latest() != nil {
		card.Link = "task-changes"
	}
	return card.ShowEach(func(scope view.Scope, fold view.Fold) page.Content {
		var table *view.Table
		if card.Title, table = r.Largest(scope, fold); len(table.Rows) == 0 {
			return page.Content{Empty: noKernels}
		}
		return page.Brief(view.ForHalfAPage(table))
	})
}

func firstFindings(r *view.Report) *page.Card {
	const shown = 3
	card := &page.Card{ID: "first-findings", Title: "Findings, by cost a step"}
	leading := r.LeadingFindings()
	for _, f := range leading[:min(shown, len(leading))] {
		card.Items = append(card.Items, page.Item{
			Lead: view.Cost(f), Text: r.Attributed(f, view.Gist(f)), Link: cardOf(f), LinkText: "Chart", Revision: f.Revision,
		})
	}
	if len(leading) == 0 && r.Diagnosis() != nil {
		return card
	} else if len(leading) == 0 {
		card.Show(page.Content{Empty: "Nothing that pulsereport looks for costs 1% of a step or, where there are no times, 1 MiB a step."})
	} else {
		card.Link, card.LinkText = "findings", "What to try"
	}
	return card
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
		card.Link, card.LinkText = "warnings", fmt.Sprintf("In full (%d)", len(r.Warnings))
	}
	return card
}

func findingsSection(r *view.Report) *page.Section {
	card := &page.Card{ID: "all-findings", Title: "What costs time, and what to try", Wide: true, Note: "Ranked by cost a step; nothing under 1% is listed. Findings can overlap, so their costs do not add up."}
	for _, f := range r.FindingsOf(r.Shown...) {
		card.Items = append(card.Items, page.Item{
			Lead: view.Cost(f), Text: r.Attributed(f, f.Evidence), Detail: f.Advice, Link: cardOf(f), LinkText: "Chart",
			Revision: f.Revision,
		})
	}
	if card.Items == nil {
		return nil
	}
	return &page.Section{ID: "findings", Title: "Findings", Cards: []*page.Card{card}}
}
