package parse

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pulsereport/pulsereport/model"
)

// foreignSamples has a small file of each format, below testdata.
var foreignSamples = []string{
	"signals/gc.log", "signals/jfr.json", "signals/nvidia-smi-dmon.txt", "signals/nvidia-smi-query.csv",
	"signals/perf-interval.csv", "signals/perf-totals.txt", "signals/queue.csv",
	"traces/lagging.json", "traces/nsys-summary.csv", "traces/nsys-trace.csv", "traces/rocprof-stats.csv", "traces/rocprof-trace.csv",
	"traces/nsys-console.txt", "traces/rocprof-v3.json",
}

func foreignSample(t testing.TB, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join("..", "testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func loadText(content string, options Options) (*model.Run, error) {
	options.Stdin = strings.NewReader(content)
	revisions, err := Load([]string{"-"}, options)
	if err != nil {
		return nil, err
	}
	return revisions[0].Runs[0], nil
}

// measurements writes what a run holds, a line for each record, aggregate, signal and hot method.
func measurements(run *model.Run) (lines []string) {
	nameOf := func(task int32, metric model.Metric) string {
		if task != model.WholeGraph {
			return run.Tasks[task].Name
		}
		return run.Metric(metric).Name
	}
	for _, record := range run.Records {
		line := fmt.Sprintf("%s at %.0f:", run.Graphs[record.Graph], record.Start)
		for _, v := range record.Values {
			// What is derived from the events, busy time and the zeros of absent copies, has tests of its own.
			if derived := v.Metric >= model.BusyTime && v.Metric < model.FirstExtraMetric; !derived &&
				(v.Amount != 0 || run.Trace == nil) {
				line += fmt.Sprintf(" %s=%.0f", nameOf(v.Task, v.Metric), v.Amount)
			}
		}
		lines = append(lines, line)
	}
	for _, a := range run.Aggregates {
		lines = append(lines, fmt.Sprintf("%s: %d in %.0f", nameOf(a.Task, a.Metric), a.Count, a.Sum))
	}
	for _, s := range run.Signals {
		line := fmt.Sprintf("%s %s %s%s %s %s: %.10g at %.0f", s.Layer, s.Name, s.Device, s.Thread, s.Kind, s.Unit, s.Values, s.Times)
		if s.Labels != nil {
			line += fmt.Sprintf(" %q", s.Labels)
		}
		lines = append(lines, strings.Join(strings.Fields(line), " "))
	}
	for _, method := range run.HotMethods {
		lines = append(lines, fmt.Sprintf("hot %s: %d", method.Name, method.Samples))
	}
	return lines
}

// A foreignCase is an input, or the name of a sample, with all that it must give.
type foreignCase struct {
	name, input string
	options     Options
	// want holds the lines of [measurements], and warnings their kinds.
	want, warnings string
	// refusal is part of the error, if there must be one.
	refusal string
}

func runForeignCases(t *testing.T, cases []foreignCase) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			if c.input == "" {
				c.input = foreignSample(t, c.name)
			}
			run, err := loadText(c.input, c.options)
			if err != nil || c.refusal != "" {
				if c.refusal == "" || err == nil || !strings.Contains(err.Error(), c.refusal) {
					t.Fatalf("the error is %v, want %q", err, c.refusal)
				}
				return
			}
			if got, want := strings.Join(measurements(run), "\n"), strings.ReplaceAll(strings.TrimSpace(c.want), "\t", ""); got != want {
				t.Errorf("got\n%s\nwant\n%s", got, want)
			}
			var kinds []string
			for _, warning := range run.Warnings {
				kinds = append(kinds, warning.Kind)
			}
			if strings.Join(kinds, " ") != c.warnings {
				t.Errorf("the warnings are %v, want %q", run.Warnings, c.warnings)
			}
		})
	}
}
