package parse

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/parse/internal/bench/gobench"
	"github.com/pulsereport/pulsereport/parse/internal/bench/googlebench"
	"github.com/pulsereport/pulsereport/parse/internal/bench/hyperfine"
	"github.com/pulsereport/pulsereport/parse/internal/bench/jmh"
	"github.com/pulsereport/pulsereport/parse/internal/bench/llamabench"
	"github.com/pulsereport/pulsereport/parse/internal/bench/nvbench"
	"github.com/pulsereport/pulsereport/parse/internal/bench/pytestbench"
	"github.com/pulsereport/pulsereport/parse/internal/sheet"
	"github.com/pulsereport/pulsereport/parse/internal/text"
)

var harnesses = []format{
	plain(jmh.IsJSON, jmh.ReadJSON),
	plain(nvbench.Matches, nvbench.Read),
	plain(pytestbench.Matches, pytestbench.Read),
	plain(googlebench.Matches, googlebench.Read),
	plain(llamabench.IsJSON, llamabench.ReadJSON),
	plain(hyperfine.Matches, hyperfine.Read),
	plainTable(jmh.FindCSV, jmh.ReadCSV),
	plainTable(llamabench.FindCSV, llamabench.ReadCSV),
	plain(gobench.Matches, gobench.Read),
	refused(otherHarnessOutput),
}

// benchmarkResults is the format of whatever a harness writes.
func benchmarkResults(source *text.Source, options Options) readFunc {
	for _, recognise := range harnesses {
		if read := recognise(source, options); read != nil {
			return read
		}
	}
	return nil
}

func plainTable(find func(*text.Source) (sheet.Layout, bool),
	read func(*text.Source, sheet.Layout) (*model.Run, error)) format {
	return laidOut(find, func(source *text.Source, layout sheet.Layout, _ Options) (*model.Run, error) {
		return read(source, layout)
	})
}

// harnessOutputs are the forms that round their figures or lack the single values, with how to get one that is read.
var harnessOutputs = []struct {
	marks *regexp.Regexp
	cause string
}{
	{regexp.MustCompile(`(?m)^# JMH version|^Benchmark +(?:\(\w+\) +)*Mode +Cnt +Score`),
		"this is JMH's text for reading; add -rf json"},
	{
		regexp.MustCompile(`(?m)^Benchmark +Time +CPU +Iterations|^name\Witerations\Wreal_time`),
		"of Google Benchmark only the JSON is read; add --benchmark_format=json, or --benchmark_out=FILE",
	},
	{regexp.MustCompile(`(?m)^# Benchmark Results$|^Benchmark\WDevice\WDevice Name`),
		"of nvbench only the JSON is read; add --json FILE"},
	{regexp.MustCompile(`(?m)^\| model +\|.*\| +t/s \|`), "this is llama-bench's table for reading; add -o json"},
	{regexp.MustCompile(`(?m)^Name \(time in \w+\) +Min`),
		"this is pytest-benchmark's table for reading; add --benchmark-json FILE"},
	{regexp.MustCompile(`(?m)^  Time \(mean ± σ\):|^command\Wmean\Wstddev`),
		"of hyperfine only the JSON is read; add --export-json FILE"},
}

func otherHarnessOutput(head []byte) string {
	const searched = 8 << 10
	for _, output := range harnessOutputs {
		if output.marks.Match(head[:min(len(head), searched)]) {
			return output.cause
		}
	}
	return ""
}

func hasBenchmarks(run *model.Run) bool { return len(run.Benchmarks) > 0 }

// joinBenchmarks gives a run the benchmarks of another of its files. A harness that both prints and writes its
// results has still measured them once.
func joinBenchmarks(run, part *model.Run) {
	known := map[[2]string][]model.Benchmark{}
	for _, b := range run.Benchmarks {
		known[[2]string{b.Package, b.Name}] = append(known[[2]string{b.Package, b.Name}], b)
	}
	for _, b := range part.Benchmarks {
		if !slices.ContainsFunc(known[[2]string{b.Package, b.Name}], func(other model.Benchmark) bool {
			return sameResults(b, other)
		}) {
			run.Benchmarks = append(run.Benchmarks, b)
		}
	}
}

func sameResults(a, b model.Benchmark) bool {
	if !slices.Equal(a.Parameters, b.Parameters) || len(a.Results) == 0 || len(b.Results) == 0 {
		return false
	}
	return slices.EqualFunc(a.Results[0].Readings, b.Results[0].Readings, func(x, y model.BenchmarkReading) bool {
		return cmp.Compare(x.Value, y.Value) == 0 && (model.Measured(x.Value) || slices.Equal(x.Repeats, y.Repeats))
	})
}

// oneSuite joins the results that one start of a program left in several files.
func oneSuite(parts []*model.Run) []*model.Run {
	var first *model.Run
	return slices.DeleteFunc(parts, func(part *model.Run) bool {
		if !hasBenchmarks(part) {
			return false
		}
		if first == nil {
			first = part
			return false
		}
		joinBenchmarks(first, part)
		first.Inputs, first.Warnings = append(first.Inputs, part.Inputs...), append(first.Warnings, part.Warnings...)
		return true
	})
}

// harnessOf names the harness of a file's results, and is empty for any other file.
func harnessOf(run *model.Run) string {
	if !hasBenchmarks(run) {
		return ""
	}
	return run.Benchmarks[0].Harness
}
