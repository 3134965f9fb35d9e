// Package googlebench reads the JSON of Google Benchmark. Its repetitions share one process.
package googlebench

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/parse/internal/bench"
	"github.com/pulsereport/pulsereport/parse/internal/text"
)

var (
	recordStart = regexp.MustCompile(`\{\s*"name"`)
	// aggregateEnding is all that marks an aggregate in files from before 2019.
	aggregateEnding = regexp.MustCompile(`^(.+)_(mean|median|stddev|cv|BigO|RMS)$`)
	deviationRow    = regexp.MustCompile(`"name":\s*"([^"]+)_stddev"`)
	// described are the numeric keys that are no counters.
	described = map[string]bool{
		"name": true, "run_name": true, "label": true, "family_index": true, "per_family_instance_index": true,
		"repetitions":      true,
		"repetition_index": true, "threads": true, "iterations": true, "real_time": true, "cpu_time": true,
	}
	counterUnits = map[string]string{
		"bytes_per_second": "B/s", "items_per_second": "items/s", "allocs_per_iter": "allocs/op", "max_bytes_used": "B",
		"total_allocated_bytes": "B", "net_heap_growth": "B",
	}
)

// Matches reports whether the source is the output of --benchmark_format=json.
func Matches(source *text.Source) bool {
	return bench.HasKeys(source, "benchmarks", "real_time") || bench.HasKeys(source, "benchmarks", "context", "num_cpus")
}

// Read gives each benchmark's mean if the file has one, and its repetitions.
func Read(source *text.Source) (*model.Run, error) {
	r := reader{bench.New(source, "Google Benchmark"), map[string]bool{}, map[string]bool{}}
	for _, name := range deviationRow.FindAllSubmatch(source.Head(), -1) {
		r.aggregated[string(name[1])] = true
	}
	return r.ReadJSON("Google Benchmark JSON", bench.Document{List: "benchmarks", Start: recordStart, Record: r.add})
}

type reader struct {
	*bench.File
	seen map[string]bool
	// aggregated holds the names that have a row of deviations, for unmarked files that hold only aggregates.
	aggregated map[string]bool
}

// classify gives the benchmark that a row is about, and which aggregate of it the row holds, if any.
func (r reader) classify(row bench.Node) (name, aggregate string) {
	name, kind := row.Get("name").Text, row.Get("run_type").Text
	parts := aggregateEnding.FindStringSubmatch(name)
	switch {
	case kind == "aggregate" && row.Get("run_name").Text != "":
		return row.Get("run_name").Text, cmp.Or(row.Get("aggregate_name").Text, name[strings.LastIndexByte(name, '_')+1:])
	case parts == nil || kind == "iteration":
		return cmp.Or(row.Get("run_name").Text, name), ""
	case kind == "aggregate" || r.seen[parts[1]] || r.aggregated[parts[1]] || parts[2] == "BigO" || parts[2] == "RMS":
		return parts[1], parts[2]
	}
	return name, ""
}

func (r reader) add(row bench.Node, line int) error {
	name, aggregate := r.classify(row)
	r.seen[name] = true
	id := bench.Path(name, ":")
	switch {
	case name != "" && row.Get("error_occurred").Text == "true":
		r.Fail(line, id, row.Get("error_message").Text)
	case name != "" && row.Get("skipped").Text == "true":
		r.Omit(id, row.Get("skip_message").Text)
	case aggregate == "":
		return r.Add(line, id, figuresOf(row, bench.Repeat)...)
	case aggregate == "mean":
		return r.Add(line, id, figuresOf(row, bench.Single)...)
	case aggregate == "stddev":
		r.Amend(line, id, figuresOf(row, func(name string, unit bench.Unit, value float64) bench.Figure {
			return bench.Figure{Name: name, Unit: unit, Value: model.Missing(), Deviation: value}
		})...)
	}
	return nil
}

func figuresOf(row bench.Node, figure func(string, bench.Unit, float64) bench.Figure) []bench.Figure {
	// Before it had time_unit, the harness wrote nanoseconds.
	time := bench.UnitOf(cmp.Or(row.Get("time_unit").Text, "ns")).Towards(model.LowerIsBetter)
	figures := []bench.Figure{figure("real_time", time, row.Get("real_time").Number())}
	for _, member := range row.Children {
		switch value := member.Number(); {
		case !model.Measured(value):
		case member.Key == "cpu_time":
			figures = append(figures, figure(member.Key, time, value))
		case !described[member.Key]:
			figures = append(figures, figure(member.Key, bench.UnitOf(counterUnits[member.Key]), value))
		}
	}
	return figures
}
