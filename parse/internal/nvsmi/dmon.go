package nvsmi

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/parse/internal/assemble"
	"github.com/pulsereport/pulsereport/parse/internal/series"
	"github.com/pulsereport/pulsereport/parse/internal/sheet"
	"github.com/pulsereport/pulsereport/parse/internal/text"
	"github.com/pulsereport/pulsereport/parse/internal/timetable"
)

// dmonFields names dmon's columns as --query-gpu would. Its "MB" are MiB.
var dmonFields = map[string]struct{ name, symbol string }{
	"pwr": {"power.draw", "W"}, "temp": {"temperature.gpu", "C"}, "gtemp": {"temperature.gpu", "C"}, "mtemp": {"temperature.memory", "C"},
	"sm": {"utilization.gpu", "%"}, "mem": {"utilization.memory", "%"}, "enc": {"utilization.encoder", "%"}, "dec": {"utilization.decoder", "%"},
	"jpg": {"utilization.jpeg", "%"}, "ofa": {"utilization.ofa", "%"}, "mclk": {"clocks.current.memory", "MHz"}, "pclk": {"clocks.current.sm", "MHz"},
	"fb": {"memory.used", "MiB"}, "bar1": {"memory.bar1", "MiB"}, "ccpm": {"memory.protected", "MiB"},
	"pviol": {"violation.power", "%"}, "tviol": {"violation.thermal", ""}, "rxpci": {"pcie.rx", "MB/s"}, "txpci": {"pcie.tx", "MB/s"},
	"sbecc": {"ecc.errors.corrected", ""}, "dbecc": {"ecc.errors.uncorrected", ""}, "pci": {"pcie.replays", ""},
}

// dmonCells splits a line at spaces, or at the commas of --format csv.
func dmonCells(line []byte) []string {
	// No row is nearly this long, and the cells of a longer line would only cost memory.
	const longest = 64 << 10
	line = bytes.TrimLeft(line, "\x00")
	return strings.FieldsFunc(strings.ToLower(string(line[:min(len(line), longest)])), func(r rune) bool {
		return r <= ' ' || r > '~' || strings.ContainsRune(`#,;"`, r)
	})
}

func isDmonHeader(cells []string) bool {
	at := slices.Index(cells, "gpu")
	if at < 0 || at > 2 || at+1 == len(cells) || slices.ContainsFunc(cells[:at], func(c string) bool { return c != "date" && c != "time" }) {
		return false
	}
	return knownFields(cells[at+1:at+2]) == 1
}

func knownFields(cells []string) (count int) {
	for _, cell := range cells {
		if _, known := dmonFields[cell]; known {
			count++
		}
	}
	return count
}

// IsDmon reports whether dmon's header stands near the top of the source.
func IsDmon(source *text.Source) bool {
	const titleLines = 60
	lines := bytes.SplitN(source.Head(), []byte("\n"), titleLines+1)
	return slices.ContainsFunc(lines[:min(len(lines), titleLines)], func(line []byte) bool {
		// Without its "#", a header such as "time,gpu,mem" could be anyone's.
		cells := dmonCells(line[:min(len(line), 1024)])
		return isDmonHeader(cells) && (bytes.ContainsRune(line, '#') || knownFields(cells) >= 5)
	})
}

type dmon struct {
	source  *text.Source
	builder *assemble.Builder
	header  []string
	columns []timetable.Column
	grid    *timetable.Grid
	// width is the length of the previous row. Rows are padded to one length, so a shorter last one is cut.
	width int
}

// ReadDmon reads the output of dmon, which has timestamps only with -o DT or -o T.
func ReadDmon(source *text.Source) (*model.Run, error) {
	d := &dmon{source: source, builder: assemble.New(source.Name, "")}
	for source.Next() {
		err := d.readLine(dmonCells(source.Line()))
		if errors.As(err, new(sheet.Fatal)) || errors.Is(err, sheet.ErrAmbiguous) {
			return nil, fmt.Errorf("%s:%d: %w", source.Name, source.Number(), err)
		}
		if err != nil {
			d.builder.Run.Warn(model.DamagedRecord, source.Number(), "%v; the row is left out", err)
			d.skip("damaged rows")
		}
	}
	if err := source.Err(); err != nil {
		return nil, err
	}
	if d.grid != nil {
		d.grid.Finish()
	}
	return d.builder.Finish("nvidia-smi dmon", source.Number()), nil
}

func (d *dmon) skip(reason string) {
	d.builder.Skip(reason, d.source.Number(), d.source.Number(), d.source.Line())
}

func (d *dmon) readLine(cells []string) error {
	switch {
	case len(cells) == 0:
	case d.header == nil && isDmonHeader(cells):
		d.start(cells)
	case isDmonHeader(cells) && !slices.Equal(cells, d.header) && d.source.Terminated():
		return timetable.ErrOtherColumns
	case isDmonHeader(cells):
		d.skip("repeated header")
	case d.header != nil && slices.Contains(cells, "idx"):
		d.readUnits(cells)
	case d.header == nil || cells[0][0] < '0' || cells[0][0] > '9':
		d.skip("other output")
	default:
		return d.readRow(cells)
	}
	return nil
}

func (d *dmon) start(header []string) {
	d.header = header
	for _, heading := range header {
		column := timetable.Column{Name: cmp.Or(dmonFields[heading].name, heading), Symbol: dmonFields[heading].symbol, Layer: model.GPU}
		switch heading {
		case "date", "time":
			column.Role = timetable.Time
		case "gpu":
			column.Role = timetable.Device
		}
		d.columns = append(d.columns, column)
	}
	// A date alone tells no sample from the next.
	if header[0] == "date" && header[1] != "time" {
		d.columns[0].Role = timetable.Ignored
	}
	d.grid = timetable.NewGrid(d.builder, d.columns, nil, new(sheet.Table).Parse)
}

// readUnits takes from the header's second line the units of columns that newer drivers added.
func (d *dmon) readUnits(units []string) {
	for i, symbol := range units[:min(len(units), len(d.columns))] {
		if _, known := series.ScaleOf(symbol); known && d.columns[i].Symbol == "" {
			d.columns[i].Symbol = symbol
		}
	}
}

func (d *dmon) readRow(cells []string) error {
	width := len(bytes.TrimRight(d.source.Line(), " "))
	cut := !d.source.Terminated()
	switch {
	case cut && (len(cells) < len(d.columns) || width < d.width && bytes.Contains(d.source.Line(), []byte("   "))):
		return sheet.ErrCut
	case len(cells) != len(d.columns):
		return fmt.Errorf("the row has %d cells where the header has %d", len(cells), len(d.columns))
	case strings.Trim(cells[slices.Index(d.header, "gpu")], "0123456789") != "":
		return fmt.Errorf("%.40q is not the number of a GPU", cells[slices.Index(d.header, "gpu")])
	case cut:
		d.builder.Run.Warn("unterminated-file", d.source.Number(), "the last row has no line ending, so its last cell may be cut short")
	}
	d.width = width
	return d.grid.Add(func(i int) string { return cells[i] }, d.source.Number(), false)
}
