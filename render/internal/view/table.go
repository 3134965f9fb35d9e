package view

import (
	"fmt"
	"slices"

	"github.com/pulsereport/pulsereport/model"
)

// A Table is rows of cells in base units, which each output formats in its own way.
type Table struct {
	Columns []Column
	// Rows hold strings, float64 numbers (missing if not measured), and nil where nothing applies.
	Rows [][]any
	// Phases, if set, holds for each row the key of the phase whose toggle hides it.
	Phases []string
	// Omitted counts the rows that a limit left out.
	Omitted int
}

// A Column names and types the cells below it.
type Column struct {
	Title string
	// Unit is [model.Text] for names.
	Unit model.Unit
	// Signed shows a plus sign on increases. The workbook colours such cells by their row's verdict.
	Signed bool
	// Formula computes the cell in the workbook from others of its row, written {Title}.
	Formula string
	// Phase is the key of the phase whose toggle hides the column.
	Phase string
	// Filter offers a menu of the column's values on the page.
	Filter bool
	// Style is how the page draws a text: "revision" with its colour, or "badge".
	Style string
}

// Units of columns whose rows differ in unit.
const (
	// RowUnit marks numbers whose unit the row's cell in the column of [UnitName] gives.
	RowUnit model.Unit = "row"
	// UnitName marks that column. The page folds it into the numbers.
	UnitName model.Unit = "unit"
)

// Name is a column of text.
func Name(title string) Column { return Column{Title: title, Unit: model.Text} }

// Category is a column of text with few values, to filter by.
func Category(title string) Column { return Column{Title: title, Unit: model.Text, Filter: true} }

// RevisionName is the column of revision labels.
func RevisionName() Column {
	return Column{Title: "Revision", Unit: model.Text, Filter: true, Style: "revision"}
}

// Number is a column of numbers.
func Number(title string, unit model.Unit) Column { return Column{Title: title, Unit: unit} }

// Time is a column of nanoseconds.
func Time(title string) Column { return Number(title, model.Nanoseconds) }

// Add appends a row. Integers are taken as numbers.
func (t *Table) Add(cells ...any) {
	for i, cell := range cells {
		if whole, isInt := cell.(int); isInt {
			cells[i] = float64(whole)
		}
	}
	t.Rows = append(t.Rows, cells)
}

// Limit keeps the first rows and counts the rest as omitted.
func (t *Table) Limit(rows int) *Table {
	if len(t.Rows) > rows {
		t.Omitted += len(t.Rows) - rows
		// A copy lets the rest be freed.
		t.Rows, t.Phases = slices.Clone(t.Rows[:rows]), t.Phases[:min(rows, len(t.Phases))]
	}
	return t
}

// OmittedNote says what a limit left out, if anything.
func (t *Table) OmittedNote() string {
	if t.Omitted == 0 {
		return ""
	}
	return LeftOut(t.Omitted, len(t.Rows))
}

// LeftOut words the rows that a table of recorded values lacks.
func LeftOut(omitted, shown int) string {
	return fmt.Sprintf("%s of %s are left out here; metrics.csv holds every recorded value.",
		model.Count.Format(float64(omitted)), Plural(shown+omitted, "row"))
}

// Column finds a column by title, or gives -1.
func (t *Table) Column(title string) int {
	return slices.IndexFunc(t.Columns, func(c Column) bool { return c.Title == title })
}

// Without drops the named columns.
func (t *Table) Without(titles ...string) *Table {
	for _, title := range titles {
		at := t.Column(title)
		if at < 0 {
			continue
		}
		t.Columns = slices.Delete(t.Columns, at, at+1)
		for i, row := range t.Rows {
			t.Rows[i] = slices.Delete(row, at, at+1)
		}
	}
	return t
}

// WithoutEmpty drops the columns of text that are empty in every row.
func (t *Table) WithoutEmpty() *Table {
	for at, column := range slices.Backward(slices.Clone(t.Columns)) {
		if column.Unit == model.Text && len(t.Rows) > 0 && !slices.ContainsFunc(t.Rows, func(row []any) bool { return row[at] != "" }) {
			t.Without(column.Title)
		}
	}
	return t
}

// Plain is the table as text: the titles and then the rows. The column of [UnitName] is folded into the numbers.
func (t *Table) Plain() (columns []Column, lines [][]string) {
	lines = make([][]string, len(t.Rows)+1)
	for at, column := range t.Columns {
		if column.Unit == UnitName {
			continue
		}
		columns, lines[0] = append(columns, column), append(lines[0], column.Title)
		for row := range t.Rows {
			lines[row+1] = append(lines[row+1], t.Text(row, at))
		}
	}
	return columns, lines
}

// Text formats a cell for plain-text outputs.
func (t *Table) Text(row, column int) string {
	switch cell := t.Rows[row][column].(type) {
	case string:
		return cell
	case float64:
		c := t.Columns[column]
		if c.Unit == RowUnit {
			name, _ := t.Rows[row][slices.IndexFunc(t.Columns, func(c Column) bool { return c.Unit == UnitName })].(string)
			c.Unit = model.Unit(name)
		}
		if c.Signed {
			return c.Unit.Signed(cell)
		}
		return c.Unit.Format(cell)
	}
	return ""
}

// Known gives a number, or an empty cell where it does not apply.
func Known(value float64) any {
	if !model.Measured(value) {
		return nil
	}
	return value
}

// Fraction is part ÷ whole, and missing if the whole is not above zero.
func Fraction(part, whole float64) float64 {
	if whole > 0 {
		return part / whole
	}
	return model.Missing()
}
