// Package stats holds the statistics that the analyses share. No function
// reorders its argument unless its name says so: order is evidence of warm-up.
package stats

import (
	"math"
	"slices"

	"github.com/pulsereport/pulsereport/model"
)

// Measured returns a copy of the values without the missing ones.
func Measured(values []float64) []float64 {
	return slices.DeleteFunc(slices.Clone(values), math.IsNaN)
}

// Median is the median of the measured values, and missing if there are none.
func Median(values []float64) float64 { return MedianInPlace(Measured(values)) }

// MedianInPlace is the median of values that are all measured. It reorders them, in linear time.
func MedianInPlace(values []float64) float64 {
	n := len(values)
	if n == 0 {
		return model.Missing()
	}
	upper := selectInPlace(values, n/2)
	if n%2 == 1 {
		return upper
	}
	return (slices.Max(values[:n/2]) + upper) / 2
}

// selectInPlace puts the k-th smallest value at k, with none greater before it.
func selectInPlace(values []float64, k int) float64 {
	low, high := 0, len(values)-1
	// The budget keeps an unlucky order from taking quadratic time.
	for budget := 64; high-low > 16 && budget > 0; budget-- {
		a, b, c := values[low], values[(low+high)/2], values[high]
		pivot := max(min(a, b), min(max(a, b), c))
		i, j := low, high
		for i <= j {
			for values[i] < pivot {
				i++
			}
			for values[j] > pivot {
				j--
			}
			if i <= j {
				values[i], values[j] = values[j], values[i]
				i, j = i+1, j-1
			}
		}
		switch {
		case k <= j:
			high = j
		case k >= i:
			low = i
		default:
			return values[k]
		}
	}
	slices.Sort(values[low : high+1])
	return values[k]
}

// QuantileInPlace interpolates between order statistics, as spreadsheets and NumPy do.
func QuantileInPlace(values []float64, p float64) float64 {
	whole, fraction := math.Modf(p * float64(len(values)-1))
	k := int(whole)
	below := selectInPlace(values, k)
	if fraction == 0 {
		return below
	}
	return below + fraction*(slices.Min(values[k+1:])-below)
}

// Describe summarises the measured values.
func Describe(values []float64) model.Distribution { return DescribeInPlace(Measured(values)) }

// DescribeInPlace summarises values that are all measured. It reorders them.
func DescribeInPlace(values []float64) model.Distribution {
	d := model.NewDistribution(len(values))
	if len(values) == 0 {
		return d
	}
	d.Sum, d.Min, d.Max = 0, slices.Min(values), slices.Max(values)
	for _, v := range values {
		d.Sum += v
	}
	d.Mean = d.Sum / float64(len(values))
	d.GeoMean = GeoMean(values)
	if d.Mean != 0 {
		squares := 0.0
		for _, v := range values {
			squares += (v - d.Mean) * (v - d.Mean)
		}
		d.CV = math.Sqrt(squares/float64(len(values))) / math.Abs(d.Mean)
	}
	// Each selection leaves the values parted at its quantile, so the next looks on one side only.
	among := func(from, to int, p float64) (quantile float64, at int) {
		whole, fraction := math.Modf(p * float64(len(values)-1))
		at = int(whole)
		if d.Min == d.Max {
			return d.Min, at
		}
		quantile = selectInPlace(values[from:to], at-from)
		if fraction > 0 {
			quantile += fraction * (slices.Min(values[at+1:]) - quantile)
		}
		return quantile, at
	}
	var middle, upper int
	d.Median, middle = among(0, len(values), 0.5)
	d.Q1, _ = among(0, middle+1, 0.25)
	d.Q3, upper = among(middle, len(values), 0.75)
	d.P95, _ = among(upper, len(values), 0.95)
	return d
}

// GeoMean is the geometric mean of the values above zero, and missing if there are none.
func GeoMean(values []float64) float64 {
	// Multiplying, and taking a logarithm only before the product leaves its range, is many times faster.
	logs, product, count := 0.0, 1.0, 0
	for _, v := range values {
		if v > 0 {
			count++
			if product *= v; product > 1e200 || product < 1e-200 {
				logs, product = logs+math.Log(product), 1
			}
		}
	}
	if count == 0 {
		return model.Missing()
	}
	return math.Exp((logs + math.Log(product)) / float64(count))
}
