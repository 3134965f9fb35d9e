package parse

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/model/store"
)

// skippedVariants says what a sweep lacks. The warnings name no file, so that those of all runs fold into one.
func skippedVariants(manifest store.Manifest) (warnings []model.Warning) {
	for _, note := range manifest.Notes {
		if manifest.IsWorkload() && strings.HasPrefix(note, "Skipped ") {
			warnings = append(warnings, model.Warning{Kind: "variant-skipped", Text: note})
		}
	}
	return warnings
}

// leaveOutEditedKernels keeps, of a revision's runs of a kernel file, those that ran what the latest did.
// Users edit a kernel and record into the same directory again.
func leaveOutEditedKernels(revisions []*model.Revision) {
	fingerprinted := func(run *model.Run) bool { return run.Recording != nil && run.Recording.Fingerprint != "" }
	for _, revision := range revisions {
		var latest *model.Run
		for _, run := range revision.Runs {
			if fingerprinted(run) && (latest == nil || !run.Recording.Start.Before(latest.Recording.Start)) {
				latest = run
			}
		}
		all := len(revision.Runs)
		revision.Runs = slices.DeleteFunc(revision.Runs, func(run *model.Run) bool {
			return fingerprinted(run) && run.Recording.Fingerprint != latest.Recording.Fingerprint
		})
		if stale := all - len(revision.Runs); stale > 0 {
			latest.Warnings = append(latest.Warnings, model.Warning{Kind: model.RunLeftOut, Text: fmt.Sprintf(
				"%s is left with %d of its %d runs: the others had another source, data or launches than the latest; "+
					"to compare versions, give each its own -out or -label", revision.Label, all-stale, all)})
		}
	}
}
