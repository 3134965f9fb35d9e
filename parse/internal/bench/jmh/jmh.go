// Package jmh reads the JSON and CSV results of the Java Microbenchmark Harness. Each fork is a run.
package jmh

import (
	"slices"
	"strings"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/parse/internal/bench"
)

const harness = "JMH"

var modes = map[string]model.Direction{
	"thrpt": model.HigherIsBetter, "avgt": model.LowerIsBetter, "sample": model.LowerIsBetter, "ss": model.LowerIsBetter,
}

// identify keeps the class and the method as the name.
func identify(method, mode, threads string, arguments []model.Parameter) model.BenchmarkID {
	class := strings.LastIndexByte(method[:max(strings.LastIndexByte(method, '.'), 0)], '.') + 1
	slices.SortStableFunc(arguments, func(a, b model.Parameter) int { return strings.Compare(a.Name, b.Name) })
	id := bench.Spelled(method[class:], arguments)
	id.Package = method[:class]
	id.Parameters = append(id.Parameters,
		model.Parameter{Name: "mode", Value: mode, Role: model.Qualifier},
		model.Parameter{Name: "threads", Value: threads, Role: model.Qualifier})
	return id
}

// scoreUnit takes its direction from the mode, which tells it even for an unknown unit.
func scoreUnit(written, mode string) bench.Unit {
	if better, known := modes[mode]; known {
		return bench.UnitOf(written).Towards(better)
	}
	return bench.UnitOf(written)
}

// secondaryUnit gives no direction to a profiler's rates: a faster benchmark allocates more a second.
func secondaryUnit(written string) bench.Unit {
	// JMH's megabyte is binary.
	unit := bench.UnitOf(strings.Replace(written, "MB/sec", "MiB/sec", 1))
	if unit.Better == model.HigherIsBetter && !strings.HasPrefix(written, "ops/") {
		return unit.Towards(model.NoDirection)
	}
	return unit
}

// secondaryName drops the dot that JMH put before profilers' figures until 1.37.
func secondaryName(written string) string { return strings.ReplaceAll(written, "·", "") }
