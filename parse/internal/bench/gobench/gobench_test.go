package gobench

import (
	"strings"
	"testing"

	"github.com/pulsereport/pulsereport/parse/internal/bench/benchtest"
)

var read = benchtest.Text(Matches, Read)

const events = `{"Action":"output","Package":"a","Output":"goarch: arm64\n"}
{"Action":"output","Package":"a","Output":"BenchmarkA-2 \t"}
{"Action":"output","Package":"a","Output":"  10\t 7.5 ns/op\n"}
{"Action":"pass","Package":"a"}
`

func TestLinesOfOneProcessAreRepeats(t *testing.T) {
	const machine = "procs=8 goos=linux goarch=amd64 cpu=Acme C8"
	read.Run(t, []benchtest.Case{
		{Name: "whole", Input: benchtest.Sample(t, "go.txt"), Want: `
			example.org/sorts.BenchmarkSort/size=10 | BenchmarkSort | size=10 ` + machine + `
			- ns/op in "ns", lower: [210.5 214.5]
			- MB/s in "bytes/s", higher: [38000000 37000000]
			- B/op in "bytes", lower: [80 80]
			- allocs/op in "count", lower: [1 1]
			example.org/sorts.BenchmarkLoad | BenchmarkLoad | ` + machine + `
			- ns/op in "ns", lower: [12000000]
			example.org/heaps.BenchmarkSort/size=10 | BenchmarkSort | size=10 ` + machine + `
			- ns/op in "ns", lower: [400]
			example.org/sorts.BenchmarkOpen | BenchmarkOpen | ` + machine + ` | failed: the benchmark reported FAIL
			failed-benchmark at 9`},
		{Name: "appended", Input: "BenchmarkA 1 5 ns/op\nBenchmarkA 1 6 ns/op\nPASS\nBenchmarking again\nBenchmarkA 1 7 ns/op\n", Want: `
			BenchmarkA | BenchmarkA | procs=1
			- ns/op in "ns", lower: [5 6] [7]`},
		{Name: "own units", Input: "Unit hits better=higher\nBenchmarkA 1 3 hits 2 drift 5 ns/op\n", Want: `
			BenchmarkA | BenchmarkA | procs=1
			- ns/op in "ns", lower: [5]
			- hits in "hits", higher: [3]
			- drift in "drift", unknown: [2]
			unknown-unit at 2
			unknown-unit at 2`},
		{Name: "damaged lines", Input: "BenchmarkA 1 5 ns/op\nBenchmarkA 1 5x ns/op\nBenchmarkA 1 -5 ns/op\nBenchmarkA 1 5\nBenchmarkA 1 6 ns/", Want: `
			BenchmarkA | BenchmarkA | procs=1
			- ns/op in "ns", lower: [5]
			damaged-record at 2
			damaged-record at 3
			damaged-record at 4
			damaged-record at 5`},
		{Name: "panic", Input: "BenchmarkA-4 1 5 ns/op\nBenchmarkB-4   \tpanic: index out of range\n", Want: `
			BenchmarkA | BenchmarkA | procs=4
			- ns/op in "ns", lower: [5]
			the package |  | | failed: it ended in BenchmarkB-4, so any later benchmarks did not run
			BenchmarkB | BenchmarkB | procs=4 | failed: panic: index out of range
			failed-benchmark at 2
			failed-benchmark at 2`},
		{Name: "killed", Input: strings.Repeat("goos: linux\npkg: p\nBenchmarkA 1 5 ns/op\nBenchmarkB \t\n", 2), Want: `
			p.BenchmarkA | BenchmarkA | procs=1 goos=linux
			- ns/op in "ns", lower: [5] [5]
			p.package p |  | | failed: it ended in BenchmarkB, so any later benchmarks did not run
			p.BenchmarkB | BenchmarkB | procs=1 goos=linux | failed: the output ends before its figures
			failed-benchmark at 4
			failed-benchmark at 4`},
		{Name: "a parent fails with its child",
			Input: "--- FAIL: BenchmarkA/n=1\n--- FAIL: BenchmarkA\nBenchmarkB-4 1 5 ns/op\n", Want: `
			BenchmarkB | BenchmarkB | procs=4
			- ns/op in "ns", lower: [5]
			BenchmarkA/n=1 | BenchmarkA | n=1 procs=4 | failed: the benchmark reported FAIL
			failed-benchmark at 1`},
		{Name: "events", Input: events, Want: `
			a.BenchmarkA | BenchmarkA | procs=2 goarch=arm64
			- ns/op in "ns", lower: [7.5]`},
	})
}

func FuzzRead(f *testing.F) { read.Fuzz(f, benchtest.Sample(f, "go.txt"), events) }
