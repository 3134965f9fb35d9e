//go:build cgo

package gpu

import (
	"encoding/binary"
	"errors"
	"fmt"
	"time"

	"github.com/NVIDIA/go-nvml/pkg/nvml"

	"github.com/pulsereport/pulsereport/model"
)

// Open loads NVML and finds what each device can measure. The error says why there is none.
func Open() (*Library, error) { return open(nvml.New()) }

func open(library nvml.Interface) (*Library, error) {
	// After a failed Init, any other call would end the process.
	switch status := library.Init(); status {
	case nvml.SUCCESS:
	case nvml.ERROR_LIBRARY_NOT_FOUND:
		return nil, errors.New("NVIDIA's driver library libnvidia-ml.so.1 is not installed")
	default:
		return nil, fmt.Errorf("NVML does not start: %w", status)
	}
	opened := &Library{shutdown: func() { _ = library.Shutdown() }}
	opened.Driver, _ = library.SystemGetDriverVersion()
	count, _ := library.DeviceGetCount()
	for index := range count {
		// A container may see devices that it is not allowed to open.
		if handle, status := library.DeviceGetHandleByIndex(index); status == nvml.SUCCESS {
			opened.Devices = append(opened.Devices, describe(index, handle))
		}
	}
	if len(opened.Devices) == 0 {
		opened.Close()
		return nil, errors.New("NVML finds no device")
	}
	return opened, nil
}

func describe(index int, handle nvml.Device) *Device {
	device := &Device{Index: index}
	device.Name, _ = handle.GetName()
	device.UUID, _ = handle.GetUUID()
	for _, probe := range probes(handle) {
		if probe.Read(make([]float64, len(probe.Fields))) {
			device.Probes = append(device.Probes, probe)
		}
	}
	device.Users = func() (ids []int) {
		processes, _ := handle.GetComputeRunningProcesses()
		for _, process := range processes {
			ids = append(ids, int(process.Pid))
		}
		return ids
	}
	return device
}

const (
	fast = 50 * time.Millisecond
	slow = 100 * time.Millisecond
)

func probes(handle nvml.Device) []Probe {
	clock := func(kind nvml.ClockType) func() (uint32, nvml.Return) {
		return func() (uint32, nvml.Return) { return handle.GetClockInfo(kind) }
	}
	temperature := func() (uint32, nvml.Return) { return handle.GetTemperature(nvml.TEMPERATURE_GPU) }
	return []Probe{
		gauge("power", fast, powerField, model.Milliwatts, handle.GetPowerUsage),
		gauge("power", fast, instantPowerField, model.Milliwatts, instantPower(handle)),
		energy(handle),
		gauge("clocks", fast, "clocks.sm", "MHz", clock(nvml.CLOCK_SM)),
		gauge("clocks", slow, "clocks.mem", "MHz", clock(nvml.CLOCK_MEM)),
		gauge("temperature", slow, "temperature.gpu", "°C", temperature),
		memory(handle),
		utilisation(handle),
		throttling(handle),
	}
}

func gauge(what string, period time.Duration, name string, unit model.Unit, get func() (uint32, nvml.Return)) Probe {
	return Probe{what, period, []Field{{name, unit, model.Gauge}}, func(values []float64) bool {
		value, status := get()
		values[0] = float64(value)
		return status == nvml.SUCCESS
	}}
}

// instantPower follows the load at once, where power.draw is the average over a second, as it is from Ampere on.
func instantPower(handle nvml.Device) func() (uint32, nvml.Return) {
	return func() (uint32, nvml.Return) {
		fields := []nvml.FieldValue{{FieldId: nvml.FI_DEV_POWER_INSTANT}}
		if status := handle.GetFieldValues(fields); status != nvml.SUCCESS {
			return 0, status
		}
		if nvml.ValueType(fields[0].ValueType) != nvml.VALUE_TYPE_UNSIGNED_INT {
			return 0, nvml.ERROR_NOT_SUPPORTED
		}
		return binary.NativeEndian.Uint32(fields[0].Value[:]), nvml.Return(fields[0].NvmlReturn)
	}
}

// energy is read seldom, since one reading takes about 4 ms.
func energy(handle nvml.Device) Probe {
	return Probe{"energy", time.Second, []Field{{"energy", model.Joules, model.Delta}}, func(values []float64) bool {
		millijoules, status := handle.GetTotalEnergyConsumption()
		values[0] = float64(millijoules) / 1000
		return status == nvml.SUCCESS
	}}
}

// memory is what all processes hold on the device, and the driver itself.
func memory(handle nvml.Device) Probe {
	return Probe{"memory", slow, []Field{{"memory.used", model.Bytes, model.Gauge}}, func(values []float64) bool {
		info, status := handle.GetMemoryInfo()
		values[0] = float64(info.Used)
		return status == nvml.SUCCESS
	}}
}

func utilisation(handle nvml.Device) Probe {
	fields := []Field{{"utilization.gpu", "%", model.Gauge}, {"utilization.memory", "%", model.Gauge}}
	return Probe{"utilisation", slow, fields, func(values []float64) bool {
		rates, status := handle.GetUtilizationRates()
		values[0], values[1] = float64(rates.Gpu), float64(rates.Memory)
		return status == nvml.SUCCESS
	}}
}

// throttling gives 1 for each reason that holds the clocks down, and otherwise 0.
func throttling(handle nvml.Device) Probe {
	reasons := []struct {
		name string
		bit  uint64
	}{
		{"sw_power_cap", nvml.ClocksThrottleReasonSwPowerCap},
		{"sw_thermal_slowdown", nvml.ClocksThrottleReasonSwThermalSlowdown},
		{"hw_slowdown", nvml.ClocksThrottleReasonHwSlowdown},
		{"hw_thermal_slowdown", nvml.ClocksThrottleReasonHwThermalSlowdown},
		{"hw_power_brake_slowdown", nvml.ClocksThrottleReasonHwPowerBrakeSlowdown},
	}
	var fields []Field
	for _, reason := range reasons {
		fields = append(fields, Field{"clocks_throttle_reasons." + reason.name, model.AsLogged, model.Gauge})
	}
	return Probe{"throttle reasons", slow, fields, func(values []float64) bool {
		// Drivers before 535 lack this call's newer name, and a missing symbol ends the process.
		active, status := handle.GetCurrentClocksThrottleReasons()
		for i, reason := range reasons {
			values[i] = float64(min(active&reason.bit, 1))
		}
		return status == nvml.SUCCESS
	}}
}
