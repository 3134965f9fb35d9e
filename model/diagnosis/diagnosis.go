// Package diagnosis says what bounds a step, what makes it longer than it need be, where in the program that is,
// and about what removing it would gain.
package diagnosis

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/model/causes"
	"github.com/pulsereport/pulsereport/model/measures"
	"github.com/pulsereport/pulsereport/model/memory"
	"github.com/pulsereport/pulsereport/model/profile"
	"github.com/pulsereport/pulsereport/model/signals"
)

// smallestShare of a step is what a cause must gain to be listed.
const smallestShare = 0.01

// rules find what is no share of the typical step, and so may overlap a cause. Each has the whole diagnosis so far.
var rules = []func(*Diagnosis, *signals.Revision) []model.Cause{
	wastedTransfers, transferBound, idleWithoutEvents, lateCompilation, slowStretch, drift, outlierSteps, noisyMachine,
	followedSignals, heldMemory,
}

// Analyse diagnoses each revision from the best that it has: a stored diagnosis, its traces, or its timers.
// The other analyses may be nil.
func Analyse(revisions []*profile.Revision, logs *memory.Analysis, patterns *signals.Analysis) *Analysis {
	a := &Analysis{}
	for _, revision := range revisions {
		// What is to fix in a variant that failed is its failure.
		if revision.Failure() != "" {
			continue
		}
		d := stored(revision)
		if d == nil {
			d = ofTraces(revision)
		}
		if d == nil {
			d = cmp.Or(ofHostAlone(revision), ofTimers(revision, logs.Of(revision)), &Diagnosis{Revision: revision})
		}
		d.log, d.footprint, d.burst = logs.Of(revision), logs.Footprint(revision), findBurst(patterns.Of(revision))
		d.advise(patterns.Of(revision))
		a.Revisions = append(a.Revisions, d)
	}
	return a
}

// advise ranks by time, then by bytes. What only blurs the figures comes last.
func (d *Diagnosis) advise(patterns *signals.Revision) {
	for i := range d.Causes {
		d.Causes[i].Graphs = spelledOut(d.Revision, d.Causes[i].Where)
		d.add(&d.Causes[i])
	}
	for _, rule := range rules {
		for _, c := range rule(d, patterns) {
			// Without a time, a rule has gone by bytes or by a signal.
			if !model.Measured(c.GainNS) || c.Bytes > 0 || matters(c.GainNS, d.step()) {
				c.Advice = cmp.Or(c.Advice, causes.Remedy(c.Kind, d.Revision.Framework, ""))
				d.add(&c)
			}
		}
	}
	last := map[bool]int{true: 1}
	slices.SortStableFunc(d.Advice, func(a, b *model.Cause) int {
		return cmp.Or(last[causes.Named(a.Kind).OfMeasuring]-last[causes.Named(b.Kind).OfMeasuring],
			cmp.Compare(likelyGain(b), likelyGain(a)), cmp.Compare(b.Bytes, a.Bytes))
	})
}

func (d *Diagnosis) add(c *model.Cause) {
	if c.GainNS > d.step() {
		c.GainNS = d.step()
	}
	d.Advice = append(d.Advice, c)
}

func (d *Diagnosis) step() float64 { return stepTime(d.Revision.Steady) }

// stepTime is that of the device's work where the source has no other.
func stepTime(f model.Figures) float64 {
	if !model.Measured(f(measures.Total)) {
		return model.Add(f(measures.Kernel), f(measures.Copy))
	}
	return f(measures.Total)
}

// matters reports whether a cost is at least the smallest share of a step.
func matters(ns, step float64) bool { return ns > 0 && ns >= smallestShare*step }

