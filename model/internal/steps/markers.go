package steps

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"sort"
	"strings"

	"github.com/pulsereport/pulsereport/model"
)

var stepName = regexp.MustCompile(`(?i)^(?:profiler|(?:train(?:ing)?|global)[ _]?|epoch[ _:=]*\d+[ _,/]+)?` +
	`(?:step|iter(?:ation)?)(?:[ _#:=-]*\d*(?: ?/ ?\d*)?| ?\[.*\]|\(\d+\))$`)

// serverStep matches the ranges around vLLM's steps, and takes the number of requests whose prompts they work on.
var serverStep = regexp.MustCompile(`^execute_(?:\d+_)?(?:context|new)_(\d+).*_(?:generation|cached)_`)

// IsStepName reports whether an annotation of this name marks steps without being asked for.
func IsStepName(name string) bool {
	return len(name) < 300 && (stepName.MatchString(name) || serverStep.MatchString(name))
}

// warmedUp holds where PyTorch's profiler has counted steps before the first, and for a server, which is profiled
// while it runs.
func (p *process) warmedUp() bool {
	e := &p.Events[p.marks[0].event]
	return e.Kind == model.RangeEvent && (Marks(p.Names[e.Name], "ProfilerStep") && e.Number > 0 || kindOf(p.Names[e.Name]) != "")
}

// globOf gives nil unless a marker has "*" or "?". Brackets stand for themselves, as markers have them.
func globOf(marker string) *regexp.Regexp {
	if !strings.ContainsAny(marker, "*?") {
		return nil
	}
	quoted := regexp.QuoteMeta(strings.ToValidUTF8(marker, "\ufffd"))
	return regexp.MustCompile(`(?s)^` + strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(quoted) + `$`)
}

// byGlob prefers ranges, since a loose pattern may also match the functions around them.
func (p *process) byGlob(glob *regexp.Regexp, marker string) (m marking) {
	named := p.byName(glob.MatchString)
	for _, last := range []model.EventKind{model.RangeEvent, model.CallEvent} {
		if m = p.byAnnotations(func(e *model.TraceEvent) bool {
			return e.Kind <= last && (named(e) || e.Number != model.None && glob.MatchString(p.NameOf(e)))
		}); len(m.marks) > 0 {
			if first := &p.Events[m.marks[0].event]; !IsStepName(p.Names[first.Name]) {
				m.rule = fmt.Sprintf("each %s “%s”", first.Kind, marker)
			}
			break
		}
	}
	return m
}

// Marks reports whether an annotation is the user's marker, alone or with a number or brackets after it.
func Marks(name, marker string) bool {
	rest, found := strings.CutPrefix(name, marker)
	if !found || marker == "" {
		return false
	}
	rest = strings.TrimLeft(rest, " _#:=-")
	return strings.Trim(rest, "0123456789") == "" || rest[0] == '[' && strings.HasSuffix(rest, "]") ||
		strings.Count(marker, "[") > strings.Count(marker, "]")
}

// findMarks goes from what the user asked for, through what the program said, to what repeats.
func (p *process) findMarks(marker string) (err error) {
	if marker != "" {
		if p.marking, err = p.byMarker(marker); err != nil {
			return err
		}
	}
	if p.followed = len(p.marks) > 0; !p.followed {
		p.marking = p.byConvention()
	}
	if len(p.marks) == 0 {
		p.marking = p.byRepetition()
	}
	p.dropUnfinished()
	p.numberMarks()
	return nil
}

func (p *process) byMarker(marker string) (marking, error) {
	named := p.byName(func(name string) bool { return Marks(name, marker) })
	// Only a marker that ends in a digit can match a range's number too.
	withNumber := strings.TrimRight(marker, "0123456789") != marker
	found := p.byAnnotations(func(e *model.TraceEvent) bool {
		return named(e) || withNumber && e.Number != model.None && p.NameOf(e) == marker
	})
	if glob := globOf(marker); len(found.marks) == 0 && glob != nil {
		found = p.byGlob(glob, marker)
	}
	if len(found.marks) > 0 {
		return found, nil
	}
	name, err := p.findKernel(marker)
	if name == model.None {
		return marking{}, err
	}
	return p.byKernel(name), nil
}

