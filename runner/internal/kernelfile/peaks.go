package kernelfile

import (
	"fmt"
	"slices"

	"github.com/pulsereport/pulsereport/kernels"
	"github.com/pulsereport/pulsereport/runner/internal/logs"
	"github.com/pulsereport/pulsereport/runner/internal/opencl"
	"github.com/pulsereport/pulsereport/runner/internal/taskgraph"
)

// measurePeak gives the most bytes and single-precision operations a second that the device reaches in a few tries.
func measurePeak(e *taskgraph.Executor) (peak logs.Work, err error) {
	const tries, vectorBytes, operationsARound = 5, 16, 8 * 6 * 2
	// The arrays are far larger than the caches, and the arithmetic takes about a millisecond on a large GPU.
	device, bytes, width, itemsAUnit, rounds := e.Device(), int64(1<<30), 4, 4096, 256
	if device.Kind == opencl.CPU {
		bytes, width, itemsAUnit, rounds = 1<<26, 16, 1024, 128
	}
	for bytes > min(device.MaxBufferBytes, device.MemoryBytes/8) {
		bytes /= 2
	}
	vectors := int(bytes / vectorBytes)
	items := min(itemsAUnit*device.ComputeUnits, int(bytes)/(4*width))
	from, to := taskgraph.NewScratch[uint8]("from", int(bytes)), taskgraph.NewScratch[uint8]("to", int(bytes))
	source := taskgraph.Source{Name: "Peaks", Text: kernels.Source("peaks"), Options: fmt.Sprint("-w -DWIDTH=", width)}
	task := func(kernel string, items int, work logs.Work, args ...any) taskgraph.Task {
		t := taskgraph.Task{Name: kernel, Source: source, Kernel: kernel, Args: args, Global: []int{items}, Work: work}
		if group := 256; group <= device.MaxGroup {
			t.Local = []int{group}
		}
		return t
	}
	graph := &taskgraph.Graph{Name: "peaks", Tasks: []taskgraph.Task{
		task("fill", vectors, logs.Work{}, from),
		task("copy", vectors, logs.Work{Bytes: 2 * float64(bytes)}, from, to),
		task("add", vectors/2, logs.Work{Bytes: 1.5 * float64(bytes)}, from, to),
		task("multiply_add", items, logs.Work{Operations: operationsARound * float64(width*rounds) * float64(items)},
			to, float32(0.999), float32(0.5), int32(rounds)),
	}}
	times, err := e.Aside(func(e *taskgraph.Executor) error { return e.Repeat(graph, tries) })
	if err != nil {
		return peak, err
	}
	for _, t := range graph.Tasks {
		if seconds := slices.Min(times[t.Name]).Seconds(); seconds > 0 {
			peak = logs.Work{Bytes: max(peak.Bytes, t.Work.Bytes/seconds),
				Operations: max(peak.Operations, t.Work.Operations/seconds)}
		}
	}
	return peak, nil
}
