package stats

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/combin"
)

func noisyPairs(random *rand.Rand, count, n, m int, deviation float64) []Pair {
	draw := func(runs int) (values []float64) {
		for range runs {
			values = append(values, 1000*math.Exp(deviation*random.NormFloat64()))
		}
		return values
	}
	pairs := make([]Pair, count)
	for i := range pairs {
		pairs[i] = Pair{draw(n), draw(m)}
	}
	return pairs
}

func scale(values []float64, factor float64) {
	for i := range values {
		values[i] *= factor
	}
}

// Three runs on the smaller side leave every value as it is, so the textbook's steps must give the same.
func TestMaxTAgreesWithStudentsTOverEverySplit(t *testing.T) {
	const n, m = 3, 7
	pairs := noisyPairs(rand.New(rand.NewPCG(1, 2)), 6, n, m, 0.5)
	scale(pairs[2].Y, 9)
	scale(pairs[4].Y, 0.3)
	student := func(pair Pair, first []int) float64 {
		var x, y []float64
		for run, value := range slices.Concat(pair.X, pair.Y) {
			if slices.Contains(first, run) {
				x = append(x, math.Log(value))
			} else {
				y = append(y, math.Log(value))
			}
		}
		return math.Abs(stat.Mean(x, nil)-stat.Mean(y, nil)) / math.Sqrt((n-1)*stat.Variance(x,
			nil)+(m-1)*stat.Variance(y, nil))
	}
	splits := combin.Combinations(n+m, n)
	stepP := func(observed float64) (p float64) {
		for _, split := range splits {
			if slices.ContainsFunc(pairs, func(weaker Pair) bool {
				return student(weaker, splits[0]) <= observed && student(weaker, split) >= observed
			}) {
				p += 1 / float64(len(splits))
			}
		}
		return p
	}
	for i, got := range new(MaxT).P(pairs) {
		want := 0.0
		for _, stronger := range pairs {
			if observed := student(stronger, splits[0]); observed >= student(pairs[i], splits[0]) {
				want = max(want, stepP(observed))
			}
		}
		if math.Abs(got-want) > 1e-9 {
			t.Errorf("quantity %d has p = %v, want %v", i, got, want)
		}
	}
}

func TestMaxTFindsTheOneChange(t *testing.T) {
	for name, c := range map[string]struct {
		runs   int
		change func(pairs []Pair)
	}{
		"five runs": {5, func(pairs []Pair) { scale(pairs[0].Y, 1.2) }},
		"from zero": {5, func(pairs []Pair) { clear(pairs[0].X) }},
		"a disturbed run": {10, func(pairs []Pair) {
			scale(pairs[0].Y, 1.2)
			for _, pair := range pairs {
				pair.X[3] *= 5
			}
		}},
		"missing runs": {10, func(pairs []Pair) {
			scale(pairs[0].Y, 1.2)
			pairs[0].X[1], pairs[0].Y[7], pairs[1].X[0], pairs[2] = math.NaN(), math.NaN(), math.NaN(), Pair{}
		}},
	} {
		pairs := noisyPairs(rand.New(rand.NewPCG(3, 4)), 1000, c.runs, c.runs, 0.01)
		c.change(pairs)
		p := new(MaxT).P(pairs)
		if p[0] > 0.05 || slices.Min(p[1:]) <= 0.05 {
			t.Errorf("%s: the change has p = %v, and the least of the others is %v", name, p[0], slices.Min(p[1:]))
		}
		slices.Reverse(pairs)
		again := new(MaxT).P(pairs)
		if slices.Reverse(again); !slices.Equal(p, again) {
			t.Errorf("%s: the order of the quantities changes the result", name)
		}
	}
}

func TestSearchedRatiosAreTheListedOnes(t *testing.T) {
	pair := noisyPairs(rand.New(rand.NewPCG(5, 6)), 1, 50, 61, 0.1)[0]
	pair.X[0], pair.Y[0], pair.Y[1], pair.X[2] = 0, 0, pair.X[1], pair.X[3]
	var listed []float64
	for _, a := range pair.X {
		for _, b := range pair.Y {
			listed = append(listed, ratioOf(a, b))
		}
	}
	slices.Sort(listed)
	ranked := rankedRatios(pair.X, pair.Y)
	for k, want := range listed {
		if got := ranked(k); got != want {
			t.Fatalf("ratio %d is %v, want %v", k, got, want)
		}
	}
}
