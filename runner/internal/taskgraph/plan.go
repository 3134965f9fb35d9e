package taskgraph

import (
	"fmt"
	"slices"
	"time"

	"github.com/pulsereport/pulsereport/runner/internal/logs"
	"github.com/pulsereport/pulsereport/runner/internal/opencl"
)

// A resident is a buffer's state on the device.
type resident struct {
	*Buffer
	memory opencl.Memory
	id     uint32
	// owner is the graph that allocated it.
	owner               *Graph
	uploaded, persisted bool
}

// A command is one entry of a graph's plan. Plans never change, so the recorder can share them.
type command struct {
	op      logs.Op
	buffer  *resident
	task    *Task
	kernel  opencl.Kernel
	compile logs.Interval
}

// Unprepared is the error for a graph of which nothing has run, since it could not be allocated or compiled.
type Unprepared struct {
	// Task is empty unless the fault is one task's.
	Task  string
	Cause error
}

func (u Unprepared) Error() string {
	if u.Task == "" {
		return u.Cause.Error()
	}
	return "task " + u.Task + ": " + u.Cause.Error()
}

// Unwrap gives the cause.
func (u Unprepared) Unwrap() error { return u.Cause }

// prepare allocates and compiles for a graph, and lists the commands of its first execution.
func (e *Executor) prepare(g *Graph) ([]command, error) {
	var opening, closing []command
	for _, buffer := range buffersOf(g) {
		r, op, err := e.place(g, buffer)
		if err != nil {
			return nil, Unprepared{Cause: fmt.Errorf("buffer %s: %w", buffer.name, err)}
		}
		opening = append(opening, command{op: op, buffer: r})
		if op == logs.OnDevice || slices.Contains(g.Persist, buffer) {
			r.persisted = true
			closing = append(closing, command{op: logs.Persist, buffer: r})
		} else {
			closing = append(closing, command{op: logs.Retain, buffer: r})
		}
	}
	launches, err := e.compile(g)
	if err != nil {
		return nil, err
	}
	return slices.Concat(opening, e.copies(logs.UploadOnce, g.Once), e.copies(logs.UploadAlways, g.Always),
		launches, e.copies(logs.Download, g.Download), closing), nil
}

// buffersOf lists each buffer of a graph once, in the order of first mention.
func buffersOf(g *Graph) []*Buffer {
	mentions := slices.Concat(g.Once, g.Always)
	for _, task := range g.Tasks {
		for _, arg := range task.Args {
			if buffer, isBuffer := arg.(*Buffer); isBuffer {
				mentions = append(mentions, buffer)
			}
		}
	}
	seen := map[*Buffer]bool{}
	return slices.DeleteFunc(slices.Concat(mentions, g.Download, g.Persist), func(buffer *Buffer) bool {
		repeated := seen[buffer]
		seen[buffer] = true
		return repeated
	})
}

// place finds or allocates a buffer's memory, and says how the graph comes by it.
func (e *Executor) place(g *Graph, buffer *Buffer) (*resident, logs.Op, error) {
	uploads := slices.Contains(g.Once, buffer) || slices.Contains(g.Always, buffer)
	r := e.residents[buffer]
	switch {
	case buffer.host == nil && (uploads || slices.Contains(g.Download, buffer)):
		return nil, 0, fmt.Errorf("it has no data on the host to copy")
	case r == nil:
		r, err := e.allocate(g, buffer)
		return r, logs.Allocate, err
	case uploads:
		return r, logs.Allocate, nil
	case r.persisted:
		return r, logs.OnDevice, nil
	}
	return nil, 0, fmt.Errorf("it is not uploaded, and graph %s did not persist it", r.owner.Name)
}

func (e *Executor) allocate(g *Graph, buffer *Buffer) (*resident, error) {
	if int64(buffer.bytes) > e.device.MaxBufferBytes {
		return nil, fmt.Errorf("%d bytes exceed the largest buffer of %s, %d bytes", buffer.bytes, e.device.Name, e.device.MaxBufferBytes)
	}
	memory, err := e.queue.Allocate(buffer.bytes)
	if err != nil {
		return nil, err
	}
	const firstID = 0x100000
	r := &resident{Buffer: buffer, memory: memory, id: uint32(firstID + len(e.residents)), owner: g}
	e.residents[buffer] = r
	return r, nil
}

func (e *Executor) copies(op logs.Op, buffers []*Buffer) []command {
	var commands []command
	for _, buffer := range buffers {
		c := command{op: op, buffer: e.residents[buffer]}
		if op == logs.UploadOnce && c.buffer.uploaded {
			c.op = logs.Present
		}
		c.buffer.uploaded = c.buffer.uploaded || op != logs.Download
		commands = append(commands, c)
	}
	return commands
}

// compile gives each task a kernel of its own, so that arguments are set once and not at every launch.
func (e *Executor) compile(g *Graph) ([]command, error) {
	var launches []command
	named := map[string]bool{}
	for i := range g.Tasks {
		task := &g.Tasks[i]
		if named[task.Name] {
			return nil, fmt.Errorf("two tasks are named %s", task.Name)
		}
		named[task.Name] = true
		start := time.Now()
		kernel, err := e.kernel(task)
		if err != nil {
			return nil, Unprepared{task.Name, err}
		}
		launches = append(launches, command{op: logs.Launch, task: task, kernel: kernel, compile: logs.Interval{Start: start, End: time.Now()}})
	}
	return launches, nil
}

func (e *Executor) kernel(task *Task) (kernel opencl.Kernel, err error) {
	program, built := e.programs[task.Source]
	if !built {
		if program, err = e.queue.Build(task.Source.Text, task.Source.Options); err != nil {
			return 0, err
		}
		e.programs[task.Source] = program
	}
	args := slices.Clone(task.Args)
	if task.Fit != nil {
		parameters, err := e.queue.Parameters(program, task.Kernel)
		if err != nil {
			return 0, err
		}
		if args, err = task.Fit(parameters); err != nil {
			return 0, err
		}
	}
	for i, arg := range args {
		if buffer, isBuffer := arg.(*Buffer); isBuffer {
			args[i] = e.residents[buffer].memory
		}
	}
	return e.queue.Kernel(program, task.Kernel, args...)
}

// again turns the commands of a first execution into those of every later one.
func again(first []command) []command {
	later := slices.Clone(first)
	for i := range later {
		later[i].compile = logs.Interval{}
		if later[i].op == logs.UploadOnce {
			later[i].op = logs.Present
		}
	}
	return later
}
