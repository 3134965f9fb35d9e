// Package pipeline holds the order of the analyses, for every command that judges or reports.
//
// A stage takes earlier results and gives new ones; it never edits them. Everything is judged on whole
// revisions, and the user's choice of tasks applies last.
package pipeline

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/model/compare"
	"github.com/pulsereport/pulsereport/model/diagnosis"
	"github.com/pulsereport/pulsereport/model/findings"
	"github.com/pulsereport/pulsereport/model/memory"
	"github.com/pulsereport/pulsereport/model/profile"
	"github.com/pulsereport/pulsereport/model/vertical"
	"github.com/pulsereport/pulsereport/render"
)

// Options are those of all stages.
type Options struct {
	Profiling profile.Options
	Comparing compare.Options
	Signals   vertical.Options
	// Baseline is a revision's label, "previous" for the one before the last, or empty for the first.
	Baseline         string
	FailOnRegression bool
	// FailOnInconclusive implies FailOnRegression.
	FailOnInconclusive bool
	// Budgets are as the user wrote them, since the inputs may declare their measures.
	Budgets []string
}

// Analyse takes revisions as package parse gives them.
func Analyse(data []*model.Revision, options Options) (results render.Results, err error) {
	whole := profile.Options{Step: options.Profiling.Step, Warmup: options.Profiling.Warmup}
	timed, err := profile.Analyse(data, whole)
	if err != nil {
		return results, err
	}
	results.Memory = memory.Analyse(timed, whole)
	for _, revision := range timed {
		results.Revisions = append(results.Revisions, results.Memory.Joined(revision))
	}
	if results.Baseline, err = baseline(results.Revisions, options.Baseline); err != nil {
		return results, err
	}
	if results.Vertical, err = vertical.Analyse(results.Revisions, options.Signals); err != nil {
		return results, err
	}
	// What is to fix in a variant that failed is its failure.
	ran := slices.DeleteFunc(slices.Clone(results.Revisions), func(r *profile.Revision) bool { return r.Failure() != "" })
	results.Diagnoses = diagnosis.Analyse(ran, results.Memory)
	options.Comparing.Diagnoses = results.Diagnoses
	if results.Comparisons, results.History, err = compare.Revisions(results.Revisions, results.Baseline,
		options.Comparing); err != nil {
		return results, err
	}
	results.Findings = find(&results)
	if results.Gates, err = runGates(&results, options); err != nil {
		return results, err
	}
	if results, err = selectTasks(results, options); err != nil {
		return results, err
	}
	results.Warnings = slices.Concat(gatherWarnings(&results), results.Memory.Warnings, results.Vertical.Warnings)
	return results, nil
}

func baseline(revisions []*profile.Revision, label string) (*profile.Revision, error) {
	var labels []string
	for _, revision := range revisions {
		if label == "" || revision.Label == label {
			return revision, nil
		}
		labels = append(labels, revision.Label)
	}
	if label == "previous" {
		return revisions[max(len(revisions)-2, 0)], nil
	}
	return nil, fmt.Errorf("-baseline: no revision is labelled %q; the labels are %s", label, strings.Join(labels, ", "))
}

func find(results *render.Results) []findings.Finding {
	var found []findings.Finding
	for _, revision := range results.Revisions {
		var own []findings.Finding
		if logged := results.Memory.Of(revision); logged != nil {
			own = findings.OfMemory(revision.Label, logged.Run)
		}
		own = append(own, findings.OfProfile(revision)...)
		found = append(found, findings.Reconcile(own, revision, results.Diagnoses.Of(revision))...)
	}
	return findings.Rank(found, findings.OfSignals(results.Vertical))
}

// selectTasks gives the results as views show them. The rows of a comparison are folded and tested among
// themselves, so it is made again for the chosen tasks.
func selectTasks(whole render.Results, options Options) (shown render.Results, err error) {
	shown = whole
	shown.Revisions, err = profile.Select(whole.Revisions, options.Profiling)
	if err != nil || slices.Equal(shown.Revisions, whole.Revisions) {
		return shown, err
	}
	shown.Baseline = shown.Revisions[slices.Index(whole.Revisions, whole.Baseline)]
	shown.Comparisons, shown.History, err = compare.Revisions(shown.Revisions, shown.Baseline, options.Comparing)
	return shown, err
}
