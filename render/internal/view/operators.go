package view

import (
	"fmt"
	"slices"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/model/devices"
	"github.com/pulsereport/pulsereport/model/measures"
	"github.com/pulsereport/pulsereport/model/profile"
	"github.com/pulsereport/pulsereport/render/internal/col"
)

var _ = declare(
	&Listing{Rank: 70, Title: "Kernel time per step, by class", Sheet: "Classes", TextRows: everyRow, Rows: classes},
	&Listing{
		Rank: 80, Title: "Efficiency by operator", ID: "operator-table", Section: "operators",
		Sheet: "Operators", Frozen: 2, Fine: true, TextRows: 5, Urgency: 4, Rows: operators,
	},
	&Listing{
		Rank: 145, Title: "Modules by class", ID: "module-classes", Section: "operators",
		Sheet: "Module classes", Fine: true, Rows: ofRevisions(moduleClasses),
		Note: "Per step: all modules of a class, with the modules inside them and their backward pass, so rows overlap. " +
			"The rate is that of their matrix products, convolutions and attention over their whole kernel time.",
	},
)

// ClassTitle names a class of kernels for a reader.
func ClassTitle(class model.Class) string {
	if class == model.OtherClass {
		return "Other kernels"
	}
	return model.Capital(string(class))
}

// HasClasses reports whether the class of any kernel of a revision is known.
func (r *Report) HasClasses(revision *profile.Revision) bool {
	e := r.Efficiency.Of(revision)
	return e != nil && slices.ContainsFunc(model.Classes, func(c model.Class) bool { return c != model.OtherClass && e.Classes[c] > 0 })
}

// classes has a row for each revision, and a column for each class that occurs.
func classes(r *Report, o Output) *Table {
	revisions := slices.DeleteFunc(slices.Clone(o.Revisions), func(revision *profile.Revision) bool { return !r.HasClasses(revision) })
	occurring := slices.DeleteFunc(slices.Clone(model.Classes), func(class model.Class) bool {
		return !slices.ContainsFunc(revisions, func(revision *profile.Revision) bool { return r.Efficiency.Of(revision).Classes[class] > 0 })
	})
	t := &Table{Columns: []Column{RevisionName()}}
	for _, class := range occurring {
		t.Columns = append(t.Columns, Time(ClassTitle(class)))
	}
	t.Columns = append(t.Columns, Number("Rate of the whole step", model.TeraFLOPS), Number("Share of peak", model.Share))
	for _, revision := range revisions {
		e, cells := r.Efficiency.Of(revision), []any{revision.Label}
		for _, class := range occurring {
			cells = append(cells, e.Classes[class])
		}
		t.Add(append(cells, stepRate(revision, e), e.PeakShare)...)
	}
	return t.WithoutBlank()
}

func stepRate(revision *profile.Revision, e *model.Efficiency) float64 {
	return Fraction(e.FLOPs, revision.Steady(measures.Total)) / 1e3
}

// StepRateText gives the whole step's rate of arithmetic in a sentence, or nothing if that was not counted.
func (r *Report) StepRateText(revision *profile.Revision) string {
	e := r.Efficiency.Of(revision)
	if e == nil || !model.Measured(stepRate(revision, e)) {
		return ""
	}
	text := "The whole step"
	if len(r.Revisions) > 1 {
		text += " of " + revision.Label
	}
	if text += " runs at " + model.TeraFLOPS.Format(stepRate(revision, e)); model.Measured(e.PeakShare) {
		text += fmt.Sprintf(", %s of the %s's peak for the data types that it uses", model.Share.Format(e.PeakShare), devices.Find(e.Device).Name)
	}
	return text + "."
}

// OperatorType is the type of an operator's data, with its arithmetic where that is another.
func OperatorType(o *model.Operator) string {
	if devices.Arithmetic(o.Arithmetic) == devices.TF32 && o.Type != "" {
		return o.Type + " (TF32)"
	}
	return o.Type
}

