package googlebench

import (
	"testing"

	"github.com/pulsereport/pulsereport/parse/internal/bench/benchtest"
)

var read = benchtest.Text(Matches, Read)

const from2018 = `{"context": {"num_cpus": 2}, "benchmarks": [
{"name": "BM_A/8", "real_time": 10, "time_unit": "ns"},
{"name": "BM_A/8", "real_time": 30, "time_unit": "ns"},
{"name": "BM_A/8_mean", "real_time": 20, "time_unit": "ns"},
{"name": "BM_A/8_median", "real_time": 20, "time_unit": "ns"},
{"name": "BM_A_BigO", "real_coefficient": 2.5, "time_unit": "ns"},
{"name": "BM_running_mean", "real_time": 5, "rate": -nan, "gain": Infinity, "time_unit": "ms"}]}
`

func TestAggregatesAreNoBenchmarks(t *testing.T) {
	read.Run(t, []benchtest.Case{
		{Name: "whole", Input: benchtest.Sample(t, "google.json"), Want: `
			BM_Copy/512 | BM_Copy | arg1=512
			- real_time in "ns", lower: 3000±1500[2000 4000]
			- cpu_time in "ns", lower: 2000±750[1500 2500]
			- bytes_per_second in "bytes/s", higher: 192000000[256000000 128000000]
			- misses in "", unknown: 8[7 9]
			BM_Sum_mean | BM_Sum_mean |
			- real_time in "ns", lower: [8250000]
			- cpu_time in "ns", lower: [8000000]
			BM_Open | BM_Open | | failed: no such device
			failed-benchmark at 10`},
		{Name: "marked only by their endings, from two processes", Input: from2018 + from2018, Want: `
			BM_A/8 | BM_A | arg1=8
			- real_time in "ns", lower: 20[10 30] 20[10 30]
			BM_running_mean | BM_running_mean |
			- real_time in "ns", lower: [5000000] [5000000]`},
		{Name: "aggregates alone, unmarked", Input: `{"benchmarks": [
			{"name": "BM_A_mean", "real_time": 20}, {"name": "BM_A_median", "real_time": 19}, {"name": "BM_A_stddev", "real_time": 2}]}`, Want: `
			BM_A | BM_A |
			- real_time in "ns", lower: 20±2`},
		{Name: "no time", Input: `{"benchmarks": [{"name": "BM_A", "real_time": -1},
			{"name": "BM_B", "real_time": 2, "time_unit": "ticks"}]}`, Want: `
			BM_B | BM_B |
			- real_time in "ticks", lower: [2]
			damaged-record at 1
			unknown-unit at 2`},
	})
}

func FuzzRead(f *testing.F) { read.Fuzz(f, benchtest.Sample(f, "google.json"), from2018) }