func (p *process) byConvention() marking {
	ofProfiler := p.byName(func(name string) bool { return Marks(name, "ProfilerStep") })
	stepLike := p.byName(IsStepName)
	var single marking
	for _, matches := range []func(*model.TraceEvent) bool{
		ofProfiler,
		func(e *model.TraceEvent) bool { return e.MarksStep },
		func(e *model.TraceEvent) bool { return e.Kind == model.RangeEvent && stepLike(e) && !ofProfiler(e) },
		// One range of such a name may lie around the whole loop.
		func(e *model.TraceEvent) bool {
			return e.Kind == model.RangeEvent && e.Number != model.None && stepLike(e) && !ofProfiler(e)
		},
	} {
		// A profiler that was stepped once may well enclose several of the program's own steps.
		switch found := p.byAnnotations(matches); {
		case len(found.marks) > 1 && p.isPartOfPass(found):
		case len(found.marks) > 1:
			return found
		case len(single.marks) == 0:
			single = found
		}
	}
	return single
}

// isPartOfPass sees through a range that is named "step" for the optimiser's step: it has no number, and mostly
// less kernel time is launched in it than from there to the next.
func (p *process) isPartOfPass(m marking) bool {
	if e := &p.Events[m.marks[0].event]; e.MarksStep || strings.ContainsAny(p.NameOf(e), "0123456789[#") {
		return false
	}
	after := make([]int64, len(m.marks))
	for _, l := range p.launches {
		e, at := &p.Events[l.event], l.issued
		if m.onDevice {
			at = e.Start
		}
		switch i := sort.Search(len(m.marks), func(i int) bool { return m.marks[i].Start > at }) - 1; {
		case i < 0 || e.Kind != model.KernelEvent && e.Kind != model.ReplayEvent:
		case at > m.marks[i].End:
			after[i] += e.Length
		default:
			after[i] -= e.Length
		}
	}
	gaps := len(m.marks) - 1
	return 2*len(slices.DeleteFunc(after[:gaps], func(excess int64) bool { return excess <= 0 })) > gaps
}

// byName tests each name only once.
func (p *process) byName(matches func(string) bool) func(*model.TraceEvent) bool {
	const yes, no = 1, 2
	answers := make([]uint8, len(p.Names))
	return func(e *model.TraceEvent) bool {
		if answers[e.Name] == 0 {
			if answers[e.Name] = no; matches(p.Names[e.Name]) {
				answers[e.Name] = yes
			}
		}
		return answers[e.Name] == yes
	}
}

// byAnnotations takes the matching events as steps: the host's if there are any, and no nested ones.
func (p *process) byAnnotations(matches func(*model.TraceEvent) bool) (m marking) {
	var onHost, onDevice []int32
	for i := p.first; i < p.end; i++ {
		switch e := &p.Events[i]; {
		case e.Kind.IsWork() || !matches(e):
		case p.Lanes[e.Lane].Device == model.None:
			onHost = append(onHost, i)
		default:
			onDevice = append(onDevice, i)
		}
	}
	if m.onDevice = len(onHost) == 0; m.onDevice {
		onHost = onDevice
	}
	if m.marks = p.outermost(onHost); len(m.marks) > 0 {
		m.rule = "each " + p.describe(m.marks[0].event)
	}
	return m
}

func (p *process) outermost(events []int32) (marks []mark) {
	for _, i := range events {
		e := &p.Events[i]
		// Rounding lets neighbours overlap a little, so the middle decides.
		if last := len(marks) - 1; last >= 0 && e.Start+e.Length/2 < marks[last].End {
			marks[last].End = max(marks[last].End, e.End())
			marks[last].least = marks[last].Interval
		} else {
			extent := e.Extent()
			marks = append(marks, mark{Interval: extent, event: i, least: extent})
		}
	}
	return marks
}

