package diagnosis

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/model/memory"
	"github.com/pulsereport/pulsereport/model/profile"
)

// smallestShare of a step is what a cause must gain to be listed.
const smallestShare = 0.01

// Analyse diagnoses each revision from the best that it has: a stored diagnosis, its traces, or its timers.
// The analysis of bytecode logs may be nil.
func Analyse(revisions []*profile.Revision, logs *memory.Analysis) *Analysis {
	a := &Analysis{}
	for _, revision := range revisions {
		d := stored(revision)
		if d == nil {
			d = ofTraces(revision)
		}
		if d == nil {
			d = ofTimers(revision, logs.Of(revision))
		}
		if d != nil {
			a.Revisions = append(a.Revisions, d)
		}
	}
	return a
}

// stored takes the latest of the summaries that a revision was read from, unless it has traces as well.
func stored(revision *profile.Revision) (d *Diagnosis) {
	for _, run := range revision.Runs {
		if run.Timeline != nil {
			return nil
		}
		if digest := run.Data.Digest; digest != nil && digest.Diagnosis != nil {
			d = &Diagnosis{Revision: revision, Diagnosis: *digest.Diagnosis}
		}
	}
	// Only the places of traces are stored, since the others follow from the figures.
	if d != nil && len(revision.StepRules) == 0 {
		d.Places = (&timed{Revision: revision}).places()
	}
	return d
}

// bounds says what each kind of cause makes a step wait for.
var bounds = map[string]string{
	HostWork: "host", Synchronisation: "host", Allocation: "host", LaunchOverhead: "launches",
	PageableCopy: "copies", SerialCopy: "copies", RepeatedUpload: "copies",
	ExposedCommunication: "communication", Straggler: "communication", Compilation: Compilation,
}

// boundingShare of a step is what the causes of one sort must take before they, and not the kernels, are its bound.
const boundingShare = 0.2

// conclude names the bound, once the causes and places are known.
func (d *Diagnosis) conclude(step, kernels float64) {
	lost, copies, aside := map[string]float64{}, 0.0, ""
	for _, c := range d.Causes {
		lost[bounds[c.Kind]] += c.GainNS
	}
	// The trace does not show what queued work waits for, so that decides only where it is most of the step.
	if lost[""] > step/2 {
		lost["launches"] += lost[""]
	}
	delete(lost, "")
	for _, p := range d.Places {
		if p.Activity == copying {
			copies += p.NS
		}
		// Communication runs in kernels too, which the tables beside this sentence count.
		if p.Activity == communicating {
			aside = " other than communication"
		}
	}
	// Copies that are longer than the kernels bound a step, although overlap could not hide them.
	if copies > kernels {
		lost["copies"] = max(lost["copies"], copies)
	}
	share := func(ns float64) string { return model.Share.Format(min(ns/step, 1)) }
	if d.Bound = largest(lost); d.Bound == "" || lost[d.Bound] < boundingShare*step && lost[d.Bound] < kernels {
		d.Bound = "kernels"
		d.Text = fmt.Sprintf("Bound by kernels%s, which run for %s of a step%s.", aside, share(kernels), d.largestKernels())
	} else {
		subject := map[string]string{
			"host": "the host, which costs", "communication": "communication, which costs",
			Compilation: "compilation, which costs",
		}[d.Bound]
		d.Text = fmt.Sprintf("Bound by %s %s of a step; kernels%s run for %s.",
			cmp.Or(subject, d.Bound+", which cost"), share(lost[d.Bound]), aside, share(kernels))
	}
	slowedByProfiler := d.Bound == "host" || d.Bound == "launches"
	// Scripts know five bounds, and it is the host that compiles.
	if d.Bound == Compilation {
		d.Bound = "host"
	}
	// Sparse profiling takes the step time from steps that it leaves alone.
	if runs := d.Revision.Runs; len(runs) > 0 {
		if timed, _ := runs[0].SparseSteps(); len(timed) > 0 {
			return
		}
	}
	const notable = 0.1
	if slowedByProfiler || lost["host"]+lost["launches"] >= notable*step {
		d.Caveat = "Times under a profiler overstate host and launch costs, so those gains are upper bounds; time the program without it too."
	}
}

// largestKernels says where to start on a step that kernels bound.
func (d *Diagnosis) largestKernels() string {
	byOperator := map[string]float64{}
	for _, p := range d.Places {
		if p.Activity == Computing {
			byOperator[p.Operator] += p.NS
		}
	}
	name := largest(byOperator)
	if name == "" {
		return ""
	}
	return fmt.Sprintf("; %s takes the most, %s", model.ShortName(name), model.Nanoseconds.Format(byOperator[name]))
}

// Activity words that of a [model.Place], to follow "time in" or "spends more on".
func Activity(activity string) string {
	switch activity {
	case Computing:
		return "kernels"
	case copying:
		return "copies"
	case PageableCopy:
		return "waits around pageable copies"
	case StreamWait:
		return "waits of queued work"
	}
	return strings.ToLower(Title(activity))
}

func sortByGain(causes []model.Cause) {
	slices.SortStableFunc(causes, func(a, b model.Cause) int { return cmp.Compare(b.GainNS, a.GainNS) })
}
