// Package taskgraph runs graphs of OpenCL kernels in the manner of TornadoVM, and times every command.
package taskgraph

import (
	"unsafe"

	"github.com/pulsereport/pulsereport/runner/internal/logs"
	"github.com/pulsereport/pulsereport/runner/internal/opencl"
)

// A Buffer is an array on the device, with or without a copy on the host.
type Buffer struct {
	name  string
	bytes int
	host  []byte
	// landing, if not nil, gets the downloads in the place of host.
	landing []byte
}

// DownloadInto keeps downloads from overwriting what is uploaded. The array must be as long as the buffer.
func (b *Buffer) DownloadInto(landing []byte) { b.landing = landing }

func (b *Buffer) destination() []byte {
	if b.landing != nil {
		return b.landing
	}
	return b.host
}

// An Element is a type that has the same layout in Go and OpenCL C.
type Element interface {
	~int32 | ~uint32 | ~int64 | ~uint64 | ~float32 | ~uint8
}

// NewBuffer shares data, which must not be empty: uploads read it and downloads overwrite it.
func NewBuffer[T Element](name string, data []T) *Buffer {
	bytes := len(data) * int(unsafe.Sizeof(*new(T)))
	return &Buffer{name: name, bytes: bytes, host: unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(data))), bytes)}
}

// Pinned gives a zeroed array that a GPU copies several times faster than Go's memory. Pinning
// is slow, so it pays for data that is copied in every step. The array lasts until the executor closes.
func Pinned[T Element](e *Executor, length int) []T {
	memory, err := e.queue.Pin(length * int(unsafe.Sizeof(*new(T))))
	if err != nil {
		// Systems limit pinned memory, and any other works as well, only slower.
		return make([]T, length)
	}
	data := unsafe.Slice((*T)(memory), length)
	clear(data)
	return data
}

// NewScratch makes a buffer that exists only on the device. Its content starts undefined.
func NewScratch[T Element](name string, length int) *Buffer {
	return &Buffer{name: name, bytes: length * int(unsafe.Sizeof(*new(T)))}
}

// A Source is OpenCL C. Equal sources are compiled once, at the cost of the first task that needs them.
type Source struct {
	// Name stands before the kernel's name in the profile, where TornadoVM has a class.
	Name string
	Text string
	// Options go to the compiler, such as "-DTILE=16".
	Options string
}

// Local is a kernel argument that reserves this many bytes of local memory.
type Local = opencl.Local

// A Task is one launch of a kernel.
type Task struct {
	// Name is unique in its graph.
	Name   string
	Source Source
	Kernel string
	// Each argument is a [*Buffer], [Local], int32, uint32, int64, uint64 or float32.
	Args []any
	// Global is a multiple of Local in each dimension. With no Local the driver chooses.
	Global, Local []int
	// Fit, if not nil, sees the kernel's parameters once it is built, and gives the arguments to use in place of Args.
	Fit func([]opencl.Parameter) ([]any, error)
	// Work is what one launch does, as far as that is known.
	Work logs.Work
}

// A Graph uploads, launches its tasks in order, and downloads. It must not change after its first execution.
// Its buffers stay on the device, with their content, until the executor closes.
type Graph struct {
	Name string
	// Once are uploaded the first time that any graph asks; Always in every execution.
	Once, Always []*Buffer
	Tasks        []Task
	Download     []*Buffer
	// Persist are left for other graphs, which may then use them without an upload.
	Persist []*Buffer
	// Work is what an execution does, where that is not the sum of its tasks'.
	Work logs.Work
}

// Cover is the smallest global size that has n work items and is a multiple of the group.
func Cover(n, group int) int { return (n + group - 1) / group * group }
