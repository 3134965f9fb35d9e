package culprit

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/model/causes"
	"github.com/pulsereport/pulsereport/model/compare"
	"github.com/pulsereport/pulsereport/model/devices"
	"github.com/pulsereport/pulsereport/model/measures"
	"github.com/pulsereport/pulsereport/model/work"
)

// A Side is what is known of one revision's kernels. Its efficiency may be nil.
type Side struct {
	Efficiency *model.Efficiency
	Causes     []model.Cause
}

// largePart is the share of a change of kernel time that an explanation must account for.
const largePart = 0.3

// InKernels explains a change of kernel time by the rates of products, or else by a cause that one side lacks and
// by the classes of kernels. It is empty where the kernels did not change, or none of these tells.
func InKernels(c *compare.Comparison, base, changed Side) string {
	kernel := c.Of(measures.Kernel)
	delta := kernel.Delta()
	if base.Efficiency == nil || changed.Efficiency == nil || !(math.Abs(delta) >= max(c.Threshold, 0.02)*kernel.Base) ||
		!c.Changed() || math.Abs(delta) < 2*fairPart*math.Abs(c.Explained().Delta()) {
		return ""
	}
	if text := byRates(base.Efficiency.Operators, changed.Efficiency.Operators, delta); text != "" {
		return text
	}
	slower, faster, label := changed, base, c.New.Label
	if delta < 0 {
		slower, faster, label = base, changed, c.Base.Label
	}
	return strings.TrimSpace(byCauses(slower.Causes, faster.Causes, label, math.Abs(delta)) + " " +
		byClasses(base.Efficiency, changed.Efficiency, delta))
}

// A shift is the operators whose rate changed for one reason. Its figures are the base's and then the new ones.
type shift struct {
	calls     float64
	flops, ns [2]float64
	class     model.Class
	reason    string
}

func byRates(base, changed []model.Operator, delta float64) string {
	const notable = 1.2
	var shifts []*shift
	for _, pair := range pairProducts(base, changed) {
		from, to := pair[0], pair[1]
		if ratio := to.NS / from.NS; delta > 0 && ratio < notable || delta < 0 && ratio > 1/notable {
			continue
		}
		reason := reasonOf(from, to)
		at := slices.IndexFunc(shifts, func(s *shift) bool { return s.reason == reason && s.class == to.Class })
		if at < 0 {
			at, shifts = len(shifts), append(shifts, &shift{class: to.Class, reason: reason})
		}
		shifts[at].calls += to.Calls
		for side, o := range pair {
			shifts[at].flops[side], shifts[at].ns[side] = shifts[at].flops[side]+o.FLOPs, shifts[at].ns[side]+o.NS
		}
	}
	var best *shift
	share := largePart
	for _, s := range shifts {
		if own := (s.ns[1] - s.ns[0]) / delta; own >= share && (s.reason != "" || own >= mostOfAChange) {
			best, share = s, own
		}
	}
	if best == nil {
		return ""
	}
	noun := map[model.Class]string{model.Matmul: "matrix product", model.Convolution: "convolution", model.Attention: "attention call"}
	return fmt.Sprintf("%s %s from %s to %s%s (%s).", model.Counted(best.calls, noun[best.class]),
		map[bool]string{true: "fell", false: "rose"}[delta > 0], model.Count.Format(math.Round(best.flops[0]/best.ns[0]/100)/10),
		model.TeraFLOPS.Format(best.flops[1]/best.ns[1]/1e3), best.reason, compare.RatedTime(best.ns[1]-best.ns[0]))
}

// pairProducts matches operators that do the same work: first those of the same shapes, and then padded ones.
func pairProducts(base, changed []model.Operator) (pairs [][2]*model.Operator) {
	// Operators come longest first, and those beyond this many are too short to explain anything.
	const most, sameWork = 500, 0.05
	base, changed = base[:min(len(base), most)], changed[:min(len(changed), most)]
	taken := map[*model.Operator]bool{}
	for _, sameShapes := range []bool{true, false} {
		for i := range changed {
			for j := range base {
				from, to := &base[j], &changed[i]
				if to.Class.Multiplies() && from.Name == to.Name && from.Calls == to.Calls && !taken[from] && !taken[to] &&
					math.Abs(to.FLOPs/from.FLOPs-1) < sameWork && (!sameShapes || from.Shapes == to.Shapes) {
					taken[from], taken[to], pairs = true, true, append(pairs, [2]*model.Operator{from, to})
				}
			}
		}
	}
	return pairs
}

func reasonOf(from, to *model.Operator) string {
	computesIn := func(o *model.Operator) string {
		if devices.Arithmetic(o.Arithmetic) == devices.TF32 {
			return "TF32"
		}
		return o.Type
	}
	switch {
	case computesIn(from) != computesIn(to):
		return fmt.Sprintf(" because they compute in %s instead of %s", computesIn(to), computesIn(from))
	case to.UnalignedSize > 0 && from.UnalignedSize == 0 && to.NS > from.NS:
		return fmt.Sprintf(" because the size %s is not a multiple of %d",
			model.Count.Format(float64(to.UnalignedSize)), work.MissedMultiple(to.UnalignedSize))
	case from.UnalignedSize > 0 && to.UnalignedSize == 0 && to.NS < from.NS:
		return " without the unaligned size " + model.Count.Format(float64(from.UnalignedSize))
	}
	return ""
}

func byCauses(slower, faster []model.Cause, label string, change float64) string {
	for _, c := range slower {
		shared := slices.ContainsFunc(faster, func(other model.Cause) bool { return other.Kind == c.Kind && other.GainNS > c.GainNS/4 })
		if causes.Named(c.Kind).Bound == causes.ByKernels && !shared && c.GainNS >= largePart*change {
			return fmt.Sprintf("This was found only in %s: “%s”.", label, causes.TitleOf(&c))
		}
	}
	return ""
}

// byClasses says nothing where a single class holds all kernels, or only those without a class changed.
func byClasses(base, changed *model.Efficiency, delta float64) string {
	var parts []string
	present, classified := 0, false
	for _, class := range model.Classes {
		if base.Classes[class]+changed.Classes[class] > 0 {
			present++
		}
		if own := changed.Classes[class] - base.Classes[class]; math.Abs(own/delta) >= 3*fairPart {
			parts = append(parts, compare.MoreOrLess(own)+" in "+string(class)+" kernels")
			classified = classified || class != model.OtherClass
		}
	}
	if present < 2 || !classified {
		return ""
	}
	return "In all, the step spends " + strings.Join(parts, ", ") + "."
}
