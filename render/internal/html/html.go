// Package html chooses the views of the report page. Package page draws them.
package html

import (
	"io"

	"github.com/pulsereport/pulsereport/model/profile"
	"github.com/pulsereport/pulsereport/render/internal/page"
	"github.com/pulsereport/pulsereport/render/internal/view"
)

// sections make the parts of a chapter. Each gives nil where the inputs hold nothing for it.
type sections []func(*view.Report) *page.Section

// chapters group the page by the reader's questions.
var chapters = []struct {
	id, title, question string
	sections            sections
}{
	{"overview", "Overview", "What is the answer?", sections{
		overviewSection,
	}},
	{"changed", "Changes", "What changed, and is it real?", sections{
		comparisonSection,
		benchmarkChangesSection,
		historySection,
		benchmarkHistorySection,
	}},
	{"benchmarks", "Benchmarks", "What does each benchmark measure?", sections{
		benchmarksSection,
	}},
	{"fix", "What to fix", "What is worth fixing?", sections{
		causesSection,
		findingsSection,
	}},
	{"time", "Time", "Where does the time go?", sections{
		activitySection,
		timeSection,
		flameSection,
		scopesSection,
	}},
	{"when", "Timeline", "What happens when?", sections{
		traceSection,
		stepsSection,
		patternsSection,
	}},
	{"kernels", "Kernels", "Which kernels cost the most?", sections{
		tasksSection,
		countersSection,
	}},
	{"data", "Data", "What is copied, and what is held?", sections{
		copiesSection,
		memorySection,
	}},
	{"machine", "Machine", "What else was the machine doing?", sections{
		verticalSection,
		powerSection,
	}},
	{"sources", "Sources", "What do the figures rest on?", sections{
		inputsSection,
		sparseSection,
		tablesSection,
	}},
}

// Write renders the report as one file that makes no network request.
func Write(w io.Writer, r *view.Report) error {
	document := &page.Document{Headline: r.Headline(), Lead: lead(r), Alerts: append(alerts(r), noticeItems(r)...),
		Controls: sharedControls(r), Pairs: pairOptions(r.Pairs()), Timed: r.HasProfile() || r.HasBenchmarks()}
	if c := r.Latest(); c != nil {
		document.Badge, document.Tone = view.VerdictText(c.Verdict), view.Tone(string(c.Verdict))
	}
	for _, revision := range r.Shown {
		document.Revisions = append(document.Revisions, revision.Label)
	}
	figures := profile.Unmeasured()
	for _, phase := range figures.Phases() {
		document.Phases = append(document.Phases, page.Option{Value: phase.Key, Label: phase.Title})
	}
	for _, c := range chapters {
		chapter := &page.Chapter{ID: "chapter-" + c.id, Title: c.title, Question: c.question}
		for _, section := range c.sections {
			chapter.Sections = append(chapter.Sections, section(r))
		}
		document.Chapters = append(document.Chapters, chapter)
	}
	for _, add := range subjectSources {
		add(r, &document.Subjects)
	}
	return document.Write(w)
}
