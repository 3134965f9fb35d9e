package pytestbench

import (
	"fmt"
	"testing"

	"github.com/pulsereport/pulsereport/parse/internal/bench/benchtest"
)

var read = benchtest.Text(Matches, Read)

func TestTheMeanIsTheMainFigure(t *testing.T) {
	const want = `
		tests/test_sort.py::test_sort[100] | test_sort | size=100
		- mean in "ns", lower: 375000000±2.5e+08%s
		- median in "ns", lower: 250000000
		- min in "ns", lower: 125000000
		tests/test_io.py::test_load | test_load |
		- mean in "ns", lower: 2000000000
		- median in "ns", lower: 2000000000
		- min in "ns", lower: 2000000000`
	read.Run(t, []benchtest.Case{
		{Name: "whole", Input: benchtest.Sample(t, "pytest.json"),
			Want: fmt.Sprintf(want, "[125000000 250000000 750000000]")},
		{Name: "rounds shortened", Input: benchtest.Sample(t, "pytest.json", "0.25, 0.75]", `"…"]`),
			Want: fmt.Sprintf(want, "")},
	})
}

func FuzzRead(f *testing.F) { read.Fuzz(f, benchtest.Sample(f, "pytest.json")) }
