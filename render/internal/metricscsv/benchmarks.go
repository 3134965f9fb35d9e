package metricscsv

import (
	"strconv"
	"strings"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/model/store"
)

// writeBenchmark gives a record with a row for each parameter and for each figure of each process.
// The process stands under step, and the measure's direction under state.
func (w *runWriter) writeBenchmark(record int, b *model.Benchmark) {
	type row struct{ kind, process, state, metric, unit, statistic, value string }
	var rows []row
	word := func(metric, statistic, value string) {
		rows = append(rows, row{store.BenchmarkKind, "", "", metric, string(model.Text), statistic,
			strings.TrimSuffix(fields(value), ",")})
	}
	for _, p := range b.Parameters {
		word(p.Name, string(p.Role), p.Value)
	}
	if b.Skipped {
		word("reason", "skipped", b.Failure)
	} else if len(b.Results) == 0 {
		word("reason", "failed", b.Failure)
	}
	kind := store.BenchmarkKind
	for _, result := range b.Results {
		for process, reading := range result.Readings {
			number := func(statistic string, value float64) {
				if model.Measured(value) {
					rows = append(rows, row{
						kind, strconv.Itoa(process + 1), result.Better.String(), result.Name, string(result.Unit),
						statistic, string(appendNumber(nil, value)),
					})
				}
			}
			number("value", reading.Value)
			number("deviation", reading.Deviation)
			for _, repeat := range reading.Repeats {
				number("repeat", repeat)
			}
		}
		kind = store.SecondaryKind
	}
	start, identity := w.run+fields(strconv.Itoa(record+1), strconv.Itoa(len(rows)), ""),
		fields(b.Package, b.Name, b.Family, b.Harness, "", "")
	for _, r := range rows {
		_, _ = w.out.WriteString(start + fields(r.kind, r.process, r.state, "") + identity +
			fields(r.metric, r.unit, r.statistic) + r.value + rowEnd)
	}
}
