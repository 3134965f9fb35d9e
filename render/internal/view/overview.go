package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/model/compare"
	"github.com/pulsereport/pulsereport/model/diagnosis"
	"github.com/pulsereport/pulsereport/model/measures"
	"github.com/pulsereport/pulsereport/model/profile"
	"github.com/pulsereport/pulsereport/render/internal/col"
)

// Headline answers the report's question in one line.
func (r *Report) Headline() string { return r.Answer().Headline }

func (r *Report) revisionHeadline() string {
	revision := r.Baseline
	if revision.Failure() != "" {
		return failedHeadline(revision)
	}
	total, kernel := revision.Steady(measures.Total), revision.Steady(measures.Kernel)
	step := model.Nanoseconds.Format(total) + " per step"
	if r.Diagnoses.Of(revision).EstimatedProfiler(revision.Steady) >= diagnosis.MuchProfiler*total {
		step += " under the profiler"
	}
	switch busy := revision.Steady(measures.Busy); {
	case kindsHeadline(revision) != "":
		return kindsHeadline(revision)
	case total > 0 && model.Measured(busy) && devicesOf(revision) > 1:
		return fmt.Sprintf("%s: %s, with the %d GPUs busy for %s of it on average",
			revision.Label, step, devicesOf(revision), model.Share.Format(busy/total))
	case total > 0 && model.Measured(busy):
		return fmt.Sprintf("%s: %s, with the GPU busy for %s of it", revision.Label, step, model.Share.Format(busy/total))
	case total > 0 && model.Measured(kernel):
		return fmt.Sprintf("%s: %s, %s of it in kernels", revision.Label, step, model.Share.Format(kernel/total))
	case model.Measured(total):
		return revision.Label + ": " + step
	case model.Measured(kernel):
		return fmt.Sprintf("%s: %s of kernel time", revision.Label, model.Nanoseconds.Format(kernel))
	case len(revision.Benchmarks) > 0:
		return benchmarksHeadline(revision)
	case model.Measured(revision.Steady(measures.Uploaded)):
		headline := fmt.Sprintf("%s: %s uploaded and %s downloaded per step", revision.Label,
			model.Bytes.Format(revision.Steady(measures.Uploaded)), model.Bytes.Format(revision.Steady(measures.Downloaded)))
		if peak := r.Memory.PeakBytes(revision); model.Measured(peak) {
			headline += ", peak " + model.Bytes.Format(peak)
		}
		return headline
	case model.Measured(revision.Steady(measures.Launches)):
		return fmt.Sprintf("%s: %s per step", revision.Label, model.Counted(int(revision.Steady(measures.Launches)), "launch"))
	}
	return cmp.Or(r.signalHeadline(), revision.Label+": step time "+notMeasured)
}

// devicesOf counts those of the first run, over all its ranks.
func devicesOf(revision *profile.Revision) (count int) {
	for run := range revision.Timelines() {
		if run == 1 {
			count++
		}
	}
	return count
}

// failedHeadline leaves the reason, which may be long, to the warnings and the verdict's note.
func failedHeadline(revision *profile.Revision) string {
	return revision.Label + " failed, and has no step time"
}

var _ = declare(
	&Listing{Rank: 58, Title: "What was measured", TextRows: everyRow, Urgency: 5,
		Rows: func(r *Report, _ Output) *Table { return r.Facts().WithoutBlank() }},
	&Listing{Rank: 110, TextRows: everyRow, Urgency: 6, Rows: func(r *Report, _ Output) *Table {
		// Scopes have their own listing.
		if r.Latest() != nil || onHostAlone(r.Baseline) {
			return nil
		}
		return r.Largest(Steady, Folded)
	}},
	&Listing{Rank: 52, TextRows: everyRow, Rows: ofLatest(func(c *compare.Comparison) *Table { return LargestChanges(c, Folded) })},
)

