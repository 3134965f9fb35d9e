package view

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/model/compare"
	"github.com/pulsereport/pulsereport/model/measures"
	"github.com/pulsereport/pulsereport/render/internal/col"
)

// VerdictText is a verdict in words.
func VerdictText(verdict compare.Verdict) string {
	return strings.ReplaceAll(string(verdict), "_", " ")
}

// Pairs lists the comparisons that the page shows in full. The first is the one that the headline is about: that of
// a history's latest regression, or else the latest.
func (r *Report) Pairs() []*compare.Comparison {
	pairs := append(r.JudgedPairs(), r.OtherPairs().Full...)
	if at := slices.Index(pairs, r.regressionPair()); at > 0 {
		pairs = slices.Concat(pairs[at:at+1], pairs[:at], pairs[at+1:])
	}
	return pairs
}

func badge(title string) Column {
	return Column{Title: title, Unit: model.Text, Style: "badge", Filter: true}
}

// effectColumn follows a column of signed changes, and says of each whether it is better or worse.
func effectColumn() Column { return Name("Effect").As(col.Effect) }

func changeColumns(unit model.Unit) []Column {
	return []Column{
		Number("Base", unit).As(col.Base), Number("New", unit).As(col.New),
		{Key: col.Difference, Title: "Difference", Unit: unit, Signed: true},
		{Key: col.Change, Title: "Change", Unit: model.Change, Signed: true}, effectColumn(),
	}
}

// changeCells gives words where there is no ratio.
func changeCells(c *compare.Change) []any {
	var change any = c.Estimate() - 1
	switch {
	case !c.Compared():
		return []any{c.Base, c.New, nil, nil, c.Effect()}
	case !model.Measured(c.Ratio):
		change = c.Relative()
	}
	return []any{c.Base, c.New, c.Delta(), change, effectCell(c)}
}

// Judged is a change with one word on it: its verdict, or its effect and why that is not certain.
func Judged(c *compare.Change) string {
	if c.Verdict.Flagged() || c.Verdict == compare.Unchanged {
		return c.Relative() + ", " + VerdictText(c.Verdict)
	}
	return c.Rated() + " (" + VerdictText(c.Verdict) + ")"
}

// effectCell does not contradict the verdict beside it.
func effectCell(c *compare.Change) string {
	if c.Effect() == "" {
		return ""
	}
	return map[compare.Verdict]string{compare.Unchanged: "slightly ", compare.Inconclusive: "maybe "}[c.Verdict] + c.Effect()
}

// timeEffect is the cell beside a difference of times.
func timeEffect(deltaNS float64) string { return compare.Effect(0, deltaNS, model.LowerIsBetter) }

// Counts has the launches and bytes of a step on both sides, and whichever other measures they have.
func Counts(c *compare.Comparison) *Table {
	t := &Table{Columns: slices.Concat([]Column{Name("Per step"), {Title: "Unit", Unit: UnitName}}, changeColumns(RowUnit))}
	for _, q := range []*model.Measure{measures.Launches, measures.CopyInBytes, measures.CopyOutBytes, measures.Uploaded, measures.Downloaded} {
		if m := c.Of(q); model.Measured(model.Add(m.Base, m.New)) {
			t.Add(slices.Concat([]any{q.Title, string(q.Unit)}, changeCells(&m.Change))...)
		}
	}
	for _, m := range c.Measures {
		ofDevice := m.Measure == measures.Busy || m.Measure == measures.Idle || m.Measure == measures.ExposedCommunication
		if model.Add(m.Base, m.New) > 0 && (ofDevice || m.Measure.Is(model.Minor)) {
			t.Add(slices.Concat([]any{m.Measure.Title, string(m.Measure.Unit)}, changeCells(&m.Change))...)
		}
	}
	return t
}

// formerName is a renamed task's name in the base, and otherwise empty.
func formerName(task *compare.TaskChange) string {
	if task.BaseGraph == "" {
		return task.BaseName
	}
	return task.BaseGraph + "." + cmp.Or(task.BaseName, task.Name)
}

