// Package opencl is a thin binding of OpenCL 1.2. The library is loaded at run
// time, so building needs neither cgo nor headers, and running needs no OpenCL
// until a device is asked for.
package opencl

import (
	"fmt"
	"strings"
	"unsafe"

	"github.com/ebitengine/purego"
)

// A function is an entry point, numbered by its place in the dispatch table that cl_khr_icd defines.
type function int

const (
	getPlatformIDs          function = 0
	getPlatformInfo         function = 1
	getDeviceIDs            function = 2
	getDeviceInfo           function = 3
	createContext           function = 4
	releaseContext          function = 7
	createCommandQueue      function = 9
	releaseCommandQueue     function = 11
	createBuffer            function = 14
	releaseMemObject        function = 18
	createProgramWithSource function = 26
	releaseProgram          function = 29
	buildProgram            function = 30
	getProgramInfo          function = 32
	getProgramBuildInfo     function = 33
	createKernel            function = 34
	releaseKernel           function = 37
	setKernelArg            function = 38
	getKernelInfo           function = 39
	getKernelWorkGroupInfo  function = 40
	releaseEvent            function = 44
	getEventProfilingInfo   function = 45
	flush                   function = 46
	finish                  function = 47
	enqueueReadBuffer       function = 48
	enqueueWriteBuffer      function = 49
	enqueueMapBuffer        function = 56
	enqueueUnmapMemObject   function = 58
	enqueueNDRangeKernel    function = 59
	getKernelArgInfo        function = 101
)

var functionNames = [...]string{
	getPlatformIDs: "clGetPlatformIDs", getPlatformInfo: "clGetPlatformInfo",
	getDeviceIDs: "clGetDeviceIDs", getDeviceInfo: "clGetDeviceInfo",
	createContext: "clCreateContext", releaseContext: "clReleaseContext",
	createCommandQueue: "clCreateCommandQueue", releaseCommandQueue: "clReleaseCommandQueue",
	createBuffer: "clCreateBuffer", releaseMemObject: "clReleaseMemObject",
	createProgramWithSource: "clCreateProgramWithSource", releaseProgram: "clReleaseProgram",
	buildProgram: "clBuildProgram", getProgramBuildInfo: "clGetProgramBuildInfo",
	createKernel: "clCreateKernel", releaseKernel: "clReleaseKernel", setKernelArg: "clSetKernelArg",
	releaseEvent: "clReleaseEvent", getEventProfilingInfo: "clGetEventProfilingInfo", finish: "clFinish",
	enqueueReadBuffer: "clEnqueueReadBuffer", enqueueWriteBuffer: "clEnqueueWriteBuffer",
	enqueueNDRangeKernel: "clEnqueueNDRangeKernel", flush: "clFlush",
	enqueueMapBuffer: "clEnqueueMapBuffer", enqueueUnmapMemObject: "clEnqueueUnmapMemObject",
	getProgramInfo: "clGetProgramInfo", getKernelInfo: "clGetKernelInfo",
	getKernelWorkGroupInfo: "clGetKernelWorkGroupInfo", getKernelArgInfo: "clGetKernelArgInfo",
}

// An api holds the address of each function.
type api [len(functionNames)]uintptr

// call calls a function that returns a status.
//
//go:uintptrescapes
func (a *api) call(f function, args ...uintptr) error {
	result, _, _ := purego.SyscallN(a[f], args...)
	return status(result).of(f)
}

// create calls a function that returns an object, and its status through a last argument.
//
//go:uintptrescapes
func (a *api) create(f function, args ...uintptr) (uintptr, error) {
	outcome := new(status)
	object := a.createInto(f, args, uintptr(unsafe.Pointer(outcome)))
	return object, outcome.of(f)
}

//go:uintptrescapes
func (a *api) createInto(f function, args []uintptr, outcome uintptr) uintptr {
	object, _, _ := purego.SyscallN(a[f], append(args, outcome)...)
	return object
}

// fill asks one of the clGet…Info functions for a value. Subject holds the arguments that say which.
//
//go:uintptrescapes
func (a *api) fill(f function, subject []uintptr, size, value, sizeOut uintptr) error {
	return a.call(f, append(subject, size, value, sizeOut)...)
}

// text is empty where the driver has no answer.
func (a *api) text(f function, subject ...uintptr) string {
	var size uintptr
	if a.fill(f, subject, 0, 0, uintptr(unsafe.Pointer(&size))) != nil || size == 0 {
		return ""
	}
	value := make([]byte, size)
	if a.fill(f, subject, size, uintptr(unsafe.Pointer(&value[0])), 0) != nil {
		return ""
	}
	return strings.TrimSpace(strings.TrimRight(string(value), "\x00"))
}

// deviceValue is zero where the driver has no answer.
func deviceValue[T any](a *api, device, key uintptr) T {
	return infoValue[T](a, getDeviceInfo, device, key)
}

func cString(text string) *byte { return &append([]byte(text), 0)[0] }

// A status is OpenCL's cl_int result.
type status int32

const (
	deviceNotFound    status = -1
	outOfResources    status = -5
	invalidKernelName status = -46
	invalidGroupSize  status = -54
	invalidItemSize   status = -55
	platformNotFound  status = -1001
)

var statusNames = map[status]string{
	deviceNotFound: "CL_DEVICE_NOT_FOUND", -2: "CL_DEVICE_NOT_AVAILABLE", -3: "CL_COMPILER_NOT_AVAILABLE",
	-4: "CL_MEM_OBJECT_ALLOCATION_FAILURE", outOfResources: "CL_OUT_OF_RESOURCES", -6: "CL_OUT_OF_HOST_MEMORY",
	-7: "CL_PROFILING_INFO_NOT_AVAILABLE", -11: "CL_BUILD_PROGRAM_FAILURE", -30: "CL_INVALID_VALUE",
	-33: "CL_INVALID_DEVICE", -34: "CL_INVALID_CONTEXT", -36: "CL_INVALID_COMMAND_QUEUE",
	-38: "CL_INVALID_MEM_OBJECT", -43: "CL_INVALID_BUILD_OPTIONS", invalidKernelName: "CL_INVALID_KERNEL_NAME",
	-49: "CL_INVALID_ARG_INDEX", -50: "CL_INVALID_ARG_VALUE", -51: "CL_INVALID_ARG_SIZE",
	-52: "CL_INVALID_KERNEL_ARGS", -53: "CL_INVALID_WORK_DIMENSION", invalidGroupSize: "CL_INVALID_WORK_GROUP_SIZE",
	invalidItemSize: "CL_INVALID_WORK_ITEM_SIZE", -58: "CL_INVALID_EVENT", -59: "CL_INVALID_OPERATION",
	-61: "CL_INVALID_BUFFER_SIZE", -63: "CL_INVALID_GLOBAL_WORK_SIZE", platformNotFound: "CL_PLATFORM_NOT_FOUND_KHR",
}

func (s status) Error() string {
	if name, known := statusNames[s]; known {
		return name
	}
	return fmt.Sprintf("OpenCL error %d", int32(s))
}

func (s status) of(f function) error {
	if s == 0 {
		return nil
	}
	return fmt.Errorf("%s: %w", functionNames[f], s)
}
