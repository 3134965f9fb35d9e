package view

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/model/causes"
	"github.com/pulsereport/pulsereport/model/profile"
	"github.com/pulsereport/pulsereport/render/internal/col"
)

// RecordMemory is for a trace without memory events.
const RecordMemory = "To record them, pass profile_memory=True to torch.profiler.profile, or use “pulsereport run”. " +
	"Add with_stack=True to see the modules that allocate, and record_shapes=True for all advice."

// OnlyPeakStored is for a revision whose peak has no parts.
const OnlyPeakStored = "metrics.csv keeps only the peak. Its parts and the leaks are in summary.json."

const allocatedAndReserved = "Allocated memory is in tensors, and reserved memory also counts the allocator's cache. " +
	"The CUDA context and NCCL's buffers come on top of both."

var _ = declare(
	&Listing{
		Rank: 70, Title: "GPU memory", Sheet: "Memory", TextRows: everyRow, Urgency: 3,
		Rows: func(r *Report, o Output) *Table {
			// The text outputs say as much of a bytecode log among their facts.
			if t := r.Footprints(o.Revisions); o.Medium == Workbook && len(t.Rows) > 0 {
				return t.noted(r.footprintNotes(o.Revisions)...)
			} else if slices.ContainsFunc(o.Revisions, r.HasAllocator) {
				return t
			}
			return nil
		},
	},
	&Listing{
		Rank: 145, Title: "What holds the peak of memory", Sheet: "At the peak", TextRows: 5,
		Rows: func(r *Report, o Output) *Table {
			if o.Medium == Workbook {
				return r.Holdings(r.Shown...)
			} else if !r.HasAllocator(r.Subject()) {
				return nil
			}
			t := r.Holdings(r.Subject()).Without(col.Revision, col.Count)
			for _, row := range t.Rows {
				row[0] = ShortPath(row[0].(string))
			}
			if len(r.Revisions) > 1 {
				t.Title = "What holds the peak of memory in " + r.Subject().Label
			}
			return t
		},
	},
	&Listing{Rank: 146, Title: "Ways to save memory", TextRows: 3, Urgency: 5, Rows: memoryAdvice},
)

// memoryAdvice is for the text outputs, whose few causes are those that save time. A leak has its notice.
func memoryAdvice(r *Report, _ Output) *Table {
	t := &Table{Columns: []Column{Name("Saves"), Name("Cause"), Name("What to try")}}
	for _, c := range cmp.Or(r.Memory.Footprint(r.Subject()), new(model.Footprint)).Advice {
		if c.Kind != causes.MemoryGrowth {
			c.Where, c.Source = ShortPath(c.Where), ""
			remedy, _, _ := strings.Cut(c.Advice, ". ")
			t.Add(Gain(&c), CauseTitle(&c), strings.TrimSuffix(remedy, ".")+".")
		}
	}
	return t
}

// HasAllocator reports whether a revision's footprint comes from a trace, also by way of a stored summary.
func (r *Report) HasAllocator(revision *profile.Revision) bool {
	return revision.Traced && r.Memory.Footprint(revision) != nil && r.Memory.Of(revision) == nil
}

// Footprints sets the revisions' peaks against their devices.
func (r *Report) Footprints(revisions []*profile.Revision) *Table {
	t := &Table{Columns: []Column{
		RevisionName(), byteColumn("Peak allocated"), byteColumn("Peak reserved"), byteColumn("Capacity"),
		Number("Allocated share", model.Share), Number("Fullest rank", model.Ordinal), byteColumn("Growth per step"),
		Name("Grows in"), Number("Steps until full", model.Count),
	}}
	for _, revision := range revisions {
		if f := r.Memory.Footprint(revision); f != nil {
			rank := CellIf(f.Rank != model.None, f.Rank)
			t.Add(revision.Label, f.PeakBytes, f.ReservedBytes, f.CapacityBytes, Fraction(f.PeakBytes, f.CapacityBytes), rank,
				f.Growth.Bytes, ShortPath(f.Growth.Where), Known(f.Growth.StepsLeft))
		}
	}
	return t.WithoutBlank()
}

// WithPeaks adds a column to a table that has a row for each shown revision, if any is a trace with memory events.
func (r *Report) WithPeaks(t *Table) *Table {
	if len(t.Rows) == len(r.Shown) && slices.ContainsFunc(r.Shown, r.HasAllocator) {
		t.Columns = append(t.Columns, byteColumn("Peak memory"))
		for i, revision := range r.Shown {
			t.Rows[i] = append(t.Rows[i], r.Memory.PeakBytes(revision))
		}
	}
	return t
}

// footprintNotes says what the figures of [Report.Footprints] rest on.
func (r *Report) footprintNotes(revisions []*profile.Revision) (notes []string) {
	if !slices.ContainsFunc(revisions, r.HasAllocator) {
		return []string{"The peak: " + PeakIsEstimate}
	}
	notes = []string{allocatedAndReserved}
	for _, revision := range revisions {
		switch f := r.Memory.Footprint(revision); {
		case f == nil && revision.Traced:
			notes = append(notes, revision.Label+" has no memory events. "+RecordMemory)
		case f == nil:
		case len(f.AtPeak) == 0:
			notes = append(notes, revision.Label+": "+OnlyPeakStored)
		case f.Growth.WithSequence:
			notes = append(notes, revision.Label+" grows with the length of its sequences, as a cache of keys and values "+
				"does. That is not a leak.")
		case !model.Measured(f.Growth.Bytes):
			notes = append(notes, revision.Label+" has one step; record at least three to find leaks.")
		case revision.RunCount > 1:
			notes = append(notes, fmt.Sprintf("%s has %d runs; the one with the highest peak is shown.", revision.Label, revision.RunCount))
		}
	}
	return notes
}

