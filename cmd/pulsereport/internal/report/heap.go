package report

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// largeHeap is the size from which memory matters more than the last tenth of speed.
const largeHeap = 128 << 20

func liveHeap() uint64 { return heapMetric("/gc/heap/live:bytes") }

func heapMetric(name string) uint64 {
	sample := []metrics.Sample{{Name: name}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

func init() { keepHeapTight() }

// keepHeapTight sets after each collection how far the heap may grow, where Go would let it double. GOGC overrides it.
func keepHeapTight() {
	if os.Getenv("GOGC") != "" {
		return
	}
	live := liveHeap()
	debug.SetGCPercent(growthPercent(live, heapMetric("/gc/scan/heap:bytes")))
	if live < largeHeap {
		// The cleanup of an object that nothing refers to runs after the next collection.
		runtime.AddCleanup(new(*int), func(struct{}) { keepHeapTight() }, struct{}{})
	}
}

// growthPercent follows the part of the heap that holds pointers, since only that makes a collection slow.
// A log's records hold few, so that collecting sooner costs next to nothing.
func growthPercent(live, scanned uint64) int {
	const tight, usual, leastGrowth = 20, 100, 10 << 20
	if live >= largeHeap {
		return tight
	}
	// Go itself takes a smaller heap to be of this size.
	live = max(live, 4<<20)
	return int(max(min(200*scanned/live, usual), 100*leastGrowth/live, tight))
}

// outputsAtOnce is how many outputs may be written side by side. Each holds tables as large as the results.
func outputsAtOnce(outputs int) int {
	if liveHeap() >= largeHeap {
		return 1
	}
	return max(outputs, 1)
}
