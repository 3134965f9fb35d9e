package html

import (
	"github.com/pulsereport/pulsereport/render/internal/page"
	"github.com/pulsereport/pulsereport/render/internal/view"
)

func countersSection(r *view.Report) *page.Section {
	if !r.HasCounters() {
		return nil
	}
	var cards []*page.Card
	if c := r.Latest(); c != nil {
		changes, others := view.CounterChanges(c)
		content := tableOr(changes, others)
		if len(changes.Rows) > 0 {
			content = page.Brief(changes)
			content.Note = others
		}
		cards = append(cards, (&page.Card{
			ID: "counter-changes", Title: "Why a launch changed", Wide: true,
			Note: "From " + c.Base.Label + " to " + c.New.Label + ": the time of one launch, and the few counters that moved with it.",
		}).Show(content))
	}
	limits := &page.Card{ID: "limits", Title: "What limits each kernel", Wide: true, Note: view.LimitsNote}
	cards = append(append(cards, limits.Show(page.Tabulate(view.Limits(r.Shown)))), rooflineCards(r)...)
	if advice := view.KernelAdvice(r.Shown); len(advice.Rows) > 0 {
		cards = append(cards, (&page.Card{
			ID: "kernel-advice", Title: "Nsight Compute's advice", Wide: true, Note: "In its own words, about each kernel's longest launch.",
		}).Show(page.Tabulate(advice)))
	}
	all := view.AllCounters(r.Shown, page.MostRows)
	omitted := view.TakeOmitted(all, "last")
	content := page.Tabulate(all)
	if omitted != "" {
		content.Note = omitted + " summary.json has them all."
	}
	cards = append(cards, (&page.Card{ID: "all-counters", Title: "All counters", Wide: true}).Show(content))
	return &page.Section{ID: "counters", Title: "Counters", Cards: cards}
}
