package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/model/internal/steps"
	"github.com/pulsereport/pulsereport/model/measures"
	"github.com/pulsereport/pulsereport/model/profile"
)

// Untimed says why the revision's times lack a part of its work, and is empty if they do not.
func Untimed(revision *profile.Revision) string {
	if why := revision.Failure(); why != "" {
		return fmt.Sprintf("%s has no run that ended well: %s", revision.Label, why)
	}
	// The wall time of a command holds whatever it ran, on a device or not.
	wallTime := len(profile.Tasks(revision.AllGraphs)) == 0 && (revision.WholeCommand || revision.Framework == "")
	if !revision.Warns(model.Bailout) || wallTime {
		return ""
	}
	return fmt.Sprintf("%s had a bailout: TornadoVM ran a graph as plain Java, and did not record that time", revision.Label)
}

// Untestable says why no verdict on the step would mean anything, if so.
func (c *Comparison) Untestable() string {
	return cmp.Or(c.Untimed(), unlikeSteps(c.Base, c.New))
}

func (c *Comparison) Untimed() string { return cmp.Or(Untimed(c.New), Untimed(c.Base)) }

// unlikeSteps says why a step of one revision is not the same thing as a step of the other, if so.
func unlikeSteps(base, changed *profile.Revision) string {
	for _, sides := range [][2]*profile.Revision{{base, changed}, {changed, base}} {
		if old, other := sides[0], sides[1]; len(other.Kinds) > 1 && old.Kinds == nil && old.Steps > old.RunCount &&
			old.Runs[0].Data.Digest != nil {
			return fmt.Sprintf("%s has several kinds of steps, and %s was stored by a release that kept only the most "+
				"frequent one; build it again from its logs", other.Label, old.Label)
		}
	}
	from, to := base.StepRules, changed.StepRules
	switch {
	case base.Steps == 0 || changed.Steps == 0:
	case len(from) > 0 && len(to) > 0:
		// A kernel that marks the steps may be renamed or fused. As many steps as before show the same period.
		byKernel := len(from)+len(to) == 2 && steps.ByKernel(from[0]) && steps.ByKernel(to[0]) &&
			base.Steps*changed.RunCount == changed.Steps*base.RunCount
		if !slices.Equal(from, to) && !byKernel {
			return fmt.Sprintf("a step of %s is %s, and one of %s is %s, so they may not be the same thing; "+
				"use -step to name one marker for both", base.Label, strings.Join(from, " or "), changed.Label, strings.Join(to, " or "))
		}
	case base.Step != changed.Step:
		return fmt.Sprintf("%s was divided by -step %q and %s by -step %q, so their steps may not be the same thing",
			base.Label, base.Step, changed.Label, changed.Step)
	}
	return ""
}

// UnlikeRanks names a job that lacks the files of some ranks, unless all runs of both sides lack just the same.
func UnlikeRanks(base, changed *profile.Revision) string {
	jobsOf := func(revision *profile.Revision) (jobs []model.Job) {
		for _, run := range revision.Runs {
			if jobs = append(jobs, run.Data.Jobs...); run.Data.Jobs == nil {
				jobs = append(jobs, model.Job{})
			}
		}
		return jobs
	}
	all := append(jobsOf(base), jobsOf(changed)...)
	for _, revision := range []*profile.Revision{changed, base} {
		for _, job := range jobsOf(revision) {
			differs := func(other model.Job) bool {
				return other.Size > 0 && !other.LacksRanks() || !slices.Equal(other.Ranks, job.Ranks)
			}
			if job.LacksRanks() && slices.ContainsFunc(all, differs) {
				return fmt.Sprintf("a job of %s has the files of only %d of its %d ranks, and the slowest may be missing; "+
					"give all ranks, or the same ones in every run of both revisions",
					revision.Label, len(job.Ranks), max(job.Size, slices.Max(job.Ranks)+1))
			}
		}
	}
	return ""
}

// weigh withdraws the verdicts on a step that was timed only in part, and warns of a gain that is work gone missing.
func (c *comparer) weigh(result *Comparison) {
	result.withholdVerdicts()
	result.warn("different-profiling", result.UnlikeProfiling())
	result.warn("different-mix", result.otherMix())
	if result.Vanishing = c.vanishing(result); result.Vanishing != "" {
		result.warn("graphs-vanished", fmt.Sprintf(
			"the gain of %s comes from %s; if that work moved to the host, its time was not recorded", result.New.Label,
			result.Vanishing))
	}
	if OnlyCold(result.Base) != OnlyCold(result.New) && result.Base.Steps > 0 && result.New.Steps > 0 {
		result.warn("different-steadiness", fmt.Sprintf(
			"only one of %s and %s got past its first step, so start-up alone can look like a change",
			result.Base.Label, result.New.Label))
	}
}

