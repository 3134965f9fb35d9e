package view

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/model/profile"
)

// workloadFlag gives a flag of the workload that made a revision's runs, or nothing.
func workloadFlag(revision *profile.Revision, name string) string {
	if len(revision.Runs) == 0 || !revision.Runs[0].Data.Recording.IsWorkload() {
		return ""
	}
	command := revision.Runs[0].Data.Recording.Command
	if at := slices.Index(command, "-"+name); at >= 0 && at+1 < len(command) {
		return command[at+1]
	}
	return ""
}

func fromKernelFile(revision *profile.Revision) bool {
	return strings.HasSuffix(strings.ToLower(workloadFlag(revision, "workload")), ".toml") ||
		slices.ContainsFunc(revision.Declared(), func(m model.Measure) bool {
			_, isRate := model.RateMeasure(m.Name)
			return isRate
		})
}

// areVariants reports whether the revisions are alternatives of a workload, whose order tells no history.
func areVariants(revisions []*profile.Revision) bool {
	seen := map[[2]string]bool{}
	for _, revision := range revisions {
		variant := [2]string{workloadFlag(revision, "variant"), workloadFlag(revision, "device")}
		if variant[0] == "" || seen[variant] {
			return false
		}
		seen[variant] = true
	}
	return true
}

// Ranking has every revision that stems from a kernel file, the shortest step first.
func (r *Report) Ranking() *Table {
	t := &Table{Columns: []Column{
		Number("Rank", model.Ordinal), {Title: "Variant", Unit: model.Text, Style: "revision"}, Time("Step"), Time("Kernels"),
		{Title: "Change", Unit: model.Change, Signed: true}, badge("Verdict"),
		Number("Memory", model.Bandwidth), Number("Of its peak", model.Share), Number("Operations", "GFLOP/s"),
		Number("Of their peak", model.Share),
	}}
	ranked := slices.DeleteFunc(slices.Clone(r.Revisions), func(revision *profile.Revision) bool {
		return !fromKernelFile(revision)
	})
	step := func(revision *profile.Revision) float64 {
		if !completed(revision) || !model.Measured(revision.Steady[profile.Total]) {
			return math.Inf(1)
		}
		return revision.Steady[profile.Total]
	}
	slices.SortStableFunc(ranked, func(a, b *profile.Revision) int { return cmp.Compare(step(a), step(b)) })
	for i, revision := range ranked {
		if !completed(revision) {
			t.Add(nil, revision.Label, nil, nil, nil, "failed", nil, nil, nil, nil)
			continue
		}
		row := []any{i + 1, revision.Label, revision.Steady[profile.Total], revision.Steady[profile.Kernel], nil, ""}
		for _, c := range r.Comparisons {
			if c.New == revision {
				row[4], row[5] = Known(c.Metrics[profile.Total].Estimate()-1), VerdictText(c.Metrics[profile.Total].Verdict)
			} else if c.Base == revision {
				row[5] = "baseline"
			}
		}
		for _, keys := range rateKeys {
			rate := revision.Series(keys.rate).Steady
			row = append(row, Known(rate), Known(Fraction(rate, peakOf(ranked, revision, keys.peak))))
		}
		t.Add(row...)
	}
	for at, column := range slices.Backward(slices.Clone(t.Columns)) {
		if !slices.ContainsFunc(t.Rows, func(row []any) bool { return row[at] != nil }) {
			t.Without(column.Title)
		}
	}
	return t.WithoutEmpty()
}

var rateKeys = []struct{ rate, peak, of string }{
	{model.MemoryRateKey, model.PeakMemoryRateKey, "of memory"},
	{model.OperationRateKey, model.PeakOperationRateKey, "in single precision"},
}

func completed(revision *profile.Revision) bool {
	return slices.ContainsFunc(revision.Runs, func(run *profile.Run) bool {
		return run.Data.Recording == nil || run.Data.Recording.Incomplete == ""
	})
}

// peakOf is the best that any run measured on a revision's device, so that all rows have one yardstick.
func peakOf(revisions []*profile.Revision, of *profile.Revision, key string) float64 {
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

// Peaks says what the shares of [Report.Ranking] are of.
func (r *Report) Peaks() string {
	var devices []string
	for _, revision := range r.Revisions {
		var peaks []string
		for _, keys := range rateKeys {
			if measure, _ := model.RateMeasure(keys.peak); model.Measured(revision.Series(keys.peak).Steady) {
				peaks = append(peaks, measure.Unit.Format(peakOf(r.Revisions, revision, keys.peak))+" "+keys.of)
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

// RankingTitle is for the outputs that have no room for a note.
func (r *Report) RankingTitle() string {
	if peaks := r.Peaks(); peaks != "" {
		return "Variants, the fastest first (" + peaks + ")"
	}
	return "Variants, the fastest first"
}

// Skipped says which variants the device refused, as far as the runs after them tell.
func (r *Report) Skipped() (notes []string) {
	for _, revision := range r.Revisions {
		for _, run := range revision.Runs {
			if made := run.Data.Recording; made != nil {
				notes = append(notes, slices.DeleteFunc(slices.Clone(made.Notes), func(note string) bool {
					return !strings.HasPrefix(note, "Skipped ") || slices.Contains(notes, note)
				})...)
			}
		}
	}
	return notes
}

// Payback sets compiled bytecode against each variant that interprets it.
func (r *Report) Payback() *Table {
	t := &Table{Columns: []Column{
		RevisionName(), Name("Against"), Time("Compile time"), Time("Kernel time saved a step"), Name("Pays"),
	}}
	for _, compiled := range r.Revisions {
		if workloadFlag(compiled, "workload") != "vm" || workloadFlag(compiled, "variant") != "compiled" {
			continue
		}
		for _, other := range r.Shown {
			if workloadFlag(other, "workload") != "vm" ||
				slices.Contains([]string{"compiled", "native"}, workloadFlag(other, "variant")) {
				continue
			}
			cost, saved := compiled.ColdStart().Compile, other.Steady[profile.Kernel]-compiled.Steady[profile.Kernel]
			pays := "never"
			if saved > 0 {
				pays = "after " + Plural(int(math.Ceil(cost/saved)), "step")
			}
			if model.Measured(cost + saved) {
				t.Add(compiled.Label, other.Label, cost, saved, pays)
			}
		}
	}
	return t
}

// SparseSteps says which steps gave what, by the first run of each revision that was profiled sparsely.
func (r *Report) SparseSteps() *Table {
	t := &Table{Columns: []Column{RevisionName(), Name("Step time from"), Name("Kernels and copies from")}}
	for _, revision := range r.Shown {
		for _, run := range revision.Runs {
			if timed, others := run.SparseSteps(); len(timed) > 0 {
				t.Add(revision.Label, Plural(others, "step")+" without events", stepList(timed))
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
		return Plural(len(steps), "step") + ": " + strings.Join(numbers[:3], ", ") + " … " + numbers[last]
	}
	return "steps " + strings.Join(numbers[:last], ", ") + " and " + numbers[last]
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
