package view

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/model/compare"
	"github.com/pulsereport/pulsereport/model/counters"
	"github.com/pulsereport/pulsereport/model/profile"
)

// Sentences that the page and the workbook share.
const (
	LimitsNote = "Of the peak is the throughput of a kernel's busiest unit. The gain is what reaching that peak would save a step: " +
		"the most that tuning can give without doing less work."
	RecordRoofline = "For a roofline, record with “ncu --set full --csv --page raw”, or add " +
		"“--section SpeedOfLight_RooflineChart --print-details all”."
)

// HasCounters reports whether any shown revision has hardware counters.
func (r *Report) HasCounters() bool {
	return slices.ContainsFunc(r.Shown, func(revision *profile.Revision) bool {
		return slices.ContainsFunc(profile.Tasks(revision.Graphs), func(task *profile.Task) bool {
			return len(task.Counted) > 0
		})
	})
}

// LimitText is a kernel's limit in words.
func LimitText(limit counters.Limit) string {
	if limit == "" {
		return "unknown"
	}
	return strings.ReplaceAll(string(limit), "-", " ")
}

// KernelLabel names a kernel with counters.
func KernelLabel(k *counters.Kernel) string { return TaskLabel(k.Task) }

// Limits has what limits each kernel of the revisions, the largest gain first.
func Limits(revisions []*profile.Revision) *Table {
	t := &Table{Columns: []Column{
		RevisionName(), Name("Task"), Category("Limit"), Number("Of the peak", model.Share), Time("Kernel time"),
		Time("Gain at the peak"),
		Number("Memory", model.Share), Number("DRAM", model.Share), Number("Compute", model.Share),
		Number("Occupancy", model.Share),
	}}
	for _, revision := range revisions {
		for _, k := range counters.Kernels(revision) {
			share := func(counter model.KeyCounter) float64 { return k.Values[counter] / 100 }
			t.Add(revision.Label, KernelLabel(k), LimitText(k.Limit), k.PeakShare, k.Task.Steady[profile.Kernel], k.GainNS,
				share(model.MemoryPercent), share(model.DRAMPercent), share(model.ComputePercent),
				share(model.OccupancyPercent))
		}
	}
	return t
}

// KernelAdvice has what the profiler's own rules say, up to most rows for each kernel, the largest saving first.
func KernelAdvice(revisions []*profile.Revision, most int) *Table {
	t := &Table{Columns: []Column{RevisionName(), Category("Task"), Name("Rule"), Number("Would save", model.Share),
		Name("Advice")}}
	for _, revision := range revisions {
		for _, k := range counters.Kernels(revision) {
			for _, advice := range k.Advice[:min(len(k.Advice), most)] {
				t.Add(revision.Label, KernelLabel(k), advice.Rule, Known(advice.Speedup), advice.Text)
			}
		}
	}
	return t.WithoutEmpty()
}

// AllCounters has every counter of every kernel, up to most rows. The key counters of all come before the others of any.
func AllCounters(revisions []*profile.Revision, most int) *Table {
	t := &Table{Columns: []Column{RevisionName(), Category("Task"), Name("Counter"), {Title: "Unit", Unit: UnitName},
		Number("A launch", RowUnit)}}
	keys, kernels := len(model.KeyCounters()), make([][]*counters.Kernel, len(revisions))
	for i, revision := range revisions {
		kernels[i] = counters.Kernels(revision)
	}
	for _, ofKeys := range []bool{true, false} {
		for r, revision := range revisions {
			for _, k := range kernels[r] {
				label := KernelLabel(k)
				for i, value := range k.Values {
					switch {
					case !model.Measured(value) || (i < keys) != ofKeys:
					case len(t.Rows) == most:
						t.Omitted++
					default:
						t.Add(revision.Label, label, k.Measures[i].Title, string(k.Measures[i].Unit), value)
					}
				}
			}
		}
	}
	return t
}

func factor(from, to float64) string {
	if ratio := to / from; ratio >= 2 && !math.IsInf(ratio, 0) {
		return model.Ratio.Format(ratio)
	}
	return ChangeText(from, to)
}

// ChangeReasons says in a sentence what the counters show of a kernel's change.
func ChangeReasons(c counters.Change) string {
	var reasons []string
	for _, reason := range c.Reasons {
		text := reason.Measure.Title + " " + reason.Measure.Unit.FromTo(reason.Base, reason.New)
		if reason.Measure.Combine == model.Summed {
			text += " (" + factor(reason.Base, reason.New) + ")"
		}
		reasons = append(reasons, text)
	}
	if len(reasons) == 0 {
		reasons = []string{"No recorded counter explains it"}
	}
	if c.Base.Limit != c.New.Limit && c.Base.Limit != "" && c.New.Limit != "" {
		reasons = append(reasons, fmt.Sprintf("its limit goes from %s to %s", LimitText(c.Base.Limit),
			LimitText(c.New.Limit)))
	}
	return strings.Join(reasons, "; ") + "."
}

// CounterChanges has the kernels whose launches changed, with the counters that explain it, and a sentence on the others.
func CounterChanges(c *compare.Comparison) (t *Table, others string) {
	t = &Table{Columns: []Column{Name("Task"), Time("Base"), Time("New"), Number("Factor", model.Ratio),
		Name("What the counters show")}}
	changes, steady := counters.Changes(c)
	for _, change := range changes {
		t.Add(KernelLabel(change.New), change.Base.LaunchNS(), change.New.LaunchNS(), change.Ratio, ChangeReasons(change))
	}
	switch threshold := model.Share.Format(c.Threshold); {
	case steady > 0 && len(changes) > 0:
		others = fmt.Sprintf("No other kernel with counters changed by %s or more.", threshold)
	case steady > 0:
		others = fmt.Sprintf("No kernel with counters changed by %s or more.", threshold)
	case len(changes) == 0:
		others = "No kernel has counters and a time on both sides."
	}
	return t, others
}

// counterBlocks are the tables of the plain-text outputs.
func (r *Report) counterBlocks() (blocks []Block) {
	const rows = 5
	if !r.HasCounters() {
		return nil
	}
	subject := r.Baseline
	if c := r.Latest(); c != nil {
		changes, others := CounterChanges(c)
		subject, blocks = c.New, []Block{
			{strings.TrimSpace("Why a launch changed. " + strings.TrimSuffix(others, ".")), changes.Limit(rows)},
		}
	}
	limits := Limits([]*profile.Revision{subject}).Without("Revision", "Memory", "DRAM", "Compute", "Occupancy")
	limits.Rows = slices.DeleteFunc(limits.Rows, func(row []any) bool { return row[1] == LimitText("") })
	limits.Limit(rows)
	return append(blocks, Block{"What limits the kernels of " + subject.Label, limits})
}
