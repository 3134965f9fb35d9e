// Package profile says where the time of a revision went: it divides runs into steps, tells cold steps from steady
// ones, and summarises graphs and tasks.
package profile

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/model/measures"
	"golang.org/x/sync/errgroup"
)

// Options adjust how runs are divided and summarised. The zero value is usable.
type Options struct {
	// Step names the graph that runs once a step.
	Step string
	// Warmup is the number of steps to drop from the start of each run.
	Warmup int
	// Include, if not empty, and Exclude choose the tasks that views show.
	Include, Exclude []Pattern
	Groups           []Group
	// Supply, if set, is asked of each run for the figures that another of its logs adds. It is given the label of
	// the run's revision, and is called for several revisions at once.
	Supply func(label string, run *Run) Supplied
}

// Supplied are figures of one run that its profile lacks.
type Supplied struct {
	Whole  model.Summary
	Graphs map[string]*model.Summary
	// Steps, Executions and Devices count only for a run without a profile.
	Steps, Executions int
	Devices           []string
}

func (r *Revision) supply(run *Run, s Supplied) {
	add := func(into, part *model.Summary) {
		for series := range cmp.Or(part, new(model.Summary)).Each {
			into.Set(*series)
		}
	}
	add(&run.Summary, &s.Whole)
	for _, graph := range run.Graphs {
		add(&graph.Summary, s.Graphs[graph.Name])
	}
	if len(run.Graphs) == 0 {
		r.Steps, r.Executions, r.Devices = r.Steps+s.Steps, r.Executions+s.Executions, union(r.Devices, s.Devices...)
	}
}

// A Revision says where the time of one revision went.
type Revision struct {
	Label string
	// OrderGuessed is that of [model.Revision].
	OrderGuessed bool
	// Runs lacks those that could not be compared with the rest; a warning names each.
	Runs []*Run
	model.Origin
	model.Summary
	// Source is what its runs' sources have in common. Sources has their names.
	model.Source
	ColdStart ColdStart
	// StoredMemory is what summary.json kept of its bytecode logs, or nil.
	StoredMemory *model.MemoryTotals
	// Steps and Executions are sums over the runs.
	Steps, Executions int
	// Devices, Backends and Sources are sorted, without repeats.
	Devices, Backends, Sources []string
	// Warmup and Step are the options that its figures were made with, which for a stored summary are its own.
	Warmup int
	Step   string
	// StepRules say in words how the steps of its traces were found. They are sorted, without repeats.
	StepRules []string
	// Profiling is that of [model.Provenance], with "or" between those of runs that differ.
	Profiling string
	// Kinds of steps have the most frequent first. There are none for a source without single steps.
	Kinds []*model.StepKind
	// Scopes are those of its traces, with the most kernel time first.
	Scopes []*model.Scope
	// Benchmarks are in the order in which they first ran.
	Benchmarks []*Benchmark
	// Graphs are in the order of their names.
	Graphs []*Graph
	// AllGraphs are like Graphs, with the tasks that Include and Exclude leave out.
	AllGraphs []*Graph
	// Include and Exclude are the patterns that chose Graphs.
	Include, Exclude []Pattern
	// Families are the graphs, with those whose names differ only in a number folded into one.
	Families []*Graph
	// Groups are the user's own sums of tasks. They have no graph.
	Groups []*Task
	// Warnings are those of the inputs, then those of the analysis.
	Warnings []model.Warning
}

// Words gives the terms of its source. Graphs of the user's own tell a source that stored files do not name.
func (r *Revision) Words() model.Words {
	if !r.Traced && !r.WholeCommand && slices.ContainsFunc(r.AllGraphs, func(g *Graph) bool {
		return g.Name != model.StepGraph && g.Name != model.SetUpGraph
	}) {
		return model.TaskGraphWords
	}
	// A trace of the host alone does not tell that a GPU was idle.
	if r.Traced && !model.Measured(r.Steady(measures.Busy)) && !model.Measured(r.Steady(measures.Kernel)) {
		return model.KernelWords
	}
	return r.Source.Words()
}

// WordsOf gives terms that fit all of some revisions.
func WordsOf(revisions ...*Revision) model.Words {
	for _, words := range []model.Words{model.TaskGraphWords, model.TraceWords} {
		if slices.ContainsFunc(revisions, func(r *Revision) bool { return r.Words() == words }) {
			return words
		}
	}
	return model.KernelWords
}

// A Graph is a task graph, or a family of them.
type Graph struct {
	Name string
	// Members names the graphs that a family folds. A single graph is its own member.
	Members    []string
	Executions int
	model.Summary
	// Tasks are in the order of their names: logs do not give the order of execution.
	Tasks []*Task
}

