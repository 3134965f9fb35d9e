package xlsx

import (
	"slices"

	"github.com/pulsereport/pulsereport/render/internal/view"
)

// diagnosisSheets are those of causes and of the changes of scopes, where there are any.
func diagnosisSheets(r *view.Report) (sheets []*sheet) {
	revisions := slices.Clone(r.Shown)
	slices.Reverse(revisions)
	var notes []string
	for _, revision := range revisions {
		if d := r.Diagnoses.Of(revision); d != nil {
			notes = append(notes, r.BoundText(d))
		}
	}
	if d := r.Diagnosis(); d != nil && d.Caveat != "" {
		notes = append(notes, d.Caveat)
	}
	if notes != nil {
		sheets = append(sheets, &sheet{name: "Causes", table: r.Causes(revisions), notes: append(notes, view.CausesNote)})
	}
	if changes := r.AllScopeChanges(); len(changes.Rows) > 0 {
		sheets = append(sheets, &sheet{
			name: "Scope changes", table: changes, time: microseconds, notes: []string{view.ScopeChangesNote},
		})
	}
	return sheets
}
