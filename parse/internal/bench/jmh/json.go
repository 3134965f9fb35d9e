package jmh

import (
	"math"
	"regexp"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/parse/internal/bench"
	"github.com/pulsereport/pulsereport/parse/internal/text"
)

var recordStart = regexp.MustCompile(`\{\s*"(?:jmhVersion|benchmark)"`)

// IsJSON reports whether the source is the result of -rf json.
func IsJSON(source *text.Source) bool { return bench.HasKeys(source, "benchmark", "primaryMetric") }

// ReadJSON gives a reading for each fork.
func ReadJSON(source *text.Source) (*model.Run, error) {
	file := bench.New(source, harness)
	return file.ReadJSON("JMH JSON", bench.Document{Start: recordStart, Record: func(record bench.Node, line int) error {
		return addForks(file, record, line)
	}})
}

func addForks(file *bench.File, record bench.Node, line int) error {
	var arguments []model.Parameter
	for _, param := range record.Get("params").Children {
		arguments = append(arguments, bench.Argument(param.Key, param.Text))
	}
	mode, primary := record.Get("mode").Text, record.Get("primaryMetric")
	id := identify(record.Get("benchmark").Text, mode, record.Get("threads").Text, arguments)
	scores := forksOf(primary, "score", scoreUnit(primary.Get("scoreUnit").Text, mode))
	var secondary [][]bench.Figure
	for _, metric := range record.Get("secondaryMetrics").Children {
		secondary = append(secondary, forksOf(metric, secondaryName(metric.Key), secondaryUnit(metric.Get("scoreUnit").Text)))
	}
	var damage error
	kept := false
	for fork, score := range scores {
		figures := []bench.Figure{score}
		for _, forks := range secondary {
			if fork < len(forks) {
				figures = append(figures, forks[fork])
			}
		}
		file.NextProcess()
		if err := file.Add(line, id, figures...); err != nil {
			damage = err
		} else {
			kept = true
		}
	}
	if kept && damage != nil {
		file.Run.Warn(model.DamagedRecord, line, "%v; that fork is left out", damage)
		return nil
	}
	return damage
}

// forksOf gives each fork's score. JMH writes only that of all forks together.
func forksOf(metric bench.Node, name string, unit bench.Unit) []bench.Figure {
	var forks []bench.Figure
	for _, fork := range metric.Get("rawData").Children {
		forks = append(forks, bench.Figure{Name: name, Unit: unit, Deviation: model.Missing(), Repeats: fork.Numbers()})
	}
	score := metric.Get("score").Number()
	combine := ruleOf(score, forks)
	for i := range forks {
		if forks[i].Value = model.Missing(); len(forks[i].Repeats) > 0 {
			forks[i].Value = combine(forks[i].Repeats)
		}
	}
	for _, fork := range metric.Get("rawDataHistogram").Children {
		forks = append(forks, sampledFork(fork, name, unit))
	}
	switch {
	case len(forks) == 0:
		return []bench.Figure{bench.Single(name, unit, score)}
	case len(forks) == 1 && model.Measured(score):
		forks[0].Value = score
	}
	return forks
}

// ruleOf finds how the score came from the iterations: most are means, but counts are sums and peaks maxima.
func ruleOf(score float64, forks []bench.Figure) func([]float64) float64 {
	mean := func(values []float64) float64 { return stat.Mean(values, nil) }
	var all []float64
	for _, fork := range forks {
		all = append(all, fork.Repeats...)
	}
	for _, rule := range []func([]float64) float64{mean, floats.Sum, slices.Max[[]float64]} {
		if len(all) > 0 && math.Abs(rule(all)-score) <= 1e-9*math.Abs(score) {
			return rule
		}
	}
	return mean
}

// sampledFork reads a fork of mode "sample", whose iterations are lists of a time and how often it was seen.
func sampledFork(fork bench.Node, name string, unit bench.Unit) bench.Figure {
	figure := bench.Single(name, unit, model.Missing())
	var weights []float64
	for _, iteration := range fork.Children {
		var sum, samples float64
		for _, bin := range iteration.Children {
			if pair := bin.Numbers(); len(pair) == 2 {
				sum, samples = sum+pair[0]*pair[1], samples+pair[1]
			}
		}
		if samples != 0 {
			figure.Repeats, weights = append(figure.Repeats, sum/samples), append(weights, samples)
		}
	}
	if len(weights) > 0 {
		figure.Value = stat.Mean(figure.Repeats, weights)
	}
	return figure
}
