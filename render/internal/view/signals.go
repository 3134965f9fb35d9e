package view

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/model/profile"
	"github.com/pulsereport/pulsereport/model/signals"
	"github.com/pulsereport/pulsereport/render/internal/col"
)

var _ = declare(
	&Listing{
		Rank: 610, Title: "Signals against the baseline", ID: "signal-changes", Section: "layers",
		Sheet: "Signal changes", Frozen: 3, Rows: ofRevisions((*Report).signalChanges),
		Note: "Medians over the runs, not tested. Amounts are per step where the steps have timestamps.",
	},
	&Listing{
		Rank: 620, Title: "Signals", ID: "signals", Section: "layers", Sheet: "Signals", Frozen: 3,
		Note: "Mean and maximum are of single samples. “Per step” is the mean amount, or the mean reading, within a steady step.",
		Rows: ofRevisions((*Report).signalTable),
	},
	&Listing{Rank: 650, Sheet: "Energy", Rows: ofRevisions((*Report).StepEnergy)},
	&Listing{Rank: 660, Sheet: "Hot methods", Rows: func(r *Report, _ Output) *Table { return r.HotMethods() }},
	&Listing{
		Rank: 670, Title: "Clocks", ID: "clocks", Section: "layers", Rows: ofRevisions((*Report).clocks),
		Note: "How each file's timestamps were aligned with its run. -offset FILE=DURATION corrects one.",
	},
)

// LayerTitle is how the report names a layer.
func LayerTitle(layer model.Layer) string {
	switch layer {
	case model.Application:
		return "Application"
	case model.OperatingSystem:
		return "Operating system"
	}
	return strings.ToUpper(string(layer))
}

// HasSignals reports whether any shown revision has a signal.
func (r *Report) HasSignals() bool {
	return slices.ContainsFunc(r.Shown, func(revision *profile.Revision) bool { return len(r.Signals.Of(revision).Signals) > 0 })
}

// signalHeadline says what the baseline's signals hold, for a report with no profile. It is empty without signals.
func (r *Report) signalHeadline() string {
	all := r.Signals.Of(r.Baseline).Signals
	if len(all) == 0 {
		return ""
	}
	samples := 0
	for _, s := range all {
		if s.Name == "gc.pause" && s.Samples > 0 {
			return fmt.Sprintf("%s: %s, %s in total, the longest %s", r.Baseline.Label, model.Counted(s.Samples, "GC pause"), s.Unit.Format(s.Mean*float64(s.Samples)), s.Unit.Format(s.Max))
		}
		samples += s.Samples
	}
	return fmt.Sprintf("%s: %s, %s", r.Baseline.Label, model.Counted(len(all), "signal"), model.Counted(samples, "sample"))
}

func keyColumns() []Column {
	return []Column{Category("Component"), Name("Signal"), Name("Device or thread").As(col.Part)}
}

func keyCells(key signals.Key) []any { return []any{LayerTitle(key.Layer), key.Name, key.Part()} }

// signalTable has a row for each signal of each revision.
func (r *Report) signalTable(revisions []*profile.Revision) *Table {
	t := &Table{Columns: slices.Concat([]Column{RevisionName()}, keyColumns(), []Column{
		Category("Kind of sample").As(col.SampleKind), {Title: "Unit", Unit: UnitName}, Number("Samples", model.Count),
		Number("Mean", RowUnit).As(col.Mean), Number("Max", RowUnit), Number("Total", RowUnit), Number("Per step", RowUnit).As(col.InAStep),
	})}
	for _, revision := range revisions {
		for _, s := range r.Signals.Of(revision).Signals {
			inStep := model.Add(s.Typical(signals.PerStep), s.Typical(signals.InSteps))
			t.Add(slices.Concat([]any{revision.Label}, keyCells(s.Key),
				[]any{sampleMeaning(s), string(s.Unit), s.Samples, s.Mean, s.Max, Known(s.Total), Known(inStep)})...)
		}
	}
	return t
}

