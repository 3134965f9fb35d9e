package view

import (
	"cmp"
	"iter"
	"slices"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/model/measures"
	"github.com/pulsereport/pulsereport/model/profile"
	"github.com/pulsereport/pulsereport/render/internal/col"
)

// mostMetricColumns keeps a log with very many unknown keys from making a table that nothing opens.
const mostMetricColumns = 100

// Records has the values of the logs as they stand: a row for each record, or
// with ofTasks for each launch of a task. The limit is shared among the revisions.
func Records(revisions []*profile.Revision, ofTasks bool, limit int) *Table {
	t, _, rows := StreamRecords(revisions, ofTasks, limit)
	for row := range rows {
		t.Rows = append(t.Rows, slices.Clone(row))
	}
	return t
}

// StreamRecords is like [Records], but leaves the table empty, and gives its rows one by one in a slice that it reuses.
func StreamRecords(revisions []*profile.Revision, ofTasks bool, limit int) (_ *Table, count int, _ iter.Seq[[]any]) {
	words := profile.WordsOf(revisions...)
	t := &Table{Columns: []Column{
		RevisionName(), Number("Run", model.Ordinal).As(col.Run), Number("Line", model.Ordinal), Category("Kind").As(col.Kind), Number("Step", model.Ordinal).As(col.Step), Category("State"),
		GraphName(words).filtered(),
	}}
	if ofTasks {
		t.Columns = append(t.Columns, TaskName(words))
	}
	rows := recordRows{table: t, ofTasks: ofTasks, columns: map[model.MetricInfo]int{}}
	for _, info := range metricsIn(revisions, ofTasks) {
		rows.columns[info] = len(t.Columns)
		key := map[string]col.Key{measures.Total.Name: col.StepTime, measures.Kernel.Name: col.KernelTime}[info.Name]
		t.Columns = append(t.Columns, Column{Key: key, Title: info.Title, Unit: info.Unit, Phase: phaseOf(info)})
	}
	// Smaller revisions leave what they do not need of the limit to larger ones.
	sizes := make([]int, len(revisions))
	for i, revision := range revisions {
		for _, run := range revision.Runs {
			for r := range run.Data.Records {
				sizes[i] += len(rows.split(&run.Data.Records[r]))
			}
		}
	}
	quotas := shareOut(limit, sizes)
	for i, quota := range quotas {
		count, t.Omitted = count+quota, t.Omitted+sizes[i]-quota
	}
	return t, count, func(yield func([]any) bool) {
		for i, quota := range quotas {
			if !rows.yieldRevision(revisions[i], quota, yield) {
				return
			}
		}
	}
}

// shareOut divides a limit evenly among demands, giving none more than it asks for.
func shareOut(limit int, demands []int) []int {
	order := make([]int, len(demands))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return demands[a] - demands[b] })
	shares := make([]int, len(demands))
	for served, i := range order {
		shares[i] = min(demands[i], limit/(len(order)-served))
		limit -= shares[i]
	}
	return shares
}

func metricsIn(revisions []*profile.Revision, ofTasks bool) []model.MetricInfo {
	order := map[model.MetricInfo]model.Metric{}
	var metrics []model.MetricInfo
	for _, revision := range revisions {
		for _, run := range revision.Runs {
			seen := make([]bool, int(model.FirstExtraMetric)+len(run.Data.Extra))
			for i := range run.Data.Records {
				for _, v := range run.Data.Records[i].Values {
					if (v.Task != model.WholeGraph) == ofTasks {
						seen[v.Metric] = true
					}
				}
			}
			for metric := range model.Metric(len(seen)) {
				if !seen[metric] {
					continue
				}
				info := run.Data.Metric(metric)
				if _, listed := order[info]; !listed {
					order[info], metrics = min(metric, model.FirstExtraMetric), append(metrics, info)
				}
			}
		}
	}
	slices.SortStableFunc(metrics, func(a, b model.MetricInfo) int { return cmp.Compare(order[a], order[b]) })
	return metrics[:min(len(metrics), mostMetricColumns)]
}

type recordRows struct {
	table   *Table
	ofTasks bool
	columns map[model.MetricInfo]int
	parts   [][]model.Value
}

// split gives the values of each row that a record makes. The result is reused by the next call.
func (r *recordRows) split(record *model.Record) [][]model.Value {
	r.parts = r.parts[:0]
	if !r.ofTasks {
		r.parts = append(r.parts, record.Values)
		return r.parts
	}
	values := record.Values
	for start, end := 0, 1; end <= len(values); end++ {
		// A metric that comes again starts the task's next launch.
		if end == len(values) || values[end].Task != values[start].Task || values[end].Metric == values[start].Metric {
			if values[start].Task != model.WholeGraph {
				r.parts = append(r.parts, values[start:end])
			}
			start = end
		}
	}
	return r.parts
}

// yieldRevision reports whether the caller wants more rows.
func (r *recordRows) yieldRevision(revision *profile.Revision, quota int, yield func([]any) bool) bool {
	label, row := any(revision.Label), make([]any, len(r.table.Columns))
	for number, run := range revision.Runs {
		// Putting a value into a cell allocates, so cells that many rows share are made once.
		runCell := any(float64(number + 1))
		var step, kind, state any
		graphs := make([]any, len(run.Data.Graphs))
		for i, name := range run.Data.Graphs {
			graphs[i] = name
		}
		columns := make([]int, int(model.FirstExtraMetric)+len(run.Data.Extra))
		for i := range run.Data.Records {
			record := &run.Data.Records[i]
			if run.StepOf[i] < 0 {
				step = nil
			} else {
				setCell(&step, float64(run.StepNumber(int(run.StepOf[i]))))
			}
			setCell(&kind, record.Kind.String())
			setCell(&state, run.State(i))
			shared := [...]any{label, runCell, float64(record.Line), kind, step, state, graphs[record.Graph]}
			for _, values := range r.split(record) {
				if quota--; quota < 0 {
					return true
				}
				clear(row)
				if copy(row, shared[:]); r.ofTasks {
					row[len(shared)] = run.Data.Tasks[values[0].Task].Name
				}
				if !yield(r.fill(row, run.Data, columns, values)) {
					return false
				}
			}
		}
	}
	return true
}

func setCell[T comparable](cell *any, value T) {
	if held, is := (*cell).(T); !is || held != value {
		*cell = value
	}
}

// fill takes the column of each of the run's metrics from a list that it fills in as they come.
func (r *recordRows) fill(row []any, run *model.Run, columns []int, values []model.Value) []any {
	for _, v := range values {
		if (v.Task != model.WholeGraph) != r.ofTasks {
			continue
		}
		if columns[v.Metric] == 0 {
			columns[v.Metric] = r.columns[run.Metric(v.Metric)]
		}
		column := columns[v.Metric]
		earlier, repeated := row[column].(float64)
		switch {
		case column == 0: // past the limit of columns
		case r.table.Columns[column].Unit == model.Text:
			row[column] = run.Texts[int(v.Amount)]
		case repeated:
			row[column] = model.Add(earlier, v.Amount)
		default:
			row[column] = v.Amount
		}
	}
	return row
}
