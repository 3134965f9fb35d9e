package xlsx

import (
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
