package bench

import (
	"slices"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/parse/internal/sheet"
)

// ReadTable calls row for each whole row of a CSV file. An error costs that row alone.
func (f *File) ReadTable(layout sheet.Layout, row func(*sheet.Table) error) error {
	table := sheet.Open(f.source, layout, &f.Account)
	err := table.Each(f.Run, func() error {
		if err := table.Whole(); err != nil {
			return err
		}
		if err := row(table); err != nil {
			return err
		}
		f.Recognise("benchmark results", table.Line(), table.Line())
		if err := f.Err(); err != nil {
			return sheet.Fatal{Err: err}
		}
		return nil
	})
	f.tableLines = table.Line()
	return err
}

// AllMeasured reports whether none of the values is missing.
func AllMeasured(values []float64) bool {
	return !slices.ContainsFunc(values, func(x float64) bool { return !model.Measured(x) })
}
