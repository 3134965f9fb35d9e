package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/model/compare"
	"github.com/pulsereport/pulsereport/model/counters"
	"github.com/pulsereport/pulsereport/model/measures"
	"github.com/pulsereport/pulsereport/model/profile"
	"github.com/pulsereport/pulsereport/render/internal/col"
)

var _ = declare(
	&Listing{
		Rank: 49, Title: "Why a kernel changed", ID: "counter-changes", Section: "counters", First: true,
		Sheet: "Counter changes", Fine: true, TextRows: 5, Rows: counterChanges,
	},
	&Listing{
		Rank: 57, Title: "What limits each kernel", ID: "limits", Section: "counters", First: true,
		Sheet: "Kernel limits", Fine: true, TextRows: 5, Urgency: 7, Rows: limits,
		Note: "“Share of peak” says how near the kernel's busiest hardware unit comes to its peak throughput. The gain is " +
			"what reaching that peak would save per step: the most that tuning can give without doing less work.",
	},
	&Listing{
		Rank: 220, Title: "Nsight Compute's advice", ID: "kernel-advice", Section: "counters", Sheet: "Kernel advice",
		Rows: kernelAdvice,
	},
	&Listing{Rank: 230, Title: "All counters", ID: "all-counters", Section: "counters", Sheet: "Counters", Rows: allCounters},
)

// HasCounters reports whether any shown revision has hardware counters.
func (r *Report) HasCounters() bool {
	return slices.ContainsFunc(r.Shown, func(revision *profile.Revision) bool { return len(r.Profile(revision).Counted) > 0 })
}

// limits has what limits each kernel, the largest gain first.
func limits(r *Report, o Output) *Table {
	revisions := r.Shown
	if o.Medium == Text {
		revisions = []*profile.Revision{r.Subject()}
	}
	t := &Table{Columns: []Column{
		RevisionName(), TaskName(r.Words()), Category("Limit").As(col.Limit), Number("Share of peak", model.Share), Time("Kernel time").As(col.KernelTime),
		Time("Gain at the peak").Shade(),
		Number("Memory", model.Share).As(col.Memory), Number("DRAM", model.Share).As(col.DRAM), Number("Compute", model.Share).As(col.Compute),
		Number("Occupancy", model.Share).As(col.Occupancy),
	}}
	for _, revision := range revisions {
		for _, k := range r.Profile(revision).Counted {
			share := func(counter model.KeyCounter) float64 { return k.Values[counter] / 100 }
			t.Add(revision.Label, TaskLabel(k.Task), k.Limit.Text(), k.PeakShare, k.Task.Steady(measures.Kernel), k.GainNS,
				share(model.MemoryPercent), share(model.DRAMPercent), share(model.ComputePercent),
				share(model.OccupancyPercent))
		}
	}
	if o.Medium == Text {
		t.Where(col.Limit, func(limit any) bool { return limit != counters.Limit("").Text() })
		t.Without(col.Revision, col.Memory, col.DRAM, col.Compute, col.Occupancy).titled("What limits the kernels of " + r.Subject().Label)
	}
	return t
}

// LeadingLimits is the table of the first screen: the limits of the kernels with the most to gain.
func (r *Report) LeadingLimits() *Table {
	const rows = 6
	return limits(r, Output{Medium: Text}).Limit(rows)
}

// kernelAdvice has what the profiler's own rules say, the largest saving first.
func kernelAdvice(r *Report, o Output) *Table {
	revisions, most := r.Shown, o.Rows
	if o.Medium == Page {
		most = 1
	}
	t := &Table{Columns: []Column{RevisionName(), TaskName(r.Words()).filtered(), Name("Rule"), Number("Would save", model.Share),
		Name("Advice")}}
	for _, revision := range revisions {
		for _, k := range r.Profile(revision).Counted {
			for _, advice := range k.Advice[:min(len(k.Advice), most)] {
				t.Add(revision.Label, TaskLabel(k.Task), advice.Rule, Known(advice.Speedup), advice.Text)
			}
		}
	}
	if o.Medium == Page && len(t.Rows) > 0 {
		t.noted("For each kernel, the rule of Nsight Compute that would save the most. Click a kernel's name for more; " +
			"the workbook has them all.")
	}
	return t.WithoutEmpty()
}

// allCounters puts the key counters of all kernels before the others of any.
func allCounters(r *Report, o Output) *Table {
	t := &Table{Columns: []Column{
		RevisionName(), TaskName(r.Words()).filtered(), Name("Counter"), {Title: "Unit", Unit: UnitName}, Number("Per launch", RowUnit),
	}}
	keys := len(measures.KeyCounters())
	for _, ofKeys := range []bool{true, false} {
		for _, revision := range r.Shown {
			for _, k := range r.Profile(revision).Counted {
				label := TaskLabel(k.Task)
				for i, value := range k.Values {
					switch {
					case !model.Measured(value) || (i < keys) != ofKeys:
					case len(t.Rows) == o.Rows:
						t.Omitted++
					default:
						t.Add(revision.Label, label, k.Measures[i].Title, string(k.Measures[i].Unit), value)
					}
				}
			}
		}
	}
	if t.Omitted > 0 {
		t.noted(TakeOmitted(t, "last"), "summary.json has them all.")
	}
	return t
}

// counterChanges has the kernels whose launches changed, with the counters that explain it.
func counterChanges(r *Report, o Output) *Table {
	c := r.Latest()
	if c == nil || !r.HasCounters() {
		return nil
	}
	t := &Table{Columns: []Column{
		TaskName(r.Words()), Time("Base").As(col.Base), Time("New").As(col.New), Number("Factor", model.Ratio),
		effectColumn(), Name("What the counters show"),
	}}
	d, others := r.Details(c), ""
	for _, change := range d.Counters {
		t.Add(TaskLabel(change.New.Task), change.Base.LaunchNS(), change.New.LaunchNS(), change.Ratio,
			compare.Effect(1, change.Ratio, model.LowerIsBetter), change.Text())
	}
	switch threshold := model.Share.Format(c.Threshold); {
	case d.SteadyKernels > 0 && len(t.Rows) > 0:
		others = fmt.Sprintf("No other kernel with counters changed by %s or more.", threshold)
	case d.SteadyKernels > 0:
		others = fmt.Sprintf("No kernel with counters changed by %s or more.", threshold)
	case len(t.Rows) == 0:
		others = "No kernel has counters and a time in both revisions."
	}
	if o.Medium == Text {
		t.Title = strings.TrimSpace("Why these kernels changed, per launch. " + strings.TrimSuffix(others, "."))
	}
	return t.noted("From", c.Base.Label, "to", c.New.Label+":",
		"the time of one launch, and the counters that changed with it.", others)
}
