package model

// Keys that pulsereport's own workloads add to the records of TornadoVM's profiler.
const (
	// SparseKey marks the executions whose commands were timed, in a run where most have only a total.
	SparseKey = "SPARSE_PROFILING"
	// EventTicksKey is the rate of a driver's event clock, where its times had to be converted to nanoseconds.
	EventTicksKey = "EVENT_TICKS_PER_SECOND"
	// The rates are the bytes and operations that a kernel file declares, over the kernel time. They are measures.
	MemoryRateKey    = "memory_bytes_per_s"
	OperationRateKey = "gflops"
	// The peaks were measured on the device in the same run.
	PeakMemoryRateKey    = "peak_memory_bytes_per_s"
	PeakOperationRateKey = "peak_gflops"
)

// RateMeasure gives the measure of one of the rates' keys.
func RateMeasure(key string) (measure Measure, isRate bool) {
	measure = Measure{Name: key, Better: HigherIsBetter, Combine: Averaged}
	switch key {
	case MemoryRateKey:
		measure.Title, measure.Unit = "Memory rate", Bandwidth
	case PeakMemoryRateKey:
		measure.Title, measure.Unit = "Measured peak of memory", Bandwidth
	case OperationRateKey:
		measure.Title, measure.Unit = "Operation rate", "GFLOP/s"
	case PeakOperationRateKey:
		measure.Title, measure.Unit = "Measured peak of operations", "GFLOP/s"
	}
	return measure, measure.Title != ""
}

// IsWorkload reports whether the run is of one of pulsereport's own workloads, or of a kernel file. The recording may be nil.
func (r *Recording) IsWorkload() bool {
	return r != nil && len(r.Command) > 1 && r.Command[0] == "pulsereport" && r.Command[1] == "workload"
}
