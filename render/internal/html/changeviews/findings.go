package changeviews

import (
	"encoding/json"
	"slices"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/model/compare"
	"github.com/pulsereport/pulsereport/model/compare/prose"
	"github.com/pulsereport/pulsereport/model/counters"
	"github.com/pulsereport/pulsereport/render/internal/html/kit"
	"github.com/pulsereport/pulsereport/render/internal/html/traceviews"
	"github.com/pulsereport/pulsereport/render/internal/page"
	"github.com/pulsereport/pulsereport/render/internal/view"
)

// ChangeCard leads the overview of a comparison: where the change of any pair is, and what is behind it.
func ChangeCard(r *view.Report) *page.Card {
	ofPair, v := r.Answer().OfPair, newPairViews(r)
	card := &page.Card{ID: "change", Title: "What changed, per step", Wide: true, Link: "chapter-changed", LinkText: "All changes"}
	return v.card(card, false, func(c *compare.Comparison, _ view.Fold, _ int) page.Content {
		content := changeContent(r, c)
		switch {
		// The headline is about any other pair once that is chosen.
		case !ofPair && c == v.pairs[0]:
			content.Lead = view.ComparisonHeadline(c) + ". " + prose.Conclusion(c)
		case len(content.Findings) == 0 && content.Note == "" && len(r.Comparisons) > 1:
			content.Lead = "No place in the program stands out."
		case len(content.Findings) == 0:
			content.Lead, content.Note = content.Note, ""
		}
		return content
	}).ShowForOtherPairs(page.BriefView{Group: measureRows, Leads: true})
}

// LargestCard has the tasks that changed most in any pair.
func LargestCard(r *view.Report) *page.Card {
	card := &page.Card{ID: "largest", Title: view.LargestChangesTitle, Link: "task-changes", LinkText: "All"}
	return newPairViews(r).card(card, true, func(c *compare.Comparison, fold view.Fold, rows int) page.Content {
		table := view.NarrowChanges(c, fold, rows)
		if len(table.Rows) == 0 && len(c.Tasks) > 0 {
			return page.Content{Lead: "No kernel changed by as much as " + model.Share.Format(view.SmallestListed) + " of the kernel time."}
		} else if len(table.Rows) == 0 {
			return page.Content{Empty: kit.NoKernels}
		}
		return page.Brief(table)
	}).ShowForOtherPairs(page.BriefView{Group: taskRows})
}

// RegressionCard is the first under the advice. It is nil unless a revision became slower: the newest, or in a
// history the one of the latest regression.
func RegressionCard(r *view.Report) *page.Card {
	c := r.Latest()
	if change := r.LeadingRegression(); change != nil && change.Until() == 0 && r.History.PairOf(change).Worsened() {
		c = r.History.PairOf(change)
	}
	if c == nil || !c.Worsened() {
		return nil
	}
	content := changeContent(r, c)
	content.Lead = view.ComparisonHeadline(c) + "."
	return (&page.Card{ID: "regression", Title: view.SlownessToFix(c), Wide: true}).Show(content)
}

const countersShow = "What the counters show: "

func toneOf(deltaNS float64) string {
	if deltaNS > 0 {
		return "bad"
	}
	return "good"
}

func changeContent(r *view.Report, c *compare.Comparison) page.Content {
	content := page.Content{Note: prose.Remarks(c)}
	var counted []counters.Change
	if d := r.Details(c); d != nil {
		counted = slices.Clone(d.Counters)
	}
	for _, f := range prose.Findings(c) {
		finding := page.Finding{Tone: toneOf(f.DeltaNS), Lead: compare.RatedTime(f.DeltaNS), Text: f.Subject, Detail: f.Details,
			Targets: targetsOf(r, c, f)}
		if f.MayBeNoise {
			finding.Tone = ""
		}
		// The findings without a place all lead to one chart.
		if f.Innermost == "" && len(content.Findings) > 0 {
			finding.Targets = nil
		}
		isMeant := func(change counters.Change) bool { return model.ShortName(change.Task.Name) == f.Innermost }
		if at := slices.IndexFunc(counted, isMeant); at >= 0 {
			finding.Detail, counted = finding.Detail+" "+countersShow+counted[at].Text(), slices.Delete(counted, at, at+1)
		}
		content.Findings = append(content.Findings, finding)
	}
	// Counters explain a kernel's change even where that is small for the step.
	const mostFindings = 3
	for _, change := range counted[:min(len(counted), max(mostFindings-len(content.Findings), 1))] {
		content.Findings = append(content.Findings, page.Finding{
			Tone: toneOf(change.Task.Delta()), Lead: compare.RatedTime(change.Task.Delta()), Text: change.Task.Label(),
			Detail: countersShow + change.Text(), Targets: []page.Item{{Link: "counter-changes", LinkText: "All kernels"}},
		})
	}
	if causes := r.NewCauses(c); len(causes) > 0 {
		content.Findings = append(content.Findings, page.Finding{
			Lead: "What to try", Text: view.CauseTitle(causes[0]), Detail: causes[0].Advice,
			Targets: []page.Item{{Link: "causes", LinkText: "All causes"}},
		})
	}
	return content
}

// targetsOf leads to a finding's events and frames, and to the charts of the comparison where there are none.
func targetsOf(r *view.Report, c *compare.Comparison, f prose.Finding) []page.Item {
	// The place is easiest to see in the revision where it takes longer.
	slower := c.New
	if f.DeltaNS < 0 {
		slower = c.Base
	}
	if f.Innermost == "" {
		return []page.Item{{Link: "by-phase", LinkText: "All parts of the change"}}
	}
	timeline := traceviews.WithEvents(page.Item{}, r, slower, f.Innermost)
	if timeline.Link == "" {
		return []page.Item{{Link: "task-runs", LinkText: "Every run"}, {Link: "by-family", LinkText: "All parts of the change"}}
	}
	flame := page.Item{Link: "flame-change", LinkText: "In the flame graph", Revision: c.New.Label}
	if c.Base != r.Baseline || !slices.Contains(r.Shown, c.New) {
		flame.Link, flame.Revision = "flame-device", slower.Label
	}
	name, _ := json.Marshal(f.Innermost) // a string always marshals
	flame.State = page.When{flame.Link + ".search": string(name)}
	return []page.Item{timeline, flame}
}
