// Package xlsx writes the report as an Excel workbook.
package xlsx

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/render/internal/view"
)

// MostRows leaves room below the format's limit for the header and notes.
const MostRows = excelize.TotalRows - 100

// Write renders the workbook.
func Write(w io.Writer, r *view.Report) (err error) {
	book := &workbook{file: excelize.NewFile(), styles: map[styleKey]int{}}
	defer func() { err = errors.Join(err, book.file.Close()) }()
	for i, s := range sheets(r) {
		s.table.Limit(r.SheetRows)
		if err := book.add(s, i == 0); err != nil {
			return fmt.Errorf("sheet %s: %w", s.name, err)
		}
	}
	// A fixed date keeps the bytes the same for the same inputs.
	const date = "2000-01-01T00:00:00Z"
	if err := book.file.SetDocProps(&excelize.DocProperties{Creator: "pulsereport", Created: date, Modified: date}); err != nil {
		return err
	}
	return writeArchive(w, book.file)
}

func sheets(r *view.Report) []*sheet {
	return slices.Concat(
		[]*sheet{summarySheet(r), comparisonSheet(r), findingsSheet(r)},
		optionalSheets(r), traceSheets(r), counterSheets(r),
		[]*sheet{familiesSheet(r), graphsSheet(r), tasksSheet(r), stepsSheet(r), compilationSheet(r), executionsSheet(r), statisticsSheet(r)},
		memorySheets(r),
		verticalSheets(r),
		[]*sheet{{name: "Inputs", table: r.Inputs()}, warningsSheet(r)},
	)
}

type workbook struct {
	file   *excelize.File
	styles map[styleKey]int
	// err is the first failure to make a style.
	err error
}

type styleKey struct {
	format                    string
	header, wrap, bold, right bool
}

func (b *workbook) style(key styleKey) int {
	id, known := b.styles[key]
	if known {
		return id
	}
	style := &excelize.Style{Alignment: &excelize.Alignment{Vertical: "top", WrapText: key.wrap}, Font: &excelize.Font{Family: "Calibri", Size: 11, Bold: key.bold}}
	if key.format != "" {
		style.CustomNumFmt = &key.format
	}
	if key.right {
		style.Alignment.Horizontal = "right"
	} else if key.format == "@" || key.header {
		// Keeps a text clear of a number in the cell to its left.
		style.Alignment.Horizontal, style.Alignment.Indent = "left", 1
	}
	if key.header {
		style.Font.Color = "FFFFFF"
		style.Fill = excelize.Fill{Type: "pattern", Pattern: 1, Color: []string{"24364B"}}
	}
	id, err := b.file.NewStyle(style)
	b.styles[key], b.err = id, cmp.Or(b.err, err)
	return id
}

func (b *workbook) add(s *sheet, first bool) error {
	var err error
	if first {
		err = b.file.SetSheetName(b.file.GetSheetName(0), s.name)
	} else {
		_, err = b.file.NewSheet(s.name)
	}
	if err != nil {
		return err
	}
	s.time = cmp.Or(s.time, milliseconds)
	at := cells{s, 1}
	if s.table.Omitted > 0 {
		at.headerRow = 2
	}
	// Whatever is added after a stream starts vanishes silently.
	if err := b.decorate(at); err != nil {
		return err
	}
	stream, err := b.file.NewStreamWriter(s.name)
	if err != nil {
		return err
	}
	if err := b.stream(stream, at); err != nil {
		return err
	}
	return cmp.Or(stream.Flush(), b.err)
}

