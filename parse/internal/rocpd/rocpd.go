// Package rocpd reads the SQLite database of rocprofv3: kernels, copies, HIP calls and ROCTx ranges.
//
// Each recorded process has a set of tables whose names end in its GUID, and a merged file has several sets.
// From version 4 of the schema on, a row has neither its times nor its place, but refers to a table of each.
// The table of processes holds the command line and the environment, and is never read.
package rocpd

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/parse/internal/assemble"
	"github.com/pulsereport/pulsereport/parse/internal/commands"
	"github.com/pulsereport/pulsereport/parse/internal/sqlitedb"
)

const dispatchTable = "rocpd_kernel_dispatch"

// Matches reports whether the database is one of rocprofv3.
func Matches(db *sqlitedb.Database) bool { return len(suffixes(db)) > 0 }

func suffixes(db *sqlitedb.Database) (found []string) {
	for _, table := range db.Tables {
		if suffix, is := strings.CutPrefix(table, dispatchTable); is {
			found = append(found, suffix)
		}
	}
	return found
}

// Read gives the run of a database. Step is the user's choice of marker, if any.
func Read(db *sqlitedb.Database, step string) (*model.Run, error) {
	trace := commands.NewOfRocprof(db.Name)
	processes := &commands.Table[process]{}
	for _, suffix := range suffixes(db) {
		s := &tableSet{
			Trace: trace, db: db, suffix: suffix, processes: processes, strings: map[int64]string{},
			kernels: map[int64]string{}, agents: map[int64]agent{}, events: map[int64]event{},
			categories: map[int64]string{}, times: map[int64]int64{}, tracks: map[int64]track{},
		}
		for _, read := range []func() error{
			s.readNames, s.readTimesAndTracks, s.readEvents, s.readDispatches, s.readCopies, s.readRegions, s.noteCounters,
		} {
			if err := read(); err != nil {
				return nil, fmt.Errorf("%s: %w", db.Name, err)
			}
		}
	}
	if trace.Work == 0 {
		return nil, fmt.Errorf("%s: this database of rocprofv3 holds no kernels or copies; record with --kernel-trace", db.Name)
	}
	return trace.Finish("rocprofv3 database", 0, step)
}

type process struct {
	suffix string
	id     int64
}

// A tableSet reads the tables of one GUID, within which numbers refer to rows.
type tableSet struct {
	*commands.Trace
	db        *sqlitedb.Database
	suffix    string
	processes *commands.Table[process]

	strings, kernels map[int64]string
	agents           map[int64]agent
	events           map[int64]event

	// These are empty before version 4.
	categories map[int64]string
	times      map[int64]int64
	tracks     map[int64]track
}

// A track is where a row took place.
type track struct{ process, thread, agent, queue int64 }

var trackColumns = []string{"pid?", "tid?", "agent_id?", "queue_id?"}

func trackAt(row sqlitedb.Row, first int) track {
	return track{row.ColumnInt64(first), row.ColumnInt64(first + 1), row.ColumnInt64(first + 2), row.ColumnInt64(first + 3)}
}

type agent struct {
	// node is the number that rocprofv3's CSV gives the agent too.
	node, name string
}

// An event holds what rows of any table have in common.
type event struct {
	// stack is shared by a call and the work that it launched.
	stack int64
	// message is a range's text.
	message                     string
	isCall, isRange, isDispatch bool
}

func (s *tableSet) scan(table string, columns []string, each func(sqlitedb.Row)) error {
	return s.db.Scan(table+s.suffix, columns, func(row sqlitedb.Row) error {
		each(row)
		if s.TooManyNames() || len(s.processes.All) > assemble.MaxNames {
			return fmt.Errorf("more than the limit of %d distinct names of kernels, threads and ranges", assemble.MaxNames)
		}
		names := len(s.strings) + len(s.kernels) + len(s.agents) + len(s.categories) + len(s.tracks)
		return s.TooLargeWith(names + max(len(s.events), len(s.times)/2)/rowsPerEvent)
	})
}