// FootprintNote is the same for the shown revisions, as one text.
func (r *Report) FootprintNote() string { return strings.Join(r.footprintNotes(r.Shown), " ") }

var roleTitles = map[model.Role]string{
	model.Earlier: "Weights and other earlier memory", model.Unrecorded: "Not recorded",
	model.Activation: "Activations for backward", model.Gradient: "Gradients of parameters",
	model.ActivationGradient: "Gradients of activations", model.OptimizerState: "Optimizer state",
	model.ForwardResult: "Inputs and outputs", model.Kept: "Kept across steps", model.Temporary: "Temporaries",
}

// RoleTitle names what blocks are held for.
func RoleTitle(role model.Role) string { return cmp.Or(roleTitles[role], string(role)) }

// RolesNote says how the roles are told.
const RolesNote = "Activations are allocated by the forward pass and released by the backward pass. Gradients of " +
	"parameters outlive that pass. The program itself holds inputs and outputs, such as logits or a cache of keys and " +
	"values. What was allocated before the profiler started, such as weights and the optimizer's state, " +
	"cannot be broken down, as the trace has no events for it."

// Holdings has the parts of each revision's peak, the largest first.
func (r *Report) Holdings(revisions ...*profile.Revision) *Table {
	t := &Table{Columns: []Column{
		RevisionName(), Name("Allocated in").As(col.Name), Category("Operator").As(col.Method), Category("Used for"),
		Number("Blocks", model.Count).As(col.Count), byteColumn("Size").As(col.Size).Shade(), Number("Share of peak", model.Share),
	}}
	if !slices.ContainsFunc(revisions, r.HasAllocator) {
		t.Columns[t.Column(col.Method)].Title, t.Columns[t.Column(col.Count)].Title = "Type", "Buffers"
	}
	for _, revision := range revisions {
		f := cmp.Or(r.Memory.Footprint(revision), new(model.Footprint))
		// In a trace without scopes, the operator is the place.
		scoped := slices.ContainsFunc(f.AtPeak, func(h model.Holding) bool { return len(h.Path) > 0 })
		for _, h := range f.AtPeak {
			place := strings.Join(h.Scopes(), model.PathSeparator)
			if !scoped {
				h.Operator = ""
			}
			t.Add(revision.Label, place, h.Operator, RoleTitle(h.Role),
				Known(cmp.Or(float64(h.Blocks), model.Missing())), h.Bytes, Fraction(h.Bytes, f.PeakBytes))
		}
	}
	return t.WithoutEmpty()
}

// ShortPath leaves out the outer scopes of a long path.
func ShortPath(path string) string {
	const longest = 70
	scopes := strings.Split(path, model.PathSeparator)
	for cut := 1; Width(path) > longest && cut < len(scopes); cut++ {
		path = "…" + model.PathSeparator + strings.Join(scopes[cut:], model.PathSeparator)
	}
	return path
}

// memoryNotices are those of the revision that the headline is about: a request that failed, a leak, and a peak
// that changed by the threshold.
func (r *Report) memoryNotices() (notices []Notice) {
	subject, size := r.Subject(), model.Bytes.Format
	f := r.Memory.Footprint(subject)
	if f == nil {
		return nil
	}
	if f.RefusedBytes > 0 {
		notices = append(notices, Notice{
			Lead: "Out of memory", Warns: true, Place: "memory-peak", LinkText: "What holds the peak",
			Text: fmt.Sprintf("%s asked for %s that the GPU had no room for; its peak is %s.", subject.Label,
				size(f.RefusedBytes), size(f.PeakBytes)),
		})
	}
	// A bytecode log does not show all releases, so its growth stays among the advice.
	if g := f.Growth; g.Matters() && r.HasAllocator(subject) {
		text := fmt.Sprintf("The GPU memory of %s grows by %s per step", subject.Label, size(g.Bytes))
		if g.Where != "" {
			text += ", allocated in " + ShortPath(g.Where)
		}
		if model.Measured(g.StepsLeft) {
			text += fmt.Sprintf(". The GPU's %s will be full after about %s", size(f.CapacityBytes),
				model.Counted(g.StepsLeft, "more step"))
		}
		text += ". " + causes.Remedy(causes.MemoryGrowth, subject.Framework, "")
		notices = append(notices, Notice{
			Lead: "Memory leak", Text: text, Warns: true, Place: "memory-use", LinkText: "Memory over time",
		})
	}
	if c := r.Latest(); c != nil {
		change := r.Memory.PeakChange(c.Base, c.New)
		if change != nil && math.Abs(change.New-change.Base) >= c.Threshold*change.Base {
			change.Where = ShortPath(change.Where)
			notices = append(notices, Notice{
				Lead: "GPU memory", Text: change.Text(), Place: "memory-facts", LinkText: "Both peaks",
			})
		}
	}
	return notices
}
