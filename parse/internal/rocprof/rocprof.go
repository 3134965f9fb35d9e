// Package rocprof reads the CSV of AMD's rocprof, rocprofv2 and rocprofv3: traces
// of kernels or copies, and their statistics.
package rocprof

import (
	"fmt"
	"regexp"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/parse/internal/assemble"
	"github.com/pulsereport/pulsereport/parse/internal/commands"
	"github.com/pulsereport/pulsereport/parse/internal/sheet"
	"github.com/pulsereport/pulsereport/parse/internal/text"
)

// CopiesSource is the source of a run that has only a trace of copies.
const CopiesSource = "rocprof copies"

const remedy = "give the kernels' file (results.csv, results.stats.csv, *_kernel_trace.csv or *_kernel_stats.csv)"

var (
	isStatistics = sheet.With("Name", "Calls", "TotalDurationNs")
	isCopyTrace  = sheet.With("Direction", "Start_Timestamp", "End_Timestamp")
	isCallTrace  = sheet.With("Domain", "Function", "Start_Timestamp", "End_Timestamp")
	// hostCall matches the rows of statistics on HIP and HSA functions, and on whole domains.
	hostCall = regexp.MustCompile(`^(?:(?:__)?hip[A-Z][A-Za-z0-9_]*|hsa_[a-z0-9_]+|[A-Z_]+_API(?:_EXT)?|KERNEL_DISPATCH|MEMORY_COPY|MEMORY_ALLOCATION\w*|SCRATCH_MEMORY\w*)$`)
)

func isKernelTrace(l sheet.Layout) bool {
	return l.Column("KernelName", "Dispatch_Id", "queue-index") >= 0 && l.Column("gpu-id", "Agent_Id", "Queue_Id", "BeginNs", "Start_Timestamp") >= 0
}

// Find looks for the header of one of rocprof's tables.
func Find(source *text.Source) (sheet.Layout, bool) {
	return sheet.Find(source, func(l sheet.Layout) bool {
		return isKernelTrace(l) || isStatistics(l) || isCopyTrace(l) || isCallTrace(l)
	})
}

// Read reads the table that Find found. Step is the user's choice of marker, if any.
func Read(source *text.Source, layout sheet.Layout, step string) (*model.Run, error) {
	switch {
	case isStatistics(layout):
		return readStatistics(source, layout)
	case isCallTrace(layout):
		return nil, assemble.Unused{
			Err: fmt.Errorf("%s: this is rocprof's trace of host calls, which holds no kernels; %s", source.Name, remedy),
		}
	}
	return readTrace(source, layout, step)
}

// readStatistics gives a run that holds only aggregates.
func readStatistics(source *text.Source, layout sheet.Layout) (*model.Run, error) {
	const format = "rocprof statistics"
	find := func(name string) commands.Quantity { return commands.FindQuantity(layout, name) }
	columns := commands.Statistics{
		Count: find("Calls"), Total: find("TotalDurationNs"),
		Median: find("MedianNs"), Min: find("MinNs"), Max: find("MaxNs"), SampleStdDev: find("StdDev"),
	}
	t, calls := commands.New(source.Name, format), 0
	table := sheet.Open(source, layout, &t.Account)
	err := t.EachRow(table, layout.Column("Name"), func(name string) error {
		if hostCall.MatchString(name) {
			calls++
			table.Skip("host calls, which are not kernels")
			return nil
		}
		times, err := columns.Read(table)
		if err == nil {
			t.Summarise(t.Name(name), times, table.Line())
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	if calls > 0 && len(t.Run.Aggregates) == 0 {
		return nil, assemble.Unused{Err: fmt.Errorf(
			"%s: these are rocprof's statistics of host calls or whole domains, and name no kernel; %s", source.Name, remedy)}
	}
	return t.Builder.Finish(format, table.Line()), nil
}

type traceReader struct {
	*commands.Trace
	table         *sheet.Table
	start, end    commands.Quantity
	device, queue int
	// source and destination are the columns of a copy's agents.
	source, destination int
	copies              bool
	// counters is set for a table that repeats a dispatch for each of its counters.
	counters bool
	seen     map[[3]int64]bool
	// counted is nil for a table without counters.
	counted *counterReader
}

func readTrace(source *text.Source, layout sheet.Layout, step string) (*model.Run, error) {
	r := &traceReader{
		Trace: commands.NewOfRocprof(source.Name), seen: map[[3]int64]bool{},
		start: commands.FindQuantity(layout, "BeginNs", "Start_Timestamp"), end: commands.FindQuantity(layout, "EndNs", "End_Timestamp"),
		device: layout.Column("gpu-id", "Agent_Id"), queue: layout.Column("Queue_Id", "Stream_Id"),
		source: layout.Column("Source_Agent_Id"), destination: layout.Column("Destination_Agent_Id"),
		copies: !isKernelTrace(layout), counters: layout.Column("Counter_Name") >= 0,
	}
	r.table = sheet.Open(source, layout, &r.Account)
	if !r.copies {
		r.counted = newCounterReader(source, r.table)
	}
	if r.start.At < 0 || r.end.At < 0 {
		return r.readUntimed(source)
	}
	if err := r.EachRow(r.table, layout.Column("KernelName", "Direction"), r.readRow); err != nil {
		return nil, err
	}
	if r.copies {
		r.Run.Source.Name = CopiesSource
		r.Run.Warn("no-kernels", 0, "this trace holds only copies; for kernel times, also %s", remedy)
	}
	if r.counted != nil {
		r.Run.Warn("counted-times", 0, "collecting the table's hardware counters may have slowed the kernels")
		if err := r.counted.finish(r.Run); err != nil {
			return nil, err
		}
	}
	return r.Finish("rocprof trace", r.table.Line(), step)
}

func (r *traceReader) readRow(name string) (err error) {
	c := commands.NewEvent(r.table.Line())
	if c.Start, err = r.start.Time(r.table); err != nil {
		return err
	}
	end, err := r.end.Time(r.table)
	switch {
	case r.table.Last() && r.end.At == r.table.Named()-1 && (err != nil || end < c.Start):
		return sheet.ErrCut
	case err != nil:
		return err
	case c.Start == 0:
		return fmt.Errorf("%s is 0, so the dispatch was not timed", r.start.Heading)
	}
	if c.Length, c.Name = end-c.Start, r.Name(name); r.copies {
		device := r.destination
		if c.Kind = commands.Direction(name); c.Kind == model.CopyOutEvent {
			device = r.source
		}
		c.Lane = r.LaneOf(r.table.Cell(device), "copies", "")
	} else {
		c.Kind, c.Lane = r.KindOf(c.Name), r.LaneOf(r.table.Cell(r.device), "queue", r.table.Cell(r.queue))
	}
	if r.counted != nil && c.Kind == model.KernelEvent && c.Length >= 0 {
		if err := r.counted.readRow(r.Names.All[c.Name], float64(c.Length)); err != nil {
			return err
		}
	}
	if dispatch := [3]int64{c.Start, end, int64(c.Lane)}; r.counters {
		if r.seen[dispatch] {
			r.Recognise("further counters of a dispatch", r.table.Line(), r.table.Line())
			return nil
		}
		r.seen[dispatch] = true
	}
	r.NoteRestart(r.table.Repeated(), r.table.Line())
	r.Add(c)
	return nil
}
