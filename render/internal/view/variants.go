package view

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/model/compare"
	"github.com/pulsereport/pulsereport/model/compare/prose"
	"github.com/pulsereport/pulsereport/model/measures"
	"github.com/pulsereport/pulsereport/model/profile"
	"github.com/pulsereport/pulsereport/render/internal/col"
)

var _ = declare(
	&Listing{
		Rank: 40, ID: "ranking", Section: "overview", First: true, Sheet: "Ranking", Frozen: 2, TextRows: everyRow,
		Rows: func(r *Report, o Output) *Table {
			t, peaks := r.RankingTable().titled("Variants, the fastest first"), r.peaks()
			switch {
			case len(t.Rows) == 0:
			case peaks == "":
				t.noted("Declare bytes and operations in the kernel file to see rates against the device's peaks.")
			case o.Medium == Text:
				t.Title += " (" + peaks + ")"
			default:
				t.noted("Rates are the declared work over the kernel time, against", peaks+".", "Data that fits in a cache can exceed 100%.")
			}
			return t.noted(r.skipped()...)
		},
	},
	&Listing{
		Rank: 50, Title: "When compiling pays off", ID: "payback", Section: "overview", First: true, Sheet: "Payback",
		TextRows: everyRow, Rows: func(r *Report, _ Output) *Table { return r.Payback() },
		Note: "An interpreter's own build does not count, since one serves all programs. Drivers keep what they have " +
			"built, so a program's very first run takes longer than this median.",
	},
	&Listing{
		Rank: 290, Title: "Sparse profiling, in each first run", ID: "sparse-steps", Section: "inputs",
		Sheet: "Sparse steps", TextRows: everyRow, Rows: sparseSteps,
		Note: "Timing launches slows a step, so only a few are timed, and the step time comes from the others. " +
			"Dispatch counts as “host and other” time, and totals of kernels and copies cover only the timed steps.",
	},
)

// RankingTable has every revision that stems from a kernel file, the fastest first. A row's change and verdict are
// those of its comparison with the baseline.
func (r *Report) RankingTable() *Table {
	t := &Table{Columns: []Column{
		Number("Rank", model.Ordinal), {Key: col.Revision, Title: "Variant", Unit: model.Text, Style: "revision"},
		Time("Step time").As(col.Step), Time("Kernel time"), {Key: col.Change, Title: "Change", Unit: model.Change, Signed: true},
		effectColumn(), Name("Change of").As(col.Kind), badge("Verdict").As(col.Verdict),
		Number("Memory", model.Bandwidth).As(col.Memory), Number("Share of peak", model.Share), Number("Operations", "GFLOP/s"),
		Number("Share of peak rate", model.Share),
	}}
	allByStep := true
	for i, revision := range r.Ranking.Timed {
		row := []any{i + 1, revision.Label, revision.Steady(measures.Total), revision.Steady(measures.Kernel)}
		if c := r.ComparisonOf(revision); c != nil {
			m := c.Decisive
			row = append(row, Known(m.Estimate()-1), effectCell(&m.Change), m.Title(), VerdictText(c.Verdict))
			allByStep = allByStep && m.Measure == measures.Total
		} else {
			row = append(row, nil, "", "", "baseline")
		}
		for _, rate := range rates {
			achieved := revision.Steady(rate.achieved)
			row = append(row, Known(achieved), Known(Fraction(achieved, peakOf(r.Revisions, revision, rate.peak))))
		}
		t.Add(row...)
	}
	for _, revision := range r.Ranking.Failed {
		t.Add(nil, revision.Label, nil, nil, nil, "", "", "failed", nil, nil, nil, nil)
	}
	if allByStep {
		t.Without(col.Kind)
	}
	return t.WithoutBlank()
}

// rankingAnswer says whether the first variant is really faster than the second. Two variants are just a comparison.
func (r *Report) rankingAnswer() Answer {
	lead := r.Ranking.Lead
	if lead == nil || !r.Variants || len(r.Revisions) < 3 {
		return Answer{}
	}
	first, second, all := r.Ranking.Timed[0].Label, r.Ranking.Timed[1].Label, model.Counted(len(r.Ranking.Timed), "variant")
	answer := Answer{Grounds: fmt.Sprintf("These figures go from %s to %s. %s", lead.Base.Label, lead.New.Label,
		prose.Conclusion(lead))}
	var tied []string
	for _, revision := range r.Ranking.Tied {
		tied = append(tied, revision.Label)
	}
	if tied != nil {
		answer.Grounds += fmt.Sprintf(" The runs also show no clear difference between %s and %s.", first, model.SomeOf(tied))
	}
	switch verdict := lead.Verdict; {
	case verdict == compare.Regression && lead.New.Label == second:
		answer.Headline = fmt.Sprintf("%s is the fastest of %s: %s", first, all, ComparisonHeadline(lead))
	case verdict == compare.Improvement && lead.New.Label == first:
		answer.Headline = fmt.Sprintf("%s is the fastest of %s: it %s", first, all, difference(lead.Decisive, second))
	case verdict == compare.NotTested:
		answer.Headline = fmt.Sprintf("%s seems the fastest of %s, but it was not tested against %s", first, all, second)
	case verdict == compare.Unchanged:
		answer.Headline = fmt.Sprintf("%s and %s are the fastest of %s, and do not differ", first, second, all)
	default:
		answer.Headline = fmt.Sprintf("%s and %s are the fastest of %s, with no clear difference between them", first, second, all)
	}
	return answer
}

