// Package commands is what the readers of GPU profilers share for filling a trace: the tables of names and
// lanes, the checks of each event, and the order and links that the model's trace has.
package commands

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/parse/internal/assemble"
	"github.com/pulsereport/pulsereport/parse/internal/series"
)

// An Event is one of a trace while it is read: its Link holds the number that [Trace.Correlation] gave.
type Event = model.TraceEvent

// NewEvent gives an event of which only the line is known.
func NewEvent(line int) Event {
	const none = model.None
	return Event{
		Bytes: none, Number: none, Detail: none, Parent: none, Link: none, Step: none, Line: int32(min(line, math.MaxInt32)),
	}
}

// A Lane is a stream or queue of a device, or a thread.
type Lane struct {
	Name, Device, DeviceID string
	// Process tells the processes of one file apart, and orders them.
	Process int64
	Host    bool
}

// A Table numbers distinct things in the order of their first use.
type Table[T comparable] struct {
	All   []T
	index map[T]int32
}

// Index gives the number of a thing, adding it if it is new.
func (t *Table[T]) Index(thing T) int32 {
	index, known := t.index[thing]
	if !known {
		if t.index == nil {
			t.index = map[T]int32{}
		}
		index = int32(len(t.All))
		t.index[thing], t.All = index, append(t.All, thing)
	}
	return index
}

// A Trace gathers the events of one file.
type Trace struct {
	*assemble.Builder
	Names Table[string]
	Lanes Table[Lane]
	// Base is the time of the source's zero since the Unix epoch, if it tells.
	Base int64
	// Copies is as in [model.Trace].
	Copies bool
	// Ranks has the rank of each process that is known to have one.
	Ranks     map[int64]int
	WorldSize int
	// ProcessID is that of the one process that the file is of, where it tells.
	ProcessID string
	// RecordsMemory is as in [model.Process].
	RecordsMemory bool
	// Work counts the events that keep a device busy.
	Work int

	// Events are held in blocks, so that a growing trace is copied only once.
	blocks       [][]Event
	correlations map[[2]int64]int32
	settled      []int32
	kinds        []model.EventKind
	cells        map[[2]string]int32
	events       int
	// calls has the lowest and the highest number of a call.
	calls [2]int64
}

// NewOfRocprof is [New] for what rocprof has recorded.
func NewOfRocprof(file string) *Trace {
	t := New(file, "rocprof")
	t.Run.Source.HIP = true
	return t
}

// New starts the trace of a file. Source names the tool that recorded it.
func New(file, source string) *Trace {
	return &Trace{
		Builder: assemble.New(file, source), Ranks: map[int64]int{}, cells: map[[2]string]int32{},
		correlations: map[[2]int64]int32{},
	}
}

// Name gives the index of a name, which may be part of a long line.
func (t *Trace) Name(name string) int32 {
	if index, known := t.Names.index[name]; known {
		return index
	}
	return t.Names.Index(strings.Clone(name))
}

// NameBytes is like Name, and spares a known name its copy.
func (t *Trace) NameBytes(name []byte) int32 {
	if index, known := t.Names.index[string(name)]; known {
		return index
	}
	return t.Names.Index(string(name))
}

// roomy is the number of names up to which the host's are kept whole. The rest of the limit is left to kernels.
const roomy = assemble.MaxNames / 2

var digits = regexp.MustCompile(`[0-9]+`)

// HostName is for what a thread does. A program that puts a counter into its names has them blanked once they are many.
func (t *Trace) HostName(name []byte) int32 {
	if index, known := t.Names.index[string(name)]; known {
		return index
	}
	if len(t.Names.All) > roomy {
		name = digits.ReplaceAll(name, []byte("0"))
	}
	return t.NameBytes(name)
}

// NameRange names an annotation, with its last number apart, so that many steps are one name.
func (t *Trace) NameRange(e *Event, name []byte) {
	const longestNumber = 9
	family := bytes.TrimRight(name, "0123456789")
	if number := name[len(family):]; len(number) == 1 || len(number) > 1 && len(number) <= longestNumber && number[0] != '0' {
		value, _ := strconv.Atoi(string(number)) // cannot fail: these are few digits
		name, e.Number = family, int32(value)
	}
	e.Name = t.HostName(name)
}

