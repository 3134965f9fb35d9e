package profile

import (
	"slices"
	"testing"
)

func TestASeriesKeepsItsReadingsInOrder(t *testing.T) {
	long := make([]float64, 5000)
	for i := range long {
		long[i] = float64(i / 7 % 5)
	}
	for _, readings := range [][]float64{nil, {0}, {3, 3, 3}, {3, 3, 4, 3, 3}, long} {
		var s series
		for i, reading := range readings {
			s.add(reading, len(readings)-i)
		}
		if got := s.appendTo(nil); !slices.Equal(got, readings) {
			t.Errorf("%v came back as %v", readings, got)
		}
	}
}