// decorate adds the filter, the colour scales, the print set-up and the chart.
func (b *workbook) decorate(at cells) error {
	table := at.table
	lastRow := at.headerRow + len(table.Rows)
	area := cellName(0, at.headerRow) + ":" + cellName(len(table.Columns)-1, lastRow)
	err := errors.Join(
		b.file.AutoFilter(at.name, area, nil),
		b.file.SetSheetDimension(at.name, "A1:"+cellName(len(table.Columns)-1, lastRow+len(at.notes)+1)),
		b.file.SetSheetProps(at.name, &excelize.SheetPropsOptions{FitToPage: new(true)}),
		b.file.SetPageLayout(at.name, &excelize.PageLayoutOptions{Orientation: new("landscape"), FitToWidth: new(1), FitToHeight: new(0)}),
	)
	if err != nil || len(table.Rows) == 0 {
		return err
	}
	for i, column := range table.Columns {
		scale := excelize.ConditionalFormatOptions{Type: "2_color_scale", Criteria: "=", MinType: "min", MaxType: "max", MinColor: "FFFFFF", MaxColor: "9CC9E8"}
		if column.Signed {
			scale.Type, scale.MidType, scale.MidValue = "3_color_scale", "num", "0"
			scale.MinColor, scale.MidColor, scale.MaxColor = "8FD3C0", "FFFFFF", "F4B183"
		} else if !slices.Contains(at.shaded, column.Title) {
			continue
		}
		if err := b.file.SetConditionalFormat(at.name, cellName(i, at.headerRow+1)+":"+cellName(i, lastRow), []excelize.ConditionalFormatOptions{scale}); err != nil {
			return err
		}
	}
	return b.addChart(at)
}

func (b *workbook) stream(stream *excelize.StreamWriter, at cells) error {
	table := at.table
	rows := rowWriter{book: b, row: make([]any, len(table.Columns)), cells: make([]excelize.Cell, len(table.Columns))}
	header := make([]any, len(table.Columns))
	for i, column := range table.Columns {
		f := at.formatOf(column)
		columnWidth := at.fit(i, f)
		rows.columns = append(rows.columns, columnWriter{f.divisor, columnWidth, b.style(styleKey{format: f.format}), formulaOf(table, column)})
		header[i] = excelize.Cell{StyleID: b.style(styleKey{header: true, bold: true, wrap: true, right: f.format != "@"}), Value: f.title}
		if err := stream.SetColWidth(i+1, i+1, columnWidth); err != nil {
			return err
		}
	}
	panes := &excelize.Panes{Freeze: true, XSplit: at.frozen, YSplit: at.headerRow, TopLeftCell: cellName(at.frozen, at.headerRow+1), ActivePane: "bottomLeft"}
	if at.frozen > 0 {
		panes.ActivePane = "bottomRight"
	}
	if err := stream.SetPanes(panes); err != nil {
		return err
	}
	if table.Omitted > 0 {
		note := excelize.Cell{StyleID: b.style(styleKey{bold: true}), Value: table.OmittedNote() + " -sheet-rows raises the limit."}
		if err := stream.SetRow("A1", []any{note}); err != nil {
			return err
		}
	}
	if err := stream.SetRow(cellName(0, at.headerRow), header, excelize.RowOpts{Height: 2*lineHeight + 2}); err != nil {
		return err
	}
	for i, values := range table.Rows {
		if err := rows.write(stream, at.headerRow+1+i, values); err != nil {
			return err
		}
	}
	for i, note := range at.notes {
		if err := stream.SetRow(cellName(0, at.headerRow+len(table.Rows)+2+i), []any{note}); err != nil {
			return err
		}
	}
	return nil
}

// lineHeight is in points.
const lineHeight = 15

type columnWriter struct {
	divisor, width float64
	style          int
	formula        string
}

// A rowWriter reuses its cells from row to row.
type rowWriter struct {
	book    *workbook
	columns []columnWriter
	cells   []excelize.Cell
	row     []any
}

func (w *rowWriter) write(stream *excelize.StreamWriter, number int, values []any) error {
	lines := 1
	for i, column := range w.columns {
		cell := &w.cells[i]
		*cell, w.row[i] = excelize.Cell{StyleID: column.style}, cell
		switch value := values[i].(type) {
		case string:
			cell.Value = value
			if len(value)+2 >= int(column.width) || strings.Contains(value, "\n") {
				cell.StyleID, lines = w.book.style(styleKey{format: "@", wrap: true}), max(lines, wrappedLines(value, column.width))
			}
			if value != "" {
				continue
			}
		case float64:
			cell.Value = value / column.divisor
			if column.formula != "" {
				cell.Formula = strings.ReplaceAll(column.formula, "#", strconv.Itoa(number))
			}
			if model.Measured(value) && !math.IsInf(value, 0) {
				continue
			}
		}
		w.row[i] = nil
	}
	if lines == 1 {
		return stream.SetRow(cellName(0, number), w.row)
	}
	return stream.SetRow(cellName(0, number), w.row, excelize.RowOpts{Height: float64(min(lines, 12) * lineHeight)})
}