func sampleMeaning(s *signals.Summary) string {
	switch {
	case s.Derived:
		return "a ratio"
	case s.Kind == model.Event:
		return "an event"
	case s.Kind == model.Delta:
		return "an amount"
	}
	return "a reading"
}

// signalChanges sets the signals of the revisions against the baseline's.
func (r *Report) signalChanges(revisions []*profile.Revision) *Table {
	t := &Table{Columns: slices.Concat([]Column{RevisionName()}, keyColumns(), []Column{
		Category("Compared as"), {Title: "Unit", Unit: UnitName}, Number("Baseline", RowUnit), Number("New", RowUnit).As(col.New),
		{Key: col.Change, Title: "Change", Unit: model.Change, Signed: true}, Category("Ranges of the runs"),
	})}
	for _, revision := range revisions {
		if revision == r.Baseline {
			continue
		}
		for _, c := range r.Details(r.ComparisonOf(revision)).Signals {
			ranges := "overlap"
			if c.Runs < 2 {
				ranges = "one run"
			} else if c.Distinct {
				ranges = "apart"
			}
			t.Add(slices.Concat([]any{revision.Label}, keyCells(c.Key),
				[]any{c.Basis.Text(), string(c.Unit), c.Base, c.New, Known(Fraction(c.New-c.Base, c.Base)), ranges})...)
		}
	}
	return t
}

// clocks says how each file of signals was placed in time. It is nil where none was joined, or moved by a millisecond.
func (r *Report) clocks(revisions []*profile.Revision) *Table {
	notable := false
	t := &Table{Columns: []Column{RevisionName(), Number("Run", model.Ordinal).As(col.Run), Name("File"), Category("Aligned by"), {Title: "Moved by", Unit: model.Nanoseconds, Signed: true}, Name("Note").As(col.Note)}}
	for _, revision := range revisions {
		for number, run := range r.Signals.Of(revision).Runs {
			for _, p := range run.Placements {
				var shift any = p.Shift
				var notes []string
				if p.Warp != nil || p.Method == signals.Untimed {
					shift = nil
				}
				if p.Warp != nil {
					notes = append(notes, "From a separate run, matched on "+p.Warp.By+".")
				}
				if len(p.Repeats) > 0 {
					notes = append(notes, "Taken from another file instead: "+strings.Join(p.Repeats, ", ")+".")
				}
				t.Add(revision.Label, number+1, filepath.Base(p.File), string(p.Method), shift, strings.Join(notes, " "))
				notable = notable || notes != nil || shift != nil && math.Abs(p.Shift) >= 1e6
			}
		}
	}
	if !notable {
		return nil
	}
	return t
}

// HotMethods lists where a sampling profiler found each revision's threads.
func (r *Report) HotMethods() *Table {
	t := &Table{Columns: []Column{RevisionName(), Name("Method").As(col.Method), Number("Samples", model.Count), Number("Share", model.Share).Shade()}}
	for _, revision := range r.Shown {
		methods, all := r.Signals.Of(revision).HotMethods, 0
		for _, method := range methods {
			all += method.Samples
		}
		for _, method := range methods {
			t.Add(revision.Label, method.Name, method.Samples, Fraction(float64(method.Samples), float64(all)))
		}
	}
	return t
}

// StepEnergy has a row for each device of each revision whose energy could be set against its steps.
func (r *Report) StepEnergy(revisions []*profile.Revision) *Table {
	t := &Table{Columns: []Column{RevisionName(), Name("Device").As(col.Device), Number("Energy per step", model.Joules), Number("Lowest run", model.Joules), Number("Highest run", model.Joules), Name("From")}}
	for _, revision := range revisions {
		for _, e := range r.Signals.Of(revision).Energy {
			source := energySource(e.Source.Unit, e.Span, e.TooShort())
			t.Add(revision.Label, e.Source.Part(), e.Joules, slices.Min(e.RunValues), slices.Max(e.RunValues), source)
		}
	}
	return t
}
