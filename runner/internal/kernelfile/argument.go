package kernelfile

import (
	"cmp"
	"errors"
	"fmt"
	"go/constant"
	"slices"
	"strings"

	"github.com/pulsereport/pulsereport/runner/internal/opencl"
	"github.com/pulsereport/pulsereport/runner/internal/taskgraph"
)

// An argument is a buffer, local memory, or a number.
type argument struct {
	buffer     *buffer
	localBytes int
	number     constant.Value
	// as is the number's type, if the file names one.
	as string
}

func newArgument(value any, buffers []*buffer, names defines) (arg argument, err error) {
	switch value := value.(type) {
	case map[string]any:
		return newTypedArgument(value, names)
	case string:
		var known []string
		for _, b := range buffers {
			if known = append(known, b.name); b.name == value {
				return argument{buffer: b}, nil
			}
		}
		if _, defined := names[value]; !defined && identifier.MatchString(value) {
			return arg, fmt.Errorf("%q is neither a define nor a buffer; the buffers are: %s", value,
				strings.Join(known, ", "))
		}
	}
	arg.number, err = names.evaluate(value)
	return arg, err
}

func newTypedArgument(values map[string]any, names defines) (arg argument, err error) {
	for key, value := range values {
		if len(values) > 1 || key != "local" && !slices.Contains(elementNames(), key) {
			break
		}
		if arg.number, err = names.evaluate(value); err != nil || key != "local" {
			return argument{number: arg.number, as: key}, err
		}
		const mostBytes = 1 << 40
		bytes, exact := constant.Int64Val(constant.ToInt(arg.number))
		if !exact || bytes < 1 || bytes > mostBytes {
			return arg, fmt.Errorf("local must be a whole number of bytes from 1 up, not %s", arg.number)
		}
		return argument{localBytes: int(bytes)}, nil
	}
	return arg, errors.New("a table must be { local = BYTES }, or a number with its type, such as { uint = 3 }")
}

// fit checks the arguments against the kernel's parameters, and gives each number its parameter's type.
// A driver would take a number for a pointer, or the bits of an integer for a float.
func (l launch) fit(parameters []opencl.Parameter, onDevice map[*buffer]*taskgraph.Buffer) (args []any, err error) {
	var declared []string
	for _, p := range parameters {
		declared = append(declared, strings.TrimSpace(p.Type+" "+p.Name))
	}
	if len(parameters) != len(l.args) {
		return nil, fmt.Errorf("%s(%s) takes %d arguments, but args has %d", l.kernel, strings.Join(declared, ", "),
			len(parameters), len(l.args))
	}
	for i, arg := range l.args {
		value, err := arg.fit(parameters[i], onDevice)
		if err != nil {
			return nil, fmt.Errorf("argument %d of %s (%s): %w", i+1, l.kernel, cmp.Or(declared[i], "of unknown type"), err)
		}
		args = append(args, value)
	}
	return args, nil
}

var wantedIn = map[opencl.Space]string{
	opencl.GlobalSpace: "a buffer", opencl.LocalSpace: "local memory, as { local = BYTES }", opencl.PrivateSpace: "a number",
}

func (a argument) fit(p opencl.Parameter, onDevice map[*buffer]*taskgraph.Buffer) (any, error) {
	space, given := opencl.LocalSpace, "local memory"
	if a.buffer != nil {
		space, given = opencl.GlobalSpace, "the buffer "+a.buffer.name
	} else if a.number != nil {
		space, given = opencl.PrivateSpace, "the number "+a.number.String()
	}
	switch {
	case strings.HasPrefix(p.Type, "image") && strings.HasSuffix(p.Type, "_t") || p.Type == "sampler_t":
		return nil, errors.New("kernel files have no images or samplers")
	case p.Space != opencl.UnknownSpace && p.Space != space:
		return nil, fmt.Errorf("it takes %s, but args gives %s", wantedIn[p.Space], given)
	case space == opencl.LocalSpace:
		return taskgraph.Local(a.localBytes), nil
	case space == opencl.PrivateSpace:
		return a.bytesFor(p)
	}
	// Vectors are made of the buffer's elements, and bytes may stand for anything.
	b := a.buffer
	wanted, known := elementNamed(strings.TrimRight(p.Type, "* 0123456789"))
	if known && min(wanted.bytes, b.bytes) > 1 && (wanted.float != b.float || wanted.bytes != b.bytes) {
		return nil, fmt.Errorf("the buffer %s has the type %s", b.name, b.element.name)
	}
	return onDevice[b], nil
}

func (a argument) bytesFor(p opencl.Parameter) (opencl.Raw, error) {
	e, known := elementNamed(p.Type)
	switch {
	case known && a.as != "" && a.as != e.name:
		return nil, fmt.Errorf("args gives a number of type %s", a.as)
	case a.as != "":
		e, _ = elementNamed(a.as)
	case !known:
		return nil, fmt.Errorf("its type is none of OpenCL's scalar ones; if it stands for one, name that, as in { float = %s }", a.number)
	}
	bits, err := e.fromNumber(a.number)
	raw := make(opencl.Raw, e.bytes)
	e.put(raw, 0, bits)
	return raw, err
}
