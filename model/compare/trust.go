package compare

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/model/profile"
)

// Untimed says why the revision's times lack a part of its work, and is empty if they do not.
func Untimed(revision *profile.Revision) string {
	if why := revision.Failure(); why != "" {
		return fmt.Sprintf("%s has no run that ended well: %s", revision.Label, why)
	}
	// The wall time of a command holds whatever it ran, on a device or not.
	wallTime := len(profile.Tasks(revision.AllGraphs)) == 0 && !slices.Contains(revision.Sources, "TornadoVM")
	if _, bailedOut := revision.Warning(model.Bailout); !bailedOut || wallTime {
		return ""
	}
	return fmt.Sprintf("%s had a bailout: TornadoVM ran a graph as plain Java, and that time is in no record", revision.Label)
}

func (c *Comparison) untimed() string {
	if why := Untimed(c.New); why != "" {
		return why
	}
	return Untimed(c.Base)
}

// weigh withdraws the verdicts on a step that was timed only in part, and warns of a gain that is work gone missing.
func (c *comparer) weigh(result *Comparison) {
	if result.untimed() != "" {
		result.Verdict = NotTested
		for _, q := range Judged() {
			m := &result.Metrics[q]
			m.Verdict, m.P, m.RunsNeeded = NotTested, model.Missing(), 0
		}
	}
	if result.vanishing = c.vanishing(result); result.vanishing != "" {
		result.Warnings = append(result.Warnings, model.Warning{Kind: "graphs-vanished", Text: fmt.Sprintf(
			"the gain of %s comes from %s; if that work moved to the host, no record has its time", result.New.Label,
			result.vanishing)})
	}
	if onlyCold(result.Base) != onlyCold(result.New) && result.Base.Steps > 0 && result.New.Steps > 0 {
		result.Warnings = append(result.Warnings, model.Warning{Kind: "different-steadiness", Text: fmt.Sprintf(
			"only one of %s and %s got past its first step, so start-up alone can look like a change",
			result.Base.Label, result.New.Label)})
	}
}

// onlyCold reports whether each run ended after its first step.
func onlyCold(revision *profile.Revision) bool {
	_, cold := revision.Warning(model.NoSteadyStep)
	return cold && revision.Steps <= len(revision.Runs)
}

// vanishing words the graphs that only the base has, if they explain most of a gain that new graphs do not take up.
func (c *comparer) vanishing(result *Comparison) string {
	m := &result.Metrics[result.DecidedBy]
	if !(m.Delta() < 0 && m.size() >= c.Threshold*m.Base) {
		return ""
	}
	graphs := c.matchGraphs(result.Base.AllGraphs, result.New.AllGraphs)
	var names []string
	var gone, appeared float64
	for _, graph := range result.Base.AllGraphs {
		if ns := graph.Steady[result.DecidedBy]; graphs.forward[graph] == nil && ns > 0 {
			names, gone = append(names, graph.Name), gone+ns
		}
	}
	for _, graph := range result.New.AllGraphs {
		if graphs.backward[graph] == nil {
			appeared = model.Add(appeared, graph.Steady[result.DecidedBy])
		}
	}
	// Graphs that were renamed or merged are still at work.
	if appeared > gone/4 || len(graphs.forward) == 0 || gone-appeared < m.size()/2 {
		return ""
	}
	const listed = 3
	if len(names) > listed {
		names = append(names[:listed], fmt.Sprintf("%d more", len(names)-listed))
	}
	return fmt.Sprintf("graphs that vanished (%s: %s a step in %s)", strings.Join(names, ", "),
		model.Nanoseconds.Format(gone), result.Base.Label)
}

// doubt says why a gate that the figures pass is not passed. A failure stands in spite of it.
func (s *Subject) doubt(relative bool) string {
	if warning, mixed := s.Revision.Warning(model.MixedCommits); mixed {
		return warning.Text
	}
	if c := s.Comparison; relative && onlyCold(c.Base) && !onlyCold(c.New) {
		return fmt.Sprintf("the runs of %s ended after their first step, whose start-up would hide a regression of %s",
			c.Base.Label, c.New.Label)
	}
	return ""
}

// blurred says why a comparison is left open by runs that are not alike, which is no noise that a gate should forgive.
func (c *Comparison) blurred() string {
	if c.Verdict != Inconclusive && c.Metrics[profile.Total].Verdict != Inconclusive {
		return ""
	}
	for _, revision := range []*profile.Revision{c.New, c.Base} {
		for _, kind := range []string{model.MixedCommits, model.MixedDevices, model.MixedPrograms} {
			if warning, mixed := revision.Warning(kind); mixed {
				return "runs that are not alike leave the change open. " + warning.Text
			}
		}
	}
	return ""
}

// lacksTasks reports whether the revision is a stored summary without the tasks that its views left out.
func lacksTasks(revision *profile.Revision) bool {
	_, lacks := revision.Warning(model.TasksNotStored)
	return lacks
}
