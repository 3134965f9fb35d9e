package view

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/model/profile"
)

// ScopesNote says how to read a table of scopes.
const ScopesNote = "A launch counts under its innermost operator, and under every range, module and function around its call, " +
	"so rows overlap. Backward kernels also count under their forward module."

// HasTimelines reports whether any shown revision measured when its devices were busy.
func (r *Report) HasTimelines() bool {
	return slices.ContainsFunc(r.Shown, func(revision *profile.Revision) bool {
		return len(revision.StepRules) > 0 || model.Measured(revision.Steady[profile.Busy])
	})
}

// Activity has the busy and idle time of a step, and says what a step is. It is empty without a trace.
func Activity(revisions []*profile.Revision, scope Scope) *Table {
	t := &Table{Columns: []Column{
		RevisionName(), Time("Busy"), Time("Idle"), Number("Idle share", model.Share), Time("Exposed communication"),
		Name("A step is"),
	}}
	communicates := false
	for _, revision := range revisions {
		f := scope.Of(&revision.Summary)
		if len(revision.StepRules) > 0 || model.Measured(f[profile.Busy]) {
			t.Add(revision.Label, f[profile.Busy], f[profile.Idle], Fraction(f[profile.Idle], f[profile.Total]),
				f[profile.ExposedCommunication], strings.Join(revision.StepRules, " or "))
			communicates = communicates || f[profile.ExposedCommunication] > 0
		}
	}
	if !communicates {
		t.Without("Exposed communication")
	}
	return t.WithoutEmpty()
}

// Timelines has a row for each device of each run and rank, over its whole trace.
func Timelines(revisions []*profile.Revision) *Table {
	t := &Table{Columns: []Column{
		RevisionName(), Number("Run", model.Ordinal), Number("Rank", model.Ordinal), Name("Device"),
		Time("First to last work"), Time("Busy"), Number("Busy share", model.Share), Time("Exposed communication"),
	}}
	ranked := false
	for _, revision := range revisions {
		for i, run := range revision.Runs {
			for _, d := range run.Timelines() {
				var rank any
				if d.Rank != model.None {
					rank, ranked = d.Rank, true
				}
				t.Add(revision.Label, i+1, rank, d.Device, d.Span, d.Busy, Known(Fraction(d.Busy, d.Span)),
					d.ExposedCommunication)
			}
		}
	}
	if !ranked {
		t.Without("Rank")
	}
	return t.WithoutEmpty()
}

// Scopes has the work of a step under each scope of the revisions, the most kernel time first.
func Scopes(revisions []*profile.Revision, scope Scope) *Table {
	t := &Table{Columns: []Column{
		RevisionName(), Category("Kind"), Name("Scope"), Number("Launches", model.Count), Time("Kernel time"),
		Number("Share", model.Share), Time("Copy time"), Time("Kernel time in all"),
	}}
	for _, revision := range revisions {
		all := scope.Of(&revision.Summary)[profile.Kernel]
		for _, s := range revision.Scopes {
			f := scope.Of(&s.Summary)
			t.Add(revision.Label, s.Kind.String(), s.Name, f[profile.Launches], f[profile.Kernel],
				Known(Fraction(f[profile.Kernel], all)), f[profile.Copy], s.Totals[profile.Kernel])
		}
	}
	kernel := t.Column("Kernel time")
	slices.SortStableFunc(t.Rows, func(a, b []any) int { return cmp.Compare(b[kernel].(float64), a[kernel].(float64)) })
	return t
}

// LargestScopes has the first few ranges, modules and operators of a revision. It leaves out functions, which
// are mostly the framework's.
func LargestScopes(revision *profile.Revision) *Table {
	const ofEachKind = 3
	t := &Table{Columns: []Column{Name("Kind"), Name("Scope"), Number("Launches", model.Count), Time("Kernel time"),
		Number("Share", model.Share)}}
	for _, kind := range []model.EventKind{model.RangeEvent, model.ModuleEvent, model.OperatorEvent} {
		full := len(t.Rows) + ofEachKind
		for _, s := range revision.Scopes {
			if ns := s.Steady[profile.Kernel]; s.Kind == kind && ns > 0 && len(t.Rows) < full {
				t.Add(kind.String(), model.ShortName(s.Name), s.Steady[profile.Launches], ns,
					Known(Fraction(ns, revision.Steady[profile.Kernel])))
			}
		}
	}
	return t
}
