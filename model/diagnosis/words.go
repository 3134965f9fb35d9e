package diagnosis

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/model/causes"
	"github.com/pulsereport/pulsereport/model/internal/stats"
)

// A wording words the causes of some traces.
type wording struct {
	runs []tracedRun
	// hip is set for AMD's runtime, and startsUp if the steps load kernels.
	hip, showsHost, startsUp bool
	// idleNS is a step's idle time as the charts give it, and missing where that is a mean over several GPUs.
	idleNS float64
	// lessProfiler is set if that leaves out an estimate of the profiler's cost.
	lessProfiler bool
}

func wordingOf(runs []tracedRun, groups []*group) wording {
	w, diagnosed := wording{runs: runs}, runs[0].next
	w.hip, w.showsHost = runs[0].Data.Source.HIP, len(diagnosed.issued) > 0
	w.startsUp = slices.ContainsFunc(groups, func(g *group) bool { return g.Kind == causes.FirstUse })
	return w
}

// hostWorkWords tell what the host does from the innermost names of a place and from its action.
var hostWorkWords = []struct {
	special string
	words   *regexp.Regexp
}{
	{causes.Input, regexp.MustCompile(`(?im)^load(?:$|_?(?:batch|data|image|input|sample))|loader|collate|dataset|` +
		`^__(?:next|getitems?)__|augment|preprocess|^(?:input|data|get_batch|next_batch)$|data_?load`)},
	{causes.Output, regexp.MustCompile(`(?im)(?:^|_)(?:print|write|flush|save|dump|log|logging|checkpoint)(?:$|_)`)},
	{causes.InOptimizer, regexp.MustCompile(`(?m)^Optimizer\.step#`)},
}

// caseOfHostWork gives the special case whose remedy fits, or nothing.
func (w *wording) caseOfHostWork(g *group) string {
	inOperator, inModule := strings.Contains(g.action, "::"), g.keys[0].scope.innermostModule() != nil
	switch {
	case w.startsUp && (inOperator || strings.HasPrefix(g.action, "cu")):
		return causes.SetUp
	case strings.Contains(g.action, "Launch"):
		return causes.InDriver
	}
	names := strings.ReplaceAll(g.Where, model.PathSeparator, "\n") + "\n" + g.action
	for _, known := range hostWorkWords {
		if !inModule && known.words.MatchString(names) {
			return known.special
		}
	}
	switch {
	case inOperator:
		return causes.InOperator
	case inModule:
		return causes.InModel
	}
	return ""
}

// gapSizes gives the usual gap and the longest, where a few long ones would distort the mean.
func gapSizes(g *group) string {
	const distorted = 3
	count, ns := max(g.count, 1), model.Nanoseconds.Format
	if usual := stats.Median(g.gaps); g.traced/count > distorted*usual {
		return fmt.Sprintf("%s, half of them under %s and the longest %s", model.Counted(count, "gap"), ns(usual), ns(slices.Max(g.gaps)))
	}
	return fmt.Sprintf("%s of about %s", model.Counted(count, "gap"), ns(g.traced/count))
}

var hipNames = strings.NewReplacer("cudaMallocHost", "hipHostMalloc", " cuda", " hip")

func (w *wording) cause(g *group) model.Cause {
	c, special := g.Cause, g.action
	switch {
	case g.Kind == causes.HostWork:
		special = w.caseOfHostWork(g)
	case g.Kind == causes.Allocation && w.startsUp:
		special = causes.SetUp
	case g.hideable != nil:
		special = causes.BeyondKernels
	}
	c.Title = causes.CaseTitle(g.Kind, special)
	if c.Evidence, c.Advice = w.evidence(g), causes.Remedy(g.Kind, w.runs[0].Data.Source.Framework, special); w.hip {
		c.Advice = hipNames.Replace(c.Advice)
	}
	if g.profiled > (1-nearlyAll)*g.GainNS {
		c.Evidence += fmt.Sprintf(" In the trace, where the profiler lengthens them, these gaps add up to %s.", model.Nanoseconds.Format(g.traced))
	}
	if g.held < nearlyAll && g.Where != wholeStep {
		c.Evidence += heldText(g.held)
	}
	if g.Kind == causes.Straggler {
		r := &w.runs[slices.IndexFunc(w.runs, func(r tracedRun) bool { return r.late != nil })]
		var doing string
		c.Where, c.Source, doing = r.explain(r.Run, r.steps)
		c.Evidence = r.waitText(g.GainNS, doing)
	}
	return c
}

