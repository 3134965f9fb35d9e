package compare

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/model/profile"
)

// listsTasks reports whether a revision's logs name any task. One whose logs name none has not lost them.
func listsTasks(revision *profile.Revision) bool {
	return slices.ContainsFunc(revision.AllGraphs, func(graph *profile.Graph) bool { return len(graph.Tasks) > 0 })
}

// unjoined warns where a profile is set against a log that only ever accompanies one. They are most likely
// two logs of one run, given without a label.
func unjoined(base, changed *profile.Revision) []model.Warning {
	profiled := func(run *profile.Run) bool { return run.Data.HasProfile() }
	accompanies := func(run *profile.Run) bool {
		return !profiled(run) && run.Data.Digest == nil && (run.Data.Bytecodes != nil || len(run.Data.Signals) > 0)
	}
	for _, sides := range [][2]*profile.Revision{{base, changed}, {changed, base}} {
		timed, other := sides[0], sides[1]
		if !slices.ContainsFunc(timed.Runs, profiled) || slices.ContainsFunc(other.Runs, profiled) ||
			!slices.ContainsFunc(other.Runs, accompanies) {
			continue
		}
		return []model.Warning{{Kind: "unjoined", Text: fmt.Sprintf(
			"%s has a profile and %s has none, so their times cannot be compared. If they are logs of one run, join them with one label: -in a=%s -in a=%s",
			timed.Label, other.Label, firstFile(timed), firstFile(other))}}
	}
	return nil
}

func firstFile(revision *profile.Revision) string {
	data := revision.Runs[0].Data
	if len(data.Inputs) > 0 {
		return filepath.Base(data.Inputs[0].File)
	}
	return cmp.Or(data.Name, "FILE")
}
