// Package nsys reads the CSV reports of Nsight Systems: cuda_gpu_trace, and the
// summaries cuda_gpu_kern_sum, cuda_gpu_mem_time_sum and cuda_gpu_sum.
package nsys

import (
	"fmt"
	"math"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/parse/internal/commands"
	"github.com/pulsereport/pulsereport/parse/internal/sheet"
	"github.com/pulsereport/pulsereport/parse/internal/text"
)

const remedy = "export one with `nsys stats --report cuda_gpu_trace --format csv --output . REPORT.nsys-rep`"

func has(layout sheet.Layout, names ...string) bool {
	return commands.FindQuantity(layout, names...).At >= 0
}

func isTrace(l sheet.Layout) bool {
	return has(l, "Start") && has(l, "Duration") && has(l, "Strm", "GrdX")
}

func isSummary(l sheet.Layout) bool {
	return has(l, "Total Time") && has(l, "Avg", "Average") &&
		(has(l, "Instances") && !has(l, "Range") || has(l, "Count", "Operations") && has(l, "Operation"))
}

// isOtherReport accepts the reports on API calls, NVTX ranges, the operating system and sizes.
func isOtherReport(l sheet.Layout) bool {
	return has(l, "Total Time", "Total Proj Time", "Total") && has(l, "Avg", "Average", "Proj Avg") && has(l, "Num Calls", "Range", "Operation") ||
		has(l, "Start", "API Start") && has(l, "Duration", "API Dur") && has(l, "Pid") && has(l, "Tid")
}

// Find looks for the header of a report, and prefers one that times the GPU.
func Find(source *text.Source) (layout sheet.Layout, found bool) {
	for _, accept := range []func(sheet.Layout) bool{isTrace, isSummary, isOtherReport} {
		if layout, found = sheet.Find(source, accept); found {
			break
		}
	}
	return layout, found
}

// Read reads the report that Find found. Step is the user's choice of marker, if any.
func Read(source *text.Source, layout sheet.Layout, step string) (*model.Run, error) {
	find := func(names ...string) commands.Quantity { return commands.FindQuantity(layout, names...) }
	switch {
	case layout.Separator == '|':
		return nil, fmt.Errorf("%s: this report of Nsight Systems is laid out for reading, not as CSV; %s", source.Name, remedy)
	case isTrace(layout):
		return readTrace(source, layout, step)
	case isSummary(layout):
		return commands.ReadStatistics(source, layout, commands.Statistics{
			Name: layout.Column("Name", "Operation"), Count: find("Instances", "Count", "Operations"), Total: find("Total Time"),
			Median: find("Med", "Median"), Min: find("Min", "Minimum"), Max: find("Max", "Maximum"), SampleStdDev: find("StdDev"),
		}, "Nsight Systems summary", func(string) string { return "" })
	}
	return nil, fmt.Errorf("%s:%d: this report of Nsight Systems is on host calls, ranges or sizes, and holds no times of kernels; %s", source.Name, layout.HeaderLine, remedy)
}

type traceReader struct {
	*commands.Trace
	table                               *sheet.Table
	start, duration, bytes, throughput  commands.Quantity
	device, stream, source, destination int
	previous                            int64
}

func readTrace(source *text.Source, layout sheet.Layout, step string) (*model.Run, error) {
	find := func(name string) commands.Quantity { return commands.FindQuantity(layout, name) }
	r := &traceReader{
		Trace: commands.New(source.Name, "Nsight Systems"),
		start: find("Start"), duration: find("Duration"), bytes: find("Bytes"), throughput: find("Throughput"),
		device: layout.Column("Device"), stream: layout.Column("Strm"),
		source: layout.Column("SrcMemKd"), destination: layout.Column("DstMemKd"),
	}
	r.Copies = true
	r.table = sheet.Open(source, layout, &r.Account)
	if err := r.EachRow(r.table, layout.Column("Name"), r.readRow); err != nil {
		return nil, err
	}
	return r.Finish("Nsight Systems cuda_gpu_trace", r.table.Line(), step)
}

func (r *traceReader) readRow(name string) (err error) {
	c := commands.NewEvent(r.table.Line())
	if c.Start, err = r.start.Time(r.table); err != nil {
		return err
	}
	if c.Length, err = r.duration.Time(r.table); err != nil {
		return err
	}
	c.Name, c.Lane = r.Name(name), r.LaneOf(r.table.Cell(r.device), "stream", r.table.Cell(r.stream))
	if c.Kind = r.KindOf(c.Name); c.Kind != commands.Kernel {
		size, err := r.size(float64(c.Length))
		if err != nil {
			return err
		}
		r.SetBytes(&c, size)
		c.Memory = commands.MemoryOf(r.table.Cell(r.source) + r.table.Cell(r.destination))
	}
	r.NoteRestart(r.table.Repeated() && c.Start < r.previous, r.table.Line())
	r.previous = c.Start
	r.Add(c)
	return nil
}

// size restores the bytes that the report rounds to a thousandth of a megabyte. Its throughput is
// the bytes times the whole number of such copies that fit a second, and keeps more digits.
func (r *traceReader) size(duration float64) (float64, error) {
	rounded, err := r.bytes.Read(r.table)
	if err != nil || r.bytes.Scale.Factor == 1 {
		return rounded, err
	}
	if !model.Measured(rounded) && r.bytes.At >= 0 {
		r.Run.Warn("not-measured", r.table.Line(), "the size of this copy is not given, so the bytes leave it out")
	}
	throughput, err := r.throughput.Read(r.table)
	for _, perSecond := range [...]float64{math.Floor(1e9 / duration), 1e9 / duration} {
		if exact := math.Round(throughput / perSecond); math.Abs(exact-rounded) <= r.bytes.Scale.Factor/2000 {
			return exact, nil
		}
	}
	return math.Round(rounded), err
}
