package xlsx

import (
	"errors"
	"fmt"

	"github.com/xuri/excelize/v2"

	"github.com/pulsereport/pulsereport/model"
)

// A sheet of more than mostPrintedRows is data to compute with, and could take a thousand pages. It prints its start.
const mostPrintedRows, printedStart = 300, 30

// chartColumns is as many plain columns as a chart beside a table covers.
const chartColumns = 15

// setUpPaper fits a sheet to the width of a page, and gives every page the sheet's name and the table's header.
func (b *workbook) setUpPaper(at cells) error {
	const margin, marginWithText = 0.4, 0.7
	// The codes stand for the left part, the sheet's name, the right part, the page and the number of pages.
	header := "&L&A&RPage &P of &N"
	err := errors.Join(
		b.file.SetSheetProps(at.name, &excelize.SheetPropsOptions{FitToPage: new(true)}),
		b.file.SetPageLayout(at.name, &excelize.PageLayoutOptions{
			Orientation: new("landscape"), FitToWidth: new(1), FitToHeight: new(0),
		}),
		b.file.SetPageMargins(at.name, &excelize.PageLayoutMarginsOptions{
			Left: new(margin), Right: new(margin), Top: new(marginWithText), Bottom: new(margin),
			Header: new(margin), Footer: new(margin),
		}),
		b.define(at, "_xlnm.Print_Titles", fmt.Sprintf("$%d:$%[1]d", at.headerRow)),
	)
	if at.rowCount() > mostPrintedRows {
		last := len(at.table.Columns) - 1
		if at.chart != nil {
			last += chartColumns
		}
		header = fmt.Sprintf("&L&A: the first %d of %s rows. Clear the print area to print all.&RPage &P of &N",
			printedStart, model.Count.Format(float64(at.rowCount())))
		area := fmt.Sprintf("$A$1:$%s$%d", columnName(last), at.headerRow+printedStart)
		err = errors.Join(err, b.define(at, "_xlnm.Print_Area", area))
	}
	return errors.Join(err, b.file.SetHeaderFooter(at.name, &excelize.HeaderFooterOptions{
		OddHeader: header, ScaleWithDoc: new(false),
	}))
}

func (b *workbook) define(at cells, name, area string) error {
	return b.file.SetDefinedName(&excelize.DefinedName{Name: name, RefersTo: "'" + at.name + "'!" + area, Scope: at.name})
}
