package html

import (
	"slices"
	"strconv"

	"github.com/pulsereport/pulsereport/model/compare"
	"github.com/pulsereport/pulsereport/model/diagnosis"
	"github.com/pulsereport/pulsereport/render/internal/page"
	"github.com/pulsereport/pulsereport/render/internal/view"
)

// diagnosisCard is the first of the overview, and nil without a diagnosis.
func diagnosisCard(r *view.Report) *page.Card {
	const shown = 3
	d := r.Diagnosis()
	if d == nil {
		return nil
	}
	card := &page.Card{ID: "diagnosis", Title: view.CausesTitle, Wide: true, Items: causeItems(r, d, shown)}
	if len(d.Causes) > 0 {
		card.Link, card.LinkText = "causes", "All causes ("+strconv.Itoa(len(d.Causes))+")"
	}
	return card
}

// causeItems has the bound, the first causes and the caveat. All but the first cause are brief unless all are shown.
func causeItems(r *view.Report, d *diagnosis.Diagnosis, most int) []page.Item {
	items := []page.Item{{Text: r.BoundText(d)}}
	for i := range d.Causes[:min(len(d.Causes), most)] {
		c := &d.Causes[i]
		item := page.Item{Lead: view.Gain(c), Text: view.CauseTitle(c), Revision: d.Revision.Label}
		if i == 0 || most >= mostRows {
			item.Text, item.Detail = item.Text+". "+c.Evidence, c.Advice
		}
		if len(d.Revision.StepRules) > 0 {
			item = withPlace(item, r, d.Revision, i)
		} else if item.Link, item.LinkText = "graphs", "Chart"; c.Kind == diagnosis.RepeatedUpload &&
			r.Memory.Of(d.Revision) != nil {
			item.Link, item.LinkText = "memory-transfers", "Buffers"
		}
		items = append(items, item)
	}
	if d.Caveat != "" {
		items = append(items, page.Item{Tone: "warning", Lead: "Caution", Text: d.Caveat})
	}
	return items
}

func causesSection(r *view.Report) *page.Section {
	section := &page.Section{ID: "causes", Title: "Causes", Intro: view.CausesNote}
	for i, revision := range slices.Backward(r.Shown) {
		if d := r.Diagnoses.Of(revision); d != nil {
			card := &page.Card{ID: "causes-" + strconv.Itoa(i+1), Title: "Every cause, by gain a step", Wide: true,
				Items: causeItems(r, d, mostRows)}
			if len(r.Revisions) > 1 {
				card.Title = "Causes in " + shortLabel(revision.Label) + ", by gain a step"
			}
			section.Cards = append(section.Cards, card)
		}
	}
	if section.Cards == nil {
		return nil
	}
	return section
}

func scopeChanges(c *compare.Comparison, _ view.Fold, rows int) page.Content {
	table := view.ScopeChanges(c)
	all := len(table.Rows)
	content := tableOr(table.Limit(rows),
		"Scopes are compared where both revisions are traces that record the host's operators or ranges.")
	if content.Note = largestOnly(rows, all); c.Culprit != nil && all > 0 {
		content.Lead = c.Culprit.Text
	}
	return content
}
