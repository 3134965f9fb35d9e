package model

import "strings"

// Counters are the hardware counters of one file, by kernel. A profiler replays or serialises kernels to
// collect them, so their times stand in for a profile's only where a revision has none.
type Counters struct {
	File string
	// Measures is the table that each kernel's values follow. It starts with [KeyCounters].
	Measures []Measure
	Kernels  []CountedKernel
}

// A CountedKernel holds the counters of all launches of one name.
type CountedKernel struct {
	Name     string
	Launches int
	// Values are those of one launch: the mean of an amount, and of a rate or share the mean over time.
	Values []float64
	// Advice is the profiler's own, about the longest launch.
	Advice []Advice
}

// Advice is what one of a profiler's rules says.
type Advice struct {
	Rule, Text string
	// Speedup is the share of the kernel's time that the rule expects to save, and missing if it does not say.
	Speedup float64
}

// A KeyCounter is one that has the same name and meaning whichever profiler or layout gave it.
type KeyCounter int

// The key counters.
const (
	ReplayedTime KeyCounter = iota
	// MemoryPercent is that of the busiest part of the memory system, which need not be DRAM.
	MemoryPercent
	ComputePercent
	DRAMPercent
	L2Percent
	L1Percent
	SharedPercent
	DRAMBytes
	LoadedSectors
	Instructions
	BankConflicts
	L1HitPercent
	L2HitPercent
	OccupancyPercent
	Registers
	SharedBytes
	Blocks
	BlockThreads
	Multiprocessors
	ClockMHz
	// GFLOPS and PeakGFLOPS are of the kind of arithmetic that comes nearest to its peak.
	GFLOPS
	PeakGFLOPS
	DRAMBandwidth
	PeakDRAMBandwidth
)

// KeyCounters gives the measure of each [KeyCounter].
func KeyCounters() []Measure {
	share := func(name, title string) Measure { return Measure{name, title, "%", HigherIsBetter, Averaged} }
	amount := func(name, title string, unit Unit) Measure { return Measure{name, title, unit, LowerIsBetter, Summed} }
	setting := func(name, title string, unit Unit) Measure { return Measure{name, title, unit, LowerIsBetter, Highest} }
	rate := func(name, title string, unit Unit) Measure {
		return Measure{name, title, unit, HigherIsBetter, Averaged}
	}
	return []Measure{
		ReplayedTime:      amount("replayed_ns", "Time under the counters", Nanoseconds),
		MemoryPercent:     share("memory_percent", "Memory throughput"),
		ComputePercent:    share("compute_percent", "Compute throughput"),
		DRAMPercent:       share("dram_percent", "DRAM throughput"),
		L2Percent:         share("l2_percent", "L2 throughput"),
		L1Percent:         share("l1_percent", "L1 throughput"),
		SharedPercent:     share("shared_percent", "Shared memory throughput"),
		DRAMBytes:         amount("dram_bytes", "DRAM bytes", Bytes),
		LoadedSectors:     amount("loaded_sectors", "Sectors loaded", Count),
		Instructions:      amount("instructions", "Instructions", Count),
		BankConflicts:     amount("bank_conflicts", "Bank conflicts", Count),
		L1HitPercent:      share("l1_hit_percent", "L1 hit rate"),
		L2HitPercent:      share("l2_hit_percent", "L2 hit rate"),
		OccupancyPercent:  share("occupancy_percent", "Occupancy"),
		Registers:         setting("registers", "Registers a thread", Count),
		SharedBytes:       setting("shared_bytes", "Shared memory a block", Bytes),
		Blocks:            setting("blocks", "Blocks", Count),
		BlockThreads:      setting("block_threads", "Threads a block", Count),
		Multiprocessors:   setting("multiprocessors", "Multiprocessors", Count),
		ClockMHz:          rate("clock_mhz", "Clock", "MHz"),
		GFLOPS:            rate("counted_gflops", "Arithmetic rate", "GFLOP/s"),
		PeakGFLOPS:        rate("counted_peak_gflops", "Peak arithmetic rate", "GFLOP/s"),
		DRAMBandwidth:     rate("dram_bytes_per_s", "DRAM bandwidth", Bandwidth),
		PeakDRAMBandwidth: rate("peak_dram_bytes_per_s", "Peak DRAM bandwidth", Bandwidth),
	}
}

// KernelName is what other profilers call a task's kernel: TornadoVM names it after the method.
func KernelName(task, method string) string {
	if method == "" {
		return task
	}
	return method[strings.LastIndexByte(method, '.')+1:]
}
