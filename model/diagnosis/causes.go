package diagnosis

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/model/causes"
	"github.com/pulsereport/pulsereport/model/efficiency"
	"github.com/pulsereport/pulsereport/model/internal/stats"
	"github.com/pulsereport/pulsereport/model/measures"
	"github.com/pulsereport/pulsereport/model/profile"
)

// A group is the charges that one change to the program would remove.
type group struct {
	keys []causeKey
	model.Cause
	// count and bytes are those of a step, and action is the operator or call that holds most of the time.
	count, bytes float64
	action       string
	// held is the share of the time that lies at the place which it names.
	held float64
	// profiled is what it takes in the trace beyond its gain, because of the profiler.
	profiled float64
	// traced is all that it takes in the trace, and gaps has the length of each gap between launches.
	traced float64
	gaps   []float64
	// hideable is set where communication outlasts the kernels that could hide it, and is their time.
	hideable *float64
}

// mostSteps of a run are examined, evenly spread. Their median is as good as that of all.
const mostSteps = 200

func examinedSteps(run *profile.Run) []int {
	steps := run.MeasuredSteps(measures.Idle)
	if all := len(steps); all > mostSteps {
		// Stretches of neighbours, unlike every nth step, cannot miss a kind of step that has a period.
		const stretch = 20
		for i := range mostSteps {
			steps[i] = steps[i/stretch*(all-stretch)/(mostSteps/stretch-1)+i%stretch]
		}
		steps = steps[:mostSteps]
	}
	return steps
}

// A tracedRun is a run with its workers charged.
type tracedRun struct {
	*profile.Run
	workers []*worker
	steps   []int
	lag
	// calls and allowances are those of the diagnosed worker, by step.
	calls      map[int32][]*efficiency.Call
	allowances []float64
}

// ofTraces is nil unless a run has a trace that shows when its devices work.
func ofTraces(revision *profile.Revision) *Diagnosis {
	root := &scope{}
	var runs []tracedRun
	for _, run := range revision.Runs {
		if !run.HasTracedSteps() {
			continue
		}
		r := tracedRun{Run: run, steps: examinedSteps(run), workers: newTracer(run, root).workers()}
		if len(r.steps) == 0 || len(r.workers) == 0 {
			continue
		}
		if r.lag = findLag(r.workers, run.Timeline.Trace.Brief, r.steps); r.late != nil {
			r.chargeWaiting(root)
		}
		r.fitProfiler()
		r.calls, r.allowances = r.callsByStep(), r.next.allowances()
		runs = append(runs, r)
	}
	if runs == nil {
		return nil
	}
	d, causeOf := ofSteps(revision, runs, root, revision.Steady)
	if slices.ContainsFunc(runs, func(r tracedRun) bool { return r.late != nil }) {
		d.Places = placesOfLatest(runs)
	}
	d.stretches, d.Cooperation = map[*profile.Run][]Stretch{}, cooperation(runs)
	for _, r := range runs {
		d.stretches[r.Run] = r.stretches(causeOf)
	}
	for _, kind := range revision.Kinds {
		if own := ofKind(runs, kind.Name); len(revision.Kinds) > 1 && own != nil {
			part, _ := ofSteps(revision, own, root, kind.Steady)
			part.Places = nil
			d.Kinds = append(d.Kinds, model.KindDiagnosis{Name: kind.Name, Diagnosis: part.Diagnosis})
		}
	}
	return d
}

// placesOfLatest takes the ranks that set the pace. The others would show a change in them only as communication.
func placesOfLatest(runs []tracedRun) []model.Place {
	t := newTally()
	for _, r := range runs {
		latest := r.next
		if r.late != nil && r.late[0].worker != nil {
			latest = r.late[0].worker
			latest.costFactor = r.next.costFactor
			latest.chargeProfiler()
		}
		t.addWorker(latest, r.Run, r.steps)
	}
	return t.typicalPlaces()
}

// ofKind gives the runs that have steps of a kind, with only those to examine.
func ofKind(runs []tracedRun, kind string) (own []tracedRun) {
	for _, r := range runs {
		if r.steps = slices.DeleteFunc(slices.Clone(r.steps), func(step int) bool { return r.KindOf(step) != kind }); len(r.steps) > 0 {
			own = append(own, r)
		}
	}
	return own
}

// ofSteps diagnoses the examined steps of some runs, which have the given typical figures. It also gives the cause
// of each key, counted from 1.
func ofSteps(revision *profile.Revision, runs []tracedRun, root *scope, typical model.Figures) (*Diagnosis, map[causeKey]int32) {
	t := newTally()
	inKernels, measured := newKernelTally(t), true
	var costs []float64
	for _, r := range runs {
		costs, measured = append(costs, r.profilerCost(r.steps)), measured && model.Measured(r.ProfilerCost(r.steps))
		if t.addWorker(r.next, r.Run, r.steps); r.late != nil {
			for slot, step := range r.steps {
				t.add(&accountOf(t.causes, &t.causeOrder, causeKey{kind: causes.Straggler, scope: root}).ns, slot, r.lateness(step))
			}
		}
		inKernels.addRun(&r)
	}
	d := &Diagnosis{Revision: revision, devices: len(runs[0].next.devices)}
	recorded, cost := typical(measures.Total), stats.Median(costs)
	step := d.noteProfiler(recorded, cost, measured, estimatedFromEvents(recorded, cost))
	d.Places = t.typicalPlaces()
	kernels := t.typical(t.kernels)
	groups := t.groups(step, step+d.ProfilerNS, kernels)
	words := wordingOf(runs, groups)
	profiler := d.EstimatedProfiler(typical)
	words.idleNS, words.lessProfiler = typical(measures.Idle)-profiler, profiler > 0
	if d.devices > 1 || runs[0].Data.Workers() > 1 {
		words.idleNS = model.Missing()
	}
	d.Causes = inKernels.causes(step)
	for _, g := range groups {
		d.Causes = append(d.Causes, words.cause(g))
	}
	sortByGain(d.Causes)
	// The groups were in order, so they still are among the other causes.
	causeOf := map[causeKey]int32{}
	for i, c := range d.Causes {
		if causes.Named(c.Kind).Bound != causes.ByKernels {
			for _, key := range groups[0].keys {
				causeOf[key] = int32(i) + 1
			}
			groups = groups[1:]
		}
	}
	if d.conclude(step, kernels); d.Bound == causes.ByKernels {
		d.Caveat = strings.TrimSpace(d.Caveat + " " + inKernels.caveat())
	}
	return d, causeOf
}