// rowsPerEvent is how many rows of the table of events count as one event of the trace. Each of those has such
// a row too, and most others are HSA's calls, which are not kept.
const rowsPerEvent = 4

func (s *tableSet) readNames() error {
	return cmp.Or(
		s.scan("rocpd_string", []string{"id", "string"}, func(row sqlitedb.Row) {
			s.strings[row.ColumnInt64(0)] = row.ColumnText(1)
		}),
		s.scan("rocpd_info_category", []string{"id", "name?"}, func(row sqlitedb.Row) {
			s.categories[row.ColumnInt64(0)] = row.ColumnText(1)
		}),
		s.scan("rocpd_info_kernel_symbol", []string{"id", "display_name?", "kernel_name?"}, func(row sqlitedb.Row) {
			s.kernels[row.ColumnInt64(0)] = cmp.Or(row.ColumnText(1), row.ColumnText(2))
		}),
		s.scan("rocpd_info_agent", []string{"id", "logical_index?", "product_name?", "name?"}, func(row sqlitedb.Row) {
			s.agents[row.ColumnInt64(0)] = agent{row.ColumnText(1), cmp.Or(row.ColumnText(2), row.ColumnText(3))}
		}),
	)
}

func (s *tableSet) readTimesAndTracks() error {
	return cmp.Or(
		s.scan("rocpd_timestamp", []string{"id", "value"}, func(row sqlitedb.Row) {
			s.times[row.ColumnInt64(0)] = row.ColumnInt64(1)
		}),
		s.scan("rocpd_track", append([]string{"id"}, trackColumns...), func(row sqlitedb.Row) {
			s.tracks[row.ColumnInt64(0)] = trackAt(row, 1)
		}),
	)
}

func (s *tableSet) readEvents() error {
	return s.scan("rocpd_event", []string{"id", "category_id", "stack_id?", "extdata?"}, func(row sqlitedb.Row) {
		category := strings.ToUpper(cmp.Or(s.categories[row.ColumnInt64(1)], s.strings[row.ColumnInt64(1)]))
		e := event{
			stack: row.ColumnInt64(2), isCall: strings.Contains(category, "HIP_"),
			isRange: strings.Contains(category, "MARKER_CORE") || strings.HasSuffix(category, "MARKER_API"),
		}
		if e.isRange {
			var extra struct {
				Message string `json:"message"`
			}
			_ = json.Unmarshal(row.ColumnRawText(3), &extra) // without a message, the range goes by its row's name
			e.message = extra.Message
		}
		s.events[row.ColumnInt64(0)] = e
	})
}

// The columns that every table with times is asked for first. Its own follow from ownColumn on.
const startColumn, endColumn, eventColumn, trackColumn, placeColumn, ownColumn = 0, 1, 2, 3, 4, 8

// A describer completes the event of a row, and gives its lane if it is to be kept.
type describer func(*commands.Event, track, sqlitedb.Row) (commands.Lane, bool)

// timed reads a table whose rows have a start and an end.
func (s *tableSet) timed(table string, own []string, describe describer) error {
	times, rows := []string{"start", "end"}, 0
	referred, err := s.db.HasColumn(table+s.suffix, "start_id")
	if err != nil {
		return err
	} else if referred {
		times = []string{"start_id", "end_id"}
	}
	return s.scan(table, slices.Concat(times, []string{"event_id?", "track_id?"}, trackColumns, own), func(row sqlitedb.Row) {
		rows++
		e, place := commands.NewEvent(0), trackAt(row, placeColumn)
		if id, has := row.Number(trackColumn); has && place == (track{}) {
			place = s.tracks[id]
		}
		lane, kept := describe(&e, place, row)
		if !kept {
			s.Recognise("other records", 0, 0)
			return
		}
		start, end := row.ColumnInt64(startColumn), row.ColumnInt64(endColumn)
		if referred {
			start, end = s.times[start], s.times[end]
		}
		if min(start, end) <= 0 || max(start, end) > 1<<62 {
			s.Run.Warn(model.DamagedRecord, 0, "row %d of %s has no start or end; it is left out", rows, table)
			return
		}
		lane.Process = int64(s.processes.Index(process{s.suffix, place.process}))
		if stack := s.events[row.ColumnInt64(eventColumn)].stack; stack > 0 && e.Kind != model.RangeEvent {
			e.Link = s.Correlation(lane.Process, stack)
		}
		e.Start, e.Length, e.Lane = start, end-start, s.Lanes.Index(lane)
		s.Add(e)
	})
}

