package nvbench

import (
	"testing"

	"github.com/pulsereport/pulsereport/parse/internal/bench/benchtest"
)

var read = benchtest.Text(Matches, Read)

const from2021 = `{"benchmarks": [{"index": 0, "name": "scale", "axes": {}, "states": {"Device=1 T=F32": {
"device": 1, "axis_values": {"T": {"type": "string", "value": "F32"}}, "is_skipped": false, "summaries": {
"Average GPU Time (Cold)": {"value": {"type": "float64", "value": "0.5"}},
"GPU Relative Standard Deviation (Cold)": {"value": {"type": "float64", "value": "0.25"}}}}}}],
"devices": [{"id": 1, "name": "Acme G8"}]}`

func TestEachStateIsABenchmark(t *testing.T) {
	const measured, large = `
		scale Elements=1024 | scale | Elements=1024 device=Acme G7 device_id=0
		- gpu_time in "ns", lower: 250000000±3.125e+07
		- cpu_time in "ns", lower: 500000000
		- bandwidth in "bytes/s", higher: 16384`, `
		scale Elements=1099511627776 | scale | Elements=1099511627776 device=Acme G7 device_id=0 | `
	read.Run(t, []benchtest.Case{
		{Name: "whole", Input: benchtest.Sample(t, "nvbench.json"),
			Want: measured + large + "skipped: Too large for this device."},
		{
			Name: "an exception is a failure", Input: benchtest.Sample(t, "nvbench.json", "Too large for this device.",
				"Unexpected error: bad_alloc"),
			Want: measured + large + "failed: Unexpected error: bad_alloc\nfailed-benchmark at 22",
		},
		{
			Name: "damaged state", Input: benchtest.Sample(t, "nvbench.json", `"0.25"`, `"fast"`),
			Want: large + "skipped: Too large for this device.\ndamaged-record at 10",
		},
		{Name: "objects keyed by title", Input: from2021, Want: `
			scale T=F32 | scale | T=F32 device=Acme G8 device_id=1
			- gpu_time in "ns", lower: 500000000±1.25e+08`},
	})
}

func FuzzRead(f *testing.F) { read.Fuzz(f, benchtest.Sample(f, "nvbench.json"), from2021) }
