package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/render/internal/col"
)

// A Table is rows of cells in base units, which each output formats in its own way.
type Table struct {
	// Title and Note may be empty. A table with a note is shown even without rows.
	Title, Note string
	Columns     []Column
	// Rows hold strings, float64 numbers (missing if not measured), and nil where nothing applies.
	Rows [][]any
	// Phases, if set, holds for each row the key of the phase whose toggle hides it.
	Phases []string
	// Omitted counts the rows that a limit left out.
	Omitted int
}

// A Column names and types the cells below it.
type Column struct {
	// Key finds the column whatever its title. Only those that some code picks have one.
	Key   col.Key
	Title string
	// Unit is [model.Text] for names.
	Unit model.Unit
	// Signed shows a plus sign on increases. The workbook colours such cells by their row's verdict.
	Signed bool
	// Formula computes the cell in the workbook. Each %s in it stands for the row's cell in one of the Operands.
	Formula  string
	Operands []col.Key
	// Shaded cells are coloured by their size in the workbook.
	Shaded bool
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
	return Column{Key: col.Revision, Title: "Revision", Unit: model.Text, Filter: true, Style: "revision"}
}

// Number is a column of numbers.
func Number(title string, unit model.Unit) Column { return Column{Title: title, Unit: unit} }

// Time is a column of nanoseconds.
func Time(title string) Column { return Number(title, model.Nanoseconds) }

// As gives the column a key.
func (c Column) As(key col.Key) Column {
	c.Key = key
	return c
}

// Shade makes the column a shaded one.
func (c Column) Shade() Column {
	c.Shaded = true
	return c
}

// Compute gives a column its formula.
func (t *Table) Compute(key col.Key, formula string, operands ...col.Key) {
	column := &t.Columns[t.Column(key)]
	column.Formula, column.Operands = formula, operands
}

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

// LeftOut words the rows that a table of recorded values lacks, if any.
func LeftOut(omitted, shown int) string {
	if omitted == 0 {
		return ""
	}
	return fmt.Sprintf("%s of %s are left out here; metrics.csv holds every recorded value.",
		model.Count.Format(float64(omitted)), model.Counted(shown+omitted, "row"))
}

// Column finds a column, or gives -1.
func (t *Table) Column(key col.Key) int {
	return slices.IndexFunc(t.Columns, func(c Column) bool { return c.Key == key })
}

// Cell gives the text of a row in a column, and nothing if the table lacks that.
func (t *Table) Cell(row int, key col.Key) string {
	if at := t.Column(key); at >= 0 {
		return t.Text(row, at)
	}
	return ""
}

// Without drops some columns.
func (t *Table) Without(keys ...col.Key) *Table {
	return t.WithoutColumns(func(c Column, _ []any) bool { return slices.Contains(keys, c.Key) })
}

// WithoutColumns drops the columns of which a test holds, given their cells.
func (t *Table) WithoutColumns(drop func(c Column, cells []any) bool) *Table {
	cells := make([]any, len(t.Rows))
	for at, column := range slices.Backward(slices.Clone(t.Columns)) {
		for i, row := range t.Rows {
			cells[i] = row[at]
		}
		if drop(column, cells) {
			t.Columns = slices.Delete(t.Columns, at, at+1)
			for i, row := range t.Rows {
				t.Rows[i] = slices.Delete(row, at, at+1)
			}
		}
	}
	return t
}

// WithoutEmpty drops the columns of text that are empty in every row.
func (t *Table) WithoutEmpty() *Table {
	return t.WithoutColumns(func(c Column, cells []any) bool {
		return c.Unit == model.Text && len(cells) > 0 && !slices.ContainsFunc(cells, func(cell any) bool { return cell != "" })
	})
}

// WithoutBlank drops all columns that say nothing in any row, of whatever unit.
func (t *Table) WithoutBlank() *Table {
	return t.WithoutColumns(func(c Column, cells []any) bool {
		return c.Unit != UnitName && len(cells) > 0 && !slices.ContainsFunc(cells, func(cell any) bool {
			number, isNumber := cell.(float64)
			return cell != nil && cell != "" && (!isNumber || model.Measured(number))
		})
	})
}

// withoutIfAll drops a column that has the given cell in every row.
func (t *Table) withoutIfAll(key col.Key, same any) *Table {
	return t.WithoutColumns(func(c Column, cells []any) bool {
		return c.Key == key && !slices.ContainsFunc(cells, func(cell any) bool { return cell != same })
	})
}

// Where keeps the rows whose cell in a column passes a test.
func (t *Table) Where(key col.Key, keep func(cell any) bool) *Table {
	at := t.Column(key)
	t.Rows = slices.DeleteFunc(t.Rows, func(row []any) bool { return !keep(row[at]) })
	return t
}

// titled sets the title.
func (t *Table) titled(title string) *Table {
	t.Title = title
	return t
}

// noted adds to the note.
func (t *Table) noted(notes ...string) *Table {
	t.Note = strings.Join(strings.Fields(t.Note+" "+strings.Join(notes, " ")), " ")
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
func Known(value float64) any { return CellIf(model.Measured(value), value) }

// CellIf gives a value, or an empty cell where it does not apply.
func CellIf[T any](applies bool, value T) any {
	if !applies {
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

// TaskName is the column of tasks or kernels, as the source calls them.
func TaskName(words model.Words) Column { return Name(words.Say("{Task}")).As(col.Task) }

// GraphName is the column of task graphs, or of the parts of a trace.
func GraphName(words model.Words) Column { return Name(words.Say("{Graph}")).As(col.Graph) }

// filtered gives the column a menu of its values.
func (c Column) filtered() Column {
	c.Filter = true
	return c
}
