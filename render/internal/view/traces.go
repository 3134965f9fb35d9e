package view

import (
	"cmp"
	"slices"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/model/measures"
	"github.com/pulsereport/pulsereport/model/profile"
	"github.com/pulsereport/pulsereport/render/internal/col"
)

// ScopesNote says how to read a table of scopes.
const ScopesNote = "A kernel counts under the innermost operator that launched it, and under every range, module and " +
	"function around that, so rows overlap. Backward kernels also count under their forward module. " +
	"Python functions that only wrap another scope are left out."

// ActivityNote says how to read busy and idle time.
const ActivityNote = "Per step. A GPU is busy while a kernel or a copy runs on any of its streams. With several GPUs, " +
	"these are means over them."

var _ = declare(
	&Listing{
		Rank: 60, Title: "GPU busy and idle time, per step", Note: ActivityNote, Sheet: "Busy and idle", TextRows: everyRow,
		Rows: func(r *Report, o Output) *Table { return r.Activity(o.Revisions, Steady) },
	},
	&Listing{
		Rank: 140, Note: "Per step. " + ScopesNote, Sheet: "Scopes", Fine: true, TextRows: everyRow,
		Rows: func(r *Report, o Output) *Table {
			switch c := r.Latest(); {
			case o.Medium == Workbook:
				return Scopes(r.Shown, Steady)
			case c == nil:
				return largestScopes(r.Baseline).titled("Largest scopes, per step")
			case len(c.Scopes) == 0:
				return largestScopes(c.New).titled("Largest scopes of " + c.New.Label + ", per step")
			}
			return nil
		},
	},
	&Listing{
		Rank: 150, Title: "GPUs", Note: "Over the whole trace, including its set-up.",
		ID: "devices", Section: "scopes", Sheet: "GPUs", Rows: ofRevisions(deviceRows),
	},
)

// HasTimelines reports whether any shown revision measured when its devices were busy.
func (r *Report) HasTimelines() bool {
	return slices.ContainsFunc(r.Shown, func(revision *profile.Revision) bool {
		return revision.Traced || model.Measured(revision.Steady(measures.Busy))
	})
}

// Activity has the busy and idle time of a step. It is empty without a trace.
func (r *Report) Activity(revisions []*profile.Revision, scope Scope) *Table {
	t := &Table{Columns: []Column{
		RevisionName(), Time(measures.Busy.Title), Time(measures.Idle.Title), Number("Idle share", model.Share),
		Time("Of that, due to the profiler").As(col.Profiler), Time("Exposed communication").As(col.ExposedCommunication),
	}}
	communicates := false
	for _, revision := range revisions {
		f := scope.Of(&revision.Summary)
		if model.Measured(f(measures.Busy)) {
			t.Add(revision.Label, f(measures.Busy), f(measures.Idle), Fraction(f(measures.Idle), f(measures.Total)),
				r.ProfilerPart(revision, scope), f(measures.ExposedCommunication))
			communicates = communicates || f(measures.ExposedCommunication) > 0
		}
	}
	if !slices.ContainsFunc(revisions, func(revision *profile.Revision) bool { return r.ProfilerPart(revision, scope) > 0 }) {
		t.Without(col.Profiler)
	}
	if !communicates {
		t.Without(col.ExposedCommunication)
	}
	return t.WithoutEmpty()
}

// deviceRows has a row for each device of each run and rank, over its whole trace.
func deviceRows(_ *Report, revisions []*profile.Revision) *Table {
	t := &Table{Columns: []Column{
		RevisionName(), Number("Run", model.Ordinal).As(col.Run), Number("Rank", model.Ordinal), Name("GPU").As(col.Device),
		Time("From first to last activity"), Time("Busy"), Number("Busy share", model.Share), Time("Exposed communication").As(col.ExposedCommunication),
	}}
	for _, revision := range revisions {
		for run, d := range revision.Timelines() {
			rank := CellIf(d.Rank != model.None, d.Rank)
			t.Add(revision.Label, run, rank, d.Device, d.Span, d.Busy, Known(Fraction(d.Busy, d.Span)), d.ExposedCommunication)
		}
	}
	return t.WithoutBlank().withoutIfAll(col.ExposedCommunication, 0.0)
}

