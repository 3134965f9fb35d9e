package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"

	"github.com/pulsereport/pulsereport/model"
)

// largeHeap is the size from which memory matters more than the last tenth of speed.
const largeHeap = 128 << 20

func liveHeap() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

func init() { keepHeapTight() }

// keepHeapTight collects sooner once the heap is large, where Go would let it double. GOGC overrides it.
func keepHeapTight() {
	const tightPercent = 20
	switch {
	case os.Getenv("GOGC") != "":
	case liveHeap() >= largeHeap:
		debug.SetGCPercent(tightPercent)
	default:
		// The cleanup of an object that nothing refers to runs after the next collection.
		runtime.AddCleanup(new(*int), func(struct{}) { keepHeapTight() }, struct{}{})
	}
}

// releaseStoredValues frees what was read from summaries, once the results hold the same figures.
func releaseStoredValues(revisions []*model.Revision) {
	for _, revision := range revisions {
		for _, run := range revision.Runs {
			if run.Digest != nil {
				run.Digest.Values = nil
			}
		}
	}
}

// outputsAtOnce is how many outputs may be written side by side. Each holds tables as large as the results.
func outputsAtOnce(outputs int) int {
	if liveHeap() >= largeHeap {
		return 1
	}
	return max(outputs, 1)
}
