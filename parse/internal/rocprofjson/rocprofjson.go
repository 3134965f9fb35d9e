// Package rocprofjson reads the JSON of rocprofv3: kernels, copies, HIP calls and ROCTx ranges.
//
// The file's metadata holds the command line and the environment, and is never read.
package rocprofjson

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/parse/internal/commands"
	"github.com/pulsereport/pulsereport/parse/internal/jsonstream"
	"github.com/pulsereport/pulsereport/parse/internal/text"
)

const rootKey = "rocprofiler-sdk-tool"

var (
	opening = regexp.MustCompile(`\{\s*"` + rootKey + `"\s*:`)
	shape   = jsonstream.Shape{
		Record:  regexp.MustCompile(`\{\s*"size"\s*:\s*\d+\s*,\s*"kind"\s*:`),
		Opening: `{"` + rootKey + `":[{"buffer_records":{"` + resumed + `":[`,
	}
)

// resumed stands for the list in which reading goes on after damage.
const resumed = "resumed"

// Matches reports whether the source is such a file.
func Matches(source *text.Source) bool {
	head := source.Head()
	return jsonstream.Opens(head) && opening.Match(head[:min(len(head), 2048)])
}

type reader struct {
	*commands.Trace
	json      *jsonstream.Reader
	processes []*process
	held      int
	scalar    []byte
}

// A process keeps its records until the end, since the tables that name them may stand anywhere.
type process struct {
	records []record
	// dispatched is set once a plain dispatch is among them.
	dispatched bool
	agents     map[int64]agent
	kernels    map[int64]string
	// operations has the names by kind of record, and messages the ranges' texts by correlation.
	operations [][]string
	messages   map[int64]string
}

type agent struct {
	// node is the number that rocprofv3's CSV gives the agent too.
	node, name string
}

// Read gives the run of a file. Step is the user's choice of marker, if any.
func Read(source *text.Source, step string) (*model.Run, error) {
	r := &reader{Trace: commands.NewOfRocprof(source.Name), json: jsonstream.New(source.Stream())}
	if err := r.json.Each(r.Run, shape, r.readRoot); err != nil {
		return nil, err
	}
	for i, p := range r.processes {
		for _, record := range p.records {
			r.add(int64(i), p, &record)
			if r.TooManyNames() {
				return nil, fmt.Errorf("%s: more distinct names of kernels, threads and ranges than the limit", source.Name)
			}
		}
		p.records = nil
	}
	if r.Work == 0 && !slices.ContainsFunc(r.Run.Warnings, model.Warning.Damage) {
		return nil, errors.New(source.Name +
			": this JSON of rocprofv3 holds no kernels or copies; record with --kernel-trace")
	}
	return r.Finish("rocprofv3 JSON", r.json.Line(), step)
}

func (r *reader) readRoot() error {
	if r.json.IsArray() {
		return r.json.Array(r.readRoot)
	}
	return r.json.Object(func(key []byte) error {
		switch {
		case string(key) != rootKey:
			return r.json.Skip()
		case r.json.IsArray():
			return r.json.Array(r.readProcess)
		}
		return r.readProcess()
	})
}

func (r *reader) readProcess() error {
	if !r.json.Resumed() || len(r.processes) == 0 {
		r.processes = append(r.processes, &process{
			agents: map[int64]agent{}, kernels: map[int64]string{}, messages: map[int64]string{},
		})
	}
	p := r.processes[len(r.processes)-1]
	const mostProcesses = 10_000
	if len(r.processes) > mostProcesses {
		return fmt.Errorf("more than the limit of %d processes", mostProcesses)
	}
	return r.json.Object(func(key []byte) error {
		switch string(key) {
		case "agents":
			return r.json.Array(func() error { return r.readAgent(p) })
		case "kernel_symbols":
			return r.json.Array(func() error { return r.readSymbol(p) })
		case "strings":
			return r.json.Object(func(key []byte) error { return r.readStrings(p, string(key)) })
		case "buffer_records", "callback_records":
			return r.json.Object(func(key []byte) error { return r.readList(p, string(key)) })
		}
		return r.json.Skip()
	})
}

// texts reads the members of an object that have a place. Of a member that is an object, it takes the handle.
func (r *reader) texts(places map[string]*string) error {
	return r.json.Object(func(key []byte) error {
		switch place := places[string(key)]; {
		case place == nil:
			return r.json.Skip()
		case r.json.IsObject():
			return r.texts(map[string]*string{"handle": place})
		default:
			return r.json.Text(place)
		}
	})
}

func numberIn(written string) int64 {
	number, _ := strconv.ParseUint(written, 10, 64) // what has no number is referred to by none
	return int64(number)
}

func (r *reader) readAgent(p *process) error {
	var id, node, logicalNode, product, name string
	err := r.texts(map[string]*string{
		"id": &id, "node_id": &node, "logical_node_id": &logicalNode, "product_name": &product, "name": &name,
	})
	p.agents[numberIn(id)] = agent{cmp.Or(logicalNode, node), cmp.Or(product, name)}
	return err
}

func (r *reader) readSymbol(p *process) error {
	var id, formatted, demangled, mangled string
	err := r.texts(map[string]*string{
		"kernel_id": &id, "formatted_kernel_name": &formatted, "demangled_kernel_name": &demangled, "kernel_name": &mangled,
	})
	p.kernels[numberIn(id)] = cmp.Or(formatted, demangled, mangled)
	return err
}

func (r *reader) readStrings(p *process, table string) error {
	switch table {
	case "marker_api":
		return r.json.Array(func() error {
			var key, value string
			err := r.texts(map[string]*string{"key": &key, "value": &value})
			p.messages[numberIn(key)] = value
			return err
		})
	case "buffer_records":
		return r.json.Array(func() error {
			var names []string
			err := r.json.Object(func(key []byte) error {
				if string(key) != "operations" {
					return r.json.Skip()
				}
				return r.json.Array(func() error {
					names = append(names, "")
					return cmp.Or(r.json.Text(&names[len(names)-1]), r.hold())
				})
			})
			p.operations = append(p.operations, names)
			return cmp.Or(err, r.hold())
		})
	}
	return r.json.Skip()
}

// hold counts one more thing that is kept in memory.
func (r *reader) hold() error {
	r.held++
	return r.TooLargeWith(r.held)
}
