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
	_, lower := extremes(values[:n/2])
	return (lower + upper) / 2
}

// selectInPlace puts the k-th smallest value at k, with none greater before it.
func selectInPlace(values []float64, k int) float64 {
	low, high := 0, len(values)-1
	// The budget keeps an unlucky order from taking quadratic time.
	for budget := 64; high-low > 16 && budget > 0; budget-- {
		a, b, c := values[low], values[(low+high)/2], values[high]
		pivot := max(min(a, b), min(max(a, b), c))
		// Values equal to the pivot cost a second pass, which is needed only when none is less.
		switch less := low + partition(values[low:high+1], pivot); {
		case k < less:
			high = less - 1
		case less > low:
			low = less
		default:
			if low += partition(values[low:high+1], math.Nextafter(pivot, math.Inf(1))); k < low {
				return values[k]
			}
		}
	}
	slices.Sort(values[low : high+1])
	return values[k]
}

// partition moves the values below the bound to the front, and counts them. It swaps every value, so that
// it has no branch to mispredict, as half of them would be on noisy timings.
func partition(values []float64, bound float64) (below int) {
	for i, v := range values {
		values[i], values[below] = values[below], v
		step := 0
		if v < bound {
			step = 1
		}
		below += step
	}
	return below
}

// extremes is several times faster than [slices.Min] and [slices.Max], which must look out for NaN.
func extremes(values []float64) (least, greatest float64) {
	least, greatest = values[0], values[0]
	for _, v := range values {
		if v < least {
			least = v
		}
		if v > greatest {
			greatest = v
		}
	}
	return least, greatest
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
	d.Min, d.Max = extremes(values)
	sum := 0.0
	for _, v := range values {
		sum += v
	}
	d.Sum, d.Mean = sum, sum/float64(len(values))
	if d.Min == d.Max {
		d.Q1, d.Median, d.Q3, d.P95 = d.Min, d.Min, d.Min, d.Min
		if d.Min > 0 {
			d.GeoMean = d.Min
		}
		if d.Min != 0 {
			d.CV = 0
		}
		return d
	}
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
		quantile = selectInPlace(values[from:to], at-from)
		if fraction > 0 {
			next, _ := extremes(values[at+1:])
			quantile += fraction * (next - quantile)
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