type rate struct {
	achieved, peak *model.Measure
	of             string
}

var rates = []rate{
	{measures.MemoryRate, measures.PeakMemoryRate, "of memory"},
	{measures.OperationRate, measures.PeakOperationRate, "in single precision"},
}

// peakOf is the best that any run measured on a revision's device, so that all rows have one yardstick.
func peakOf(revisions []*profile.Revision, of *profile.Revision, key *model.Measure) float64 {
	peak := model.Missing()
	for _, revision := range revisions {
		for _, value := range revision.Series(key).RunValues {
			if slices.Equal(revision.Devices, of.Devices) && (value > peak || !model.Measured(peak)) {
				peak = value
			}
		}
	}
	return peak
}

// peaks says what the shares of [Report.RankingTable] are of.
func (r *Report) peaks() string {
	var devices []string
	for _, revision := range r.Revisions {
		var peaks []string
		for _, rate := range rates {
			if model.Measured(revision.Steady(rate.peak)) {
				peaks = append(peaks, rate.peak.Unit.Format(peakOf(r.Revisions, revision, rate.peak))+" "+rate.of)
			}
		}
		text := strings.Join(peaks, " and ") + " on " + strings.Join(revision.Devices, ", ")
		if len(peaks) > 0 && !slices.Contains(devices, text) {
			devices = append(devices, text)
		}
	}
	if len(devices) == 0 {
		return ""
	}
	return "measured peaks: " + strings.Join(devices, "; ")
}

// skipped says which variants the device refused.
func (r *Report) skipped() (notes []string) {
	for _, w := range r.Warnings {
		if w.Kind == "variant-skipped" {
			notes = append(notes, w.Text)
		}
	}
	return notes
}

// Payback sets compiled bytecode against each variant that interprets it.
func (r *Report) Payback() *Table {
	t := &Table{Columns: []Column{
		RevisionName(), Name("Against").As(col.Against), Time("Compile time").As(col.CompileTime), Time("Kernel time saved per step").As(col.Saved), Name("Pays off").As(col.Pays),
	}}
	for _, compiled := range r.Revisions {
		if w := compiled.Workload(); w.Name != "vm" || w.Variant != "compiled" {
			continue
		}
		for _, other := range r.Shown {
			if w := other.Workload(); w.Name != "vm" || w.Variant == "compiled" || w.Variant == "native" {
				continue
			}
			cost, saved := compiled.ColdStart.Compile, other.Steady(measures.Kernel)-compiled.Steady(measures.Kernel)
			pays := "never"
			if saved > 0 {
				pays = "after " + model.Counted(int(math.Ceil(cost/saved)), "step")
			}
			if model.Measured(cost + saved) {
				t.Add(compiled.Label, other.Label, cost, saved, pays)
			}
		}
	}
	return t
}

// sparseSteps says which steps gave what, by the first run of each revision that was profiled sparsely.
func sparseSteps(r *Report, _ Output) *Table {
	t := &Table{Columns: []Column{RevisionName(), Name("Step time from"), Name("Kernels and copies from")}}
	for _, revision := range r.Shown {
		for _, run := range revision.Runs {
			if timed, others := run.SparseSteps(); len(timed) > 0 {
				t.Add(revision.Label, model.Counted(others, "step")+" without events", stepList(timed))
				break
			}
		}
	}
	return t
}

// stepList takes indices, and gives numbers from 1.
func stepList(steps []int) string {
	const mostListed = 8
	var numbers []string
	for _, step := range steps {
		numbers = append(numbers, model.Ordinal.Format(float64(step+1)))
	}
	last := len(numbers) - 1
	switch {
	case last == 0:
		return "step " + numbers[0]
	case last >= mostListed:
		return model.Counted(len(steps), "step") + ": " + strings.Join(numbers[:3], ", ") + " … " + numbers[last]
	}
	return "steps " + model.AllOf(numbers)
}

// energySource also says where a figure cannot be trusted.
func energySource(source model.Unit, span float64, tooShort bool) string {
	text := "energy counter"
	if source == model.Milliwatts {
		text = "power × time"
	}
	if tooShort {
		text += "; too short a run: " + model.Nanoseconds.Format(span) + " of steady steps, where the sensors need 5 s"
	}
	return text
}