// withholdVerdicts takes back those that the way of recording makes meaningless.
func (c *Comparison) withholdVerdicts() {
	if c.Untestable() != "" {
		for _, kind := range c.Kinds {
			kind.Verdict = NotTested
		}
		c.Verdict = NotTested
		for _, m := range c.Tested() {
			m.Verdict, m.P, m.RunsNeeded = NotTested, model.Missing(), 0
		}
	}
	if c.UnlikeProfiling() != "" {
		c.withdrawStepTime()
	}
}

// OnlyCold reports whether each run ended after its first step.
func OnlyCold(revision *profile.Revision) bool {
	return revision.Warns(model.NoSteadyStep) && revision.Steps <= revision.RunCount
}

// vanishing words the graphs that only the base has, if they explain most of a gain that new graphs do not take up.
func (c *comparer) vanishing(result *Comparison) string {
	m := result.Decisive
	if !(m.Delta() < 0 && m.size() >= c.Threshold*m.Base) {
		return ""
	}
	graphs := c.matchGraphs(result.Base.AllGraphs, result.New.AllGraphs)
	var names []string
	var gone, appeared float64
	for _, graph := range result.Base.AllGraphs {
		if ns := graph.Steady(result.Decisive.Measure); graphs.forward[graph] == nil && ns > 0 {
			names, gone = append(names, graph.Name), gone+ns
		}
	}
	for _, graph := range result.New.AllGraphs {
		if graphs.backward[graph] == nil {
			appeared = model.Add(appeared, graph.Steady(result.Decisive.Measure))
		}
	}
	// Graphs that were renamed or merged are still at work.
	if appeared > gone/4 || len(graphs.forward) == 0 || gone-appeared < m.size()/2 {
		return ""
	}
	return fmt.Sprintf("graphs that vanished (%s: %s per step in %s)", model.SomeOf(names),
		model.Nanoseconds.Format(gone), result.Base.Label)
}

// Incomparable says why no gate can judge the new revision against the base, if so.
func (c *Comparison) Incomparable() string {
	// A trace's graph has the same name whatever the program, so it shows nothing.
	graphless := func(r *profile.Revision) bool { return len(r.AllGraphs) == 0 && !r.Warns(model.TasksNotStored) }
	related := graphless(c.Base) || graphless(c.New) || c.commonGraphs > 0 ||
		slices.ContainsFunc(c.Tasks, func(t *TaskChange) bool { return t.Status == Matched })
	// Traces without GPU work have no kernels to share, but they have operators and modules.
	related = related || len(c.Tasks) == 0 && slices.ContainsFunc(c.Base.Scopes, func(base *model.Scope) bool {
		return slices.ContainsFunc(c.New.Scopes, func(s *model.Scope) bool { return s.Kind == base.Kind && s.Name == base.Name })
	})
	if !related && c.Untimed() == "" {
		return fmt.Sprintf("%s and %s have nothing in common; if kernels or graphs were renamed, pair them with -match OLD=NEW",
			c.Base.Label, c.New.Label)
	}
	return cmp.Or(c.Untimed(), unlikeWarmup(c.Base, c.New), unlikeSteps(c.Base, c.New))
}

// UnlikeProfiling says why the step times differ by the profiler's cost, if so. Steps in which the device never
// waits for the host do not.
func (c *Comparison) UnlikeProfiling() string {
	from, to := c.Base.Profiling, c.New.Profiling
	idles := func(r *profile.Revision) bool {
		return !(r.Steady(measures.Idle) < c.Threshold/2*r.Steady(measures.Total))
	}
	if from == "" || to == "" || from == to || !idles(c.Base) && !idles(c.New) {
		return ""
	}
	return fmt.Sprintf("%s was recorded with %s and %s with %s, so their step times differ by the profiler's own cost; "+
		"record both with the same options", c.Base.Label, from, c.New.Label, to)
}

// withdrawStepTime leaves only the device's own times to decide, and only for the worse.
func (c *Comparison) withdrawStepTime() {
	for _, m := range c.Tested() {
		if m.Measure == measures.Total || m.Measure == measures.MeanStep {
			m.Verdict, m.P, m.RunsNeeded, m.Suspect = NotTested, model.Missing(), 0, false
		}
	}
	for _, kind := range c.Kinds {
		kind.decide()
	}
	c.Verdict, c.Decisive = NotTested, c.Of(measures.Total)
	for _, m := range slices.Backward(c.deciding()) {
		if m.Verdict == Regression {
			c.Verdict, c.Decisive = Regression, m
		}
	}
}