// OneSidedTasks has the likely fusions and splits, and the other tasks that only one side has.
func OneSidedTasks(words model.Words, tasks []*compare.TaskChange) *Table {
	t := &Table{Columns: slices.Concat(
		[]Column{GraphName(words), Name("What"), Name("Removed"), Name("Added")}, changeColumns(model.Nanoseconds)[:3],
		[]Column{effectColumn(), Name("Launches × time").As(col.Split)},
	)}
	for _, row := range compare.Rows(tasks) {
		switch r, task := row.Regrouping, row.Task; {
		case r != nil:
			addRegrouping(t, r, tasks)
		case task.Status == compare.Added:
			t.Add(task.Graph, string(task.Status), "", ownLabel(task), nil, task.New, row.Delta(), task.Effect(), task.Split().String())
		case task.Status == compare.Removed:
			t.Add(task.Graph, string(task.Status), ownLabel(task), "", task.Base, nil, row.Delta(), task.Effect(), task.Split().String())
		}
	}
	return t
}

// addRegrouping gives a row to each set of tasks that became another, and one to the rest.
func addRegrouping(t *Table, r *compare.Regrouping, tasks []*compare.TaskChange) {
	const mostNames = 12
	rest := slices.DeleteFunc(slices.Clone(tasks), func(task *compare.TaskChange) bool { return task.Regrouping != r })
	add := func(kind string, members []*compare.TaskChange) {
		part := compare.Regrouping{Graphs: r.Graphs}
		for _, task := range members {
			s := task.Split()
			part.BaseLaunches, part.NewLaunches = part.BaseLaunches+s.BaseLaunches, part.NewLaunches+s.NewLaunches
			if part.BaseNS, part.NewNS = part.BaseNS+s.BaseNS, part.NewNS+s.NewNS; task.Status == compare.Removed {
				part.Removed = append(part.Removed, ownLabel(task))
			} else {
				part.Added = append(part.Added, ownLabel(task))
			}
		}
		t.Add(r.Graph, kind+": "+part.Launches(), model.FirstOf(part.Removed, mostNames), model.FirstOf(part.Added, mostNames),
			part.BaseNS, part.NewNS, part.NewNS-part.BaseNS, timeEffect(part.NewNS-part.BaseNS), part.Split().String())
	}
	for _, m := range r.Mappings {
		var members []*compare.TaskChange
		for _, name := range slices.Concat(m.From, m.To) {
			if at := slices.IndexFunc(rest, func(task *compare.TaskChange) bool { return task.Name == name }); at >= 0 {
				members, rest = append(members, rest[at]), slices.Delete(rest, at, at+1)
			}
		}
		add("likely "+m.Kind(), members)
	}
	if len(rest) > 0 {
		add("unmatched", rest)
	}
}

// ownLabel is for tables with a column for the graph.
func ownLabel(task *compare.TaskChange) string {
	return model.TaskLabel(model.StepGraph, task.Name, cmp.Or(task.NewTask, task.BaseTask).Operator)
}

// SmallestListed is the share of the kernel time from which a change is listed among the largest.
const SmallestListed = 0.005

// LargestChangesTitle is that of [LargestChanges] and of [NarrowChanges].
const LargestChangesTitle = "Largest changes in kernel time per step"

// LargestChanges ranks the few tasks and regroupings that changed most.
func LargestChanges(c *compare.Comparison, fold Fold) *Table {
	t, _ := largestChanges(c, fold)
	return t
}

// NarrowChanges is the first rows of [LargestChanges] for half a page, with room for the names. It keeps launches that
// changed, since fewer of them would look like a faster kernel.
func NarrowChanges(c *compare.Comparison, fold Fold, rows int) *Table {
	t, splits := largestChanges(c, fold)
	launches, changed := t.Column(col.Split), false
	t.Columns[launches].Title = "Launches"
	for i, row := range t.Limit(rows).Rows {
		s := splits[i]
		row[launches] = s.Launches()
		changed = changed || row[launches] != "" && model.Count.Format(s.BaseLaunches) != model.Count.Format(s.NewLaunches)
	}
	if !changed {
		t.Without(col.Split)
	}
	return t.Without(col.Base, col.New)
}

