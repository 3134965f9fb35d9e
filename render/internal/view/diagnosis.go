package view

import (
	"slices"
	"strings"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/model/compare"
	"github.com/pulsereport/pulsereport/model/diagnosis"
	"github.com/pulsereport/pulsereport/model/profile"
)

// Diagnosis is that of the revision which the headline is about, or nil.
func (r *Report) Diagnosis() *diagnosis.Diagnosis {
	if c := r.Latest(); c != nil {
		return r.Diagnoses.Of(c.New)
	}
	return r.Diagnoses.Of(r.Baseline)
}

// BoundText says what bounds a step, with the revision's label where the report has several.
func (r *Report) BoundText(d *diagnosis.Diagnosis) string {
	text := d.Text
	if len(d.Causes) == 0 {
		text += " Nothing else costs 1% of a step."
	}
	if len(r.Revisions) > 1 {
		return d.Revision.Label + ": " + text
	}
	return text
}

// CauseTitle names a cause and its place.
func CauseTitle(c *model.Cause) string {
	title := diagnosis.Title(c.Kind)
	switch {
	case c.Kind == diagnosis.Straggler:
		title += ": " + c.Where
	case strings.HasPrefix(c.Where, "after ") || strings.HasPrefix(c.Where, "before "):
		title += " " + c.Where
	case c.Where == model.StepGraph && c.Source == "":
		title += " in the step"
	default:
		title += " in " + c.Where
	}
	if c.Source != "" {
		title += " (" + c.Source + ")"
	}
	return title
}

// Gain is what removing a cause would save a step.
func Gain(c *model.Cause) string { return model.Nanoseconds.Format(c.GainNS) }

// CausesTitle heads a list of causes.
const CausesTitle = "What to do first, by gain a step"

// CausesNote says how to read a list of causes.
const CausesNote = "A gain is about what a step would save without that cause. No moment counts for two causes, " +
	"and work that is hidden behind other work gains nothing. Nothing under 1% of a step is listed."

// Causes has those of the revisions, each revision's largest first.
func (r *Report) Causes(revisions []*profile.Revision) *Table {
	t := &Table{Columns: []Column{
		RevisionName(), Category("Cause"), Name("Where"), Name("Source"), Time("Gain"),
		Number("Share of a step", model.Share),
		Name("Evidence"), Name("What to try"),
	}}
	for _, revision := range revisions {
		d := r.Diagnoses.Of(revision)
		if d == nil {
			continue
		}
		for _, c := range d.Causes {
			t.Add(revision.Label, diagnosis.Title(c.Kind), c.Where, c.Source, c.GainNS,
				Known(Fraction(c.GainNS, revision.Steady[profile.Total])), c.Evidence, c.Advice)
		}
	}
	return t
}

// ScopeChangesNote says how to read the changes of scopes.
const ScopeChangesNote = "Kernel time a step, largest change first. " + ScopesNote

func scopeRows(scopes []*compare.ScopeChange) (rows []changeRow) {
	for _, s := range scopes {
		rows = append(rows, changeRow{
			Change: &s.Change, level: s.Kind.String(), name: s.Name, label: model.ShortName(s.Name), status: s.Status,
		})
	}
	return rows
}

// ScopeChanges has the operators, ranges, modules and functions of a comparison, largest change first.
func ScopeChanges(c *compare.Comparison) *Table {
	return scopeTable(c.Scopes).Without("Label").WithoutEmpty()
}

// ChangesOfScope has one scope's rows of [ScopeChanges] in several comparisons, without its name.
func ChangesOfScope(changes []*compare.ScopeChange) *Table {
	return scopeTable(changes).Without("Kind", "Scope", "Label", splitTitle).WithoutEmpty()
}

func scopeTable(scopes []*compare.ScopeChange) *Table {
	t := changeTable(scopeRows(scopes)).Without("Ratio", "95% low", "95% high", "Corrected p", "Status", "To settle it",
		"Name in the base", "Note")
	t.Columns[0], t.Columns[1].Title, t.Columns[t.Column("Change")].Formula = Category("Kind"), "Scope", ""
	for i, s := range scopes {
		if s.Status != compare.Matched {
			t.Rows[i][t.Column("Verdict")] = string(s.Status)
		}
	}
	return t
}

// LargestScopeChanges has the first few ranges, modules and operators whose change is 1% of the kernel time or more.
// It leaves out modules that only one side has, as all are after compiling a model.
func LargestScopeChanges(c *compare.Comparison) *Table {
	const ofEachKind, smallest = 3, 0.01
	var shown []*compare.ScopeChange
	for _, kind := range []model.EventKind{model.RangeEvent, model.ModuleEvent, model.OperatorEvent} {
		large := slices.DeleteFunc(slices.Clone(c.Scopes), func(s *compare.ScopeChange) bool {
			return s.Kind != kind || !(max(s.Delta(), -s.Delta()) >= smallest*c.Base.Steady[profile.Kernel]) ||
				kind == model.ModuleEvent && s.Status != compare.Matched
		})
		shown = append(shown, large[:min(len(large), ofEachKind)]...)
	}
	t := scopeTable(shown).Without("Scope", "95% interval")
	t.Columns[1].Title = "Scope"
	return t
}

// AllScopeChanges has the scopes of every comparison with the baseline, the latest first.
func (r *Report) AllScopeChanges() *Table {
	t := r.changesOfAll(func(c *compare.Comparison) []changeRow { return scopeRows(c.Scopes) })
	t.Columns[t.Column("Level")].Title = "Kind"
	return t
}

// culpritClause ends a comparison's headline. It keeps the inner end of a long path, which the explanation has whole.
func culpritClause(c *compare.Comparison) string {
	const longest = 60
	if c.Culprit == nil {
		return ""
	}
	brief := *c.Culprit
	for cut := ""; Width(brief.Where) > longest && strings.Contains(brief.Where[len(cut):], model.PathSeparator); {
		_, inner, _ := strings.Cut(brief.Where[len(cut):], model.PathSeparator)
		cut = "…" + model.PathSeparator
		brief.Where = cut + inner
	}
	return "; " + brief.Gist()
}