// stored takes the latest of the summaries that a revision was read from, unless it has traces as well. A summary
// whose step is far from that of all the runs explains another step than the reported one. It is taken only where
// nothing better is left, since traces cannot be diagnosed again from their figures.
func stored(revision *profile.Revision) (d *Diagnosis) {
	const far = 0.1
	fits := false
	for _, run := range revision.Runs {
		if run.Timeline != nil {
			return nil
		}
		digest := run.Data.Digest
		if digest == nil || digest.Diagnosis == nil {
			continue
		}
		step := stepTime(run.Steady)
		unlike := math.Abs(step/stepTime(revision.Steady)-1) > far
		if unlike && (fits || !revision.Traced) {
			continue
		}
		d, fits = &Diagnosis{Revision: revision, Diagnosis: *digest.Diagnosis}, !unlike
		if d.Causes = slices.Clone(d.Causes); unlike {
			d.Caveat = strings.TrimSpace(d.Caveat + " The summaries of this revision disagree. The shares and gains " +
				"are those of the latest, whose step takes " + model.Nanoseconds.Format(step) + ".")
		}
	}
	// Only the places of traces are stored, since the others follow from the figures.
	if d != nil && !revision.Traced {
		d.Places = (&timed{Revision: revision}).places()
	}
	return d
}

// boundingShare of a step is what the causes of one sort must take before they, and not the kernels, are its bound.
const boundingShare = 0.2

// boundWords stand between "limited by" and a share of the step.
var boundWords = map[string]string{
	causes.ByHost:          "host work, which takes",
	causes.ByLaunches:      "launch overhead, which takes",
	causes.ByCopies:        "memory copies, which take",
	causes.ByCommunication: "communication, which takes",
	causes.ByCompilation:   "compilation, which takes",
}

// conclude names the bound, once the causes and places are known.
func (d *Diagnosis) conclude(step, kernels float64) {
	lost, copies, aside := map[string]float64{}, 0.0, ""
	for _, c := range d.Causes {
		lost[causes.Named(c.Kind).Bound] += c.GainNS
	}
	unseen, communicating := lost[causes.ByUnseen], 0.0
	delete(lost, causes.ByUnseen)
	delete(lost, causes.ByKernels)
	for _, p := range d.Places {
		if p.Activity == causes.Copying {
			copies += p.NS
		}
		// Communication runs in kernels too, which the tables beside this sentence count.
		if p.Activity == causes.Communicating {
			aside, communicating = " other than communication", communicating+p.NS
		}
	}
	// Copies or communication that are longer than the kernels bound a step, although overlap could not hide them.
	if communicating > kernels {
		lost[causes.ByCommunication] = max(lost[causes.ByCommunication], communicating)
	}
	if copies > kernels {
		lost["copies"] = max(lost["copies"], copies)
	}
	share := func(ns float64) string { return model.Share.Format(min(ns/step, 1)) }
	// The headline's shares are those of the recorded step, and of the mean device.
	limited, run, plain := "The step is limited by", "run", ""
	if d.ProfilerCost == model.EstimatedCost && matters(d.ProfilerNS, step+d.ProfilerNS) {
		plain = "Without the profiler, the step would take about " + model.Nanoseconds.Format(step)
		limited, plain = plain+" and be limited by", plain+". "
	}
	if d.devices > 1 {
		run = fmt.Sprintf("run on at least one of the %d GPUs", d.devices)
	}
	if d.Bound = largest(lost); d.Bound == "" || lost[d.Bound] < boundingShare*step && lost[d.Bound] < kernels {
		d.Bound = causes.ByKernels
		d.Text = fmt.Sprintf("%s kernels%s, which %s for %s of it.%s", limited, aside, run, share(kernels), d.largestKernels())
	} else {
		words, ofStep, besides := boundWords[d.Bound], "it", ""
		if d.Bound == causes.ByCopies && !d.Revision.Traced && d.Revision.Steady(measures.TransferDispatch) > 0 {
			words = "memory copies and their dispatch, which take"
		}
		// What takes less than half of a step is not all that limits it.
		if lost[d.Bound] < step/2 {
			limited, ofStep = plain+"The largest single loss of time is", "the step"
		}
		// The headline's busy time has the copies too.
		if d.Revision.Traced && d.Bound != causes.ByCopies && matters(copies, step) {
			besides = " and copies for " + share(copies)
		}
		d.Text = fmt.Sprintf("%s %s %s of %s; kernels%s %s for %s%s.", limited, words, share(lost[d.Bound]), ofStep,
			aside, run, share(kernels), besides)
	}
	if unseen > max(kernels, lost[d.Bound]) {
		d.Text = fmt.Sprintf("For %s of the step, the GPU's next work is queued but does not start, and the trace does "+
			"not show what it waits for. Apart from that: %s", share(unseen), model.InSentence(d.Text))
	}
	slowedByProfiler := d.Bound == "host" || d.Bound == "launches"
	// Scripts know five bounds, and it is the host that compiles.
	if d.Bound == causes.ByCompilation {
		d.Bound = "host"
	}
	// Sparse profiling takes the step time from steps that it leaves alone.
	if runs := d.Revision.Runs; len(runs) > 0 {
		if timed, _ := runs[0].SparseSteps(); len(timed) > 0 {
			return
		}
	}
	const notable = 0.1
	// Timers tell only what the profiler adds to the launches.
	if d.Caveat == "" && !d.Revision.Traced && (slowedByProfiler || lost["host"]+lost["launches"] >= notable*step) {
		d.Caveat = "The profiler slows down host work and launches, so fixing those may gain less than is shown. " +
			"Time the program without the profiler too."
	}
}

