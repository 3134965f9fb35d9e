package view

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/model/profile"
	"github.com/pulsereport/pulsereport/render/internal/col"
)

// Statistics describes each metric of each graph and task of a revision.
func (r *Report) Statistics(revision *profile.Revision, fold Fold) []profile.Statistic {
	byGraph, byFamily := r.Profile(revision).Statistics()
	if fold == Folded {
		return byFamily
	}
	return byGraph
}

// TaskDistributions finds the readings of one metric, by graph and task name.
func (r *Report) TaskDistributions(revision *profile.Revision, metric model.Metric, scope Scope, fold Fold) map[[2]string]model.Distribution {
	info := new(model.Run).Metric(metric)
	found := map[[2]string]model.Distribution{}
	for _, s := range r.Statistics(revision, fold) {
		if d := scope.distribution(&s); s.Metric == info && s.Task != "" && d.Count > 0 {
			found[[2]string{s.Graph, s.Task}] = d
		}
	}
	return found
}

func (s Scope) distribution(statistic *profile.Statistic) model.Distribution {
	if s == All {
		return statistic.All
	}
	return statistic.Steady
}

// DistributionColumns are the columns that [DistributionCells] fills.
func DistributionColumns(unit model.Unit) []Column {
	return []Column{
		Number("Count", model.Count).As(col.Count), Number("Mean", unit).As(col.Mean), Number("Geo. mean", unit).As(col.GeoMean), Number("Median", unit),
		Number("CV", model.Share), Number("Min", unit), Number("p95", unit), Number("Max", unit),
	}
}

// DistributionCells leaves empty what is undefined, such as the geometric mean of zeros.
func DistributionCells(d model.Distribution) []any {
	return []any{d.Count, Known(d.Mean), Known(d.GeoMean), Known(d.Median), Known(d.CV), Known(d.Min), Known(d.P95), Known(d.Max)}
}

// StatisticsTable has a row for each metric of each graph and task, with the shown revisions side by side.
func (r *Report) StatisticsTable(scope Scope, fold Fold) *Table {
	type entry struct {
		*profile.Statistic
		revision *profile.Revision
		task     *profile.Task
		// rank orders the metrics of a graph or task alike in all revisions.
		rank int
	}
	var entries []entry
	for _, revision := range r.Shown {
		tasks := map[[2]string]*profile.Task{}
		for _, task := range profile.Tasks(fold.Of(revision)) {
			tasks[[2]string{task.Graph, task.Name}] = task
		}
		statistics := r.Statistics(revision, fold)
		for i := range statistics {
			s := &statistics[i]
			task, shown := tasks[[2]string{s.Graph, s.Task}]
			if scope.distribution(s).Count == 0 || !shown && s.Task != "" {
				continue
			}
			rank, known := model.KnownMetric(s.Metric.Name)
			if !known {
				rank = model.FirstExtraMetric
			}
			entries = append(entries, entry{s, revision, cmp.Or(task, &profile.Task{}), int(rank)})
		}
	}
	slices.SortStableFunc(entries, func(a, b entry) int {
		return cmp.Or(model.CompareNames(a.Graph, b.Graph), model.CompareNames(a.Task, b.Task), a.rank-b.rank, cmp.Compare(a.Metric.Name, b.Metric.Name))
	})
	t := &Table{Columns: slices.Concat(
		[]Column{GraphName(r.Words()).filtered(), TaskName(r.Words()), Category("Metric"), RevisionName(), {Title: "Unit", Unit: UnitName}},
		DistributionColumns(RowUnit),
		[]Column{Name("Method").As(col.Method), Name("Device").As(col.Device), Name("Backend")},
	)}
	for _, e := range entries {
		t.Add(slices.Concat(
			[]any{e.Graph, cmp.Or(e.Task, r.Say("(all {tasks})")), e.Metric.Title, e.revision.Label, string(e.Metric.Unit)},
			DistributionCells(scope.distribution(e.Statistic)),
			[]any{e.task.Method(), strings.Join(e.task.Devices, ", "), strings.Join(e.task.Backends, ", ")},
		)...)
		t.Phases = append(t.Phases, phaseOf(e.Metric))
	}
	return t
}

// phaseOf gives the key of the phase that a metric belongs to, or nothing.
func phaseOf(info model.MetricInfo) string {
	switch metric, known := model.KnownMetric(info.Name); {
	case !known:
	case metric == model.KernelTime:
		return "kernel"
	case metric == model.CopyInTime, metric == model.CopyInBytes, metric == model.ArgumentBytes:
		return "copy-in"
	case metric == model.CopyOutTime, metric == model.CopyOutBytes, metric == model.SyncTime, metric == model.SyncBytes:
		return "copy-out"
	case metric == model.KernelDispatchTime, metric == model.TransferDispatchTime:
		return "dispatch"
	case metric == model.BytecodeGenerationTime, metric == model.GraalTime, metric == model.CodeGenerationTime, metric == model.DriverTime:
		return "compile"
	}
	return ""
}
