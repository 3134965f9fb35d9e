package view

import (
	"cmp"
	"slices"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/model/profile"
)

// TypicalSteps says which steps the medians of the shown revisions are of: "steady", "cold" where no run has a
// steady one, or "steady or cold" where only some have.
func (r *Report) TypicalSteps() string {
	steady, cold := false, false
	for _, revision := range r.Shown {
		for _, run := range revision.Runs {
			if at := slices.IndexFunc(run.Steps, func(s profile.Step) bool { return s.Used }); at >= 0 {
				steady, cold = steady || !run.Steps[at].Cold, cold || run.Steps[at].Cold
			}
		}
	}
	switch {
	case steady && cold:
		return "steady or cold"
	case cold:
		return "cold"
	}
	return "steady"
}

// SlowestSteps has a row for each step of each run, the slowest first. Each revision has its share of the limit.
func SlowestSteps(revisions []*profile.Revision, limit int) *Table {
	t := &Table{Columns: []Column{
		RevisionName(), Number("Run", model.Ordinal), Number("Step", model.Ordinal), Category("State"), Time("Step time"),
		Time("Kernels"), Time("Copies"), Time("Host and other"), Number("Line", model.Ordinal),
	}}
	type place struct{ run, step int }
	places, sizes := make([][]place, len(revisions)), make([]int, len(revisions))
	for i, revision := range revisions {
		for number, run := range revision.Runs {
			for step := range run.Steps {
				if model.Measured(run.Steps[step].Figures[profile.Total]) {
					places[i] = append(places[i], place{number, step})
				}
			}
		}
		sizes[i] = len(places[i])
	}
	for i, quota := range shareOut(limit, sizes) {
		stepAt := func(p place) *profile.Step { return &revisions[i].Runs[p.run].Steps[p.step] }
		slices.SortFunc(places[i], func(a, b place) int {
			return cmp.Or(cmp.Compare(stepAt(b).Figures[profile.Total], stepAt(a).Figures[profile.Total]), a.run-b.run,
				a.step-b.step)
		})
		for _, p := range places[i][:quota] {
			step := stepAt(p)
			var line any
			if step.Line > 0 {
				line = step.Line
			}
			f := &step.Figures
			t.Add(revisions[i].Label, p.run+1, p.step+1, step.State(), f[profile.Total], f[profile.Kernel],
				f[profile.Copy], f[profile.Host], line)
		}
		t.Omitted += sizes[i] - quota
	}
	at := t.Column("Step time")
	slices.SortStableFunc(t.Rows, func(a, b []any) int { return cmp.Compare(b[at].(float64), a[at].(float64)) })
	return t
}
