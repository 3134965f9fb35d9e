package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/model/compare"
	"github.com/pulsereport/pulsereport/model/profile"
)

// VerdictText is a verdict in words.
func VerdictText(verdict compare.Verdict) string {
	return strings.ReplaceAll(string(verdict), "_", " ")
}

// Pairs lists the comparisons that a reader can pick: the latest first, then each
// revision against the baseline, then each against its predecessor.
func (r *Report) Pairs() []*compare.Comparison {
	pairs := slices.Clone(r.Comparisons)
	slices.Reverse(pairs)
	if r.History != nil {
		for _, c := range slices.Backward(r.History.Successive) {
			if !slices.Contains(r.Comparisons, c) {
				pairs = append(pairs, c)
			}
		}
	}
	return pairs
}

func badge(title string) Column {
	return Column{Title: title, Unit: model.Text, Style: "badge", Filter: true}
}

func changeColumns(unit model.Unit) []Column {
	return []Column{Number("Base", unit), Number("New", unit), {Title: "Difference", Unit: unit, Signed: true}, {Title: "Change", Unit: model.Change, Signed: true}}
}

// changeCells gives words where there is no ratio.
func changeCells(c *compare.Change) []any {
	var change any = c.Estimate() - 1
	switch {
	case !c.Compared():
		return []any{c.Base, c.New, nil, nil}
	case !model.Measured(c.Ratio):
		change = c.Relative()
	}
	return []any{c.Base, c.New, c.Delta(), change}
}

// Counts has the launches and bytes of a step on both sides, and whichever other measures they have.
func Counts(c *compare.Comparison) *Table {
	t := &Table{Columns: slices.Concat([]Column{Name("A step"), {Title: "Unit", Unit: UnitName}}, changeColumns(RowUnit))}
	for _, q := range []profile.Quantity{profile.Launches, profile.CopyInBytes, profile.CopyOutBytes, profile.Uploaded, profile.Downloaded} {
		if m := &c.Metrics[q]; model.Measured(model.Add(m.Base, m.New)) || q != profile.Uploaded && q != profile.Downloaded {
			t.Add(slices.Concat([]any{q.Info().Title, string(q.Info().Unit)}, changeCells(&m.Change))...)
		}
	}
	for _, m := range c.Measures()[profile.Busy:] {
		if model.Add(m.Base, m.New) > 0 {
			t.Add(slices.Concat([]any{m.Measure.Title, string(m.Measure.Unit)}, changeCells(&m.Change))...)
		}
	}
	return t
}

// TaskChangeLabel is how charts and short tables name a compared task.
func TaskChangeLabel(task *compare.TaskChange) string {
	if task.Graph == "" {
		return task.Name
	}
	return TaskLabel(task.Graph, task.Name)
}

// FormerName is a renamed task's name in the base, and otherwise empty.
func FormerName(task *compare.TaskChange) string {
	if task.BaseGraph == "" {
		return task.BaseName
	}
	return task.BaseGraph + "." + cmp.Or(task.BaseName, task.Name)
}

// OneSidedTasks has the likely fusions and splits, and the other tasks that only one side has.
func OneSidedTasks(tasks []*compare.TaskChange) *Table {
	t := &Table{Columns: slices.Concat([]Column{Name("Graph"), Name("What"), Name("Vanished"), Name("Appeared")}, changeColumns(model.Nanoseconds)[:3])}
	for _, row := range compare.Rows(tasks) {
		switch r, task := row.Regrouping, row.Task; {
		case r != nil:
			t.Add(r.Graph, fmt.Sprintf("likely %s: %s", r.Kind(), r.Launches()), someNames(r.Removed), someNames(r.Added), r.BaseNS, r.NewNS, row.Delta())
		case task.Status == compare.Added:
			t.Add(task.Graph, string(task.Status), "", ShortName(task.Name), nil, task.New, row.Delta())
		case task.Status == compare.Removed:
			t.Add(task.Graph, string(task.Status), ShortName(task.Name), "", task.Base, nil, row.Delta())
		}
	}
	return t
}

func someNames(names []string) string {
	const most = 12
	var shown []string
	for _, name := range names[:min(len(names), most)] {
		shown = append(shown, ShortName(name))
	}
	if len(names) > most {
		shown = append(shown, fmt.Sprintf("%d more", len(names)-most))
	}
	return strings.Join(shown, ", ")
}

// LargestChanges ranks tasks and regroupings together, largest change first.
func LargestChanges(c *compare.Comparison, fold Fold) *Table {
	t := &Table{Columns: slices.Concat([]Column{Name("Task")}, changeColumns(model.Nanoseconds), []Column{badge("Verdict")})}
	for _, row := range compare.Rows(fold.Changes(c)) {
		switch r, task := row.Regrouping, row.Task; {
		case r != nil:
			t.Add(row.Title(), r.BaseNS, r.NewNS, row.Delta(), Known(Fraction(r.NewNS, r.BaseNS)-1), r.Kind())
		case task.Status == compare.Matched:
			t.Add(slices.Concat([]any{TaskChangeLabel(task)}, changeCells(&task.Change), []any{VerdictText(task.Verdict)})...)
		default:
			t.Add(TaskChangeLabel(task), Known(task.Base), Known(task.New), row.Delta(), nil, string(task.Status))
		}
	}
	return t
}

// Groups has the user's own sums of tasks: compared, or with their share for a single revision.
func (r *Report) Groups() *Table {
	if c := r.Latest(); c != nil {
		t := MatchedTasks(c.Groups)
		t.Columns[0].Title = "Group"
		return t
	}
	t := &Table{Columns: []Column{Name("Group"), Number("Launches", model.Count), Time("Kernel time"), Number("Share", model.Share)}}
	for _, group := range r.Baseline.Groups {
		t.Add(group.Name, group.Steady[profile.Launches], group.Steady[profile.Kernel], Known(Fraction(group.Steady[profile.Kernel], r.Baseline.Steady[profile.Kernel])))
	}
	return t
}

// GatesTable has a row for each gate.
func (r *Report) GatesTable() *Table {
	t := &Table{Columns: []Column{Name("Gate"), badge("Outcome"), Name("Why")}}
	for _, gate := range r.Gates {
		t.Add(gate.Name, string(gate.Outcome), gate.Text)
	}
	return t
}