// describe names a marker so that the steps of two runs of one program have the same words.
func (p *process) describe(event int32) string {
	e := &p.Events[event]
	name := p.Names[e.Name]
	if before, _, bracketed := strings.Cut(name, "["); bracketed && IsStepName(name) {
		name = before + "[…]"
	} else if serverStep.MatchString(name) {
		name = "execute_…"
	} else if e.MarksStep {
		name = strings.TrimSpace(name)
	} else if IsStepName(name) {
		name = numbers.ReplaceAllString(p.NameOf(e), "N")
	} else if e.Number != model.None {
		name += "N"
	}
	const longest = 60
	if runes := []rune(name); len(runes) > longest {
		name = string(runes[:longest]) + "…"
	}
	return fmt.Sprintf("%s “%s”", e.Kind, name)
}

// byKernel starts a step at each launch of a kernel, on the device that launches it first.
func (p *process) byKernel(name int32) marking {
	var openings []launch
	for _, l := range p.launches {
		if e := &p.Events[l.event]; e.Kind == model.KernelEvent && e.Name == name {
			openings = append(openings, l)
		}
	}
	return p.fromOneToTheNext(p.onFirstDevice(openings))
}

func (p *process) onFirstDevice(launches []launch) []launch {
	device := func(l launch) int32 { return p.Lanes[p.Events[l.event].Lane].Device }
	first := device(launches[0])
	return slices.DeleteFunc(launches, func(l launch) bool { return device(l) != first })
}

const fromOne = "from one "

// ByKernel reports whether a rule has steps run from one launch of a kernel to the next. Stored summaries keep only
// the words of their rules, so these must stay as they are.
func ByKernel(rule string) bool { return strings.HasPrefix(rule, fromOne+model.KernelEvent.String()) }

func (p *process) fromOneToTheNext(openings []launch) marking {
	m := marking{adjoining: true, rule: fromOne + p.describe(openings[0].event) + " to the next"}
	// The kernels of one graph replay share a call, so only the device's times tell them apart.
	for i := 1; i < len(openings); i++ {
		m.onDevice = m.onDevice || openings[i].issued == openings[i-1].issued
	}
	end := p.launches[len(p.launches)-1].issued + 1
	if m.onDevice {
		for _, l := range p.launches {
			end = max(end, p.Events[l.event].End()+1)
		}
		for i := range openings {
			openings[i].issued = p.Events[openings[i].event].Start
		}
		slices.SortStableFunc(openings, func(a, b launch) int { return cmp.Compare(a.issued, b.issued) })
	}
	m.marks = make([]mark, len(openings))
	for i, l := range slices.Backward(openings) {
		least := p.Events[l.event].Extent()
		if i+1 < len(openings) {
			least.End = max(least.End, m.marks[i+1].least.Start)
		}
		m.marks[i], end = mark{
			Interval: model.Interval{Start: l.issued, End: max(end, l.issued)}, event: l.event, least: least,
		}, l.issued
	}
	return m
}

// dropUnfinished leaves out a last step that only opens as the profiler closes, or that the trace ends within.
func (p *process) dropUnfinished() {
	last := len(p.marks) - 1
	if last < 1 {
		return
	}
	work, kernels := make([]int, len(p.marks)), make([]int, len(p.marks))
	for _, l := range p.launches {
		if step := p.stepOf(l); step != model.None {
			if work[step]++; p.Events[l.event].Kind == model.KernelEvent {
				kernels[step]++
			}
		}
	}
	// PyTorch waits for the device as it closes, so that step of its own can be long.
	ofProfiler := Marks(p.Names[p.Events[p.marks[last].event].Name], "ProfilerStep")
	length, usual := p.marks[last].Length(), p.marks[last-1].Length()
	switch {
	case work[last] == 0 && !p.onDevice && len(p.launches) > 0 && p.takeCensus().unanswered[last] > 0:
		// Its records were lost, which deserves a warning.
		return
	case work[last] == 0 && (length < usual/10 || slices.Min(work[:last]) > 0 && (ofProfiler || length < usual/2)):
	case p.adjoining && last > 1 && kernels[last] < slices.Min(kernels[:last]):
		p.partialLine = cmp.Or(int(p.Events[p.marks[last].event].Line), model.None)
	default:
		return
	}
	p.marks = p.marks[:last]
}