// Detail gives the index of an event's shapes or path, while there is room for such things.
func (t *Trace) Detail(detail []byte) int32 {
	if _, known := t.Names.index[string(detail)]; len(detail) == 0 || !known && len(t.Names.All) > roomy/2 {
		return model.None
	}
	return t.NameBytes(detail)
}

// Correlation gives the link that a call and its work share, for the number that a process gave them.
func (t *Trace) Correlation(process, id int64) int32 {
	link, known := t.correlations[[2]int64{process, id}]
	if !known {
		if id > 0 {
			t.calls = [2]int64{min(cmp.Or(t.calls[0], id), id), max(t.calls[1], id)}
		}
		link = int32(len(t.correlations))
		t.correlations[[2]int64{process, id}] = link
	}
	return link
}

// KindOf is like the function, for a name of the trace.
func (t *Trace) KindOf(name int32) model.EventKind {
	for int(name) >= len(t.kinds) {
		t.kinds = append(t.kinds, kindOf(t.Names.All[len(t.kinds)]))
	}
	return t.kinds[name]
}

// NoteRestart warns once of the place where another process's trace begins.
func (t *Trace) NoteRestart(restarts bool, line int) {
	if restarts {
		t.WarnOnce(series.SeveralProcesses, line, "another trace starts here, and is read as part of the same run; "+
			"give each process its own file to have them compared")
	}
}

// TooManyNames reports that the limit on distinct names is passed.
func (t *Trace) TooManyNames() bool { return len(t.Names.All)+len(t.Lanes.All) > assemble.MaxNames }

// MaxEvents bounds a trace at about 5 GB of PyTorch's JSON.
const MaxEvents = 20_000_000

// ErrTooManyEvents ends the reading of all inputs, since the ranks of a job are alike.
var ErrTooManyEvents = fmt.Errorf("more than the limit of %d events in a trace; record fewer steps", MaxEvents)

// TooLarge reports that the limit on events or on rows of summaries is passed.
func (t *Trace) TooLarge() error { return t.TooLargeWith(0) }

// TooLargeWith also counts the events that a reader still holds itself.
func (t *Trace) TooLargeWith(held int) error {
	switch {
	case t.events+held > MaxEvents:
		return ErrTooManyEvents
	case len(t.Run.Aggregates) > assemble.MaxRecords:
		return assemble.ErrTooManyRecords
	}
	return nil
}

// longest is a week, beyond which a duration is a timer that was never stopped.
const longest = 7 * 24 * 3600e9

// SetBytes gives a command a size that may be missing or absurd.
func (t *Trace) SetBytes(e *Event, size float64) {
	switch {
	case size < 0 || size > 1<<53:
		t.Run.Warn(model.BadValue, int(e.Line), "the size of %.60q is %.17g bytes, which is impossible; it is left out",
			t.Names.All[e.Name], size)
	case model.Measured(size):
		e.Bytes = int64(size)
	}
}

// Add enters an event in the account, and keeps it if it has a plausible length.
func (t *Trace) Add(e Event) {
	line, plausible := int(e.Line), e.Length >= 0 && e.Length <= longest
	switch {
	case !e.Kind.IsWork() && e.Kind < HostCopy:
		t.Recognise("host events and annotations, which are not kernels", line, line)
	case !plausible:
		t.Run.Warn(model.BadValue, line,
			"the duration of %.60q is %d ns, which is negative or over a week; it is left out", t.Names.All[e.Name], e.Length)
	default:
		t.Recognise(plural(e.Kind), line, line)
	}
	if !plausible || e.Kind >= HostCopy {
		return
	}
	if e.Kind.IsWork() {
		t.Work++
	}
	t.events++
	const smallestBlock, doublings = 64, 9
	if n := len(t.blocks); n == 0 || len(t.blocks[n-1]) == cap(t.blocks[n-1]) {
		t.blocks = append(t.blocks, make([]Event, 0, smallestBlock<<min(n, doublings)))
	}
	t.blocks[len(t.blocks)-1] = append(t.blocks[len(t.blocks)-1], e)
}
