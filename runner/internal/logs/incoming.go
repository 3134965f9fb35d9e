package logs

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// A Splitter cuts the bytes that TornadoVM writes into records. It goes by
// lines, since names are not escaped and may hold any brace or quote.
type Splitter struct {
	pending []byte
	// scanned is where the first line starts that has not been looked at.
	scanned int
}

// Pending is the size of the piece that has not ended yet.
func (s *Splitter) Pending() int { return len(s.pending) }

// Unfinished reports whether the input would end within a piece, if it ended here.
func (s *Splitter) Unfinished() bool {
	rest := bytes.TrimRight(s.pending, " \r\n")
	return len(rest) > 0 && !bytes.HasSuffix(rest, []byte("\n}")) && !json.Valid(rest)
}

// Split gives the pieces that the data completes. Each is a record, or text that stood between records.
func (s *Splitter) Split(data []byte) (pieces [][]byte) {
	s.pending = append(s.pending, data...)
	cut := func(at int) {
		if piece := bytes.TrimSpace(s.pending[:at]); len(piece) > 0 {
			pieces = append(pieces, piece)
		}
		s.pending, s.scanned = s.pending[at:], s.scanned-at
	}
	for {
		length := bytes.IndexByte(s.pending[s.scanned:], '\n') + 1
		if length == 0 {
			return pieces
		}
		line := bytes.TrimRight(s.pending[s.scanned:s.scanned+length], " \r\n")
		opens := bytes.HasPrefix(line, []byte("{"))
		if opens {
			cut(s.scanned)
		}
		s.scanned += length
		if string(line) == "}" || opens && bytes.HasSuffix(line, []byte("}")) || len(line) == 0 && s.scanned == length {
			cut(s.scanned)
		}
	}
}

// Rest gives what is left at the end of the input, which is a record if only its last line ending is missing.
func (s *Splitter) Rest() [][]byte {
	pieces := s.Split([]byte("\n"))
	if rest := bytes.TrimSpace(s.pending); len(rest) > 0 {
		pieces = append(pieces, rest)
	}
	*s = Splitter{}
	return pieces
}

// mostNameLines bounds the lines of one name, so that a stray quote costs no more than its record's length.
const mostNameLines = 8

// repair makes a record in TornadoVM's layout valid JSON, changing only what it must:
// it escapes names, and drops the comma that ends a record without tasks.
func repair(record []byte) []byte {
	if !bytes.HasPrefix(bytes.TrimLeft(record[1:], "\r\n"), []byte(`    "`)) {
		return record
	}
	out := make([]byte, 0, len(record))
	var unfinished []byte
	for line := range bytes.Lines(record) {
		line = append(unfinished, bytes.TrimRight(line, "\r\n")...)
		unfinished = nil
		indent := bytes.IndexByte(line, '"')
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		if indent < 0 {
			if before, found := bytes.CutSuffix(out, []byte(",\n")); found && bytes.HasPrefix(bytes.TrimSpace(line), []byte("}")) {
				out = append(before, '\n')
			}
			out = append(append(out, line...), '\n')
			continue
		}
		token := line[indent+1:]
		key, value, isMember := bytes.Cut(token, []byte(`": "`))
		value, more := bytes.CutSuffix(value, []byte(","))
		value, closed := bytes.CutSuffix(value, []byte(`"`))
		switch name, opens := bytes.CutSuffix(token, []byte(`": {`)); {
		case opens:
			out = append(appendEscaped(append(out, line[:indent]...), name), ": {\n"...)
		case isMember && closed:
			out = appendEscaped(append(appendEscaped(append(out, line[:indent]...), key), ": "...), value)
			if more {
				out = append(out, ',')
			}
			out = append(out, '\n')
		case !isMember && bytes.Contains(token, []byte(`":`)):
			out = append(append(out, line...), '\n')
		case bytes.Count(line, []byte("\n")) >= mostNameLines:
			return record
		default:
			// A name goes on after a raw line break.
			unfinished = append(line, '\n')
		}
	}
	return bytes.TrimSpace(append(out, unfinished...))
}

// appendEscaped quotes a raw name. One that only a JSON writer's escapes explain is kept as it is.
func appendEscaped(out, name []byte) []byte {
	start := len(out)
	if bytes.Contains(name, []byte(`\\`)) || bytes.Contains(name, []byte(`\"`)) || bytes.Contains(name, []byte(`\u`)) {
		if out = fmt.Appendf(out, `"%s"`, name); jsontext.Value(out[start:]).IsValid() {
			return out
		}
	}
	out = append(out[:start], '"')
	for _, r := range string(name) {
		switch {
		case r < ' ':
			// Readers take \n and \t in this layout as parts of a Windows path.
			out = fmt.Appendf(out, `\u%04x`, r)
		case r == '"' || r == '\\':
			out = append(out, '\\', byte(r))
		default:
			out = append(out, string(r)...)
		}
	}
	return append(out, '"')
}

// A received record is one that another program wrote.
type received struct {
	text          []byte
	graph, device string
	// total is 0 for a record that is no execution.
	total time.Duration
}

// receive reports whether a piece is a profiler record: one graph, with the profiler's keys or none.
func receive(piece []byte) (record received, isRecord bool) {
	record.text = repair(piece)
	if !json.Valid(record.text) {
		return record, false
	}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(record.text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	const inRecord, inGraph, inTask = 1, 2, 3
	graphs, members, known := 0, 0, false
	if first, _ := decoder.ReadToken(); first.Kind() != '{' {
		return record, false
	}
	for decoder.StackDepth() > 0 {
		depth := decoder.StackDepth()
		token, _ := decoder.ReadToken() // the text is valid
		if token.Kind() == '}' {
			continue
		}
		key := token.String()
		value, _ := decoder.ReadToken()
		switch nests := value.Kind() == '{'; {
		case value.Kind() == '[', depth == inRecord && !nests, depth == inTask && nests:
			return record, false
		case depth == inRecord:
			record.graph = key
			graphs++
			continue
		case depth == inGraph && (key == "TOTAL_TASK_GRAPH_TIME" || key == "TOTAL_TASK_SCHEDULE_TIME"):
			total, _ := strconv.ParseInt(value.String(), 10, 64) // build warns of a bad value
			record.total = time.Duration(total)
		case depth == inTask && key == "DEVICE" && record.device == "":
			record.device = value.String()
		}
		members++
		known = known || isProfilerKey(key)
	}
	return record, graphs == 1 && (known || members == 0)
}

func isProfilerKey(key string) bool {
	return strings.HasPrefix(key, "TOTAL_") || strings.HasPrefix(key, "TASK_") || strings.HasPrefix(key, "COPY_") || key == "METHOD"
}
