package timeline

import (
	"regexp"
	"sort"

	"github.com/pulsereport/pulsereport/model"
)

var graphLaunch = regexp.MustCompile(`^(?:cuda|cu|hip)GraphLaunch(?:\b|_)`)

// stepsWithUnrecordedGraphs warns of graph launches whose kernels the trace lacks. It marks the steps in which
// one left no work at all: the device may have been busy then, so its idle time is not measured.
func (r *recorder) stepsWithUnrecordedGraphs() (unseen []bool) {
	launchesGraph := make([]bool, len(r.Names))
	for i, name := range r.Names {
		launchesGraph[i] = graphLaunch.MatchString(name)
	}
	answered, whole := map[int32]bool{}, 0
	for i := range r.Events {
		e := &r.Events[i]
		if e.Kind == model.ReplayEvent {
			whole++
		}
		// The driver's call lies inside the runtime's, and only one of the two may have the work's number.
		for call := e.Link; e.Kind.IsWork() && call != model.None && launchesGraph[r.Events[call].Name]; {
			answered[call], call = true, r.Events[call].Parent
		}
	}
	unseen = make([]bool, len(r.Steps))
	silent, line := 0, 0
	for i := range r.Events {
		e := &r.Events[i]
		if e.Kind != model.CallEvent || !launchesGraph[e.Name] || answered[int32(i)] ||
			e.Parent != model.None && launchesGraph[r.Events[e.Parent].Name] {
			continue
		}
		if silent++; silent == 1 {
			line = int(e.Line)
		}
		own := r.Processes[r.Lanes[e.Lane].Process].Steps
		if step := sort.Search(len(own), func(s int) bool { return own[s].End > e.Start }); step < len(own) &&
			own[step].Start <= e.Start {
			unseen[step] = true
		}
	}
	if silent > 0 {
		r.run.Warn(unrecordedGraphs, line,
			"%s no kernels in the trace, so kernel time leaves them out, and busy and idle time "+
				"are not measured in their steps; record with a newer profiler, or without graphs", launchesHave(silent))
	}
	if whole > 0 {
		r.run.Warn(unrecordedGraphs, 0, "%s no kernels in the trace: each counts as busy time, but not as kernel time; "+
			"record with `nsys profile --cuda-graph-trace=node` to see them", launchesHave(whole))
	}
	return unseen
}

func launchesHave(count int) string {
	if count == 1 {
		return "1 graph launch has"
	}
	return model.Count.Format(float64(count)) + " graph launches have"
}