// largestKernels says where to start on a step that kernels bound.
func (d *Diagnosis) largestKernels() string {
	byOperator := map[string]float64{}
	for _, p := range d.Places {
		if p.Activity == causes.Computing {
			byOperator[p.Operator] += p.NS
		}
	}
	name := largest(byOperator)
	if name == "" {
		return ""
	}
	// The table beside this sentence lists an operator's kernels one by one.
	largest := "largest"
	if strings.HasPrefix(name, "aten::") {
		largest += " operator"
	}
	return fmt.Sprintf(" The %s is %s, with %s per step.", largest, model.ShortName(name), model.Nanoseconds.Format(byOperator[name]))
}

// likelyGain ranks a cause. A fix with an upper bound gains anything from nothing to all of it, so it counts half.
func likelyGain(c *model.Cause) float64 {
	if c.UpperBound {
		return c.GainNS / 2
	}
	return c.GainNS
}

func sortByGain(list []model.Cause) {
	slices.SortStableFunc(list, func(a, b model.Cause) int { return cmp.Compare(likelyGain(&b), likelyGain(&a)) })
}

// An Analysis holds a diagnosis for each revision.
type Analysis struct{ Revisions []*Diagnosis }

// Of gives a revision's diagnosis, which is empty if there is none. The analysis may be nil.
func (a *Analysis) Of(revision *profile.Revision) *Diagnosis {
	for _, d := range cmp.Or(a, new(Analysis)).Revisions {
		if d.Revision.Label == revision.Label {
			return d
		}
	}
	return &Diagnosis{Revision: revision}
}

// A Diagnosis is that of one revision. Its bound is empty unless the inputs time both a step and its kernels.
type Diagnosis struct {
	Revision *profile.Revision
	model.Diagnosis
	// Advice is the one ranked list that users see: the causes, and what else costs time or memory. No cost in it
	// exceeds a step.
	Advice    []*model.Cause
	log       *memory.Revision
	footprint *model.Footprint
	// burst is nil unless the events of a signal crowd into one slow stretch of steps.
	burst     *burst
	stretches map[*profile.Run][]Stretch
	// devices counts those of a trace that are diagnosed as one.
	devices int
}

// IndexOf gives the place among the causes of an entry of the advice, or -1.
func (d *Diagnosis) IndexOf(entry *model.Cause) int {
	for i := range d.Causes {
		if &d.Causes[i] == entry {
			return i
		}
	}
	return -1
}

// A Stretch is a piece of a trace's time that has one cause. Those of a device never overlap.
type Stretch struct {
	model.Interval
	// Device indexes the trace's devices.
	Device int32
	// Cause indexes [model.Diagnosis.Causes]. It is [model.None] if the cause is too small to be listed, or the
	// stretch is not of the rank that was diagnosed.
	Cause int32
	Kind  string
	// Idle is set for a gap, or a part of one. Any other stretch is a copy or communication that kernels wait for.
	Idle bool
}

// Stretches lists those of all steps of a run, by device and then in time. It is empty without a trace.
func (d *Diagnosis) Stretches(run *profile.Run) []Stretch { return d.stretches[run] }
