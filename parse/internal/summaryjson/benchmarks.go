package summaryjson

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/model/store"
)

// benchmarksOf gives all of a revision's benchmarks. One run can hold them, since each has its own readings.
func benchmarksOf(stored store.RevisionBenchmarks) (benchmarks []model.Benchmark, err error) {
	place := map[string]int{}
	for _, row := range stored.Benchmarks {
		at, known := place[row.Name]
		if !known {
			at, place[row.Name] = len(benchmarks), len(benchmarks)
			benchmarks = append(benchmarks, model.Benchmark{BenchmarkID: identityOf(row.Name, row.Identity)})
		}
		result, err := resultOf(row, !known)
		if err != nil {
			return nil, fmt.Errorf("%s of benchmark %q %w", row.Measure, row.Name, err)
		}
		benchmarks[at].Results = append(benchmarks[at].Results, result)
	}
	for _, b := range stored.UnmeasuredBenchmarks {
		benchmarks = append(benchmarks, model.Benchmark{
			BenchmarkID: identityOf(b.Name, b.Identity), Failure: cmp.Or(orEmpty(b.Reason), b.Status),
			Skipped: b.Status == "skipped",
		})
	}
	return benchmarks, nil
}

func identityOf(name string, stored *store.BenchmarkID) model.BenchmarkID {
	if stored == nil {
		return model.BenchmarkID{Name: name, Family: name}
	}
	id := model.BenchmarkID{Harness: stored.Harness, Package: stored.Package, Name: stored.Name, Family: stored.Family}
	for _, p := range stored.Parameters {
		id.Parameters = append(id.Parameters, model.Parameter{
			Name: p.Name, Value: p.Value, Role: model.ParameterRole(p.Role),
		})
	}
	return id
}

func resultOf(row store.Benchmark, main bool) (result model.BenchmarkResult, err error) {
	result.Measure = model.Measure{Name: row.Measure, Title: row.Measure, Unit: model.Unit(row.Unit), Combine: model.Averaged}
	var known bool
	if result.Better, known = named(orEmpty(row.Better), model.HigherIsBetter); !known {
		result.Better = model.NoDirection
	}
	absurd := func(value store.Number) bool { return !(math.Abs(float64(value)) < 1e60) || main && value < 0 }
	if len(row.RunValues) == 0 || slices.ContainsFunc(slices.Concat(row.RunValues, slices.Concat(row.RunRepeats...)),
		absurd) {
		return result, errors.New("has a missing, negative or absurd value")
	}
	for run, value := range row.RunValues {
		reading := model.BenchmarkReading{Value: float64(value), Deviation: model.Missing()}
		if run < len(row.RunDeviations) {
			reading.Deviation = float64(row.RunDeviations[run])
		}
		if run < len(row.RunRepeats) {
			for _, repeat := range row.RunRepeats[run] {
				reading.Repeats = append(reading.Repeats, float64(repeat))
			}
		}
		result.Readings = append(result.Readings, reading)
	}
	return result, nil
}
