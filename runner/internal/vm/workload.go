// Package vm is the workload that runs a program of the stack machine on a device, interpreted or compiled.
package vm

import (
	"bufio"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/pulsereport/pulsereport/runner/internal/vm/compiler"
	"github.com/pulsereport/pulsereport/runner/internal/vm/machine"

	isa "github.com/pulsereport/pulsereport/kernels/vm"
	"github.com/pulsereport/pulsereport/runner/internal/taskgraph"
	"github.com/pulsereport/pulsereport/runner/internal/workload"
)

// maxTextBytes is far more than the longest program needs, comments included.
const maxTextBytes = 4 << 20

// Workload describes the workload vm.
func Workload() workload.Workload {
	return workload.Workload{
		Name:     "vm",
		About:    "interprets or compiles bytecode",
		Variants: []string{"host", "global", "private", "parallel", "local", "tuned", "compiled", "native"},
		OnHost:   []string{"host"},
		Defaults: workload.Settings{Variant: "tuned", Program: "vecmul", Size: 1 << 20, Steps: 10},
		Check: func(s workload.Settings) error {
			_, err := load(s)
			return err
		},
		Run: run,
	}
}

// load assembles and verifies a built-in program or a file.
func load(s workload.Settings) (*isa.Program, error) {
	builtins := isa.Builtins()
	if text, ok := builtins[s.Program]; ok {
		return isa.Assemble(s.Program, text, s.Size)
	}
	names := strings.Join(slices.Sorted(maps.Keys(builtins)), ", ")
	text, err := workload.ReadText(s.Program, maxTextBytes)
	switch {
	case len(text) > maxTextBytes:
		return nil, fmt.Errorf("%s: a program's text is at most %d MiB", s.Program, maxTextBytes>>20)
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("-program %q is neither a file nor one of %s", s.Program, names)
	case err != nil:
		return nil, err
	case s.Variant == "native":
		return nil, fmt.Errorf("the variant native has no kernel for %s, only for %s", s.Program, names)
	}
	return isa.Assemble(s.Program, text, s.Size)
}

func run(e *taskgraph.Executor, s workload.Settings) error {
	p, err := load(s)
	if err != nil {
		return err
	}
	var printed []int32
	if s.Variant == "host" {
		printed, err = stepOnHost(e, p, s.Steps)
	} else {
		printed, err = stepOnDevice(e, p, kernelFor(s.Variant, p, e.Device()), s.Steps)
	}
	if err != nil {
		return err
	}
	out := bufio.NewWriter(s.Output)
	for _, value := range printed {
		_, _ = fmt.Fprintln(out, value) // Flush returns the first error
	}
	if s.Variant == "compiled" {
		payback, err := paybackOf(e, p)
		if err != nil {
			return err
		}
		_, _ = out.WriteString(payback)
	}
	return out.Flush()
}

// stepOnHost returns what the last step printed.
func stepOnHost(e *taskgraph.Executor, p *isa.Program, steps int) (printed []int32, err error) {
	start, h := machine.Inputs(p), machine.Inputs(p)
	task := taskgraph.Task{Name: taskName, Source: taskgraph.Source{Name: "host"}, Kernel: "interpret"}
	for step := 0; step < steps && err == nil; step++ {
		h.Restore(p, start)
		err = e.ExecuteOnHost(graphName, task, func() error {
			printed, err = machine.RunOnHost(p, h)
			return err
		})
	}
	return printed, err
}

// stepOnDevice returns what the last step printed, if that step agrees with the host.
func stepOnDevice(e *taskgraph.Executor, p *isa.Program, k compiler.Kernel, steps int) ([]int32, error) {
	h := machine.Inputs(p)
	r := newDeviceRun(p, h, k)
	for range steps {
		if err := r.execute(e); err != nil {
			return nil, err
		}
	}
	printed, err := machine.RunOnHost(p, h)
	if err != nil {
		return nil, fmt.Errorf("wrong result: the device finished, but the Go reference stops at %w", err)
	}
	if err := r.compare(h, printed); err != nil {
		return nil, fmt.Errorf("wrong result: %w; does one work item use an element that another writes?", err)
	}
	return printed, nil
}

// compare says where the last execution first differs from the reference.
func (r *deviceRun) compare(want machine.Heaps, printed []int32) error {
	for number, heap := range r.heaps {
		if err := compareValues(fmt.Sprint("heap ", number), heap, want[number]); err != nil {
			return err
		}
	}
	return compareValues("the output", r.output(), printed)
}

func compareValues(what string, got, want []int32) error {
	if len(got) != len(want) {
		return fmt.Errorf("%s has %d values, but %d in the Go reference", what, len(got), len(want))
	}
	for i := range got {
		if got[i] != want[i] {
			return fmt.Errorf("%s has %d at index %d, but the Go reference gives %d", what, got[i], i, want[i])
		}
	}
	return nil
}
