package stats

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestDescribeAgreesWithNumPy(t *testing.T) {
	d := Describe([]float64{40, 0, math.NaN(), 10, 20, 130})
	got := []float64{float64(d.Count), d.Mean, d.GeoMean, d.Median, d.CV, d.Min, d.Q1, d.Q3, d.P95, d.Max}
	want := []float64{5, 40, 31.9343686758, 20, 1.17260393996, 0, 10, 40, 112, 130}
	if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 1e-8 }) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestMedianAgreesWithSorting(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		values, spread := make([]float64, 1+random.IntN(300)), 1+random.IntN(100)
		for i := range values {
			values[i] = float64(random.IntN(spread))
		}
		sorted := slices.Sorted(slices.Values(values))
		if got, want := Median(values), (sorted[len(sorted)/2]+sorted[(len(sorted)-1)/2])/2; got != want {
			t.Fatalf("the median of %v is %v, want %v", values, got, want)
		}
	}
}

func TestDescribeAgreesWithSingleQuantiles(t *testing.T) {
	for size := 1; size < 200; size++ {
		values := make([]float64, size)
		for i := range values {
			values[i] = float64((i*7919 + size) % 53)
		}
		d := Describe(values)
		for p, got := range map[float64]float64{0.25: d.Q1, 0.5: d.Median, 0.75: d.Q3, 0.95: d.P95} {
			if want := QuantileInPlace(Measured(values), p); got != want {
				t.Fatalf("quantile %v of %d values is %v, want %v", p, size, got, want)
			}
		}
	}
}
