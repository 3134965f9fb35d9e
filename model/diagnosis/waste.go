package diagnosis

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/model/causes"
	"github.com/pulsereport/pulsereport/model/measures"
	"github.com/pulsereport/pulsereport/model/memory"
	"github.com/pulsereport/pulsereport/model/profile"
	"github.com/pulsereport/pulsereport/model/signals"
)

// smallestBytes per step is what a finding must cost where no profile times it.
const smallestBytes = 1 << 20

// wastedTransfers words what a bytecode log shows, with at most one entry of each kind.
func wastedTransfers(d *Diagnosis, _ *signals.Revision) (found []model.Cause) {
	if d.log == nil {
		return nil
	}
	run, size := d.log.Run, model.Bytes.Format
	add := func(kind string, w memory.Waste, format string, args ...any) {
		evidence := fmt.Sprintf(format, args...)
		if model.Measured(w.NS) {
			evidence += fmt.Sprintf(" The copies take about %s per step, estimated from their share of the bytes.",
				model.Nanoseconds.Format(w.NS))
		}
		found = append(found, model.Cause{
			Kind: kind, GainNS: w.NS, Bytes: w.Bytes, Evidence: evidence + " " + listBuffers(w.Buffers),
			Advice: causes.Remedy(kind, model.TornadoVM, causes.Logged),
		})
	}
	placed := slices.ContainsFunc(d.Causes, func(c model.Cause) bool { return c.Kind == causes.RepeatedUpload && c.Bytes > 0 })
	if w := run.RepeatedUploads(); copiesMatter(w, run.StepTime) && !placed {
		add(causes.RepeatedUpload, w, "%s is uploaded in every step and never downloaded.", size(w.Bytes))
	}
	if w, routes := run.RoundTrips(); copiesMatter(w, run.StepTime) {
		add(causes.RoundTrip, w, "%s per step is copied to the host and back between graphs, mostly from %s to %s.",
			size(w.Bytes), routes[0].From.Name, routes[0].To.Name)
	}
	// No log times an allocation, so bytes decide even where there is a profile.
	if w := run.Reallocations(); w.Bytes >= smallestBytes || w.Bytes > 0 && matters(w.NS, run.StepTime) {
		add(causes.Reallocation, w, "%s of device memory is freed and allocated again in every step.", size(w.Bytes))
	}
	if w := run.Growth(); w.Bytes >= smallestBytes {
		add(causes.MemoryGrowth, w, "Device memory grows by %s with every step, to an estimated %s.", size(w.Bytes), size(run.Peak))
	}
	return found
}

// transferBound speaks for a summary of kernels and copies, which has no step to divide among causes.
func transferBound(d *Diagnosis, _ *signals.Revision) []model.Cause {
	if ns, _ := d.copiesOfBoundGraphs(); d.Bound == "" && ns > 0 && !d.Revision.Traced {
		return []model.Cause{{Kind: causes.TransferBound, GainNS: ns, Evidence: fmt.Sprintf(
			"Copies take %s, against %s in kernels.", model.Nanoseconds.Format(ns),
			model.Nanoseconds.Format(d.Revision.Steady(measures.Kernel)))}}
	}
	return nil
}

func copiesMatter(w memory.Waste, step float64) bool {
	if model.Measured(w.NS) && model.Measured(step) {
		return w.Bytes > 0 && matters(w.NS, step)
	}
	return w.Bytes >= smallestBytes
}

// listBuffers names buffers, largest first, with those of one type and size together.
func listBuffers(buffers []*memory.Buffer) string {
	const mostGroups = 4
	var groups []string
	rest := slices.Clone(buffers)
	for len(rest) > 0 && len(groups) < mostGroups {
		first := rest[0]
		var graphs []string
		count := len(rest)
		rest = slices.DeleteFunc(rest, func(b *memory.Buffer) bool {
			alike := b == first || b.Type == first.Type && b.Size == first.Size
			if alike {
				graphs = append(graphs, b.Graph.Name)
			}
			return alike
		})
		name := first.Name()
		if count -= len(rest); count > 1 {
			name = fmt.Sprintf("%d × %s", count, first.Type)
		}
		slices.SortFunc(graphs, model.CompareNames)
		groups = append(groups, fmt.Sprintf("%s of %s (%s)", model.ShortName(name), model.Bytes.Format(first.Size),
			model.FirstOf(slices.Compact(graphs), 2)))
	}
	if len(rest) > 0 {
		groups = append(groups, fmt.Sprintf("and %d smaller", len(rest)))
	}
	return "Buffers: " + strings.Join(groups, ", ") + "."
}

// nearlyAll is the share of a cause that a place must hold to be named with no word on the rest.
const nearlyAll = 0.95

func (t *timed) inGraph(part func(timers) float64) func(*profile.Graph) float64 {
	return func(g *profile.Graph) float64 {
		arguments := 0.0
		for _, member := range g.Members {
			arguments += t.arguments[member]
		}
		return part(timersOf(g.Steady).withArguments(arguments))
	}
}

// placed names the graphs that hold a cause. Its figures are the whole step's, so several graphs get their shares.
func (t *timed) placed(c model.Cause, of func(*profile.Graph) float64) model.Cause {
	type holder struct {
		name string
		ns   float64
	}
	holders, all := make([]holder, len(t.Families)), 0.0
	for i, family := range t.Families {
		holders[i] = holder{family.Name, of(family)}
		all += holders[i].ns
	}
	slices.SortStableFunc(holders, func(a, b holder) int { return cmp.Compare(b.ns, a.ns) })
	const mostNames = 3
	var names, shares []string
	held := 0.0
	for _, h := range holders[:min(mostNames, len(holders))] {
		if held >= nearlyAll*all {
			break
		}
		name := model.ShortName(h.name)
		names, held = append(names, name), held+h.ns
		shares = append(shares, model.Share.Format(h.ns/all)+" in "+cmp.Or(spelledOut(t.Revision, name), name))
	}
	if c.Where = cmp.Or(strings.Join(names, ", "), wholeStep); held < nearlyAll*all {
		c.Where += otherGraphs
	}
	if len(names) > 1 {
		c.Evidence += fmt.Sprintf(" Of that time, %s.", strings.Replace(strings.Join(shares, ", "), " in ", " is in ", 1))
	}
	return c
}

const otherGraphs = " and other graphs"

// spelledOut gives a list of graphs with the members of each family, as in "layer_0 to layer_15 and logits". It is
// empty if the list names no family.
func spelledOut(revision *profile.Revision, where string) string {
	list, others := strings.CutSuffix(where, otherGraphs)
	var names []string
	found := false
	for name := range strings.SplitSeq(list, ", ") {
		at := slices.IndexFunc(revision.Families, func(g *profile.Graph) bool { return g.Name == name && len(g.Members) > 1 })
		if at < 0 {
			names = append(names, name)
			continue
		}
		members := slices.SortedFunc(slices.Values(revision.Families[at].Members), model.CompareNames)
		if found = true; len(members) > 2 {
			members = []string{members[0] + " to " + members[len(members)-1]}
		}
		names = append(names, members...)
	}
	switch {
	case !found:
		return ""
	case others:
		return strings.Join(names, ", ") + otherGraphs
	}
	return model.AllOf(names)
}