// A Task is a kernel of a graph, or the same kernel of each graph of a family.
type Task struct {
	Graph, Name string
	// Methods, Devices and Backends have several entries if the task moved, or folds unlike tasks.
	Methods, Devices, Backends []string
	// Operator is the one of a trace under which the kernel runs longest, if any.
	Operator string
	// Counted holds the hardware counters of its kernel, from each file that has them.
	Counted []Counted
	model.Summary
}

// ID is the name by which patterns and people refer to the task: graph.task.
func (t *Task) ID() string { return t.Graph + "." + t.Name }

// Method is the code that the task runs.
func (t *Task) Method() string { return strings.Join(t.Methods, ", ") }

// Tasks lists the tasks of all the given graphs.
func Tasks(graphs []*Graph) []*Task {
	var tasks []*Task
	for _, graph := range graphs {
		tasks = append(tasks, graph.Tasks...)
	}
	return tasks
}

// Analyse summarises revisions. They are taken together so that a family has one name in all of them.
func Analyse(revisions []*model.Revision, options Options) ([]*Revision, error) {
	if options.Warmup < 0 {
		return nil, fmt.Errorf("-warmup %d: the number of steps cannot be negative", options.Warmup)
	}
	results := make([]*Revision, len(revisions))
	failures := make([]error, len(revisions))
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for i, revision := range revisions {
		workers.Go(func() error {
			results[i], failures[i] = analyseRevision(revision, options)
			return nil
		})
	}
	_ = workers.Wait() // the workers report through failures, in a fixed order
	if err := cmp.Or(failures...); err != nil {
		return nil, err
	}
	if err := checkStepOptions(revisions, options); err != nil {
		return nil, err
	}
	for _, revision := range results {
		revision.AllGraphs = revision.Graphs
	}
	nameOperators(results)
	foldFamilies(results)
	mergeBenchmarks(results)
	return Select(results, options)
}

// Select gives the revisions as views show them: with the tasks that Include and Exclude choose, and the sums
// of Groups. It changes none of them, and gives the same ones back if the options ask for nothing.
func Select(revisions []*Revision, options Options) ([]*Revision, error) {
	if len(options.Include)+len(options.Exclude)+len(options.Groups) == 0 {
		return revisions, nil
	}
	if err := checkPatterns(revisions, options); err != nil {
		return nil, err
	}
	selected := make([]*Revision, len(revisions))
	for i, whole := range revisions {
		selected[i] = new(*whole)
		selected[i].Warnings, selected[i].Groups = slices.Clip(whole.Warnings), nil
		selected[i].selectTasks(options)
		selected[i].selectBenchmarks(options)
		selected[i].sumGroups(options.Groups)
	}
	foldFamilies(selected)
	return selected, nil
}

// checkStepOptions refuses a -step or -warmup that would silently do nothing.
func checkStepOptions(revisions []*model.Revision, options Options) error {
	var graphs []string
	marked, stepped := false, false
	for _, revision := range revisions {
		for _, run := range revision.Runs {
			graphs = union(graphs, run.Graphs...)
			// A bytecode log has graphs and steps of its own, which its analysis divides.
			marked = marked || run.StepMarker != "" || slices.Contains(run.Graphs, options.Step) || run.Bytecodes != nil && !run.HasProfile()
			stepped = stepped || len(run.Records) > 0 || run.Bytecodes != nil
			if stored := run.Stored; stored != nil {
				marked, stepped = marked || stored.Step == options.Step, stepped || stored.Warmup == options.Warmup
			}
		}
	}
	switch {
	case options.Step != "" && !marked:
		return fmt.Errorf("-step: no graph or annotation is named %q; the graphs are %s", options.Step, cmp.Or(model.SomeOf(graphs), "none"))
	case options.Warmup > 0 && !stepped:
		return fmt.Errorf("-warmup %d: the inputs hold no single steps to drop", options.Warmup)
	}
	return nil
}

// ignoresMarker reports whether a run was divided as if the user had named no marker. A stored summary has its own.
func ignoresMarker(run *model.Run, marker string) bool {
	if marker == "" || !run.HasProfile() || run.Digest != nil || run.StepMarker != "" ||
		run.Stored != nil && run.Stored.Step == marker {
		return false
	}
	// The graph of a trace, or of a summary of kernels, is not the program's own.
	ownGraphs := run.Trace == nil && (len(run.Records) > 0 || marker != model.StepGraph)
	return !ownGraphs || !slices.Contains(run.Graphs, marker)
}

