package sheet

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/parse/internal/text"
)

// ErrCut marks a last row that ends before its last cell does.
var ErrCut = errors.New("the file ends in the middle of this row")

// A Fatal error ends the reading of a table, where any other costs only its row.
type Fatal struct{ Err error }

func (f Fatal) Error() string { return f.Err.Error() }

// Each calls read for every row. A row that read fails on, or that the end of the
// file cuts short, is left out with a warning in run.
func (t *Table) Each(run *model.Run, read func() error) error {
	for t.Next() {
		var err error
		switch {
		case t.endsInQuote() || t.Last() && t.Width() < t.Named():
			err = ErrCut
		case t.isRemark():
			t.Skip("text between the rows")
			continue
		default:
			err = read()
		}
		switch {
		case errors.Is(err, ErrAmbiguous) || errors.As(err, new(Fatal)):
			return fmt.Errorf("%s:%d: %w", t.name, t.line, err)
		case err != nil:
			run.Warn(model.DamagedRecord, t.line, "%v; the row is left out", err)
			t.Skip("damaged rows")
		case t.Last():
			run.Warn("unterminated-file", t.line, "the last row has no line ending, so its last cell may be cut short")
		}
	}
	return t.err
}

// isRemark picks out comments, and sentences that a tool or a person put among the rows.
func (t *Table) isRemark() bool {
	first := t.Cell(0)
	alone := !slices.ContainsFunc(t.row[1:], func(cell string) bool { return trim(cell) != "" })
	// A spreadsheet's errors start with "#" too, but stand in whole rows.
	comment := strings.HasPrefix(first, "# ") || strings.HasPrefix(first, "#") && t.Width() != len(t.Header)
	return comment || alone && (first == "" || first[0] < '0' || first[0] > '9')
}

// Last reports whether the current row is the last and has no line ending.
func (t *Table) Last() bool {
	return t.Unterminated() && t.above+t.reader.InputOffset() == t.guard.total
}

func (t *Table) endsInQuote() bool { return t.guard.quotes%2 == 1 && t.Last() }

// Named is the number of columns up to the last that has a name.
func (l Layout) Named() int {
	n := len(l.Header)
	for n > 0 && l.Header[n-1] == "" {
		n--
	}
	return n
}

// Whole checks that the current row has a cell for each column, and nothing beyond them.
func (t *Table) Whole() error {
	if t.Width() < t.Named() || t.Width() > len(t.Header) && strings.TrimSpace(strings.Join(t.row[len(t.Header):], "")) != "" {
		return fmt.Errorf("the row has %d cells where the header has %d", t.Width(), t.Named())
	}
	return nil
}

// Preview gives up to limit trimmed rows below the header without consuming the source.
func Preview(source *text.Source, layout Layout, limit int) (rows [][]string) {
	reader := newReader(bytes.NewReader(source.Head()), layout.Separator)
	for len(rows) < limit {
		row, err := reader.Read()
		if err != nil {
			break
		}
		if line, _ := reader.FieldPos(0); line <= layout.HeaderLine {
			continue
		}
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = trim(cell)
		}
		if strings.Join(cells, "") != "" {
			rows = append(rows, cells)
		}
	}
	return rows
}
