package compare

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/model/measures"
)

// A ScopeChange is the change of the kernel time under one operator, range, module or function.
type ScopeChange struct {
	Kind model.EventKind
	// Name is the new revision's, where it has the scope.
	Name   string
	Status Status
	Change
}

// lineNumber is that of a Python function, which moves with every edit above it.
var lineNumber = regexp.MustCompile(`\(\d+\):|:\d+ `)

// compareScopes needs scopes on both sides: otherwise it is the recording that differs, not the program.
func (c *comparer) compareScopes(result *Comparison) (changes []*ScopeChange) {
	base, changed := result.Base.Scopes, result.New.Scopes
	pairs := newPairing[*model.Scope]()
	withoutLine := func(s *model.Scope) string {
		if s.Kind != model.FunctionEvent {
			return ""
		}
		return lineNumber.ReplaceAllString(s.Name, " ")
	}
	pairs.linkBy(base, changed, true, withoutLine)
	pairs.linkBy(base, changed, true, func(s *model.Scope) string { return s.Kind.String() + " " + s.Name })
	inLineOrder := func(scopes []*model.Scope) []*model.Scope {
		return slices.SortedFunc(slices.Values(scopes), func(a, b *model.Scope) int {
			return model.CompareNames(a.Name, b.Name)
		})
	}
	pairs.linkBy(inLineOrder(base), inLineOrder(changed), false, withoutLine)
	var recorded [2][model.CallEvent]bool
	for side, scopes := range [][]*model.Scope{base, changed} {
		for _, s := range scopes {
			recorded[side][min(s.Kind, model.OperatorEvent)] = true
		}
	}
	var tested []*Change
	add := func(status Status, named *model.Scope, before, after *model.Summary) {
		change := &ScopeChange{named.Kind, named.Name, status, c.change(before, after, measures.Kernel)}
		if kind := min(named.Kind, model.OperatorEvent); recorded[0][kind] && recorded[1][kind] &&
			model.Add(change.Base, change.New) > 0 {
			changes, tested = append(changes, change), append(tested, &change.Change)
		}
	}
	for _, s := range changed {
		if before := pairs.backward[s]; before != nil {
			add(Matched, s, &before.Summary, &s.Summary)
		} else {
			add(Added, s, nil, &s.Summary)
		}
	}
	for _, s := range base {
		if pairs.forward[s] == nil {
			add(Removed, s, &s.Summary, nil)
		}
	}
	c.judge(tested)
	slices.SortStableFunc(changes, func(a, b *ScopeChange) int { return cmp.Compare(b.size(), a.size()) })
	return changes
}

// A Split sees a change of kernel time as launches × time a launch. Its figures are those of a step.
type Split struct {
	BaseLaunches, NewLaunches float64
	BaseNS, NewNS             float64
}

// Split has missing figures for anything but kernel time. A side that lacks the task has no launches.
func (c *Change) Split() Split {
	if c.launches == nil {
		return Split{model.Missing(), model.Missing(), c.Base, c.New}
	}
	if c.oneSided {
		return Split{model.Add(c.launches[0], 0), model.Add(c.launches[1], 0), model.Add(c.Base, 0), model.Add(c.New, 0)}
	}
	return Split{c.launches[0], c.launches[1], c.Base, c.New}
}

// Parts divides the change into what the number of launches makes at the old time of one, and what the time of
// a launch makes at the new number. They add up to it.
func (s Split) Parts() (byLaunches, byTime float64) {
	delta := s.NewNS - s.BaseNS
	if !model.Measured(s.BaseLaunches + s.NewLaunches) {
		return model.Missing(), model.Missing()
	}
	if s.BaseLaunches == 0 || s.NewLaunches == 0 {
		return delta, 0
	}
	byLaunches = (s.NewLaunches - s.BaseLaunches) * s.BaseNS / s.BaseLaunches
	return byLaunches, delta - byLaunches
}

// String reads like "4 × 13.8 µs → 1 × 13.8 µs", and is empty where launches were not counted.
func (s Split) String() string { return s.text(true) }

// Launches is like [Split.String] without the times, as in "4 → 1".
func (s Split) Launches() string { return s.text(false) }

func (s Split) text(withTimes bool) string {
	if !(s.BaseLaunches+s.NewLaunches > 0) || !model.Measured(s.BaseNS+s.NewNS) {
		return ""
	}
	side := func(launches, ns float64) string {
		if launches == 0 {
			return "none"
		} else if !withTimes {
			return model.Count.Format(launches)
		}
		return model.Count.Format(launches) + " × " + model.Nanoseconds.Format(ns/launches)
	}
	return side(s.BaseLaunches, s.BaseNS) + " → " + side(s.NewLaunches, s.NewNS)
}

// Split is that of all the regrouping's tasks together.
func (r *Regrouping) Split() Split { return Split{r.BaseLaunches, r.NewLaunches, r.BaseNS, r.NewNS} }
