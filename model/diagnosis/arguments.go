package diagnosis

import (
	"slices"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/model/causes"
	"github.com/pulsereport/pulsereport/model/measures"
	"github.com/pulsereport/pulsereport/model/profile"
)

// argumentTimes gives, by graph, the part of the copy-in time that TornadoVM spends on each launch's block of
// arguments. That is all of it in a graph that uploads no data, which tells the cost of a block in those that
// upload little.
func argumentTimes(revision *profile.Revision) map[string]float64 {
	times := map[string]float64{}
	if revision.Framework != model.TornadoVM || !model.Measured(revision.Steady(measures.CopyInBytes)) {
		return times
	}
	var ns, launches float64
	for _, g := range revision.AllGraphs {
		if f := g.Steady; known(f(measures.CopyInBytes)) == 0 && f(measures.Launches) > 0 {
			times[g.Name] = known(f(measures.CopyIn))
			ns, launches = ns+times[g.Name], launches+f(measures.Launches)
		}
	}
	for _, g := range revision.AllGraphs {
		if f := g.Steady; ns > 0 && f(measures.CopyInBytes) > 0 && f(measures.CopyInBytes) < largeCopy {
			times[g.Name] = min(known(f(measures.CopyIn)), ns/launches*known(f(measures.Launches)))
		}
	}
	return times
}

// withArguments moves some of the uploads' time, with its share of their dispatch, to the launches.
func (s timers) withArguments(ns float64) timers {
	if ns = min(ns, s.upload); ns > 0 {
		queue := s.uploadQueue * ns / s.upload
		s.upload, s.uploadQueue, s.arguments = s.upload-ns, s.uploadQueue-queue, ns+queue
	}
	return s
}

// ofStep gives the timers of the whole step. Medians of graphs do not add up to its own, so their share counts.
func (t *timed) ofStep() timers {
	s, arguments, all := timersOf(t.Steady), 0.0, 0.0
	for _, g := range t.AllGraphs {
		arguments, all = arguments+t.arguments[g.Name], all+known(g.Steady(measures.CopyIn))
	}
	return s.withArguments(s.upload * arguments / max(all, 1))
}

// takeProfiler takes the cost of TornadoVM's profiler, which waits for each command, out of that of the launches. A
// Llama step of 148 launches took 8.70 ms with it and about 6.15 ms without. It gives the step without that cost.
func (t *timed) takeProfiler(d *Diagnosis, step float64, overlaps bool) float64 {
	const perLaunch, mostOfLaunches = 17_000, 0.6
	if t.Framework != model.TornadoVM {
		return step
	}
	cost := 0.0
	for i := range d.Causes {
		if c := &d.Causes[i]; c.Kind == causes.LaunchOverhead {
			cost = min(perLaunch*known(t.Steady(measures.Launches)), mostOfLaunches*c.GainNS)
			c.GainNS -= cost
			if c.Evidence = t.launches(cost).Evidence; overlaps {
				c.Evidence += overlapsOtherWork
			}
		}
	}
	return d.noteProfiler(step, cost, false, "This rough estimate assumes up to 17 µs per launch, as measured for one "+
		"program on one GPU, and can be off by a factor of two. Time the program without the profiler too.")
}

// ProfilerParts divides [Diagnosis.EstimatedProfiler] among the phases that hold it, by their keys. What is left of
// them is what the causes speak of.
func (d *Diagnosis) ProfilerParts(step model.Figures) map[string]float64 {
	rest, s, parts := d.EstimatedProfiler(step), timersOf(step), map[string]float64{}
	take := func(phase string, most float64) {
		if ns := min(rest, most); ns > 0 {
			parts[phase], rest = ns, rest-ns
		}
	}
	if d.Revision.Traced || !slices.ContainsFunc(d.Causes, func(c model.Cause) bool { return c.Kind == causes.HostWork }) {
		take("host", s.host)
	}
	if !d.Revision.Traced {
		take("dispatch", s.launch)
		take("copy-in", s.upload)
	}
	return parts
}
