package xlsx

import (
	"strconv"
	"testing"
)

func TestQuotientsAreWrittenAsTheLibraryWouldWriteThem(t *testing.T) {
	for _, base := range []float64{-3000, 0, 0.5, 987_654_000, 1e15 - 3000} {
		for value := base; value < base+2500; value++ {
			got, want := string(appendQuotient(nil, value, 1e3)), strconv.FormatFloat(value/1e3, 'f', -1, 64)
			if got != want {
				t.Fatalf("%v ÷ 1000 is written %s, want %s", value, got, want)
			}
		}
	}
}
