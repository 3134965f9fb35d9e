package opencl

import (
	"errors"
	"fmt"
	"slices"
	"unsafe"
)

// A Queue runs commands on one device, in order, and owns every object made through it.
// One goroutine may use it, but any may call [Queue.Collect].
type Queue struct {
	api             *api
	device, context uintptr
	// handle is the driver's queue that is in use: plain, or the one that gives events.
	handle, plain, profiling uintptr
	// tick and origin convert event times. See [Queue.Tick].
	tick   float64
	origin int64
	owned  []object
	pinned []mapping
	// event receives each command's event, so that a launch allocates nothing for it.
	event Event
}

type object struct {
	release function
	handle  uintptr
}

type mapping struct {
	memory  Memory
	address uintptr
}

// A Memory is a buffer on the device.
type Memory uintptr

// An Event stands for a command of a timed queue.
type Event uintptr

// Open makes a queue. Only a timed one gives events; the other costs what a program without a profiler pays.
func Open(device Device, timed bool) (*Queue, error) {
	q := &Queue{api: device.api, device: device.handle}
	var err error
	if q.context, err = q.api.create(createContext, 0, 1, uintptr(unsafe.Pointer(&q.device)), 0, 0); err != nil {
		return nil, err
	}
	q.own(releaseContext, q.context)
	if err = q.SetTimed(timed); err == nil && timed {
		err = q.calibrate()
	}
	if err != nil {
		return nil, errors.Join(err, q.Close())
	}
	return q, nil
}

// SetTimed switches the events of a timed queue off, and on again. Every command so far must have finished.
// Some drivers charge for a profiling queue even where nobody asks for events, so there is a second one.
func (q *Queue) SetTimed(timed bool) (err error) {
	const profilingEnable = 1 << 1
	handle, properties := &q.plain, uintptr(0)
	if timed {
		handle, properties = &q.profiling, profilingEnable
	}
	if *handle == 0 {
		if *handle, err = q.api.create(createCommandQueue, q.context, q.device, properties); err != nil {
			return err
		}
		q.own(releaseCommandQueue, *handle)
	}
	q.handle = *handle
	return nil
}

func (q *Queue) own(release function, handle uintptr) {
	q.owned = append(q.owned, object{release, handle})
}

// Close releases the queue and its objects.
func (q *Queue) Close() (err error) {
	for _, m := range q.pinned {
		err = errors.Join(err, q.api.call(enqueueUnmapMemObject, q.handle, uintptr(m.memory), m.address, 0, 0, 0), q.Finish())
	}
	for _, o := range slices.Backward(q.owned) {
		err = errors.Join(err, q.api.call(o.release, o.handle))
	}
	q.owned, q.pinned = nil, nil
	return err
}

// Allocate reserves device memory, whose content is undefined.
func (q *Queue) Allocate(bytes int) (Memory, error) { return q.allocate(bytes, 0) }

func (q *Queue) allocate(bytes int, flags uintptr) (Memory, error) {
	const readWrite = 1
	handle, err := q.api.create(createBuffer, q.context, readWrite|flags, uintptr(bytes), 0)
	if err != nil {
		return 0, err
	}
	q.own(releaseMemObject, handle)
	return Memory(handle), nil
}

// Pin gives host memory that a GPU copies directly, without staging. It lasts until [Queue.Close].
func (q *Queue) Pin(bytes int) (unsafe.Pointer, error) {
	const onHost, blocking, readAndWrite = 1 << 4, 1, 3
	memory, err := q.allocate(bytes, onHost)
	if err != nil {
		return nil, err
	}
	address, err := q.api.create(enqueueMapBuffer, q.handle, uintptr(memory), blocking, readAndWrite, 0, uintptr(bytes), 0, 0, 0)
	if err != nil {
		return nil, err
	}
	q.pinned = append(q.pinned, mapping{memory, address})
	return *(*unsafe.Pointer)(unsafe.Pointer(&address)), nil
}

// Write queues an upload. The caller keeps host alive and unchanged until [Queue.Finish].
func (q *Queue) Write(to Memory, host []byte) (Event, error) {
	return q.copy(enqueueWriteBuffer, to, host)
}

// Read queues a download. The caller keeps host alive, and may read it after [Queue.Finish].
func (q *Queue) Read(from Memory, host []byte) (Event, error) {
	return q.copy(enqueueReadBuffer, from, host)
}

func (q *Queue) copy(f function, memory Memory, host []byte) (Event, error) {
	err := q.api.call(f, q.handle, uintptr(memory), 0, 0, uintptr(len(host)), uintptr(unsafe.Pointer(unsafe.SliceData(host))),
		0, 0, uintptr(unsafe.Pointer(q.nextEvent())))
	return q.event, err
}

// Launch queues a kernel. With no local size the driver chooses one.
func (q *Queue) Launch(kernel Kernel, global, local []int) (Event, error) {
	if len(local) > 0 && len(local) != len(global) {
		return 0, fmt.Errorf("the local size %v does not have the dimensions of the global size %v", local, global)
	}
	if len(local) == 0 {
		local = nil
	}
	err := q.api.call(enqueueNDRangeKernel, q.handle, uintptr(kernel), uintptr(len(global)), 0,
		uintptr(unsafe.Pointer(unsafe.SliceData(global))), uintptr(unsafe.Pointer(unsafe.SliceData(local))),
		0, 0, uintptr(unsafe.Pointer(q.nextEvent())))
	if err != nil {
		return q.event, q.explainLaunch(err, kernel, local)
	}
	return q.event, nil
}

func (q *Queue) nextEvent() *Event {
	q.event = 0
	if q.handle != q.profiling {
		return nil
	}
	return &q.event
}

// Flush makes the device start on the commands queued so far.
func (q *Queue) Flush() error { return q.api.call(flush, q.handle) }

// Finish waits for every command queued so far.
func (q *Queue) Finish() error { return q.api.call(finish, q.handle) }

// A Timing holds the moments of a command, in nanoseconds of the device's clock.
type Timing struct{ Queued, Start, End int64 }

// Collect releases the events of finished commands, and appends a timing for each.
func (q *Queue) Collect(timings []Timing, events []Event) (_ []Timing, err error) {
	const queuedKey, startKey, endKey = 0x1280, 0x1282, 0x1283
	read := func(event Event, key uintptr, moment *int64) {
		if err == nil {
			err = q.api.call(getEventProfilingInfo, uintptr(event), key, unsafe.Sizeof(*moment), uintptr(unsafe.Pointer(moment)), 0)
			*moment = q.nanoseconds(*moment)
		}
	}
	for _, event := range events {
		timings = append(timings, Timing{})
		timing := &timings[len(timings)-1]
		read(event, queuedKey, &timing.Queued)
		read(event, startKey, &timing.Start)
		read(event, endKey, &timing.End)
		err = errors.Join(err, q.api.call(releaseEvent, uintptr(event)))
	}
	return timings, err
}
