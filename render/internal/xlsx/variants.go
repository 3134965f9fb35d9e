package xlsx

import (
	"fmt"
	"slices"

	"github.com/pulsereport/pulsereport/render/internal/view"
)

// variantSheets leaves out the sheets that would be empty.
func variantSheets(r *view.Report) []*sheet {
	return slices.DeleteFunc([]*sheet{
		{name: "Ranking", table: r.Ranking(), frozen: 2, notes: append([]string{r.RankingTitle() + "."}, r.Skipped()...)},
		{name: "Payback", table: r.Payback()},
		{name: "Sparse steps", table: r.SparseSteps(), notes: []string{"In each revision's first run."}},
	}, func(s *sheet) bool { return len(s.table.Rows) == 0 })
}

// variants puts the ranking or the payback on the first sheet, since it is the answer of such a run.
func (o *overview) variants(r *view.Report) {
	const shown = 5
	if t := r.Payback(); len(t.Rows) > 0 {
		o.across("When compiling pays", headingLook)
		for row := range min(len(t.Rows), shown) {
			cell := func(title string) string { return cellText(t, row, title) }
			o.beside(cell("Pays"), boldLook, fmt.Sprintf("%s against %s: %s to compile, and %s of kernel time saved a step.",
				cell("Revision"), cell("Against"), cell("Compile time"), cell("Kernel time saved a step")))
		}
	}
	t := r.Ranking()
	if len(t.Rows) < 2 {
		return
	}
	o.across("Variants, the fastest first", headingLook)
	for row := range min(len(t.Rows), shown) {
		verdict := cellText(t, row, "Verdict")
		o.line(span{cellText(t, row, "Step"), 1, boldLook}, span{cellText(t, row, "Variant"), 2, plainLook},
			span{cellText(t, row, "Change"), 1, plainLook}, span{verdict, 1, tonedLook(view.Tone(verdict), 10)})
	}
	if len(t.Rows) > shown {
		o.across("The sheet Ranking has all "+view.Plural(len(t.Rows), "variant")+".", mutedLook)
	}
}

// cellText is empty for a column that the table lacks.
func cellText(t *view.Table, row int, title string) string {
	if column := t.Column(title); column >= 0 {
		return t.Text(row, column)
	}
	return ""
}
