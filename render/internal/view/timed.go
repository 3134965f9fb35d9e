package view

import (
	"slices"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/model/compare"
	"github.com/pulsereport/pulsereport/model/profile"
)

// onlyTimed reports whether the revisions are all of commands that were timed whole.
func onlyTimed(revisions ...*profile.Revision) bool {
	return !slices.ContainsFunc(revisions, func(r *profile.Revision) bool { return !r.OnlyTimed() })
}

// timedFacts has what is known of such commands, in the place of kernels and compilation.
func timedFacts(revisions []*profile.Revision) *Table {
	t := &Table{Columns: []Column{RevisionName(), Name("Device"), Number("Runs", model.Count), Time("Wall time")}}
	measures := profile.DeclaredIn(revisions...)
	for _, measure := range measures {
		t.Columns = append(t.Columns, Number(measure.Title, measure.Unit))
	}
	for _, revision := range revisions {
		cells := []any{revision.Label, DeviceText(revision), len(revision.Runs), revision.Steady[profile.Total]}
		for _, measure := range measures {
			cells = append(cells, revision.Series(measure.Name).Steady)
		}
		t.Add(cells...)
	}
	return t
}

// timedVerdicts likewise has their times.
func timedVerdicts(c *compare.Comparison) *Table {
	rows := []changeRow{measureRow(c.Measures()[profile.Total])}
	for _, m := range c.Declared {
		if m.Measure.Unit == model.Nanoseconds {
			rows = append(rows, measureRow(m))
		}
	}
	return briefChanges("Metric", rows)
}
