package sample

import (
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/runner/internal/gpu"
)

func TestUsageFindsTheProgramsDevices(t *testing.T) {
	const ours, neighbour, ofTheHost = 10, 20, 99_999
	const unset = "unset"
	for name, test := range map[string]struct {
		users         [3][]int
		holds         bool
		visible, want string
	}{
		"shown on two":                {[3][]int{{neighbour}, {ofTheHost, ours}, {ours}}, true, unset, "[1 2] false"},
		"on the processor alone":      {[3][]int{{neighbour}}, false, unset, "[] false"},
		"shown under the host's id":   {[3][]int{{ofTheHost}}, false, unset, "[0 1 2] true"},
		"not shown, but using CUDA":   {[3][]int{}, true, unset, "[0 1 2] true"},
		"hidden, with devices chosen": {[3][]int{}, true, "2, GPU-b,7,0", "[2 1] true"},
		"hidden, with none visible":   {[3][]int{{ofTheHost}}, false, "", "[] true"},
	} {
		t.Setenv("CUDA_VISIBLE_DEVICES", test.visible)
		if test.visible == unset {
			_ = os.Unsetenv("CUDA_VISIBLE_DEVICES")
		}
		var devices []*gpu.Device
		for i, users := range test.users {
			devices = append(devices, &gpu.Device{
				Index: i, UUID: fmt.Sprintf("GPU-%c0", 'a'+i), Users: func() []int { return users },
			})
		}
		usage := NewUsage(devices)
		usage.exists, usage.holdsGPU = func(pid int) bool { return pid != ofTheHost }, func(int) bool { return test.holds }
		usage.Look(func() []int { return []int{ours} })
		found, guessed := usage.Devices()
		var indexes []int
		for _, device := range found {
			indexes = append(indexes, device.Index)
		}
		if got := fmt.Sprint(indexes, guessed); got != test.want {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
}

func TestHeldReadingsCoverAllOfALongRun(t *testing.T) {
	const readings = 5*mostHeld + 3
	total := 0.0
	device := &gpu.Device{Probes: []gpu.Probe{{
		Period: time.Hour, Fields: []gpu.Field{{Name: "energy", Unit: model.Joules, Kind: model.Delta}},
		Read: func(values []float64) bool { total++; values[0] = total; return true },
	}}}
	c := newCapture()
	gpus := NewGPUs(c.Writer, []*gpu.Device{device})
	for range readings {
		gpus.Sample(true)
	}
	gpus.Keep([]*gpu.Device{device})
	gpus.Choose([]*gpu.Device{device})
	signals := c.values(t)
	sum := 0.0
	for _, joules := range signals["energy 0"] {
		sum += joules
	}
	if kept := signals["energy 0"]; len(kept) > mostHeld || sum != readings-1 || slices.Max(kept) > 16 {
		t.Errorf("%d readings of up to %v sum to %v, want %d", len(kept), slices.Max(kept), sum, readings-1)
	}
}
