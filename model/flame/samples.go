package flame

import (
	"regexp"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/model/profile"
)

// threadNumber tells the threads of a pool apart, and generatedClass the loads of one lambda.
var (
	threadNumber   = regexp.MustCompile(`([-#= ])\d+\b`)
	generatedClass = regexp.MustCompile(`(\$\$Lambda)(?:\$\d+)?[+/.]0x[0-9a-f]+(?:[./]\d+)?`)
)

// OfSamples counts a sampling profiler's stacks in all runs, by thread. Threads that differ only in a number are one.
func OfSamples(revision *profile.Revision) Graph {
	var b builder
	for _, run := range revision.Runs {
		for _, tree := range run.Data.CallTrees {
			places := make([]int32, len(tree))
			for i, call := range tree {
				kind, name := Method, generatedClass.ReplaceAllString(call.Name, "$1")
				if call.Parent == model.None {
					kind, name = Thread, threadNumber.ReplaceAllString(call.Name, "$1*")
				}
				places[i] = b.child(placed(places, call.Parent), kind, name)
				b.add(places[i], float64(call.Samples))
			}
		}
	}
	return b.graph
}
