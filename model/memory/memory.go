// Package memory follows buffers through a bytecode log: what a device holds,
// what moves, what graphs hand on, and how that compares with the profile.
package memory

import (
	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/model/profile"
)

// An Analysis covers the revisions that have a bytecode log.
type Analysis struct {
	// revisions are found by their first run, which the copies of a revision share.
	revisions map[*profile.Run]*Revision
	Warnings  []model.Warning
}

// A Revision sums up the bytecode logs of a revision's runs.
type Revision struct {
	// Run is the one with the highest peak. Views and findings describe it.
	Run *Run
	// Logs counts the runs that have a bytecode log.
	Logs int
	// Totals are sums over those runs.
	Totals Traffic

	// runs has an entry for each of the revision's runs, nil for those without a log.
	runs []*runFigures
}

// Traffic is what some executions moved and launched. Bytes are missing if the log states none.
type Traffic struct {
	Uploaded, Downloaded, Launches float64
}

func (t *Traffic) add(other Traffic) {
	t.Uploaded, t.Downloaded, t.Launches = t.Uploaded+other.Uploaded, t.Downloaded+other.Downloaded, t.Launches+other.Launches
}

// Analyse follows every bytecode log of the revisions.
func Analyse(revisions []*profile.Revision, options profile.Options) *Analysis {
	a := &Analysis{revisions: map[*profile.Run]*Revision{}}
	for _, revision := range revisions {
		r := &Revision{runs: make([]*runFigures, len(revision.Runs)), Totals: Traffic{model.Missing(), model.Missing(), 0}}
		for i, timed := range revision.Runs {
			if timed.Data.Bytecodes == nil {
				continue
			}
			run := analyseRun(revision, i, options)
			a.Warnings = append(a.Warnings, run.warnings...)
			r.runs[i] = run.figures()
			r.Logs++
			r.Totals = Traffic{model.Add(r.Totals.Uploaded, run.Totals.Uploaded), model.Add(r.Totals.Downloaded, run.Totals.Downloaded), r.Totals.Launches + run.Totals.Launches}
			if r.Run == nil || run.Peak > r.Run.Peak || model.Measured(run.Peak) && !model.Measured(r.Run.Peak) {
				r.Run = run
			}
		}
		if r.Logs > 0 {
			a.revisions[revision.Runs[0]] = r
		}
	}
	return a
}

// Of is nil for a revision without a bytecode log.
func (a *Analysis) Of(revision *profile.Revision) *Revision {
	if a == nil || revision == nil || len(revision.Runs) == 0 {
		return nil
	}
	return a.revisions[revision.Runs[0]]
}

// PeakBytes is the highest peak of any run of the revision, and missing if none was measured.
func (a *Analysis) PeakBytes(revision *profile.Revision) float64 {
	if r := a.Of(revision); r != nil {
		return r.Run.Peak
	}
	return model.Missing()
}