func operators(r *Report, o Output) *Table {
	if o.Medium == Text {
		return largestOperators(r, o.Rows)
	}
	t := &Table{Columns: []Column{
		RevisionName(), Name("Operator"), Category("Class"), Name("Shapes"), Category("Type"), Number("Calls", model.Count),
		Time("Kernel time").Shade(), Number("Arithmetic", model.TeraFLOPS), Number("Traffic", model.Bandwidth),
		Category("Limit"), Number("Share of peak", model.Share), Time("Time at an attainable rate"),
		Number("Work", "GFLOP").As(col.Compute), Number("Moved", model.Bytes).As(col.Moved), Name("Modules").As(col.Name),
	}}
	for _, revision := range slices.Backward(o.Revisions) {
		e := r.Efficiency.Of(revision)
		if e == nil {
			continue
		}
		for i := range e.Operators {
			op := &e.Operators[i]
			t.Add(revision.Label, model.ShortName(op.Name), string(op.Class), op.Shapes, OperatorType(op), op.Calls, op.NS, op.TFLOPS(),
				traffic(op), op.Limit, op.PeakShare, op.BestNS, op.FLOPs/1e9, op.Bytes, op.Modules)
		}
	}
	if len(t.Rows) == 0 {
		return nil
	}
	if o.Medium == Page {
		t.Without(col.Compute, col.Moved, col.Name)
	}
	return t.WithoutBlank().noted(r.operatorsNote())
}

// traffic is the bytes that an operator must move in a second of its time.
func traffic(o *model.Operator) float64 { return Fraction(o.Bytes, o.NS) * 1e9 }

// largestOperators is empty unless some were counted, since the table of scopes has their times.
func largestOperators(r *Report, rows int) *Table {
	e := r.Efficiency.Of(r.Subject())
	if e == nil || !hasCounts(e) {
		return nil
	}
	t := &Table{Title: "Largest operators of " + r.Subject().Label + " by shape, per step", Columns: []Column{
		Name("Operator"), Name("Shapes"), Name("Type"), Time("Kernel time"), {Title: "Unit", Unit: UnitName},
		Number("Rate", RowUnit), Number("Share of peak", model.Share),
	}}
	for i := range e.Operators[:min(len(e.Operators), rows)] {
		o := &e.Operators[i]
		unit, rate := Rate(o)
		t.Add(model.ShortName(o.Name), o.Shapes, OperatorType(o), o.NS, string(unit), rate, o.PeakShare)
	}
	return t.WithoutBlank()
}

// Rate is the one that limits an operator, or that would on most devices.
func Rate(o *model.Operator) (model.Unit, float64) {
	if o.Limit == model.ComputeLimit || o.Limit == "" && o.Class.Multiplies() {
		return model.TeraFLOPS, o.TFLOPS()
	}
	return model.Bandwidth, traffic(o)
}

func hasCounts(e *model.Efficiency) bool {
	return slices.ContainsFunc(e.Operators, func(o model.Operator) bool { return model.Measured(o.Bytes) })
}

func (r *Report) operatorsNote() string {
	const rates = "Per step. Rates are computed from the tensor shapes, so an operator whose data is in a cache can exceed the peak. "
	switch e := r.Efficiency.Of(r.Subject()); {
	case e == nil || !hasCounts(e):
		return "Per step. Rates need the operators' shapes, which PyTorch records with record_shapes=True."
	case !devices.Find(e.Device).Known():
		return rates + "The GPU's peak rates are unknown, so no share of peak is given."
	}
	return rates + "The share of peak refers to memory bandwidth or arithmetic, whichever limits the operator, and is at most 100%. " +
		"An attainable rate is what large, well-tuned kernels reach."
}

func moduleClasses(r *Report, revisions []*profile.Revision) *Table {
	t := &Table{Columns: []Column{
		RevisionName(), Name("Class"), Number("Modules", model.Count), Time("Kernel time"),
		Number("Share", model.Share).Shade(), Number("Arithmetic", model.TeraFLOPS),
	}}
	for _, revision := range slices.Backward(revisions) {
		if e := r.Efficiency.Of(revision); e != nil {
			for _, m := range e.Modules {
				rate := CellIf(m.FLOPs != 0, m.FLOPs/m.NS/1e3)
				t.Add(revision.Label, m.Name, m.Instances, m.NS, Fraction(m.NS, revision.Steady(measures.Kernel)), rate)
			}
		}
	}
	return t.WithoutBlank()
}