// largestChanges also gives the figures behind each row's launches.
func largestChanges(c *compare.Comparison, fold Fold) (t *Table, splits []compare.Split) {
	t = &Table{Columns: slices.Concat([]Column{TaskName(c.Words())}, changeColumns(model.Nanoseconds),
		[]Column{badge("Verdict").As(col.Verdict), Name("Launches × time").As(col.Split)})}
	add := func(split compare.Split, cells ...any) {
		t.Add(append(cells, split.String())...)
		splits = append(splits, split)
	}
	for _, row := range compare.Rows(fold.Changes(c)) {
		switch r, task := row.Regrouping, row.Task; {
		case !(math.Abs(row.Delta()) > 0) || math.Abs(row.Delta()) < SmallestListed*c.Base.Steady(measures.Kernel):
		case r != nil:
			add(r.Split(), row.Title(), r.BaseNS, r.NewNS, row.Delta(), Known(Fraction(r.NewNS, r.BaseNS)-1),
				timeEffect(row.Delta()), r.Kind())
		case task.Status == compare.Matched:
			add(task.Split(), slices.Concat([]any{task.Label()}, changeCells(&task.Change),
				[]any{verdictAmong(task, fold.Changes(c))})...)
		default:
			add(task.Split(), task.Label(), Known(task.Base), Known(task.New), row.Delta(), nil, task.Effect(),
				string(task.Status))
		}
	}
	return withoutUntested(t.Limit(largestRows)).titled(LargestChangesTitle), splits
}

// verdictAmong has no verdict on a kernel that only traded launches with another one of the same operator.
func verdictAmong(task *compare.TaskChange, all []*compare.TaskChange) string {
	operatorHas := func(status compare.Status) bool {
		return task.NewTask.Operator != "" && slices.ContainsFunc(all, func(other *compare.TaskChange) bool {
			return other.Status == status && cmp.Or(other.NewTask, other.BaseTask).Operator == task.NewTask.Operator
		})
	}
	switch s := task.Split(); {
	case task.Delta() < 0 && s.NewLaunches < s.BaseLaunches && operatorHas(compare.Added):
		return "partly replaced"
	case task.Delta() > 0 && s.NewLaunches > s.BaseLaunches && operatorHas(compare.Removed):
		return "replaces another"
	}
	return VerdictText(task.Verdict)
}

// withoutUntested drops a column of verdicts that only repeats the headline's.
func withoutUntested(t *Table) *Table {
	return t.withoutIfAll(col.Verdict, VerdictText(compare.NotTested))
}

var _ = declare(
	&Listing{Rank: 54, TextRows: 4, Rows: ofLatest(fusions)},
	&Listing{Rank: 300, Title: "Groups", Sheet: "Groups", Fine: true, TextRows: everyRow,
		Rows: func(r *Report, _ Output) *Table { return r.Groups().Without(col.RunsNeeded) }},
	&Listing{Rank: 20, Title: "Gates", ID: "gates", Section: "inputs", Sheet: "Gates",
		Rows: func(r *Report, _ Output) *Table { return r.gatesTable() }},
)

// fusions says which tasks became which.
func fusions(c *compare.Comparison) *Table {
	t := &Table{Columns: []Column{GraphName(c.Words()), Name("Likely change"), Name(c.Words().Say("{Tasks}")),
		{Title: "Difference per step", Unit: model.Nanoseconds, Signed: true}, effectColumn()}}
	for _, r := range c.FamilyRegroupings {
		for _, m := range r.Mappings {
			if len(m.From) != len(m.To) {
				t.Add(r.Graph, m.Kind(), m.String(), r.Delta(m), timeEffect(r.Delta(m)))
			}
		}
	}
	return t.WithoutEmpty().titled(c.Words().Say("{Tasks} that were fused or split"))
}

// Groups has the user's own sums of tasks: compared, or with their share for a single revision.
func (r *Report) Groups() *Table {
	if c := r.Latest(); c != nil {
		t := MatchedTasks(c.Words(), c.Groups)
		t.Columns[0].Title = "Group"
		return t
	}
	t := &Table{Columns: []Column{Name("Group"), Number("Launches", model.Count), Time("Kernel time").As(col.KernelTime), Number("Share", model.Share)}}
	for _, group := range r.Baseline.Groups {
		t.Add(group.Name, group.Steady(measures.Launches), group.Steady(measures.Kernel), Known(Fraction(group.Steady(measures.Kernel), r.Baseline.Steady(measures.Kernel))))
	}
	return t
}

// gatesTable has a row for each gate.
func (r *Report) gatesTable() *Table {
	t := &Table{Columns: []Column{Name("Gate"), badge("Outcome").As(col.Verdict), Name("Why")}}
	for _, gate := range r.Gates {
		t.Add(gate.Name, string(gate.Outcome), gate.Text)
	}
	return t
}
