package pipeline

import (
	"testing"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/model/compare"
	"github.com/pulsereport/pulsereport/model/memory"
	"github.com/pulsereport/pulsereport/model/profile"
	"github.com/pulsereport/pulsereport/parse"
)

func load(t *testing.T, paths ...string) []*model.Revision {
	for i := range paths {
		paths[i] = "../../../../testdata/" + paths[i]
	}
	data, err := parse.Load(paths, parse.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// withHitRate has five runs in which a task is launched twice a step, and another once.
func withHitRate(label string, rate float64) *model.Revision {
	revision := &model.Revision{Label: label}
	for i := range 5 {
		run := &model.Run{Graphs: []string{"g"}, Tasks: []model.Task{{Name: "twice"}, {Name: "once"}}}
		hits := run.Declare(model.Measure{
			Name: "hit_rate", Title: "Hit rate", Unit: "%", Better: model.HigherIsBetter, Combine: model.Averaged,
		})
		for range 3 {
			run.Records = append(run.Records, model.Record{Values: []model.Value{
				{Amount: 100, Task: model.WholeGraph, Metric: model.TotalTime}, {Amount: 9, Metric: model.KernelTime},
				{Amount: rate + float64(i) - 12, Metric: hits}, {Amount: rate + float64(i) + 8, Metric: hits},
				{Amount: 20, Task: 1, Metric: hits},
			}})
		}
		revision.Runs = append(revision.Runs, run)
	}
	return revision
}

func TestAMeasureDeclaredOnceIsComparedGatedAndFollowed(t *testing.T) {
	results, err := Analyse([]*model.Revision{withHitRate("a", 80), withHitRate("b", 80), withHitRate("c", 50)}, Options{
		Comparing: compare.Options{Threshold: 0.05},
		Budgets:   []string{"hit_rate=-10%", "g.once:hit_rate=-10%", "g.twice:hit_rate=50", "g.twice:hit_rate=51"},
	})
	if err != nil {
		t.Fatal(err)
	}
	if change := results.Comparisons[1].Declared[0]; change.Base != 60 || change.New != 40 ||
		change.Verdict != compare.Regression {
		t.Errorf("the change is %+v, want a regression from 60 to 40", change)
	}
	for i, want := range []compare.Outcome{compare.Failed, compare.Passed, compare.Passed, compare.Failed} {
		if results.Gates[i].Outcome != want {
			t.Errorf("%+v, want %s", results.Gates[i], want)
		}
	}
	if points := results.History.Declared[0].ChangePoints; len(points) != 1 || points[0].Revision != 2 {
		t.Errorf("the change points are %v", points)
	}
}

func TestJoiningBytesLeavesTheProfileAsItWas(t *testing.T) {
	timed, err := profile.Analyse(load(t, "bytecodes/fused"), profile.Options{})
	if err != nil {
		t.Fatal(err)
	}
	logs, revision := memory.Analyse(timed, profile.Options{}), timed[0]
	joined := logs.Joined(revision)
	uploaded := func(r *profile.Revision) float64 { return r.Graphs[0].RunValues[0][profile.Uploaded] }
	if joined.Steady[profile.Uploaded] != 6192 || !model.Measured(uploaded(joined)) || logs.Of(joined) == nil {
		t.Errorf("the copy has %v", joined.Steady)
	}
	if model.Measured(model.Add(revision.RunValues[0][profile.Uploaded], uploaded(revision))) {
		t.Errorf("the profile's result has %v", revision.RunValues)
	}
	logs.Supply(revision) //nolint:staticcheck // It must keep working.
	if revision.Steady[profile.Uploaded] != 6192 {
		t.Errorf("Supply gives %v", revision.Steady)
	}
}

func TestTaskFiltersChangeNoGate(t *testing.T) {
	pattern, _ := profile.ParsePattern("layer_*")
	results, err := Analyse(load(t, "fused", "cases/batches-profile.json"), Options{
		Profiling: profile.Options{Include: []profile.Pattern{pattern}}, Budgets: []string{"kernel_ns=+1000000%"},
	})
	if err != nil || results.Gates[0].Outcome != compare.Unevaluated || len(results.Revisions[1].Graphs) != 0 {
		t.Errorf("unrelated programs give %+v and %v", results.Gates, err)
	}
}
