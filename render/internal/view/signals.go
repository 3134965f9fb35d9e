package view

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/model/profile"
	"github.com/pulsereport/pulsereport/model/vertical"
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
	return slices.ContainsFunc(r.Shown, func(revision *profile.Revision) bool { return len(r.Vertical.Of(revision).Signals) > 0 })
}

// SignalHeadline says what the baseline's signals hold, for a report with no profile. It is empty without signals.
func (r *Report) SignalHeadline() string {
	signals := r.Vertical.Of(r.Baseline).Signals
	if len(signals) == 0 {
		return ""
	}
	samples := 0
	for _, s := range signals {
		if s.Name == "gc.pause" && s.Samples > 0 {
			return fmt.Sprintf("%s: %s, %s in all, the longest %s", r.Baseline.Label, Plural(s.Samples, "GC pause"), s.Unit.Format(s.Mean*float64(s.Samples)), s.Unit.Format(s.Max))
		}
		samples += s.Samples
	}
	return fmt.Sprintf("%s: %s, %s", r.Baseline.Label, Plural(len(signals), "signal"), Plural(samples, "sample"))
}

func keyColumns() []Column {
	return []Column{Category("Component"), Name("Signal"), Name("Device or thread")}
}

func keyCells(key vertical.Key) []any { return []any{LayerTitle(key.Layer), key.Name, key.Part()} }

// SignalTable has a row for each signal of each revision.
func (r *Report) SignalTable(revisions []*profile.Revision) *Table {
	t := &Table{Columns: slices.Concat([]Column{RevisionName()}, keyColumns(), []Column{
		Category("A sample is"), {Title: "Unit", Unit: UnitName}, Number("Samples", model.Count),
		Number("Mean", RowUnit), Number("Max", RowUnit), Number("Total", RowUnit), Number("In a step", RowUnit),
	})}
	for _, revision := range revisions {
		for _, s := range r.Vertical.Of(revision).Signals {
			inStep := model.Add(s.Typical(vertical.PerStep), s.Typical(vertical.InSteps))
			t.Add(slices.Concat([]any{revision.Label}, keyCells(s.Key),
				[]any{sampleMeaning(s), string(s.Unit), s.Samples, s.Mean, s.Max, Known(s.Total), Known(inStep)})...)
		}
	}
	return t
}

func sampleMeaning(s *vertical.Summary) string {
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

// SignalChanges sets the signals of the revisions against the baseline's.
func (r *Report) SignalChanges(revisions []*profile.Revision) *Table {
	t := &Table{Columns: slices.Concat([]Column{RevisionName()}, keyColumns(), []Column{
		Category("Taken as"), {Title: "Unit", Unit: UnitName}, Number("Baseline", RowUnit), Number("New", RowUnit),
		{Title: "Change", Unit: model.Change, Signed: true}, Category("Ranges of the runs"),
	})}
	for _, revision := range revisions {
		if revision == r.Baseline {
			continue
		}
		for _, c := range vertical.Compare(r.Vertical.Of(r.Baseline), r.Vertical.Of(revision)) {
			ranges := "overlap"
			if c.Runs < 2 {
				ranges = "one run"
			} else if c.Distinct {
				ranges = "apart"
			}
			t.Add(slices.Concat([]any{revision.Label}, keyCells(c.Key),
				[]any{string(c.Basis), string(c.Unit), c.Base, c.New, Known(Fraction(c.New-c.Base, c.Base)), ranges})...)
		}
	}
	return t
}

// Clocks says how each file of signals was placed in time.
func (r *Report) Clocks() *Table {
	t := &Table{Columns: []Column{RevisionName(), Number("Run", model.Ordinal), Name("File"), Category("Aligned by"), {Title: "Moved by", Unit: model.Nanoseconds, Signed: true}, Name("Note")}}
	for _, revision := range r.Shown {
		for number, run := range r.Vertical.Of(revision).Runs {
			for _, p := range run.Placements {
				var shift any = p.Shift
				var notes []string
				if p.Warp != nil || p.Method == vertical.Untimed {
					shift = nil
				}
				if p.Warp != nil {
					notes = append(notes, "From a separate run, matched on "+p.Warp.By+".")
				}
				if len(p.Repeats) > 0 {
					notes = append(notes, "Taken from another file instead: "+strings.Join(p.Repeats, ", ")+".")
				}
				t.Add(revision.Label, number+1, filepath.Base(p.File), string(p.Method), shift, strings.Join(notes, " "))
			}
		}
	}
	return t
}

// HotMethods lists where a sampling profiler found each revision's threads.
func (r *Report) HotMethods() *Table {
	t := &Table{Columns: []Column{RevisionName(), Name("Method"), Number("Samples", model.Count), Number("Share", model.Share)}}
	for _, revision := range r.Shown {
		methods, all := r.Vertical.Of(revision).HotMethods, 0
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
	t := &Table{Columns: []Column{RevisionName(), Name("Device"), Number("Energy a step", model.Joules), Number("Lowest run", model.Joules), Number("Highest run", model.Joules), Name("From")}}
	for _, revision := range revisions {
		for _, e := range r.Vertical.Of(revision).Energy {
			source := energySource(e.Source.Unit, e.Span, e.TooShort())
			t.Add(revision.Label, e.Source.Part(), e.Joules, slices.Min(e.RunValues), slices.Max(e.RunValues), source)
		}
	}
	return t
}
