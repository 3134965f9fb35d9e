// Package html chooses the views of the report page. Package page draws them.
package html

import (
	"io"
	"slices"

	"github.com/pulsereport/pulsereport/model/profile"
	"github.com/pulsereport/pulsereport/render/internal/page"
	"github.com/pulsereport/pulsereport/render/internal/view"
)

// Write renders the report as one file that makes no network request.
func Write(w io.Writer, r *view.Report) error {
	document := &page.Document{Headline: r.Headline(), Lead: lead(r)}
	if c := r.Latest(); c != nil {
		document.Badge, document.Tone = view.VerdictText(c.Verdict), tones[string(c.Verdict)]
	}
	for _, revision := range r.Shown {
		document.Revisions = append(document.Revisions, revision.Label)
	}
	figures := profile.Unmeasured()
	for _, phase := range figures.Phases() {
		if phase.Key != residual && r.HasProfile() {
			document.Phases = append(document.Phases, page.Option{Value: phase.Key, Label: phase.Title})
		}
	}
	sections := []*page.Section{
		overviewSection(r),
		comparisonSection(r),
		historySection(r),
		findingsSection(r),
		timeSection(r),
		scopesSection(r),
		tasksSection(r),
		copiesSection(r),
		memorySection(r),
		verticalSection(r),
		powerSection(r),
		tablesSection(r),
		inputsSection(r),
	}
	document.Sections = slices.DeleteFunc(sections, func(s *page.Section) bool { return s == nil })
	return document.Write(w)
}