// Scopes has the work of a step under each scope of the revisions, the most kernel time first.
func Scopes(revisions []*profile.Revision, scope Scope) *Table {
	t := &Table{Columns: []Column{
		RevisionName(), Category("Kind").As(col.Kind), Name("Scope"), Number("Launches", model.Count), Time("Kernel time").As(col.KernelTime),
		Number("Share", model.Share).Shade(), Time("Copy time"), Time("Kernel time in total"), Time("Host time").As(col.HostTime),
	}}
	for _, revision := range revisions {
		all := scope.Of(&revision.Summary)(measures.Kernel)
		for _, s := range withoutWrappers(revision.Scopes, func(s *model.Scope) scopeFigures {
			f := scope.Of(&s.Summary)
			return scopeFigures{s.Kind, s.Name, [4]float64{model.Add(f(measures.Launches), 0), model.Add(f(measures.Kernel), 0)}}
		}) {
			f := scope.Of(&s.Summary)
			t.Add(revision.Label, s.Kind.String(), s.Name, f(measures.Launches), f(measures.Kernel),
				Known(Fraction(f(measures.Kernel), all)), f(measures.Copy), s.Total(measures.Kernel), f(measures.Host))
		}
	}
	if !slices.ContainsFunc(revisions, onHostAlone) {
		t.Without(col.HostTime)
	}
	kernel := t.Column(col.KernelTime)
	slices.SortStableFunc(t.Rows, func(a, b []any) int { return cmp.Compare(b[kernel].(float64), a[kernel].(float64)) })
	if !slices.ContainsFunc(revisions, func(revision *profile.Revision) bool { return !onHostAlone(revision) }) {
		return t.WithoutBlank()
	}
	return t
}

// largestScopes has the first few ranges, modules and operators of a revision. It leaves out functions, which
// are mostly the framework's.
func largestScopes(revision *profile.Revision) *Table {
	const ofEachKind = 3
	t := &Table{Columns: []Column{Name("Kind").As(col.Kind), Name("Scope"), Number("Launches", model.Count), Time("Kernel time").As(col.KernelTime),
		Number("Share of kernel time", model.Share)}}
	measure, whole := measures.Kernel, revision.Steady(measures.Kernel)
	if onHostAlone(revision) {
		measure, t.Columns[t.Column(col.KernelTime)].Title = measures.Host, "Host time in the trace, over all threads"
	}
	for _, kind := range []model.EventKind{model.RangeEvent, model.ModuleEvent, model.OperatorEvent} {
		full := len(t.Rows) + ofEachKind
		for _, s := range revision.Scopes {
			if ns := s.Steady(measure); s.Kind == kind && ns > 0 && len(t.Rows) < full {
				t.Add(kind.String(), model.ShortName(s.Name), s.Steady(measures.Launches), ns, Known(Fraction(ns, whole)))
			}
		}
	}
	return t.WithoutBlank()
}

// onHostAlone holds for a trace without device work, whose scopes have their own time instead.
func onHostAlone(revision *profile.Revision) bool {
	return len(revision.Scopes) > 0 && model.Measured(revision.Scopes[0].Steady(measures.Host))
}

// ProfilerParts gives the estimated cost of the profiler within each phase of a step, by the phase's key.
func (r *Report) ProfilerParts(revision *profile.Revision, scope Scope) map[string]float64 {
	return r.Diagnoses.Of(revision).ProfilerParts(scope.Of(&revision.Summary))
}

// ProfilerPart is the part of a trace's idle time that is the profiler's estimated cost.
func (r *Report) ProfilerPart(revision *profile.Revision, scope Scope) float64 {
	return r.ProfilerParts(revision, scope)["host"]
}
