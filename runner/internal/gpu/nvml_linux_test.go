//go:build cgo

package gpu

import (
	"encoding/binary"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/NVIDIA/go-nvml/pkg/nvml"
	"github.com/NVIDIA/go-nvml/pkg/nvml/mock"

	"github.com/pulsereport/pulsereport/model"
)

// mockLibrary has one device for each UUID. They lack a thermometer.
func mockLibrary(t *testing.T, uuids ...string) *Library {
	t.Helper()
	const ok = nvml.SUCCESS
	library, err := open(&mock.Interface{
		InitFunc:                   func() nvml.Return { return ok },
		ShutdownFunc:               func() nvml.Return { return ok },
		SystemGetDriverVersionFunc: func() (string, nvml.Return) { return "580.1", ok },
		DeviceGetCountFunc:         func() (int, nvml.Return) { return len(uuids), ok },
		DeviceGetHandleByIndexFunc: func(index int) (nvml.Device, nvml.Return) {
			return &mock.Device{
				GetNameFunc: func() (string, nvml.Return) { return "Acme G7", ok },
				GetUUIDFunc: func() (string, nvml.Return) { return uuids[index], ok },
				GetMemoryInfoFunc: func() (nvml.Memory, nvml.Return) {
					return nvml.Memory{Used: 3 << 30}, ok
				},
				GetPowerUsageFunc:                   func() (uint32, nvml.Return) { return 71_500, ok },
				GetTotalEnergyConsumptionFunc:       func() (uint64, nvml.Return) { return 2500, ok },
				GetClockInfoFunc:                    func(c nvml.ClockType) (uint32, nvml.Return) { return 1000 + uint32(c), ok },
				GetTemperatureFunc:                  func(nvml.TemperatureSensors) (uint32, nvml.Return) { return 0, nvml.ERROR_NOT_SUPPORTED },
				GetUtilizationRatesFunc:             func() (nvml.Utilization, nvml.Return) { return nvml.Utilization{Gpu: 90, Memory: 12}, ok },
				GetCurrentClocksThrottleReasonsFunc: func() (uint64, nvml.Return) { return 1 | 4 | 64, ok },
				GetFieldValuesFunc: func(fields []nvml.FieldValue) nvml.Return {
					fields[0].ValueType = uint32(nvml.VALUE_TYPE_UNSIGNED_INT)
					binary.NativeEndian.PutUint32(fields[0].Value[:], 300_000)
					return ok
				},
			}, ok
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(library.Close)
	return library
}

func TestProbesGiveBaseUnitsAndLeaveOutWhatIsUnsupported(t *testing.T) {
	device := mockLibrary(t, "GPU-a").Devices[0]
	got := map[string]float64{}
	for _, probe := range device.Probes {
		values := make([]float64, len(probe.Fields))
		probe.Read(values)
		for i, field := range probe.Fields {
			got[strings.TrimPrefix(field.Name, "clocks_throttle_reasons.")] = values[i]
		}
	}
	want := map[string]float64{
		"power.draw": 71_500, "power.draw.instant": 300_000, "energy": 2.5, "clocks.sm": 1001, "clocks.mem": 1002, "utilization.gpu": 90, "utilization.memory": 12,
		"memory.used": 3 << 30, "sw_power_cap": 1, "sw_thermal_slowdown": 0, "hw_slowdown": 0, "hw_thermal_slowdown": 1,
		"hw_power_brake_slowdown": 0,
	}
	if !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if want := []string{"power", "energy", "clocks", "memory", "utilisation",
		"throttle reasons"}; !slices.Equal(device.Measures(), want) {
		t.Errorf("measures %q, want %q", device.Measures(), want)
	}
}

func TestFindNeverGuessesAmongEqualDevices(t *testing.T) {
	two := mockLibrary(t, "GPU-0a-1b", "GPU-2c-3d")
	if got := two.Find("2C3D", "Acme G7"); got != two.Devices[1] {
		t.Errorf("by UUID: %v", got)
	}
	if got := two.Find("", "Acme G7"); got != nil {
		t.Errorf("by a shared name: %v", got)
	}
	if one := mockLibrary(t, "GPU-0a"); one.Find("", "Acme G7") == nil || one.Find("", "a CPU") != nil {
		t.Error("a lone device must be found by its name, and by no other")
	}
}

func TestPowerMeter(t *testing.T) {
	meter := mockLibrary(t, "GPU-a").Devices[0].WatchPower()
	defer meter.Stop()
	if meter.Latest() != 300_000 { // the instant reading, not the average
		t.Errorf("latest power %v", meter.Latest())
	}
	if none := (*Device)(nil).WatchPower(); model.Measured(none.Latest()) {
		t.Error("power without a device is measured")
	}
}

func TestNothingIsCalledAfterAFailedInit(t *testing.T) {
	// The mock panics at any call that it was not given.
	_, err := open(&mock.Interface{InitFunc: func() nvml.Return { return nvml.ERROR_LIBRARY_NOT_FOUND }})
	if err == nil || !strings.Contains(err.Error(), "not installed") {
		t.Errorf("got %v", err)
	}
}
