package view

import (
	"slices"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/model/compare"
	"github.com/pulsereport/pulsereport/model/measures"
	"github.com/pulsereport/pulsereport/render/internal/col"
)

// A changeRow is one compared thing.
type changeRow struct {
	*compare.Change
	// name is whole, and label is for display.
	level, name, label string
	// task is nil for anything else.
	task *compare.TaskChange
	// status is empty for a measure of the whole step.
	status compare.Status
	unit   model.Unit
}

// changeTable is the one table of changes. Each output picks its columns from it. Its unit is [RowUnit] unless all
// rows have the same.
func changeTable(rows []changeRow, unit model.Unit) *Table {
	t := &Table{Columns: slices.Concat(
		[]Column{Name("Level").As(col.Kind), Name("Name").As(col.Name), Name("Label").As(col.Label), {Key: col.Unit, Title: "Unit", Unit: UnitName}}, changeColumns(unit),
		[]Column{
			Number("Ratio", model.Ratio).As(col.Ratio), Number("95% low", model.Ratio).As(col.Low), Number("95% high", model.Ratio).As(col.High),
			Number("Corrected p", model.Ratio).As(col.P), Name("95% interval").As(col.Interval), badge("Verdict").As(col.Verdict), Name("Status").As(col.Status),
			Name("Launches × time").As(col.Split), Name("Runs needed").As(col.RunsNeeded), Name("Name in the base").As(col.FormerName), Name("Note").As(col.Note),
		},
	)}
	for _, row := range rows {
		cells, status, former, note := changeCells(row.Change), string(row.status), "", row.Advice()
		if status != "" {
			cells[2] = Known(row.Delta())
		}
		if row.task == nil && status != "" {
			cells[0], cells[1] = Known(row.Base), Known(row.New)
		}
		if task := row.task; task != nil {
			if former = formerName(task); task.Regrouping != nil {
				note = regroupingNote(task)
			} else if former != "" {
				note = "was " + former
			}
		}
		low, high := row.Bounds()
		t.Add(slices.Concat([]any{row.level, row.name, row.label, string(row.unit)}, cells, []any{
			row.Estimate(), low, high, row.P, row.Interval(), VerdictText(row.Verdict), status, row.Split().String(),
			row.Advice(), model.ShortName(former), note,
		})...)
	}
	if unit != RowUnit {
		t.Without(col.Unit)
	}
	return t
}

func regroupingNote(task *compare.TaskChange) string {
	r := task.Regrouping
	note := "likely " + r.Kind() + ": " + r.Launches()
	for _, m := range r.Mappings {
		if slices.Contains(m.From, task.Name) || slices.Contains(m.To, task.Name) {
			return note + "; " + m.String()
		}
	}
	return note
}

func metricRow(m *compare.MeasureChange) changeRow {
	title := m.Measure.Title
	if m.Kind != "" {
		title += " (" + m.Kind + ")"
	}
	return changeRow{Change: &m.Change, level: "step", name: title, label: title, unit: m.Measure.Unit}
}

func taskRows(level string, tasks []*compare.TaskChange) (rows []changeRow) {
	for _, task := range tasks {
		rows = append(rows, changeRow{&task.Change, level, task.ID(), task.Label(), task, task.Status, model.Nanoseconds})
	}
	return rows
}

// briefChanges has the columns that the page and the text outputs show. Subject titles the first.
func briefChanges(subject string, rows []changeRow, unit model.Unit) *Table {
	t := changeTable(rows, unit).Without(col.Kind, col.Name, col.Ratio, col.Low, col.High, col.P, col.Status, col.Note)
	t.Columns[0].Title = subject
	return t.WithoutEmpty()
}

var _ = declare(&Listing{Rank: 51, TextRows: everyRow, Rows: ofLatest(func(c *compare.Comparison) *Table {
	return withoutUntested(Verdicts(c).Without(col.RunsNeeded)).titled("The whole step")
})})

