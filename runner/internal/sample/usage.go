package sample

import (
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pulsereport/pulsereport/runner/internal/gpu"
)

// A Usage finds the devices that a program works on, by the processes that NVML shows on them.
type Usage struct {
	devices, used []*gpu.Device
	pacer
	// masked is set once there is a sign that NVML would not show the program under the ids that we know.
	masked bool
	// exists and holdsGPU ask the system about a process.
	exists, holdsGPU func(pid int) bool
}

// NewUsage watches the devices.
func NewUsage(devices []*gpu.Device) *Usage {
	return &Usage{devices: devices, exists: processExists, holdsGPU: holdsDeviceFile}
}

// usagePeriod is shorter than CUDA takes to start, so that no program is missed.
const usagePeriod = 100 * time.Millisecond

// Look asks NVML, if that is due, and gives the devices on which it shows the program for the first time.
func (u *Usage) Look(processes func() []int) (found []*gpu.Device) {
	now := time.Now()
	if len(u.used) == len(u.devices) || !u.due(now) {
		return nil
	}
	ours := processes()
	for _, device := range u.devices {
		if slices.Contains(u.used, device) {
			continue
		}
		for _, pid := range device.Users() {
			if slices.Contains(ours, pid) {
				found = append(found, device)
				break
			}
			u.masked = u.masked || !u.exists(pid)
		}
	}
	u.used = append(u.used, found...)
	u.masked = u.masked || len(u.used) == 0 && slices.ContainsFunc(ours, u.holdsGPU)
	u.spent(now, time.Since(now), usagePeriod, probeParts)
	return found
}

// Devices gives those that the program was seen on. If it was on none but may have been hidden, they are
// guessed: all that the program could see.
func (u *Usage) Devices() (devices []*gpu.Device, guessed bool) {
	if len(u.used) > 0 || !u.masked {
		return u.used, false
	}
	list, restricted := os.LookupEnv("CUDA_VISIBLE_DEVICES")
	if !restricted {
		return u.devices, true
	}
	for name := range strings.SplitSeq(list, ",") {
		name = strings.TrimSpace(name)
		at := slices.IndexFunc(u.devices, func(d *gpu.Device) bool {
			return name == strconv.Itoa(d.Index) || strings.HasPrefix(name, "GPU-") && strings.HasPrefix(d.UUID, name)
		})
		switch {
		case strings.HasPrefix(name, "MIG-"):
			// The name of a slice does not tell its device.
			return u.devices, true
		case at < 0:
			// CUDA too ignores all that follows a name that it does not know.
			return devices, true
		case !slices.Contains(devices, u.devices[at]):
			devices = append(devices, u.devices[at])
		}
	}
	return devices, true
}

func processExists(pid int) bool {
	_, err := os.Stat("/proc/" + strconv.Itoa(pid))
	return err == nil
}

// holdsDeviceFile reports whether a process has NVIDIA's driver open.
func holdsDeviceFile(pid int) bool {
	dir := "/proc/" + strconv.Itoa(pid) + "/fd/"
	entries, _ := os.ReadDir(dir) // the process may have ended
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		target, _ := os.Readlink(dir + entry.Name())
		// The second is the driver under the Windows Subsystem for Linux.
		return strings.HasPrefix(target, "/dev/nvidia") || target == "/dev/dxg"
	})
}
