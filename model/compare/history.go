package compare

import (
	"cmp"
	"math"
	"slices"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/model/internal/stats"
	"github.com/pulsereport/pulsereport/model/profile"
)

// A History follows metrics and tasks through three or more revisions.
type History struct {
	// Successive compares each revision but the first with its predecessor.
	Successive []*Comparison
	// Metrics has the quantities that any revision measured. Tasks and Families
	// follow kernel time, through renames too, and have the largest first. A task
	// with a change that its family does not share has an entry of its own in Families.
	Metrics, Tasks, Families []*Trend
	// Declared has the other measures of the whole step. Their Quantity means nothing.
	Declared []*Trend
	// Benchmarks has the main figure of each benchmark.
	Benchmarks []*Trend
}

// Measures lists the trends of the whole step, the built-in ones first.
func (h *History) Measures() []*Trend { return slices.Concat(h.Metrics, h.Declared) }

// A Trend is one metric or task in every revision.
type Trend struct {
	// Graph and Task are the latest names, and empty for a metric of the whole step.
	Graph, Task string
	// Operator is the task's, if it has one.
	Operator string
	Quantity profile.Quantity
	Measure  model.Measure
	// Benchmark is the latest result of the benchmark that is followed, or nil.
	Benchmark *profile.Benchmark
	// Values are missing where a revision lacks the task or the metric.
	Values       []float64
	ChangePoints []ChangePoint

	summaries []*profile.Summary
}

// A ChangePoint is where a lasting change of level began.
type ChangePoint struct {
	// Revision is the index of the first revision at the new level.
	Revision int
	// Before and After are the medians of the two stretches.
	Before, After float64
	// Unconfirmed is set if the change rests on the newest revision alone, or on a single run.
	Unconfirmed bool
}

// RunValues gives the values of one revision's runs.
func (t *Trend) RunValues(revision int) []float64 {
	if t.summaries[revision] == nil {
		return nil
	}
	return t.summaries[revision].Series(t.Measure.Name).RunValues
}

// trended are the quantities worth following; the rest are their parts or estimates.
var trended = []profile.Quantity{
	profile.Total, profile.Kernel, profile.Copy, profile.CopyIn, profile.CopyOut, profile.Dispatch, profile.Host, profile.Compile,
	profile.Launches, profile.CopyInBytes, profile.CopyOutBytes, profile.Uploaded, profile.Downloaded,
	profile.Busy, profile.Idle, profile.ExposedCommunication,
}

func (c *comparer) history(revisions []*profile.Revision, againstBaseline []*Comparison) *History {
	h := &History{}
	whole := make([]*profile.Summary, len(revisions))
	for i, revision := range revisions {
		whole[i] = &revision.Summary
		if i == 0 {
			continue
		}
		if at := slices.IndexFunc(againstBaseline, func(c *Comparison) bool { return c.Base == revisions[i-1] && c.New == revision }); at >= 0 {
			h.Successive = append(h.Successive, againstBaseline[at])
		} else {
			h.Successive = append(h.Successive, c.compare(revisions[i-1], revision))
		}
	}
	for _, q := range trended {
		if slices.ContainsFunc(whole, func(s *profile.Summary) bool { return s.Steady[q] > 0 }) {
			h.Metrics = append(h.Metrics, &Trend{Quantity: q, Measure: q.Measure(), summaries: whole})
		}
	}
	for _, measure := range profile.DeclaredIn(revisions...) {
		h.Declared = append(h.Declared, &Trend{Measure: measure, summaries: whole})
	}
	h.Benchmarks = c.benchmarkTrends(revisions, h.Successive)
	lines := followTasks(revisions, h.Successive)
	for _, trend := range h.Measures() {
		trend.settle(c.Threshold, len(h.Metrics)+len(h.Declared))
	}
	keys, members := groupBy(lines, func(l *taskLine) ([2]string, bool) { return [2]string{l.family, l.name}, true })
	// A family of one is no further place to look.
	peers := len(lines)
	for _, key := range keys {
		peers += min(len(members[key])-1, 1)
	}
	for _, line := range lines {
		line.trend = trendOf(line.graph, line.name, revisions, []*taskLine{line})
		line.trend.settle(c.Threshold, peers)
		h.Tasks = append(h.Tasks, line.trend)
	}
	for _, key := range keys {
		h.Families = append(h.Families, foldTrends(members[key], func(lines []*taskLine) *Trend {
			trend := trendOf(key[0], key[1], revisions, lines)
			trend.settle(c.Threshold, peers)
			return trend
		})...)
	}
	for _, trends := range [][]*Trend{h.Tasks, h.Families} {
		slices.SortStableFunc(trends, func(a, b *Trend) int { return cmp.Compare(b.highest(), a.highest()) })
	}
	return h
}