// Facts says what the figures of the shown revisions rest on. Without a profile, it gives those of the other logs.
func (r *Report) Facts() *Table {
	const mostSignals = 8
	if r.OnlyBenchmarks() {
		return benchmarkFacts(r.Shown)
	}
	if !slices.ContainsFunc(r.Shown, func(revision *profile.Revision) bool { return !revision.WholeCommand }) {
		return timedFacts(r.Shown)
	}
	if !r.HasProfile() {
		if memory, _ := r.MemoryFactsWithStored(); len(memory.Rows) > 0 {
			return memory.Without(col.HeldAtTheEnd, col.UploadedInAll, col.DownloadedInAll)
		}
		if r.HasSignals() {
			return r.signalTable(r.Shown).Without(col.SampleKind, col.InAStep).Limit(mostSignals).WithoutEmpty()
		}
	}
	t := &Table{Columns: []Column{
		RevisionName(), Name("Device").As(col.Device), Number("Runs", model.Count), Number("Steps in all", model.Count),
		Time("Step time").As(col.Step), Time("Kernel time"), Time("Compile time per run"),
	}}
	for _, revision := range r.Shown {
		t.Add(revision.Label, DeviceText(revision), revision.RunCount, revision.Steps,
			revision.Steady(measures.Total), revision.Steady(measures.Kernel), revision.ColdStart.Compile)
	}
	return t.withoutIfAll(col.Device, unknownDevice)
}

const unknownDevice = "not recorded"

// timedFacts has what is known of commands that were timed whole, in the place of kernels and compilation.
func timedFacts(revisions []*profile.Revision) *Table {
	t := &Table{Columns: []Column{RevisionName(), Name("Device").As(col.Device), Number("Runs", model.Count), Time("Step time (a whole run)")}}
	others := measures.Others(profile.Summaries(revisions)...)
	for _, measure := range others {
		t.Columns = append(t.Columns, Number(measure.Title, measure.Unit))
	}
	for _, revision := range revisions {
		cells := []any{revision.Label, DeviceText(revision), revision.RunCount, revision.Steady(measures.Total)}
		for _, measure := range others {
			cells = append(cells, revision.Steady(measure))
		}
		t.Add(cells...)
	}
	return t.withoutIfAll(col.Device, unknownDevice)
}

// DeviceText names a revision's devices and backends.
func DeviceText(revision *profile.Revision) string {
	text := cmp.Or(model.FirstOf(revision.Devices, 2), unknownDevice)
	if len(revision.Backends) > 0 {
		text += " (" + strings.Join(revision.Backends, ", ") + ")"
	}
	return text
}

// byKernelTime lists a revision's tasks, largest first.
func byKernelTime(revision *profile.Revision, scope Scope, fold Fold) []*profile.Task {
	tasks := profile.Tasks(fold.Of(revision))
	slices.SortStableFunc(tasks, func(a, b *profile.Task) int {
		return cmp.Compare(scope.Of(&b.Summary)(measures.Kernel), scope.Of(&a.Summary)(measures.Kernel))
	})
	return tasks
}

// largestTasks has the tasks of one revision, largest first.
func largestTasks(revision *profile.Revision, scope Scope, fold Fold) *Table {
	t := &Table{Columns: []Column{
		TaskName(revision.Words()), Number("Launches", model.Count), Time("Kernel time").As(col.KernelTime),
		Number("Share of kernel time", model.Share),
	}}
	all := scope.Of(&revision.Summary)(measures.Kernel)
	for _, task := range byKernelTime(revision, scope, fold) {
		figures := scope.Of(&task.Summary)
		if figures(measures.Launches) == 0 || !model.Measured(figures(measures.Kernel)) {
			continue
		}
		t.Add(TaskLabel(task), figures(measures.Launches), figures(measures.Kernel),
			Known(Fraction(figures(measures.Kernel), all)))
	}
	return t
}

const largestRows = 5

// Largest is the table of the first screen: the largest changes, or tasks.
func (r *Report) Largest(scope Scope, fold Fold) *Table {
	if c := r.Latest(); c != nil {
		return LargestChanges(c, fold)
	}
	if onHostAlone(r.Baseline) {
		return largestScopes(r.Baseline).titled("Largest scopes, per step")
	}
	return largestTasks(r.Baseline, scope, fold).Limit(largestRows).titled(r.Say("Largest {tasks}, ") + r.perStep())
}

// kindsHeadline is empty unless markers name a few kinds of steps, whose mean would describe none of them.
func kindsHeadline(revision *profile.Revision) string {
	const most = 3
	var parts []string
	for _, kind := range revision.Kinds {
		if ns := kind.Steady(measures.Total); kind.Marked() && model.Measured(ns) {
			parts = append(parts, fmt.Sprintf("%s per %s step", model.Nanoseconds.Format(ns), kind.Name))
		}
	}
	if len(parts) < 2 {
		return ""
	}
	return revision.Label + ": " + model.FirstOf(parts, most)
}