// launchCounts gives the launches of each name, and the names of the kernels in the order of their first launch.
func (p *process) launchCounts() (counts []int, kernels []int32) {
	counts = make([]int, len(p.Names))
	for _, l := range p.launches {
		if e := &p.Events[l.event]; e.Kind == model.KernelEvent {
			if counts[e.Name]++; counts[e.Name] == 1 {
				kernels = append(kernels, e.Name)
			}
		}
	}
	return counts, kernels
}

// findKernel takes a kernel's whole name, or a part that only one has.
func (p *process) findKernel(marker string) (int32, error) {
	_, kernels := p.launchCounts()
	glob := globOf(marker)
	word := regexp.MustCompile(`(?:^|\W)` + regexp.QuoteMeta(strings.ToValidUTF8(marker, "\ufffd")) + `(?:$|\W)`)
	for _, matches := range []func(string) bool{
		func(name string) bool { return name == marker },
		word.MatchString,
		func(name string) bool { return strings.Contains(name, marker) },
		func(name string) bool { return glob != nil && glob.MatchString(name) },
	} {
		found := slices.DeleteFunc(slices.Clone(kernels), func(k int32) bool { return !matches(p.Names[k]) })
		if len(found) == 1 {
			return found[0], nil
		}
		if len(found) > 1 {
			return model.None, fmt.Errorf(
				"-step %q is part of the names of %d kernels, such as %.100q and %.100q; give more of the name",
				marker, len(found), p.Names[found[0]], p.Names[found[1]])
		}
	}
	return model.None, nil
}

// suggestMarker names the first of the kernels that repeat least often, as the likeliest to run once per step. If
// anything runs more rarely after it, or before it in a network, it rather runs once per layer.
func (p *process) suggestMarker() string {
	counts, kernels := p.launchCounts()
	rare := func(k int32) bool { return counts[k] < fewestRepeats }
	repeated := slices.DeleteFunc(slices.Clone(kernels), rare)
	if len(repeated) == 0 {
		return ""
	}
	// A trace that ends within a step has run its first kernels once more than its last.
	least := counts[slices.MinFunc(repeated, func(a, b int32) int { return cmp.Compare(counts[a], counts[b]) })]
	at := slices.IndexFunc(kernels, func(k int32) bool { return !rare(k) && counts[k] <= least+1 && len(p.Names[k]) <= 60 })
	if at < 0 || slices.ContainsFunc(kernels[at:], rare) || slices.ContainsFunc(kernels, rare) && p.isNetwork(repeated) {
		return ""
	}
	s := newSequence(p)
	openings := slices.DeleteFunc(slices.Clone(s.kernels), func(l launch) bool { return p.Events[l.event].Name != kernels[at] })
	if _, onePass := s.rangeCandidates(); onePass || openings[0].issued == openings[1].issued || s.inOneCall(openings) {
		return ""
	}
	return fmt.Sprintf(", perhaps %q (%d launches)", p.Names[kernels[at]], counts[kernels[at]])
}

// kindOf gives what a marker calls its step, or nothing.
func kindOf(marker string) string {
	if prompts := serverStep.FindStringSubmatch(marker); prompts != nil && prompts[1] == "0" {
		return "decode"
	} else if prompts != nil {
		return "prefill"
	}
	if word := kindInMarker.FindStringSubmatch(marker); word != nil {
		return strings.ToLower(word[1])
	}
	return ""
}

// kindInMarker finds the word in a marker such as "step[DECODE bs=32]".
var kindInMarker = regexp.MustCompile(`^[^\[]*\[([A-Za-z][A-Za-z_]*)[ \]]`)

// KindsByMarker gives what the marker of each step calls it, or nil unless all of them tell.
func KindsByMarker(t *model.Trace) []string {
	kinds := make([]string, len(t.Steps))
	for i := range t.Events {
		e := &t.Events[i]
		if e.Kind.IsWork() || e.Step == model.None || int(e.Step) >= len(kinds) || kinds[e.Step] != "" {
			continue
		}
		kinds[e.Step] = kindOf(t.Names[e.Name])
	}
	if slices.Contains(kinds, "") {
		return nil
	}
	return kinds
}
