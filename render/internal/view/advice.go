package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/model/causes"
	"github.com/pulsereport/pulsereport/model/compare"
	"github.com/pulsereport/pulsereport/model/diagnosis"
	"github.com/pulsereport/pulsereport/model/measures"
	"github.com/pulsereport/pulsereport/model/profile"
	"github.com/pulsereport/pulsereport/render/internal/col"
)

// AdviceTitle heads the advice. After a comparison it names the revision, and sets the advice apart from a regression.
func (r *Report) AdviceTitle() string {
	switch c := r.Latest(); {
	case c == nil:
		return "What to fix first, by gain " + r.perStep()
	case c.Worsened():
		return "Other things to fix in " + ShortHashes(c.New.Label) + ", by gain per step"
	default:
		return "What to fix in " + ShortHashes(c.New.Label) + ", by gain per step"
	}
}

// NewCausesTitle heads the advice that bears on a change for the worse.
func NewCausesTitle(c *compare.Comparison) string {
	return "How to undo the slowdown of " + ShortHashes(c.New.Label) + ", by gain per step"
}

// CausesNote says how to read it.
const CausesNote = "A gain is roughly the time per step that fixing the cause would save. No time is counted for two " +
	"causes, and work that already overlaps other work gains nothing. Causes that take less than 1% of the " +
	"recorded step are left out. " +
	upperBoundNote

const upperBoundNote = "“Up to” marks a best case. The real gain is often smaller, so it is ranked at half its size."

// Diagnosis is that of the revision which the headline is about.
func (r *Report) Diagnosis() *diagnosis.Diagnosis { return r.Diagnoses.Of(r.Subject()) }

// AdviceBesides is the advice of [Report.Diagnosis] without the causes that an output has given already.
func (r *Report) AdviceBesides(given []*model.Cause) []*model.Cause {
	return slices.DeleteFunc(slices.Clone(r.Diagnosis().Advice), func(c *model.Cause) bool {
		return slices.Contains(given, c)
	})
}

// BoundText says what bounds a step, if that is known, with the revision's label where the report has several.
func (r *Report) BoundText(d *diagnosis.Diagnosis) string {
	text := d.Text
	if text != "" && len(d.Advice) == 0 && !onHostAlone(d.Revision) {
		text += " Nothing else costs as much as 1% of the step time."
	}
	if text != "" && len(d.Kinds) > 0 {
		text = "On average over all kinds of steps: " + model.InSentence(text)
	}
	if d.Cooperation != nil {
		text = strings.TrimSpace(text + " " + d.Cooperation.Text)
	}
	if text != "" && len(r.Revisions) > 1 {
		return d.Revision.Label + ": " + text
	}
	return text
}

// CauseTitle names a cause and its place.
func CauseTitle(c *model.Cause) string {
	var place string
	switch {
	case c.Where == "" || c.Where == model.StepGraph && c.Source == "":
	case c.Kind == causes.Straggler:
		place = ": " + c.Where
	case strings.HasPrefix(c.Where, "after ") || strings.HasPrefix(c.Where, "before "):
		place = " " + c.Where
	default:
		place = " in " + cmp.Or(c.Graphs, c.Where)
	}
	if c.Source != "" {
		place += " (" + c.Source + ")"
	}
	return causes.TitleAt(c, place)
}

// Gain is what removing a cause would save a step, in time if that is known.
func Gain(c *model.Cause) string {
	switch {
	case causes.Named(c.Kind).OfMeasuring:
	case c.UpperBound && !model.Measured(c.GainNS):
		return "up to " + model.Bytes.Format(c.Bytes)
	case c.UpperBound:
		return "up to " + model.Nanoseconds.Format(c.GainNS)
	case model.Measured(c.GainNS):
		return model.Nanoseconds.Format(c.GainNS)
	case c.Bytes > 0:
		return model.Bytes.Format(c.Bytes)
	}
	return "Note"
}

var _ = declare(&Listing{Rank: 10, Sheet: "Causes", Rows: func(r *Report, _ Output) *Table {
	t := &Table{Columns: []Column{
		RevisionName(), Category("Cause"), Name("Where"), Name("Source"), Time("Gain").Shade(), Name("Note on the gain"),
		Number("Share of the step", model.Share), byteColumn("Size").As(col.Size), Name("Evidence"), Name("What to try"),
		Category("Only in steps of the kind"),
	}}
	for _, revision := range slices.Backward(r.Shown) {
		d := r.Diagnoses.Of(revision)
		for _, c := range d.Advice {
			t.Add(revision.Label, causes.TitleOf(c), c.Where, c.Source, c.GainNS, gainKind(c),
				Fraction(c.GainNS, revision.Steady(measures.Total)), cmp.Or(c.Bytes, model.Missing()), c.Evidence, c.Advice, "")
		}
		for _, kind := range d.Kinds {
			for i := range kind.Causes {
				c := &kind.Causes[i]
				t.Add(revision.Label, causes.TitleOf(c), c.Where, c.Source, c.GainNS, gainKind(c),
					Fraction(c.GainNS, kindOf(revision, kind.Name).Steady(measures.Total)), model.Missing(), c.Evidence, c.Advice, kind.Name)
			}
		}
		t.noted(r.BoundText(d))
	}
	if len(t.Rows) > 0 {
		t.noted(r.Diagnosis().Caveat, CausesNote)
	}
	return t.WithoutBlank()
}})

// gainKind qualifies a figure that is not simply what the fix would save.
func gainKind(c *model.Cause) string {
	switch {
	case causes.Named(c.Kind).OfMeasuring:
		return "no gain: how much the step time varies"
	case c.UpperBound:
		return "an upper bound"
	}
	return ""
}

// OrderNote explains the upper bounds in a list of causes, and is empty without any.
func OrderNote(shown []*model.Cause) string {
	if slices.ContainsFunc(shown, func(c *model.Cause) bool { return c.UpperBound }) {
		return upperBoundNote
	}
	return ""
}

// kindOf gives the figures of a kind of step, which are missing if the revision lacks it.
func kindOf(revision *profile.Revision, name string) *model.Summary {
	for _, kind := range revision.Kinds {
		if kind.Name == name {
			return &kind.Summary
		}
	}
	return new(model.Summary)
}

// KindHeadline gives the time of one kind of step, and what bounds it.
func KindHeadline(revision *profile.Revision, kind *model.KindDiagnosis) string {
	return fmt.Sprintf("Steps of the kind “%s” take %s each. %s", kind.Name,
		model.Nanoseconds.Format(kindOf(revision, kind.Name).Steady(measures.Total)), kind.Text)
}

// KindBrief adds the first cause of a kind to its headline.
func KindBrief(revision *profile.Revision, kind *model.KindDiagnosis) string {
	if len(kind.Causes) == 0 {
		return KindHeadline(revision, kind)
	}
	first := &kind.Causes[0]
	return fmt.Sprintf("%s First to fix in these steps, for a gain of %s: %s.", KindHeadline(revision, kind), Gain(first),
		model.InSentence(CauseTitle(first)))
}
