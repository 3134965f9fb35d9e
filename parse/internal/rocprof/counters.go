package rocprof

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/parse/internal/counted"
	"github.com/pulsereport/pulsereport/parse/internal/sheet"
	"github.com/pulsereport/pulsereport/parse/internal/text"
)

// describing are the columns of a kernel trace that are no counters.
var describing = strings.Fields(`Index KernelName gpu-id queue-id queue-index pid tid grd wgr lds scr vgpr arch_vgpr accum_vgpr
	sgpr wave_size fbar sig obj DispatchNs BeginNs EndNs CompleteNs DurationNs Kind Agent_Id Stream_Id Thread_Id Process_Id
	Dispatch_Id Kernel_Id Correlation_Id Start_Timestamp End_Timestamp Grid_Size Workgroup_Size LDS_Per_Workgroup
	Scratch_Per_Workitem LDS_Block_Size Scratch_Size VGPR_Count Accum_VGPR_Count SGPR_Count Private_Segment_Size
	Group_Segment_Size Workgroup_Size_X Workgroup_Size_Y Workgroup_Size_Z Grid_Size_X Grid_Size_Y Grid_Size_Z Node_Id Guid GPU_ID`)

// percentages are the derived counters whose names do not say that they are shares.
var percentages = strings.Fields(`gpubusy valubusy salubusy valuutilization memunitbusy memunitstalled writeunitstalled
	l2cachehit ldsbankconflict alustalledbylds mfmautil`)

// A counterReader takes the counters out of a kernel trace, which has a column for each or else a row for each.
type counterReader struct {
	table *sheet.Table
	set   *counted.Set
	// columns are those of the wide form.
	columns               []int
	name, value, dispatch int
	open                  *counted.Launch
	openID                string
}

// newCounterReader gives nil for a table without counters.
func newCounterReader(source *text.Source, table *sheet.Table) *counterReader {
	c := &counterReader{
		table: table, set: counted.New(),
		name: table.Column("Counter_Name"), value: table.Column("Counter_Value"),
		dispatch: table.Column("Dispatch_Id", "Index"),
	}
	// Only rocprofv3's tables have a Kind, and their counters have rows of their own.
	known, first := sheet.Layout{Header: describing}, sheet.Preview(source, table.Layout, 1)
	for at := 0; c.name < 0 && table.Column("Kind") < 0 && len(first) > 0 && at < min(table.Named(), len(first[0])); at++ {
		value, _ := table.Parse(first[0][at]) // a column of remarks is no counter
		if heading := table.Header[at]; heading != "" && known.Column(heading) < 0 && model.Measured(value) {
			c.columns = append(c.columns, at)
		}
	}
	if c.columns == nil && (c.name < 0 || c.value < 0) {
		return nil
	}
	return c
}

// readRow takes the current row, whose time may be missing.
func (c *counterReader) readRow(kernel string, ns float64) error {
	var readings []counted.Reading
	for _, column := range append(slices.Clip(c.columns), c.value) {
		if column < 0 {
			continue
		}
		name := c.table.Header[column]
		if column == c.value {
			name = c.table.Cell(c.name)
		}
		value, err := c.table.Number(column)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		readings = append(readings, readingOf(strings.Clone(name), value))
	}
	if id := c.table.Cell(c.dispatch) + " " + kernel; c.columns != nil || id != c.openID {
		if err := c.flush(); err != nil {
			return sheet.Fatal{Err: err}
		}
		c.open, c.openID = c.startLaunch(strings.Clone(kernel), ns), id
	}
	c.open.Others = append(c.open.Others, readings...)
	return nil
}

func readingOf(name string, value float64) counted.Reading {
	switch plain := strings.ToLower(strings.ReplaceAll(name, "_", "")); {
	case plain == "fetchsize" || plain == "writesize":
		return counted.Reading{Name: name, Unit: model.Bytes, Value: 1024 * value, Amount: true}
	case slices.Contains(percentages, plain) || strings.HasSuffix(plain, "percent"):
		return counted.Reading{Name: name, Unit: "%", Value: value}
	}
	return counted.Reading{Name: name, Value: value, Amount: true}
}

func (c *counterReader) startLaunch(kernel string, ns float64) *counted.Launch {
	number := func(names ...string) float64 {
		value, _ := c.table.Number(c.table.Column(names...)) // what is no number is not measured
		return value
	}
	launch := counted.NewLaunch(kernel)
	key := launch.Key
	key[model.ReplayedTime], key[model.BlockThreads] = ns, number("wgr", "Workgroup_Size")
	key[model.Blocks] = number("grd", "Grid_Size") / key[model.BlockThreads]
	key[model.Registers] = number("arch_vgpr", "vgpr", "VGPR_Count")
	key[model.SharedBytes] = number("lds", "LDS_Block_Size", "LDS_Per_Workgroup")
	return launch
}

func (c *counterReader) flush() error {
	if c.open == nil {
		return nil
	}
	of := func(name string) float64 {
		for _, reading := range c.open.Others {
			if strings.EqualFold(strings.ReplaceAll(reading.Name, "_", ""), name) {
				return reading.Value
			}
		}
		return model.Missing()
	}
	key := c.open.Key
	key[model.MemoryPercent], key[model.ComputePercent] = of("MemUnitBusy"), of("VALUBusy")
	if matrix := of("MfmaUtil"); matrix > key[model.ComputePercent] {
		key[model.ComputePercent] = matrix
	}
	key[model.DRAMBytes], key[model.L2HitPercent] = of("FetchSize")+of("WriteSize"), of("L2CacheHit")
	key[model.BankConflicts], key[model.OccupancyPercent] = of("SQLDSBankConflict"), of("OccupancyPercent")
	key[model.DRAMBandwidth] = key[model.DRAMBytes] / key[model.ReplayedTime] * 1e9
	launch := c.open
	c.open = nil
	return c.set.Add(launch)
}

func (c *counterReader) finish(run *model.Run) error {
	if err := c.flush(); err != nil {
		return fmt.Errorf("%s: %w", run.Name, err)
	}
	if !c.set.Empty() {
		c.set.Finish(run)
	}
	return nil
}

// readUntimed reads a table that has counters but no timestamps.
func (r *traceReader) readUntimed(source *text.Source) (*model.Run, error) {
	if r.counted == nil {
		return nil, fmt.Errorf("%s:%d: this rocprof table has no timestamps and no counters; "+
			"record again with `rocprof --timestamp on`, or `rocprofv3 --kernel-trace`", source.Name, r.table.HeaderLine)
	}
	err := r.EachRow(r.table, r.table.Column("KernelName"), func(name string) error {
		r.Recognise("rows of counters", r.table.Line(), r.table.Line())
		return r.counted.readRow(name, model.Missing())
	})
	if err = cmp.Or(err, r.counted.finish(r.Run)); err != nil {
		return nil, err
	}
	r.counted.set.StandIn(r.Builder)
	r.Run.Warn("not-measured", 0, "the table has no timestamps, so its kernels have counters but no times; record with `rocprof --timestamp on`")
	return r.Builder.Finish("rocprof counters", r.table.Line()), nil
}
