package findings

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/model/internal/stats"
	"github.com/pulsereport/pulsereport/model/profile"
)

// enoughSteps lets each third of a run have a median.
const enoughSteps = 9

// A steadyRun is the times of a run's steady steps, in order.
type steadyRun struct {
	times  []float64
	jitter float64
}

// steadyRuns leaves out the runs that have too few steady steps to show a pattern.
func steadyRuns(revision *profile.Revision) (runs []steadyRun) {
	for _, run := range revision.Runs {
		var times []float64
		for i := range run.Steps {
			if step := &run.Steps[i]; step.Used && !step.Cold && model.Measured(step.Figures[profile.Total]) {
				times = append(times, step.Figures[profile.Total])
			}
		}
		if len(times) >= enoughSteps {
			runs = append(runs, steadyRun{times, jitterOf(times)})
		}
	}
	return runs
}

// jitterOf is the deviation from step to step, which neither drift nor outliers inflate.
func jitterOf(times []float64) float64 {
	differences := make([]float64, len(times)-1)
	for i := range differences {
		differences[i] = math.Abs(times[i+1] - times[i])
	}
	// The median difference of two normal values is 0.954 of their deviation.
	return stats.MedianInPlace(differences) / 0.954
}

func lateCompilation(revision *profile.Revision) []Finding {
	var ns float64
	var compiling, steps int
	for _, run := range revision.Runs {
		for i := 1; i < len(run.Steps); i++ {
			if step := &run.Steps[i]; !step.Dropped {
				if steps++; step.Figures[profile.Compile] > 0 {
					ns, compiling = ns+step.Figures[profile.Compile], compiling+1
				}
			}
		}
	}
	if compiling == 0 {
		return nil
	}
	return []Finding{{
		Kind: "late-compilation", NS: ns / float64(steps), Bytes: model.Missing(),
		Evidence: fmt.Sprintf("Something compiles in %d of the %d steps after the first, for %s in all.", compiling, steps, model.Nanoseconds.Format(ns)),
		Advice:   "Reuse one execution plan, and keep sizes, scalar arguments and batch sizes the same from step to step.",
	}}
}

func drift(runs []steadyRun) []Finding {
	const notable = 0.10
	var early, late, errors []float64
	for _, run := range runs {
		third := len(run.times) / 3
		early, late = append(early, stats.Median(run.times[:third])), append(late, stats.Median(run.times[len(run.times)-third:]))
		// The standard error of a difference between two medians.
		errors = append(errors, 1.25*run.jitter*math.Sqrt(2/float64(third)))
	}
	from, to := stats.Median(early), stats.Median(late)
	change := math.Abs(to - from)
	if !(change >= notable*min(from, to)) || change < 3*stats.Median(errors)/math.Sqrt(float64(len(errors))) {
		return nil
	}
	finding := Finding{
		Kind: "drift", NS: change, Bytes: model.Missing(),
		Evidence: fmt.Sprintf("Step time does not settle: it goes %s from the first third of a run to the last (%s).", model.Nanoseconds.FromTo(from, to), model.Change.Format(to/from-1)),
		Advice:   "The JIT or the GPU's clocks may still be warming up. Run more steps, drop the first with -warmup, and compare only runs of the same length.",
	}
	if to > from {
		finding.Advice = "Look for work that grows with each step, a filling heap, or a device that throttles; compare only runs of the same length."
	}
	return []Finding{finding}
}

// hasOutliers asks for more than a spike does, so that a little unevenness makes no finding.
func (run *steadyRun) hasOutliers() bool {
	times, overall := run.times, stats.Median(run.times)
	for i, time := range times {
		if time < 1.5*overall {
			continue
		}
		// Judging by the neighbours keeps a slow start or a change of level from counting as outliers.
		const near = 10
		if usual := stats.Median(times[max(0, i-near):min(len(times), i+near+1)]); time > 1.5*usual &&
			time > usual+6*run.jitter {
			return true
		}
	}
	return false
}

// outlierSteps counts the same slow steps as the analysis of signals does.
func outlierSteps(revision *profile.Revision, runs []steadyRun) []Finding {
	if !slices.ContainsFunc(runs, func(run steadyRun) bool { return run.hasOutliers() }) {
		return nil
	}
	var excess, worst float64
	var slow, steps int
	for _, run := range runs {
		steps += len(run.times)
		for i, above := range stats.Spikes(run.times) {
			if above > 0 {
				excess, slow, worst = excess+above, slow+1, max(worst, run.times[i])
			}
		}
	}
	if slow == 0 {
		return nil
	}
	advice := "Medians hide them. Record with “pulsereport run” to see whether they coincide with GC pauses, page faults or throttling."
	if data := revision.Runs[0].Data; data.Recording != nil && len(data.Signals) > 0 {
		advice = "Medians hide them, and no recorded signal moves with them. Record more steps, or add -jfr, and look at the timeline."
	}
	return []Finding{{
		Kind: "outlier-steps", NS: excess / float64(steps), Bytes: model.Missing(),
		Evidence: fmt.Sprintf("%d of %d steady steps took far longer than those around them, up to %s.", slow, steps,
			model.Nanoseconds.Format(worst)),
		Advice: advice,
	}}
}

func noisyMachine(revision *profile.Revision, runs []steadyRun) []Finding {
	// Past these shares of a step, noise hides changes of the default threshold.
	const betweenRuns, withinRuns = 0.05, 0.20
	step := revision.Steady[profile.Total]
	finding := Finding{
		Kind: "noisy-machine", Bytes: model.Missing(),
		Advice: "Stop other work, fix the CPU's and GPU's clocks, and record the revisions interleaved, with more runs.",
	}
	if values := stats.Measured(revision.Values(profile.Total)); len(values) >= 3 {
		if finding.NS = stat.StdDev(values, nil); finding.NS > betweenRuns*step {
			finding.Evidence = fmt.Sprintf("Step time varies by %s from run to run, so a small change can hide in it.", model.Share.Format(finding.NS/step))
			return []Finding{finding}
		}
	}
	var jitters []float64
	for _, run := range runs {
		jitters = append(jitters, run.jitter)
	}
	if finding.NS = stats.Median(jitters); !(finding.NS > withinRuns*step) {
		return nil
	}
	finding.Evidence = fmt.Sprintf("Step time varies by %s from one step to the next, so a small change can hide in it.", model.Share.Format(finding.NS/step))
	return []Finding{finding}
}
