package hyperfine

import (
	"fmt"
	"testing"

	"github.com/pulsereport/pulsereport/parse/internal/bench/benchtest"
)

var read = benchtest.Text(Matches, Read)

func TestEachTimingThatSucceededIsARun(t *testing.T) {
	const want = `
		pack -j 2 file12 | pack -j {jobs} file12 | jobs=2
		- time in "ns", lower: %s
		- user in "ns", lower: 750000000
		- system in "ns", lower: 125000000
		unpack missing | unpack missing | | failed: exit status 2%s
		failed-benchmark at 13`
	read.Run(t, []benchtest.Case{
		{Name: "whole", Input: benchtest.Sample(t, "hyperfine.json"),
			Want: fmt.Sprintf(want, "250000000 500000000 750000000", "")},
		{
			Name: "one killed", Input: benchtest.Sample(t, "hyperfine.json", "[0, 0, 0]", "[null, 0.0, 0]"),
			Want: fmt.Sprintf(want, "500000000 750000000", "\nfailed-benchmark at 4"),
		},
		{
			Name: "one damaged", Input: benchtest.Sample(t, "hyperfine.json", "0.5, 0.75]", `"x", 0.75]`),
			Want: fmt.Sprintf(want, "250000000 750000000", "\ndamaged-record at 4"),
		},
	})
}

func TestADigitOfTheCommandIsNoParameter(t *testing.T) {
	const scan = `{"results": [{"command": "x264", "mean": 2, "parameters": {"threads": "2"}},
		{"command": "x264", "mean": 1, "parameters": {"threads": "4"}}]}`
	read.Run(t, []benchtest.Case{{Name: "scan", Input: scan, Want: `
		x264 threads=2 | x264 | threads=2
		- time in "ns", lower: 2000000000
		x264 threads=4 | x264 | threads=4
		- time in "ns", lower: 1000000000`}})
}

func FuzzRead(f *testing.F) { read.Fuzz(f, benchtest.Sample(f, "hyperfine.json")) }