// stretches takes each key's cause counted from 1.
func (r *tracedRun) stretches(causeOf map[causeKey]int32) (all []Stretch) {
	taken := map[int32]bool{}
	for _, w := range append([]*worker{r.next}, r.workers...) {
		// Processes can share a device, whose gaps are then told once.
		if slices.ContainsFunc(w.devices, func(device int32) bool { return taken[device] }) {
			continue
		}
		for _, device := range w.devices {
			taken[device] = true
		}
		all = w.appendStretches(all, func(c *charge) int32 {
			if w != r.next {
				return model.None
			}
			return causeOf[c.key()] - 1
		})
	}
	slices.SortStableFunc(all, func(a, b Stretch) int { return cmp.Compare(a.Device, b.Device) })
	return all
}

// groups joins what recurs at one place, or at the same place of numbered scopes. Launches, first uses and
// allocations have one remedy wherever they are, so each is one cause. So is the rest of a kind, too small at any one place.
// Step is without the profiler, and traced with it.
func (t *tally) groups(step, traced, kernels float64) []*group {
	gather := func(keys []causeKey, place func(causeKey) string) (groups []*group) {
		ids, alike := model.GroupBy(keys, func(key causeKey) ([3]string, bool) {
			return [3]string{key.kind, key.variant, place(key)}, true
		})
		for _, id := range ids {
			g := &group{keys: alike[id], Cause: model.Cause{Kind: id[0]}}
			t.measure(g)
			groups = append(groups, g)
		}
		return groups
	}
	var small []causeKey
	isSmall := func(g *group) bool {
		if g.Kind == causes.Profiler {
			return true
		} else if matters(g.GainNS, step) || matters(g.GainNS+g.profiled, traced) || g.hideable != nil {
			return false
		}
		small = append(small, g.keys...)
		return true
	}
	groups := slices.DeleteFunc(gather(t.causeOrder, func(key causeKey) string {
		if key.kind == causes.LaunchOverhead || key.kind == causes.Allocation || key.kind == causes.FirstUse {
			return ""
		}
		return key.scope.pattern()
	}), isSmall)
	groups = append(groups, gather(small, func(causeKey) string { return "" })...)
	byGain := func(a, b *group) int { return cmp.Compare(b.GainNS, a.GainNS) }
	slices.SortStableFunc(groups, byGain)
	t.limitOverlap(groups)
	// Copies can hide behind no more kernels than there are, and medians can add up to more than the step has.
	shelter, sum := kernels, 0.0
	for _, g := range groups {
		if g.Kind == causes.SerialCopy {
			g.GainNS = min(g.GainNS, shelter)
			shelter -= g.GainNS
		}
		sum += g.GainNS
	}
	for _, g := range groups {
		g.GainNS *= min(1, max(0, step-kernels)/max(sum, 1))
	}
	slices.SortStableFunc(groups, byGain)
	return slices.DeleteFunc(groups, isSmall)
}

func (t *tally) measure(g *group) {
	var ns, profiled, count, bytes []sample
	places, actions, all := weights{}, map[string]float64{}, 0.0
	for _, key := range g.keys {
		a := t.causes[key]
		ns, count, bytes = append(ns, a.ns), append(count, a.count), append(bytes, a.bytes)
		profiled, g.gaps = append(profiled, a.profiled), append(g.gaps, a.gaps...)
		for action, spent := range a.actions {
			actions[action], places[key.scope], all = actions[action]+spent, places[key.scope]+spent, all+spent
		}
	}
	g.GainNS, g.count, g.bytes = t.typical(ns...), t.typical(count...), t.typical(bytes...)
	g.traced = t.typical(slices.Concat(ns, profiled)...)
	g.profiled = g.traced - g.GainNS
	if common := places.narrowest(); g.Kind == causes.LaunchOverhead && !common.isRoot() {
		sums, root := places.inclusive()
		g.Where, g.Source, _ = weights{common: 1}.where()
		g.held = sums[common] / sums[root]
	} else {
		g.Where, g.Source, g.held = places.where()
	}
	if action := largest(actions); 2*actions[action] >= all {
		g.action = action
	}
}

// limitOverlap lets communication gain no more than the kernels that could still hide it.
func (t *tally) limitOverlap(groups []*group) {
	hideable, exposed := t.typical(t.alone), 0.0
	for _, g := range groups {
		if g.Kind == causes.ExposedCommunication {
			exposed += g.GainNS
		}
	}
	for _, g := range groups {
		if g.Kind == causes.ExposedCommunication && exposed > hideable && g.GainNS > smallestShare*exposed {
			g.GainNS, g.hideable = g.GainNS*hideable/exposed, &hideable
		}
	}
}