// isShareOfAKernel holds for a counter such as occupancy. Its mean over unlike kernels is neither better nor worse.
func isShareOfAKernel(m *model.Measure) bool {
	return m.Unit == "%" && slices.ContainsFunc(measures.KeyCounters(), func(key model.Measure) bool { return key.Name == m.Name })
}

// Verdicts has the measures of a comparison that were tested, or would have been with enough runs.
func Verdicts(c *compare.Comparison) *Table {
	var rows []changeRow
	for _, m := range slices.Concat(c.Tested(), c.Others()) {
		minor := m.Measure.Is(model.Minor) && !m.Verdict.Flagged() || isShareOfAKernel(m.Measure)
		if m.Measure.Is(model.Judged) && model.Add(m.Base, m.New) > 0 || m.Base+m.New > 0 && !minor {
			rows = append(rows, metricRow(m))
		}
	}
	return briefChanges("Metric", rows, RowUnit)
}

// MatchedTasks has the tasks that both sides have, in the order given.
func MatchedTasks(words model.Words, tasks []*compare.TaskChange) *Table {
	unmatched := func(task *compare.TaskChange) bool { return task.Status != compare.Matched }
	return ChangesOfTasks(words, slices.DeleteFunc(slices.Clone(tasks), unmatched))
}

// ChangesOfTasks is like [MatchedTasks], but keeps those that only one side has, with that for their verdict.
func ChangesOfTasks(words model.Words, tasks []*compare.TaskChange) *Table {
	t := briefChanges(words.Say("{Task}"), taskRows("task", tasks), model.Nanoseconds)
	t.Columns[0].Key = col.Task
	for i, task := range tasks {
		if row := t.Rows[i]; task.Status != compare.Matched {
			row[t.Column(col.Base)], row[t.Column(col.New)] = Known(task.Base), Known(task.New)
			row[t.Column(col.Verdict)] = string(task.Status)
		}
	}
	return t
}

// AllChanges has every time of every comparison with the baseline, the latest first, under whole names.
func (r *Report) AllChanges() *Table {
	return r.changesOfAll(func(c *compare.Comparison) (rows []changeRow) {
		for _, m := range c.Measures {
			if m.Measure.Unit == model.Nanoseconds && m.Compared() {
				rows = append(rows, metricRow(m))
			}
		}
		for _, m := range c.Tested() {
			if m.Kind != "" {
				rows = append(rows, metricRow(m))
			}
		}
		if rows = append(rows, taskRows("group", c.Groups)...); c.Words() == model.TaskGraphWords {
			rows = append(rows, taskRows("family", c.Families)...)
		}
		return append(rows, taskRows(c.Words().Task, c.Tasks)...)
	})
}

func (r *Report) changesOfAll(rowsOf func(*compare.Comparison) []changeRow) *Table {
	var rows []changeRow
	var sides [][]any
	omitted := 0
	for _, c := range slices.Backward(r.Comparisons) {
		if rows = append(rows, rowsOf(c)...); r.SheetRows > 0 && len(rows) > r.SheetRows {
			rows, omitted = rows[:r.SheetRows], omitted+len(rows)-r.SheetRows
		}
		sides = append(sides, slices.Repeat([][]any{{c.Base.Label, c.New.Label}}, len(rows)-len(sides))...)
	}
	t := changeTable(rows, model.Nanoseconds).Without(col.Label, col.Interval, col.RunsNeeded, col.FormerName)
	t.Compute(col.Difference, "%s-%s", col.New, col.Base)
	t.Compute(col.Change, "%s-1", col.Ratio)
	t.Columns, t.Omitted = slices.Insert(t.Columns, 0, Name("Base revision"), Name("New revision")), omitted
	for i := range t.Rows {
		t.Rows[i] = slices.Concat(sides[i], t.Rows[i])
	}
	return t
}
