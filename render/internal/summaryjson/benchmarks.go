package summaryjson

import (
	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/model/compare"
	"github.com/pulsereport/pulsereport/model/profile"
	"github.com/pulsereport/pulsereport/model/store"
)

func benchmarksOf(r *profile.Revision) (stored store.RevisionBenchmarks) {
	if len(r.Benchmarks) > 0 {
		stored.Benchmarks = []store.Benchmark{}
	}
	for _, b := range r.Benchmarks {
		id := &store.BenchmarkID{Harness: b.ID.Harness, Package: b.ID.Package, Name: b.ID.Name, Family: b.ID.Family}
		id.Parameters = each(b.ID.Parameters, func(p model.Parameter) store.Parameter {
			return store.Parameter{Name: p.Name, Value: p.Value, Role: string(p.Role)}
		})
		if status := compare.Broken; len(b.Results) == 0 {
			if b.Skipped {
				status = compare.Skipped
			}
			stored.UnmeasuredBenchmarks = append(stored.UnmeasuredBenchmarks,
				store.UncomparedBenchmark{Name: b.Name, Status: string(status), Reason: orNull(b.Failure), Identity: id})
		}
		for _, result := range b.Results {
			row := store.Benchmark{
				Name: b.Name, Measure: result.Name, Unit: string(result.Unit), Identity: id,
				Value: number(result.Steady), RunValues: each(result.RunValues, number),
				RunDeviations: each(result.Readings, func(r model.BenchmarkReading) store.Number {
					return number(r.Deviation)
				}),
				RunRepeats: each(result.Readings, func(r model.BenchmarkReading) []store.Number {
					return each(r.Repeats, number)
				}),
			}
			if result.Better != model.NoDirection {
				row.Better = new(result.Better.String())
			}
			stored.Benchmarks, id = append(stored.Benchmarks, row), nil
		}
	}
	return stored
}

func addBenchmarkChanges(stored *store.Comparison, all *compare.Benchmarks) {
	if all == nil {
		return
	}
	if all.Decides {
		stored.DecidedBy = "benchmarks"
	}
	stored.Benchmarks, stored.BenchmarkSlowdown, stored.TrustedRepeats = []store.BenchmarkChange{}, new(number(all.Slowdown)), all.TrustedRepeats
	for _, b := range all.Matched {
		row := store.BenchmarkChange{Name: b.Name, Threshold: number(b.Threshold), Spreads: number(b.Spreads)}
		if b.Base.Name != b.Name {
			row.BaseName = b.Base.Name
		}
		for _, m := range b.Measures {
			row.Measure, row.Change = m.Measure.Name, changeOf(&m.Change)
			stored.Benchmarks, row.Spreads = append(stored.Benchmarks, row), number(model.Missing())
		}
	}
	stored.UncomparedBenchmarks = each(all.Apart, func(b *compare.BenchmarkChange) store.UncomparedBenchmark {
		return store.UncomparedBenchmark{Name: b.Name, Status: string(b.Status), Reason: orNull(b.Note)}
	})
}

func benchmarkName(trend *compare.Trend) string {
	if trend.Benchmark == nil {
		return ""
	}
	return trend.Benchmark.Name
}
