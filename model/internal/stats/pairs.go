package stats

import (
	"math"
	"slices"
)

// fewPairs are quicker to list than to search.
const fewPairs = 40 * 40

// twiceU counts two for each pair in which x is the greater, and one for each tie.
func twiceU(x, y []float64) (count int) {
	x, y = slices.Sorted(slices.Values(x)), slices.Sorted(slices.Values(y))
	below, notAbove := 0, 0
	for _, a := range x {
		for below < len(y) && y[below] < a {
			below++
		}
		for notAbove < len(y) && y[notAbove] <= a {
			notAbove++
		}
		count += below + notAbove
	}
	return count
}

func ratioOf(a, b float64) float64 {
	if a == b {
		return 1
	}
	return b / a
}

// rankedRatios gives a function for the k-th smallest of the ratios y ÷ x of all pairs, counted from 0.
func rankedRatios(x, y []float64) func(k int) float64 {
	if len(x)*len(y) <= fewPairs || slices.ContainsFunc(x, math.Signbit) || slices.ContainsFunc(y, math.Signbit) {
		ratios := make([]float64, 0, len(x)*len(y))
		for _, a := range x {
			for _, b := range y {
				ratios = append(ratios, ratioOf(a, b))
			}
		}
		slices.Sort(ratios)
		return func(k int) float64 { return ratios[k] }
	}
	x, y = slices.Sorted(slices.Values(x)), slices.Sorted(slices.Values(y))
	atMost := func(limit float64) (count int) {
		within := 0
		for _, a := range x {
			for within < len(y) && ratioOf(a, y[within]) <= limit {
				within++
			}
			count += within
		}
		return count
	}
	// Numbers that are not negative are ordered as their bits are, so halving ends on the very ratio.
	return func(k int) float64 {
		low, high := uint64(0), math.Float64bits(math.Inf(1))
		for low < high {
			if middle := low + (high-low)/2; atMost(math.Float64frombits(middle)) > k {
				high = middle
			} else {
				low = middle + 1
			}
		}
		return math.Float64frombits(low)
	}
}
