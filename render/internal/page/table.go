package page

import (
	"slices"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/render/internal/view"
)

// A Table is a [view.Table] as the scripts read it.
type Table struct {
	Columns []column `json:"columns"`
	// Rows hold strings, numbers, null for not measured, and "" where nothing applies.
	Rows   [][]any  `json:"rows"`
	Phases []string `json:"phases,omitempty"`
	// Compact tables have no filter, pages or export.
	Compact bool `json:"compact,omitempty"`
	// Omitted counts the rows that the page lacks, so that an export can say so.
	Omitted int `json:"omitted,omitempty"`
	// Weights are the columns whose product is a row's size: see [Content.LargestBy].
	Weights []string `json:"weights,omitempty"`
	// Spellings give, for a cell's text, how the logs write it. Search and filters accept both.
	Spellings map[string]string `json:"spellings,omitempty"`
}

func (t *Table) filtersByRevision() bool {
	return t != nil && !t.Compact &&
		slices.ContainsFunc(t.Columns, func(c column) bool { return c.Filter && c.Title == "Revision" })
}

type column struct {
	Title  string     `json:"title"`
	Unit   model.Unit `json:"unit"`
	Signed bool       `json:"signed,omitempty"`
	Phase  string     `json:"phase,omitempty"`
	Filter bool       `json:"filter,omitempty"`
	Style  string     `json:"style,omitempty"`
}

// MostRows is the limit for a table on the page, which keeps the file small enough to mail.
const MostRows = 2500

// Tabulate is content of a table that sorts, filters and exports.
func Tabulate(source *view.Table) Content {
	source.Limit(MostRows)
	t := &Table{Rows: make([][]any, len(source.Rows)), Phases: source.Phases, Omitted: source.Omitted}
	for _, c := range source.Columns {
		t.Columns = append(t.Columns, column{c.Title, c.Unit, c.Signed, c.Phase, c.Filter, c.Style})
	}
	for i, row := range source.Rows {
		t.Rows[i] = make([]any, len(row))
		for j, cell := range row {
			switch cell := cell.(type) {
			case nil:
				t.Rows[i][j] = ""
			case float64:
				t.Rows[i][j] = Value(cell)
			default:
				t.Rows[i][j] = cell
			}
		}
	}
	return Content{Table: t, Note: source.OmittedNote()}
}

// Brief is content of a short table with no tools.
func Brief(source *view.Table) Content {
	content := Tabulate(source)
	content.Table.Compact, content.Note = true, ""
	return content
}

// LargestBy is for a table that is not in the order of size. Paper has room for its first rows only, so there
// it is ordered by the product of these columns, unless the reader has sorted it.
func (c Content) LargestBy(columns ...string) Content {
	if c.Table != nil {
		c.Table.Weights = columns
	}
	return c
}
