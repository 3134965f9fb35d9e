package html

import (
	"strings"

	"github.com/pulsereport/pulsereport/render/internal/page"
	"github.com/pulsereport/pulsereport/render/internal/view"
)

// variantsCard is for kernel files and compiled bytecode, and nil for anything else.
func variantsCard(r *view.Report) *page.Card {
	if payback := r.Payback(); len(payback.Rows) > 0 {
		card := &page.Card{
			ID: "payback", Title: "When compiling pays", Wide: true,
			Note: "An interpreter's own build does not count, since one serves all programs. Drivers keep what they have built, " +
				"so a program's very first run takes longer than this median.",
		}
		return card.Show(page.Brief(payback))
	}
	ranking := r.Ranking()
	if len(ranking.Rows) == 0 {
		return nil
	}
	note := "Declare bytes and operations in the kernel file to see rates against the device's peaks."
	if peaks := r.Peaks(); peaks != "" {
		note = "Rates are the declared work over the kernel time, against " + peaks +
			". Data that fits a cache can pass 100%."
	}
	content := page.Brief(ranking)
	content.Note = strings.Join(r.Skipped(), " · ")
	return (&page.Card{ID: "ranking", Title: "Variants, the fastest first", Wide: true, Note: note}).Show(content)
}

func sparseSection(r *view.Report) *page.Section {
	steps := r.SparseSteps()
	if len(steps.Rows) == 0 {
		return nil
	}
	card := &page.Card{
		ID: "sparse-steps", Title: "Which steps gave what", Wide: true,
		Note: "In each revision's first run. Timing launches slows a step, so only a few are timed, and the step time comes from the others. " +
			"Dispatch is part of host and other, and totals of kernels and copies cover only the timed steps.",
	}
	return &page.Section{ID: "sparse", Title: "Sparse profiling", Cards: []*page.Card{card.Show(page.Brief(steps))}}
}