func (s *tableSet) deviceLane(agentID int64, name string) commands.Lane {
	device := s.agents[agentID]
	id := cmp.Or(device.node, strconv.FormatInt(agentID, 10))
	return commands.Lane{Name: "GPU " + id + " " + name, Device: device.name, DeviceID: id}
}

func (s *tableSet) readDispatches() error {
	columns := []string{"kernel_id"}
	return s.timed(dispatchTable, columns, func(e *commands.Event, place track, row sqlitedb.Row) (commands.Lane, bool) {
		id := row.ColumnInt64(ownColumn)
		if s.kernels[id] == "" {
			s.kernels[id] = fmt.Sprint("kernel ", id)
			s.Run.Warn("unnamed-kernel", 0, "the file lacks the symbol of %s, so it is shown by its number", s.kernels[id])
		}
		e.Name = s.Name(s.kernels[id])
		e.Kind = s.KindOf(e.Name)
		if about, known := s.events[row.ColumnInt64(eventColumn)]; known {
			about.isDispatch = true
			s.events[row.ColumnInt64(eventColumn)] = about
		}
		return s.deviceLane(place.agent, fmt.Sprint("queue ", place.queue)), true
	})
}

func (s *tableSet) readCopies() error {
	columns := []string{"name_id", "dst_agent_id?", "src_agent_id?", "size?"}
	return s.timed("rocpd_memory_copy", columns, func(e *commands.Event, _ track, row sqlitedb.Row) (commands.Lane, bool) {
		name, device := cmp.Or(s.strings[row.ColumnInt64(ownColumn)], "MEMORY_COPY"), row.ColumnInt64(ownColumn+1)
		e.Kind, e.Name, s.Copies = commands.Direction(name), s.Name(name), true
		if e.Kind == model.CopyOutEvent {
			device = row.ColumnInt64(ownColumn + 2)
		}
		if size, has := row.Number(ownColumn + 3); has {
			s.SetBytes(e, float64(size))
		}
		return s.deviceLane(device, "copies"), !strings.HasSuffix(name, "HOST_TO_HOST")
	})
}

func (s *tableSet) readRegions() error {
	columns := []string{"name_id"}
	return s.timed("rocpd_region", columns, func(e *commands.Event, place track, row sqlitedb.Row) (commands.Lane, bool) {
		name, about := s.strings[row.ColumnInt64(ownColumn)], s.events[row.ColumnInt64(eventColumn)]
		switch {
		case about.isCall:
			e.Kind, e.Name = model.CallEvent, s.Name(cmp.Or(name, "HIP call"))
		case about.isRange && name != "roctxMarkA" && (about.message != "" || !strings.HasPrefix(name, "roctx")):
			e.Kind = model.RangeEvent
			s.NameRange(e, []byte(cmp.Or(about.message, name, "(unnamed range)")))
		default:
			return commands.Lane{}, false
		}
		return commands.Lane{Name: fmt.Sprint("thread ", place.thread), Host: true}, true
	})
}

// noteCounters passes over samples of power or temperature, which stand in the same table and hold no kernel up.
func (s *tableSet) noteCounters() error {
	counters := 0
	err := s.scan("rocpd_pmc_event", []string{"event_id?"}, func(row sqlitedb.Row) {
		if s.events[row.ColumnInt64(0)].isDispatch {
			counters++
		}
	})
	if counters > 0 {
		s.Run.Warn("unread-counters", 0, "the kernels ran one at a time while counters were collected, and the counters "+
			"are not read from a database; give the CSV that `rocpd convert -i FILE --output-format csv` writes")
	}
	return err
}
