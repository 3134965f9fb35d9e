package analysis

import (
	"slices"
	"sync"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/model/compare"
	"github.com/pulsereport/pulsereport/model/compare/gates"
	"github.com/pulsereport/pulsereport/model/compare/history"
	"github.com/pulsereport/pulsereport/model/counters"
	"github.com/pulsereport/pulsereport/model/diagnosis"
	"github.com/pulsereport/pulsereport/model/efficiency"
	"github.com/pulsereport/pulsereport/model/flame"
	"github.com/pulsereport/pulsereport/model/memory"
	"github.com/pulsereport/pulsereport/model/profile"
	"github.com/pulsereport/pulsereport/model/signals"
)

// A Result is all that one build found. Renderers lay it out and word it, and compute nothing more.
type Result struct {
	// Revisions are in the order of the history. There is at least one.
	Revisions []*profile.Revision
	Baseline  *profile.Revision
	// Comparisons set each other revision against the baseline, in order.
	Comparisons []*compare.Comparison
	// History is nil for fewer than three revisions.
	History *history.History
	Ranking Ranking
	Gates   []gates.Gate
	// Memory, Signals, Diagnoses and Efficiency may be nil.
	Memory     *memory.Analysis
	Signals    *signals.Analysis
	Diagnoses  *diagnosis.Analysis
	Efficiency efficiency.Analysis
	Warnings   []model.Warning

	comparing compare.Options

	// The rest is what [Result.Complete] adds.

	// Shown are the revisions that views set side by side: all, or the baseline and the latest.
	Shown []*profile.Revision
	// Variants is set if the revisions are alternatives of a workload, whose order tells no history.
	Variants bool
	Sweeps   []*profile.Sweep
	// OtherPairs compares, once, the pairs of revisions that [Result.JudgedPairs] lacks.
	OtherPairs func() *compare.OtherPairs
	profiles   map[*profile.Revision]*Profile
	details    map[*compare.Comparison]*Details
}

// A Profile is what only some outputs show of a revision. The functions pass over all of its values, once and only
// if they are called. They are safe for several outputs at once.
type Profile struct {
	// Counted has the tasks with hardware counters, the largest gain first.
	Counted    []*counters.Kernel
	Statistics func() (byGraph, byFamily []profile.Statistic)
	// Flames follows [flame.Subjects].
	Flames []func() flame.Graph
}

// Details are the parts of a comparison with the baseline that have no verdict.
type Details struct {
	Signals []signals.Change
	// Counters has the kernels whose launches changed, and SteadyKernels counts the others with counters.
	Counters      []counters.Change
	SteadyKernels int
	// Buffers has those that came and went, and SameBuffers counts the others.
	Buffers     []memory.Change
	SameBuffers int
	// Overlay matches the steps of the two, and Flames has the difference in each subject. Either may give nil.
	Overlay func() *signals.Warp
	Flames  []func() flame.Graph
	// RawFlames are those with the samples counted, where Flames has their shares.
	RawFlames []func() flame.Graph
}

// Profile gives that of any revision of the result.
func (r *Result) Profile(revision *profile.Revision) *Profile { return r.profiles[revision] }

// Details gives those of any of the comparisons with the baseline.
func (r *Result) Details(c *compare.Comparison) *Details { return r.details[c] }

// Latest is the comparison that the headline and the gates are about, and nil for a single revision.
func (r *Result) Latest() *compare.Comparison {
	if len(r.Comparisons) == 0 {
		return nil
	}
	return r.Comparisons[len(r.Comparisons)-1]
}

// JudgedPairs has the latest comparison first, then those of the other revisions with the baseline, and then, in a
// history, that of each revision with its predecessor.
func (r *Result) JudgedPairs() []*compare.Comparison {
	pairs := slices.Clone(r.Comparisons)
	slices.Reverse(pairs)
	if r.History != nil && !r.Variants {
		for _, c := range slices.Backward(r.History.Successive) {
			if !slices.Contains(r.Comparisons, c) {
				pairs = append(pairs, c)
			}
		}
	}
	return pairs
}

// mostShown is as many revisions as stay readable side by side, and have a colour each.
const mostShown = 6

// Complete gives the result with all that follows from its revisions and comparisons.
func (r Result) Complete() *Result {
	if r.Shown != nil {
		return &r
	}
	r.Shown, r.Variants = slices.Clone(r.Revisions), areVariants(r.Revisions)
	for at := 0; len(r.Shown) > mostShown; {
		if r.Shown[at] == r.Baseline {
			at++
		}
		r.Shown = slices.Delete(r.Shown, at, at+1)
	}
	followed := r.History
	r.OtherPairs = sync.OnceValue(func() *compare.OtherPairs { return r.compareOtherPairs(followed) })
	if r.Sweeps = profile.Sweeps(r.Shown); r.Variants && r.Baseline.Workload().KernelFile {
		r.History = nil
	}
	r.profiles, r.details = map[*profile.Revision]*Profile{}, map[*compare.Comparison]*Details{}
	for _, revision := range r.Revisions {
		p := &Profile{Counted: counters.Kernels(revision), Statistics: sync.OnceValues(revision.Describe)}
		for _, subject := range flame.Subjects {
			p.Flames = append(p.Flames, sync.OnceValue(func() flame.Graph { return subject.Of(revision, r.Memory.Footprint(revision)) }))
		}
		r.profiles[revision] = p
	}
	for _, c := range r.Comparisons {
		r.details[c] = r.detailsOf(c)
	}
	return &r
}

func (r *Result) compareOtherPairs(followed *history.History) *compare.OtherPairs {
	if followed == nil {
		return new(compare.OtherPairs)
	}
	var tasks []*compare.PairRow
	for _, trend := range followed.Families {
		label := model.TaskLabel(trend.Graph, trend.Task, trend.Operator)
		tasks = append(tasks, &compare.PairRow{Measure: trend.Measure, Task: label, Values: trend.Values})
	}
	// A result that another program put together has only its comparisons to tell the threshold.
	options := r.comparing
	options.Threshold = r.Latest().Threshold
	return compare.CompareOtherPairs(r.Revisions, r.JudgedPairs(), tasks, options)
}

func (r *Result) detailsOf(c *compare.Comparison) *Details {
	d := &Details{
		Signals: signals.Compare(r.Signals.Of(c.Base), r.Signals.Of(c.New)),
		Overlay: sync.OnceValue(func() *signals.Warp { return signals.Overlay(c.Base, c.New) }),
	}
	d.Counters, d.SteadyKernels = counters.Changes(c)
	if base, changed := r.Memory.Of(c.Base), r.Memory.Of(c.New); base != nil && changed != nil {
		d.Buffers, d.SameBuffers = memory.Changes(base.Run, changed.Run)
	}
	for i, subject := range flame.Subjects {
		base, changed := r.profiles[c.Base].Flames[i], r.profiles[c.New].Flames[i]
		d.Flames = append(d.Flames, sync.OnceValue(func() flame.Graph {
			return subject.Difference(base(), changed())
		}))
		d.RawFlames = append(d.RawFlames, func() flame.Graph { return flame.Difference(base(), changed()) })
	}
	return d
}

func areVariants(revisions []*profile.Revision) bool {
	seen := map[[2]string]bool{}
	for _, revision := range revisions {
		variant := [2]string{revision.Workload().Variant, revision.Workload().Device}
		if variant[0] == "" || seen[variant] {
			return false
		}
		seen[variant] = true
	}
	return true
}