func analyseRevision(data *model.Revision, options Options) (*Revision, error) {
	r := &Revision{Label: data.Label, OrderGuessed: data.OrderGuessed, Warmup: options.Warmup, Step: options.Step}
	for _, runData := range data.Runs {
		r.Runs, r.Warnings = append(r.Runs, analyseRun(runData, options)), append(r.Warnings, runData.Warnings...)
	}
	r.foldBailouts()
	r.leaveOutMisfits()
	r.noteOrigin()
	r.WholeCommand = true
	var profiling []string
	for _, run := range r.Runs {
		runData := run.Data
		if options.Warmup > 0 && len(runData.Records) > 0 && runData.Digest == nil && run.used == 0 {
			return nil, fmt.Errorf("%s: -warmup %d leaves none of the run's %d steps", runData.Name, options.Warmup,
				len(run.Steps))
		}
		r.Steps += run.stepCount
		if options.Supply != nil {
			r.supply(run, options.Supply(r.Label, run))
		}
		r.Framework, r.Traced = cmp.Or(r.Framework, runData.Source.Framework), r.Traced || runData.Source.Traced
		r.WholeCommand = r.WholeCommand && runData.Source.WholeCommand
		r.Sources, r.StepRules = union(r.Sources, runData.Source.Name), union(r.StepRules, run.Provenance.StepRule)
		profiling = union(profiling, run.Provenance.Profiling)
		if ignoresMarker(runData, options.Step) {
			r.Warnings = append(r.Warnings, model.Warning{Kind: "step-unused", File: runData.Name, Text: fmt.Sprintf(
				"nothing here is named %q, so -step has no effect on this run", options.Step)})
		}
		if r.Warmup > 0 && runData.Stored == nil && len(runData.Unprofiled.StepNS) > 0 {
			r.Warmup = 0
			r.Warnings = append(r.Warnings, model.Warning{Kind: "warmup-unused", Text: fmt.Sprintf(
				"-warmup has no effect on %s: its warm-up was detected and left out while it was recorded", r.Label)})
		}
		if digest := runData.Digest; digest != nil {
			r.Devices, r.Backends = union(r.Devices, digest.Devices...), union(r.Backends, digest.Backends...)
		}
		if runData.Stored != nil {
			if run.Provenance.Warmup != options.Warmup {
				r.Warmup = run.Provenance.Warmup
			}
			r.Step = run.Provenance.Step
		}
	}
	r.Profiling = strings.Join(profiling, " or ")
	r.mergeRuns()
	r.addRecordedDevices()
	r.ColdStart, r.StoredMemory = r.coldStart(), r.storedMemory()
	// A stored summary brings the caveats that its logs earned.
	if len(data.Runs) > 0 && !slices.ContainsFunc(data.Runs, func(run *model.Run) bool { return run.Digest == nil }) {
		return r, nil
	}
	r.Warnings = append(r.Warnings, r.caveats()...)
	return r, nil
}

// Summaries gives those of some revisions.
func Summaries(revisions []*Revision) (summaries []*model.Summary) {
	for _, revision := range revisions {
		summaries = append(summaries, &revision.Summary)
	}
	return summaries
}

// storedMemory gives the memory figures of a revision that was read from summary.json, or nil.
func (r *Revision) storedMemory() *model.MemoryTotals {
	var sum *model.MemoryTotals
	for _, run := range r.Runs {
		if run.Data.Digest == nil || run.Data.Digest.Memory == nil {
			continue
		}
		part := *run.Data.Digest.Memory
		if sum != nil {
			part.UploadedBytes, part.DownloadedBytes = model.Add(part.UploadedBytes, sum.UploadedBytes), model.Add(part.DownloadedBytes, sum.DownloadedBytes)
			part.Launches += sum.Launches
		}
		sum = &part
	}
	return sum
}

// Alpha is the chance of a false alarm that was left for the last interim check of a recording that went on until its
// verdict was settled. It is 0 if the number of runs was fixed beforehand.
func (r *Revision) Alpha() (least float64) {
	for _, run := range r.Runs {
		if own := run.Provenance.Alpha; own > 0 && (least == 0 || own < least) {
			least = own
		}
	}
	return least
}

// addRecordedDevices names the GPUs that the recorder saw the program on, where its own files name none.
func (r *Revision) addRecordedDevices() {
	if len(r.Devices) > 0 {
		return
	}
	for _, run := range r.Runs {
		if made := run.Data.Recording; made != nil {
			r.Devices = union(r.Devices, made.Device)
		}
	}
}

// Workload is what made the revision's runs, and the zero one for any other program.
func (r *Revision) Workload() model.Workload {
	if made := r.Runs[0].Data.Recording; made != nil && made.Workload != nil {
		return *made.Workload
	}
	return model.Workload{}
}
