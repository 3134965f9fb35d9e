package nsysdb

import (
	"fmt"
	"strconv"

	"github.com/pulsereport/pulsereport/parse/internal/commands"
)

// A global id has the thread in its lowest bits, then the process, then the machine.
const (
	idBits = 24
	idMask = 1<<idBits - 1
)

func processOf(globalID int64) int64 { return globalID >> idBits }

// A laneKey has a device and a stream, or else a thread.
type laneKey struct {
	process, device, number int64
	host                    bool
}

func (r *reader) lane(key laneKey) int32 {
	index, known := r.lanes[key]
	if !known {
		index, r.Lanes.All = int32(len(r.Lanes.All)), append(r.Lanes.All, commands.Lane{})
		r.lanes[key] = index
	}
	return index
}

func (r *reader) gpu(key laneKey) int64 {
	if gpu, known := r.gpuOf[[2]int64{key.process & idMask, key.device}]; known {
		return gpu
	}
	return key.device
}

// describeLanes keeps the program's own numbers for its devices, unless processes that each see other
// devices disagree on them.
func (r *reader) describeLanes() {
	gpus, numbers, processes, agree := map[int64]int64{}, map[int64]int64{}, map[int64]bool{}, true
	for key := range r.lanes {
		if processes[key.process] = true; key.host {
			continue
		}
		gpu, knownGPU := gpus[key.device]
		number, knownNumber := numbers[r.gpu(key)]
		agree = agree && (!knownGPU || gpu == r.gpu(key)) && (!knownNumber || number == key.device)
		gpus[key.device], numbers[r.gpu(key)] = r.gpu(key), key.device
	}
	for key, index := range r.lanes {
		lane := commands.Lane{Name: fmt.Sprint("thread ", key.number), Process: key.process, Host: key.host}
		if !key.host {
			if lane.DeviceID = strconv.FormatInt(key.device, 10); !agree {
				lane.DeviceID = strconv.FormatInt(r.gpu(key), 10)
			}
			lane.Name, lane.Device = fmt.Sprintf("GPU %s stream %d", lane.DeviceID, key.number), r.gpuNames[r.gpu(key)]
		}
		if len(processes) > 1 {
			lane.Name = fmt.Sprintf("process %d %s", key.process&idMask, lane.Name)
		}
		r.Lanes.All[index] = lane
	}
}
