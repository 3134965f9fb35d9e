package profiler

import (
	"bytes"
	"slices"

	"github.com/pulsereport/pulsereport/model"
)

// From one execution of a graph to the next, only the numbers of its record change. So the
// reader remembers a record that it has read token by token as a shape: the bytes between
// its numbers. A later record with just those bytes is read by comparing them, many times faster.
const (
	shapesPerGraph = 4
	// Past these bounds records are simply read the slow way.
	mostShapedGraphs = 4096
	largestShape     = 96 << 10
	// longestNumber keeps a number exact as a float64.
	longestNumber = 15
)

// A shape runs from the line after a record's opening brace to the end of its last line.
type shape struct {
	record model.Record
	slots  []slot
	tail   []byte
	// size is the most bytes that a record of this shape takes.
	size, lines int
}

// A slot is a number in a shape, with the bytes before it.
type slot struct {
	before []byte
	// value indexes the record's values.
	value         int
	scale         float64
	zeroIsMissing bool
}

// A tracing gathers the bytes of the draft, while it may still become a shape.
type tracing struct {
	spoiled bool
	bytes   []byte
	// numbers holds, for each field that is a plain number, its index and where it starts and ends.
	numbers [][3]int
}

func (t *tracing) reset() { *t = tracing{bytes: t.bytes[:0], numbers: t.numbers[:0]} }

// add takes a raw line. Value is the part of it that made the given field, or nil.
func (t *tracing) add(raw, value []byte, field int) {
	if t.spoiled = t.spoiled || len(t.bytes)+len(raw) > largestShape; t.spoiled {
		return
	}
	if _, length := leadingNumber(value); length > 0 && length == len(value) {
		// Both slices end in the same buffer, so their capacities give the offset.
		start := len(t.bytes) + cap(raw) - cap(value)
		t.numbers = append(t.numbers, [3]int{field, start, start + length})
	}
	t.bytes = append(append(t.bytes, raw...), '\n')
}

func leadingNumber(text []byte) (number int64, length int) {
	for length < len(text) && length < longestNumber && text[length]-'0' <= 9 {
		number = 10*number + int64(text[length]-'0')
		length++
	}
	return number, length
}

// shapes finds shapes by their first line, which names the graph. The latest used comes first.
type shapes map[string][]*shape

// learn remembers a traced draft, which gave the record.
func (s shapes) learn(t *tracing, d *draft, record model.Record) {
	text := slices.Clone(t.bytes)
	first, _, _ := bytes.Cut(text, []byte("\n"))
	known := s[string(first)]
	if known == nil && len(s) == mostShapedGraphs {
		return
	}
	record.Values = slices.Clone(record.Values)
	learnt := &shape{record: record, size: len(text) + len(t.numbers)*longestNumber, lines: bytes.Count(text, []byte("\n"))}
	done := 0
	for _, number := range t.numbers {
		field := d.fields[number[0]]
		metric, scale, isKnown := Key(field.key, field.task != model.WholeGraph)
		learnt.slots = append(learnt.slots, slot{text[done:number[1]], number[0], scale, isKnown && IsDispatch(metric) && !d.dispatchTimed()})
		done = number[2]
	}
	learnt.tail = text[done:]
	s[string(first)] = slices.Insert(known[:min(len(known), shapesPerGraph-1)], 0, learnt)
}

// match fills in the shape's record from text, and gives the bytes that it took, or 0.
func (s *shape) match(text []byte) int {
	at := 0
	for i := range s.slots {
		slot := &s.slots[i]
		if !bytes.HasPrefix(text[at:], slot.before) {
			return 0
		}
		at += len(slot.before)
		number, length := leadingNumber(text[at:])
		if length == 0 {
			return 0
		}
		at += length
		amount := float64(number) * slot.scale
		if number == 0 && slot.zeroIsMissing {
			amount = model.Missing()
		}
		s.record.Values[slot.value].Amount = amount
	}
	if !bytes.HasPrefix(text[at:], s.tail) {
		return 0
	}
	return at + len(s.tail)
}

// readShaped reads the rest of a record that has just opened, if its shape is known.
func (r *reader) readShaped() {
	const longestFirstLine = 1024
	first, _, _ := bytes.Cut(r.source.Ahead(longestFirstLine), []byte("\n"))
	known := r.shapes[string(first)]
	for i, s := range known {
		if length := s.match(r.source.Ahead(s.size)); length > 0 {
			r.source.Skip(length, s.lines)
			s.record.Line = r.draft.line
			r.add(s.record, r.source.Number())
			r.draft.depth, r.brace = outside, 0
			known[0], known[i] = s, known[0]
			return
		}
	}
}

// rememberedRecords bounds the search for duplicates; merged logs repeat from their start.
const rememberedRecords = 4096

// warnOfRepeats notices logs that hold more than one process, or one process twice.
func warnOfRepeats(run *model.Run) {
	// Whole nanoseconds are hashed several times faster than floats.
	type fingerprint struct{ graph, total, kernel, copyIn int64 }
	seen := map[fingerprint]int{}
	executed := make([]bool, len(run.Graphs))
	var rebuilt, duplicate bool
	for i := 0; i < len(run.Records) && (!rebuilt || !duplicate); i++ {
		record := &run.Records[i]
		timings := fingerprint{graph: int64(record.Graph)}
		for _, v := range record.Values {
			if v.Task != model.WholeGraph {
				continue
			}
			switch v.Metric {
			case model.TotalTime:
				timings.total = int64(model.Add(v.Amount, 0))
			case model.KernelTime:
				timings.kernel = int64(model.Add(v.Amount, 0))
			case model.CopyInTime:
				timings.copyIn = int64(model.Add(v.Amount, 0))
			case model.BytecodeGenerationTime:
				if executed[record.Graph] && !rebuilt {
					rebuilt = true
					run.Warn("appended-processes", record.Line, "graph %q is built anew here: several processes appended to this file, or the program made a new plan. "+
						"The file counts as one run; give each process its own file to have them compared", run.Graphs[record.Graph])
				}
			}
		}
		executed[record.Graph] = executed[record.Graph] || record.Kind.Executes()
		// Timers that are coarse enough to repeat by chance give round numbers.
		if duplicate || timings.total <= 0 || timings.kernel <= 0 || timings.total%10 == 0 {
			continue
		}
		if line, repeated := seen[timings]; repeated {
			duplicate = true
			run.Warn("duplicate-records", record.Line, "this record has the same times, to the nanosecond, as the one on line %d. "+
				"If outputs were merged or the profile was printed twice, totals count such records twice", line)
		} else if len(seen) < rememberedRecords {
			seen[timings] = record.Line
		}
	}
}