// heldText is for a cause that also occurs outside the place that it names.
func heldText(share float64) string {
	return fmt.Sprintf(" About %s of that time is in this place, and the rest elsewhere in the step.", model.Share.Format(share))
}

// idleText gives the idle time of a cause, and says how that relates to all idle time.
func (w *wording) idleText(g *group) string {
	ns, without := model.Nanoseconds.Format, ""
	if w.lessProfiler {
		without = " without the profiler"
	}
	if w.idleNS > g.GainNS && ns(w.idleNS) != ns(g.GainNS) {
		return fmt.Sprintf("This is %s of the %s of GPU idle time per step%s", ns(g.GainNS), ns(w.idleNS), without)
	}
	return fmt.Sprintf("This is %s of GPU idle time per step%s", ns(g.GainNS), without)
}

func (w *wording) evidence(g *group) string {
	gain, idle, in := model.Nanoseconds.Format(g.traced), w.idleText(g), ""
	if g.action != "" {
		in = " in " + model.ShortName(g.action)
	}
	copies := "The " + cmp.Or(g.action, upload)
	if g.count > 1 {
		copies = model.Counted(g.count, cmp.Or(g.action, upload)) + " per step"
	}
	if g.bytes > 0 && g.count > 1 {
		copies += ", of " + model.Bytes.Format(g.bytes) + " in all,"
	} else if g.bytes > 0 {
		copies += " of " + model.Bytes.Format(g.bytes) + " per step"
	}
	verb := func(singular, plural string) string {
		return map[bool]string{false: singular, true: plural}[g.count > 1]
	}
	switch g.Kind {
	case causes.HostWork:
		if !w.showsHost {
			return fmt.Sprintf("%s%s. The trace has no host events, so it does not show what the GPU waits for.", idle, inGaps(g.count))
		}
		if in != "" {
			return fmt.Sprintf("%s%s. The host spends most of that time%s.", idle, inGaps(g.count), in)
		}
		return fmt.Sprintf("%s%s. Meanwhile the host runs the program's own code.", idle, inGaps(g.count))
	case causes.Synchronisation:
		return fmt.Sprintf("%s. The host waits for the GPU%s%s, which then has no work queued.", idle, in, times(g.count))
	case causes.LaunchOverhead:
		return fmt.Sprintf("%s. Between the launches, the trace has %s.", idle, gapSizes(g))
	case causes.FirstUse:
		return fmt.Sprintf("%s%s. Meanwhile the driver loads the kernels' code.", idle, inGaps(g.count))
	case causes.UnifiedMemory:
		return fmt.Sprintf("The migrations and the gaps between them take %s per step.", gain)
	case causes.Allocation:
		return fmt.Sprintf("%s. Meanwhile the host allocates or frees memory%s%s.", idle, in, times(g.count))
	case causes.StreamWait:
		return fmt.Sprintf("%s%s. The host has launched the next work already.", idle, inGaps(g.count))
	case causes.PageableCopy:
		return fmt.Sprintf("%s %s pageable memory, which is slow and holds up the host.", copies, verb("uses", "use"))
	case causes.SerialCopy:
		return fmt.Sprintf("%s %s while no kernel is running.", copies, verb("runs", "run"))
	case causes.ExposedCommunication:
		text := fmt.Sprintf("Communication%s runs for %s per step while no other kernel is running%s.", in, gain, times(g.count))
		if g.hideable != nil {
			text += fmt.Sprintf(" The step has only %s of other kernels to overlap it with, which limits the gain.", model.Nanoseconds.Format(*g.hideable))
		}
		return text
	}
	return ""
}

func inGaps(count float64) string {
	if count < 2 {
		return ""
	}
	return ", in " + model.Counted(count, "gap")
}

func times(count float64) string {
	if count < 2 {
		return ""
	}
	return " (" + model.Counted(count, "time") + ")"
}