// A taskLine is one task in each revision that has it.
type taskLine struct {
	graph, family, name string
	tasks               []*profile.Task
	trend               *Trend
}

// foldTrends sums a task over its family, apart from the members whose changes the sum would hide or blur.
func foldTrends(members []*taskLine, sum func([]*taskLine) *Trend) (trends []*Trend) {
	if len(members) == 1 && members[0].graph == members[0].family {
		return []*Trend{members[0].trend}
	}
	family := sum(members)
	var rest []*taskLine
	for _, member := range members {
		if slices.ContainsFunc(member.trend.ChangePoints, func(point ChangePoint) bool { return !family.shares(point) }) {
			trends = append(trends, member.trend)
		} else {
			rest = append(rest, member)
		}
	}
	switch {
	case len(trends) == 0:
		return []*Trend{family}
	case len(rest) == 0:
		return trends
	case len(rest) == 1:
		return append(trends, rest[0].trend)
	}
	return append(trends, sum(rest))
}

// shares reports whether the trend changed about when and as much as the point says.
func (t *Trend) shares(point ChangePoint) bool {
	const mostOfIt = 0.7
	return slices.ContainsFunc(t.ChangePoints, func(own ChangePoint) bool {
		return own.near(point) && (own.Before == 0 || (own.After/own.Before-1)/(point.After/point.Before-1) >= mostOfIt)
	})
}

// near allows for noise, which can move a border by one revision.
func (p ChangePoint) near(other ChangePoint) bool {
	return max(p.Revision-other.Revision, other.Revision-p.Revision) <= 1
}

func followTasks(revisions []*profile.Revision, successive []*Comparison) (lines []*taskLine) {
	ofTask, ofID := map[*profile.Task]*taskLine{}, map[string]*taskLine{}
	for i, revision := range revisions {
		if i > 0 {
			for _, change := range successive[i-1].Tasks {
				if change.Status == Matched {
					ofTask[change.NewTask] = ofTask[change.BaseTask]
					ofTask[change.NewTask].tasks[i] = change.NewTask
				}
			}
		}
		familyOf := revision.FamilyOf()
		for _, task := range profile.Tasks(revision.Graphs) {
			line := ofTask[task]
			// A task that was gone for a while carries on under its name.
			if earlier := ofID[task.ID()]; line == nil && earlier != nil && earlier.tasks[i] == nil {
				line = earlier
			}
			if line == nil {
				line = &taskLine{tasks: make([]*profile.Task, len(revisions))}
				lines = append(lines, line)
			}
			line.graph, line.family, line.name, line.tasks[i] = task.Graph, familyOf[task.Graph], task.Name, task
			ofTask[task], ofID[task.ID()] = line, line
		}
	}
	return lines
}

func trendOf(graph, name string, revisions []*profile.Revision, lines []*taskLine) *Trend {
	trend := &Trend{
		Graph: graph, Task: name, Quantity: profile.Kernel, Measure: profile.Kernel.Measure(),
		summaries: make([]*profile.Summary, len(revisions)),
	}
	for i, revision := range revisions {
		var tasks []*profile.Task
		for _, line := range lines {
			if line.tasks[i] != nil {
				tasks, trend.Operator = append(tasks, line.tasks[i]), line.tasks[i].Operator
			}
		}
		if len(tasks) == 1 {
			trend.summaries[i] = &tasks[0].Summary
		} else if len(tasks) > 1 {
			trend.summaries[i] = new(profile.Sum(tasks, len(revision.Runs)))
		}
	}
	return trend
}

// settle fills in the values and their change points. Peers is the number of trends searched with this one.
func (t *Trend) settle(threshold float64, peers int) {
	runs := make([][]float64, len(t.summaries))
	for i, summary := range t.summaries {
		t.Values = append(t.Values, model.Missing())
		if summary != nil {
			t.Values[i], runs[i] = summary.Series(t.Measure.Name).Steady, t.RunValues(i)
		}
	}
	t.ChangePoints = search{threshold, peers, t.usualNoise()}.changePoints(t.Values, runs)
}

// usualNoise is what to expect between single runs. Counts do not vary, and the host's times vary most.
func (t *Trend) usualNoise() float64 {
	q, builtIn := profile.QuantityNamed(t.Measure.Name)
	switch {
	case builtIn && t.Measure.Unit != model.Nanoseconds:
		return leastNoise
	case builtIn && q == profile.Kernel && stats.Median(t.Values) < tinyNS:
		return 2 * deviceNoise
	case builtIn && (q == profile.Kernel || q == profile.Busy):
		return deviceNoise
	}
	return hostNoise
}

func (t *Trend) highest() float64 {
	highest := math.Inf(-1)
	for _, value := range t.Values {
		if value > highest {
			highest = value
		}
	}
	return highest
}
