// Package chrometrace reads the Trace Event Format, as PyTorch, TensorFlow,
// rocprof and many small programs write it.
package chrometrace

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/parse/internal/commands"
	"github.com/pulsereport/pulsereport/parse/internal/jsonstream"
	"github.com/pulsereport/pulsereport/parse/internal/text"
)

const format = "Chrome trace"

var (
	ownKeys = regexp.MustCompile(`"(?:traceEvents|deviceProperties)"\s*:\s*\[|"(?:otherData|stackFrames|distributedInfo)"\s*:\s*\{|"ph"\s*:\s*"[A-Za-z]"`)
	shape   = jsonstream.Shape{Record: regexp.MustCompile(`\{\s*"(?:ph|name|cat|pid|tid|ts|dur|args)"\s*:`), Opening: `{"traceEvents":[`}
)

// Matches reports whether the source is such a trace.
func Matches(source *text.Source) bool {
	return jsonstream.Opens(source.Head()) && ownKeys.Match(source.Head())
}

// A role is what the category of an event says about it.
type role uint8

const (
	// unknown events are told apart by their threads, once the whole trace is read.
	unknown role = iota
	kernel
	transfer
	fill
	wait
	// deviceWork is a kernel or a copy, as its name tells.
	deviceWork
	// graphPass is one execution of a task graph, in the traces that `pulsereport run` writes.
	graphPass
	annotation
	deviceAnnotation
	// call is the host asking for a command.
	call
	operator
	function
	// overhead is time in which the profiler or the driver held up the program.
	overhead
	// bookkeeping is the profiler's own, and is not kept.
	bookkeeping
)

func (r role) isWork() bool { return kernel <= r && r <= deviceWork }

var categories = map[string]role{
	"kernel": kernel, "gpu_kernel": kernel, "cuda_kernel": kernel, "concurrent_kernel": kernel,
	"gpu_memcpy": transfer, "memcpy": transfer, "copy": transfer, "transfer": transfer,
	"copy_in": transfer, "copy_out": transfer, "copy-in": transfer, "copy-out": transfer,
	"gpu_memset": fill, "memset": fill, "cuda_sync": wait, "sync": wait, "gpu_op": deviceWork, "gpu": deviceWork,
	"user_annotation": annotation, "annotation": annotation, "nvtx": annotation, "step": annotation,
	"gpu_user_annotation": deviceAnnotation, "graph": graphPass, "compile": bookkeeping, "dispatch": bookkeeping,
	"cuda_runtime": call, "cuda_driver": call, "runtime": call, "xpu_runtime": call, "xpu_driver": call,
	"cpu_op": operator, "operator": operator, "python_function": function,
	"cpu_instant_event": bookkeeping, "overhead": overhead, "trace": bookkeeping,
}

// A slice is an event with a start and an end, whose place in the trace is not yet known.
type slice struct {
	commands.Event
	thread *track
	role   role
}

// A track is a thread of the trace, which for a device is a stream.
type track struct {
	process, thread, name string
	// device and stream are what its work says in its arguments.
	device, stream string
	// lanes are its places in the trace as a thread and as a stream, plus one.
	lanes [2]int32
}

type reader struct {
	json  *jsonstream.Reader
	trace *commands.Trace
	event event
	step  string

	roles     map[string]role
	threads   map[string]*track
	processes map[string]string
	devices   map[string]string
	// lastLists caches [reader.lastListOf].
	lastLists map[int32]int
	// latest is the track of the last event, which the next mostly shares.
	latest *track

	// work is what ran on a device by its category; unsorted has no category that tells.
	work, unsorted, passes []slice
	// halves are the events that only begin or end, by what pairs them.
	halves     map[string][]half
	halfCount  int
	flows      map[string]*flow
	allocators allocators
	// hosted counts the events whose category says that they are the host's.
	lists, hosted int
	// standIns is set if the kernels are only assumed to be such.
	standIns bool
	key      []byte
}

// Read gives a run with one execution for each step. Step is the user's choice of marker, if any.
func Read(source *text.Source, step string) (*model.Run, error) {
	r := &reader{
		json: jsonstream.New(source.Stream()), trace: commands.New(source.Name, format), step: step,
		roles: map[string]role{}, threads: map[string]*track{}, processes: map[string]string{}, devices: map[string]string{},
		halves: map[string][]half{}, flows: map[string]*flow{}, lastLists: map[int32]int{},
		allocators: allocators{logs: map[[2]string]*model.AllocatorLog{}, capacities: map[string]float64{}},
	}
	if err := r.json.Each(r.trace.Run, shape, r.readValue); err != nil {
		return nil, err
	}
	r.pairHalves()
	r.markPasses()
	uncategorised := r.addCommands()
	r.describeLanes()
	r.trace.Copies = r.trace.Work > 0 && !r.standIns
	trace := r.trace.Settle()
	r.linkBackward(trace)
	tellNamesakesOfJAX(trace)
	if uncategorised {
		hideRuntimes(trace)
	}
	run, err := r.trace.Derive(format, r.json.Line(), step)
	if err == nil {
		r.placeAllocations(run)
		run.Source.TorchProfiler = run.Source.Framework == model.PyTorch
		if r.json.Cut && r.trace.Work > 0 && run.Source.TorchProfiler {
			run.Warn(model.CutTrace, 0, "the file is cut short, and PyTorch does not write its events in the order of "+
				"time, so every step may lack kernels; export or copy the trace again")
		}
	}
	if err != nil || r.trace.Work > 0 {
		return run, err
	}
	const cause = "the trace holds no GPU kernels or copies"
	remedy := "record the GPU too, in PyTorch with ProfilerActivity.CUDA"
	if slices.ContainsFunc(trace.Events, func(e model.TraceEvent) bool { return e.Kind == model.CallEvent }) {
		remedy = "it has the calls of the GPU's runtime, so either no kernel ran while it recorded, or the profiler " +
			"could not trace the GPU, as when its CUPTI is older than the driver or another profiler is attached"
	}
	if len(run.Records) > 0 {
		run.Warn("no-device-work", 0, "%s, so only the step time is known; %s", cause, remedy)
	} else if !slices.ContainsFunc(run.Warnings, model.Warning.Damage) {
		return nil, fmt.Errorf("%s: %s and marks no steps; %s", source.Name, cause, remedy)
	}
	return run, nil
}

// noteList warns of a second trace in one file. A reader that resumed after damage sees the list open again.
func (r *reader) noteList() {
	if !r.json.Resumed() {
		r.lists++
		r.trace.NoteRestart(r.lists > 1, r.json.Line())
	}
}
