package opencl

import (
	"fmt"
	"strings"
	"unsafe"
)

// A Program is compiled OpenCL C.
type Program uintptr

// A Kernel is a function of a program, with its arguments.
type Kernel uintptr

// Local is a kernel argument that reserves this many bytes of local memory.
type Local int

// Raw is a kernel argument of any type, in the device's layout.
type Raw []byte

// A BuildError is a source that does not compile.
type BuildError struct {
	Status error
	// Log holds the compiler's messages.
	Log string
}

func (e BuildError) Error() string { return e.Status.Error() + "\n" + e.Log }

// Unwrap gives the status.
func (e BuildError) Unwrap() error { return e.Status }

// Build compiles a source. Its error holds the compiler's messages.
func (q *Queue) Build(source, options string) (Program, error) {
	text := cString(source)
	handle, err := q.api.create(createProgramWithSource, q.context, 1, uintptr(unsafe.Pointer(&text)), 0)
	if err != nil {
		return 0, err
	}
	q.own(releaseProgram, handle)
	err = q.api.call(buildProgram, handle, 1, uintptr(unsafe.Pointer(&q.device)), uintptr(unsafe.Pointer(cString(options))), 0, 0)
	if err != nil {
		const buildLog = 0x1183
		log := q.api.text(getProgramBuildInfo, handle, q.device, buildLog)
		// NVIDIA's driver finds this while it builds, and others at the launch.
		if strings.Contains(log, "uses too much shared data") {
			return 0, fmt.Errorf("%w: it needs more local memory than there is", ErrRefused)
		}
		return 0, BuildError{err, log}
	}
	return Program(handle), nil
}

// Kernel binds a function to arguments, each a [Memory], [Local], [Raw], int32, uint32, int64, uint64 or float32.
func (q *Queue) Kernel(program Program, name string, args ...any) (Kernel, error) {
	handle, err := q.api.create(createKernel, uintptr(program), uintptr(unsafe.Pointer(cString(name))))
	if err != nil {
		return 0, err
	}
	q.own(releaseKernel, handle)
	var localBytes Local
	for i, arg := range args {
		if bytes, isLocal := arg.(Local); isLocal {
			localBytes += bytes
		}
		size, value := argument(arg)
		if size == 0 {
			return 0, fmt.Errorf("argument %d: %T(%[2]v) cannot be passed to a kernel", i, arg)
		}
		if err := q.api.call(setKernelArg, handle, uintptr(i), size, uintptr(value)); err != nil {
			return 0, fmt.Errorf("argument %d: %w", i, err)
		}
	}
	return Kernel(handle), q.checkLocalMemory(Kernel(handle), int64(localBytes))
}

func argument(arg any) (size uintptr, value unsafe.Pointer) {
	switch arg := arg.(type) {
	case Local:
		return uintptr(arg), nil
	case Raw:
		return uintptr(len(arg)), unsafe.Pointer(unsafe.SliceData(arg))
	case Memory:
		return byValue(arg)
	case int32:
		return byValue(arg)
	case uint32:
		return byValue(arg)
	case int64:
		return byValue(arg)
	case uint64:
		return byValue(arg)
	case float32:
		return byValue(arg)
	}
	return 0, nil
}

func byValue[T any](value T) (uintptr, unsafe.Pointer) {
	return unsafe.Sizeof(value), unsafe.Pointer(&value)
}
