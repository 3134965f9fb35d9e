// Package render turns results into the files of a report and into terminal
// text. It computes no statistic, and the same results always give the same bytes.
package render

import (
	"fmt"
	"io"

	"github.com/pulsereport/pulsereport/render/internal/html"
	"github.com/pulsereport/pulsereport/render/internal/markdown"
	"github.com/pulsereport/pulsereport/render/internal/metricscsv"
	"github.com/pulsereport/pulsereport/render/internal/pprof"
	"github.com/pulsereport/pulsereport/render/internal/summaryjson"
	"github.com/pulsereport/pulsereport/render/internal/terminal"
	"github.com/pulsereport/pulsereport/render/internal/view"
	"github.com/pulsereport/pulsereport/render/internal/xlsx"
)

// Results are the analyses of one build.
type Results = view.Results

// DefaultSheetRows is the limit of a sheet if [Results] sets none.
const DefaultSheetRows = 50_000

// A Report writes results in any format, also from several goroutines at once.
type Report struct{ view *view.Report }

// New prepares results for writing.
func New(results Results) *Report {
	if results.SheetRows <= 0 {
		results.SheetRows = DefaultSheetRows
	}
	results.SheetRows = min(results.SheetRows, xlsx.MostRows)
	return &Report{view.NewReport(results)}
}

// Pprof is the format of flame graphs for `go tool pprof`. It is written only on request, so [Formats] leaves it out.
const Pprof = "pprof"

var formats = []struct {
	name, file string
	write      func(io.Writer, *view.Report) error
}{
	{"html", "report.html", html.Write},
	{"xlsx", "report.xlsx", xlsx.Write},
	{"md", "summary.md", markdown.Write},
	{"json", "summary.json", summaryjson.Write},
	{"csv", "metrics.csv", metricscsv.Write},
	{Pprof, "flames.pprof", pprof.Write},
}

// Formats lists the names of the formats that a report has by default.
func Formats() []string {
	var names []string
	for _, format := range formats {
		if format.name != Pprof {
			names = append(names, format.name)
		}
	}
	return names
}

// FileName is the file that a format is written to, and empty for an unknown format.
func FileName(format string) string {
	for _, known := range formats {
		if known.name == format {
			return known.file
		}
	}
	return ""
}

// Write renders one of the [Formats], or [Pprof].
func (r *Report) Write(w io.Writer, format string) error {
	for _, known := range formats {
		if known.name == format {
			return known.write(w, r.view)
		}
	}
	return fmt.Errorf("unknown format %q", format)
}

// WriteText renders a short table for a terminal.
func (r *Report) WriteText(w io.Writer) error { return terminal.Write(w, r.view) }

// Printable makes users' text safe for one line of a terminal.
func Printable(text string) string { return view.Printable(text) }
