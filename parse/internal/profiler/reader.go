// Package profiler reads the records of TornadoVM's profiler, from its own file
// or from a console capture with other output around them.
//
// The records look like JSON but are often not: nothing is escaped, and a record
// without tasks keeps a trailing comma. So records laid out one token to a line
// are read by line, and only compacted ones by JSON's rules.
package profiler

import (
	"bytes"
	"fmt"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/parse/internal/assemble"
	"github.com/pulsereport/pulsereport/parse/internal/text"
)

const (
	ownGraphIndent = 4
	// maxNameLines bounds how many lines a name with raw line breaks may take.
	maxNameLines = 8
	// maxFields stops a program's huge JSON output from being gathered as a record.
	maxFields = 1 << 20
)

// Read adds the records of the source to the builder. Each line outside a
// record, blank ones too, is offered to claim while it is the source's current
// line; claim reports whether another log owns it. Claim may be nil.
func Read(source *text.Source, builder *assemble.Builder, claim func(*text.Source) bool) error {
	source.StripStamps()
	r := &reader{source: source, builder: builder, claim: claim, shapes: shapes{}}
	for source.Next() {
		r.noteBailout()
		r.feed(source.Line())
		if r.draft.depth == inRecord && r.draft.line == source.Number() && r.byLine && source.Terminated() {
			r.readShaped()
		}
		if err := builder.Err(source.Number()); err != nil {
			return err
		}
	}
	if err := source.Err(); err != nil {
		return err
	}
	r.finish()
	return nil
}

type reader struct {
	source  *text.Source
	builder *assemble.Builder
	claim   func(*text.Source) bool

	draft  draft
	values []model.Value
	// byLine is set while the draft has had one token to a line.
	byLine bool
	// opener is the start of the line that opened the draft.
	opener []byte
	// brace is the previous line's number if it ended in "{", else 0.
	brace int
	// unfinished gathers a token whose name has raw line breaks.
	unfinished []byte
	// reportedAt is the ordinal that the last record reported as damaged would have had.
	reportedAt int
	bailedOut  bool

	shapes  shapes
	tracing tracing
}

func (r *reader) feed(line []byte) {
	trimmed := bytes.TrimSpace(line)
	indent := len(line) - len(bytes.TrimLeft(line, " \t"))
	switch {
	case r.draft.depth == outside:
		r.search(trimmed, true)
	case len(trimmed) == 0:
		return
	case r.byLine:
		r.feedByLine(line, trimmed, indent)
	default:
		r.search(r.feedCompact(trimmed), false)
	}
	r.brace = 0
	if bytes.HasSuffix(trimmed, []byte("{")) {
		r.brace = r.source.Number()
	}
}

// search looks for records in text that is outside any: a whole line, or the rest of one.
func (r *reader) search(rest []byte, wholeLine bool) {
	if wholeLine && r.claim != nil && r.claim(r.source) {
		return
	}
	line, records := rest, len(r.builder.Run.Records)
	for r.draft.depth == outside {
		at := bytes.IndexByte(rest, '{')
		if at < 0 {
			break
		}
		rest = bytes.TrimSpace(rest[at+1:])
		if len(rest) == 0 {
			r.begin(r.source.Number(), line, true)
		} else if t, _ := nextToken(rest); t.kind == opening {
			r.begin(r.source.Number(), line, false)
			rest = r.feedCompact(rest)
		}
	}
	// Brackets and commas are what jq puts between records.
	if r.draft.depth == outside && records == len(r.builder.Run.Records) && len(bytes.Trim(line, "[], \t")) > 0 {
		r.builder.Skip(reasonFor(line), r.source.Number(), r.source.Number(), line)
		r.warnOfStrayValue(line)
	}
}

func (r *reader) begin(number int, line []byte, byLine bool) {
	r.draft.begin(number)
	r.byLine = byLine
	r.opener = append(r.opener[:0], line[:min(len(line), 200)]...)
	r.unfinished = r.unfinished[:0]
	r.tracing.reset()
}

// feedCompact reads tokens until the draft or the text ends, and returns what is left.
func (r *reader) feedCompact(rest []byte) []byte {
	for r.draft.depth != outside {
		t, after := nextToken(rest)
		if t.kind == endOfLine {
			return nil
		}
		if len(r.draft.fields)+len(r.draft.tasks) > maxFields || !r.draft.accept(t, r.source.Number()) {
			r.abandon(r.source.Number()-1, fmt.Sprintf("breaks off at line %d", r.source.Number()))
			return rest
		}
		rest = after
	}
	r.commit()
	return rest
}

func (r *reader) feedByLine(line, trimmed []byte, indent int) {
	d, number := &r.draft, r.source.Number()
	t := lineToken(trimmed)
	if len(r.unfinished) > 0 {
		r.continueName(line, trimmed, t)
		return
	}
	if !d.named {
		d.ownLayout = indent == ownGraphIndent
	}
	if t.kind != opening && (hasSeveralTokens(trimmed) || t.kind == invalid && trimmed[0] == '}') {
		r.byLine = false
		r.search(r.feedCompact(trimmed), false)
		return
	}
	fields := len(d.fields)
	opensRecord := t.kind == invalid && bytes.HasSuffix(trimmed, []byte("{"))
	switch {
	case t.kind == closing && d.interruption > 0 && d.depth > inRecord && indent != d.indents[d.depth]:
		// After other output, only the indent tells a record's brace from one of printed kernel code.
		r.restart(trimmed, t)
	case t.kind == opening && d.named && d.ownLayout && indent == ownGraphIndent:
		// The brace before it was the next record's, appended to a line that was cut.
		r.restart(trimmed, t)
	case fields+len(d.tasks) <= maxFields && d.accept(t, number):
		r.trace(line, t, fields)
		if t.kind == opening {
			d.indents[d.depth] = indent
		}
		if d.depth == outside {
			r.commit()
		}
	case t.kind != invalid || opensRecord:
		r.restart(trimmed, t)
	case trimmed[0] == '"':
		r.unfinished = append(r.unfinished, bytes.TrimLeft(line, " \t")...)
	case (d.recognised || d.named && d.ownLayout) && !bytes.Contains(trimmed, []byte(`":`)):
		if d.interruption == 0 {
			d.interruption = number
		}
		if r.claim == nil || !r.claim(r.source) {
			r.builder.Skip(reasonFor(trimmed), number, number, trimmed)
		}
	default:
		r.restart(trimmed, t)
	}
}

// trace notes an accepted line for the record's shape. Fields is their number before it.
func (r *reader) trace(line []byte, t token, fields int) {
	raw := r.source.Raw()
	// Colours and timestamps differ from record to record.
	r.tracing.spoiled = r.tracing.spoiled || len(bytes.TrimRight(raw, "\r")) != len(line)
	if len(r.draft.fields) == fields {
		t.value = nil
	}
	r.tracing.add(raw, t.value, fields)
}

// hasSeveralTokens reports whether a line is valid JSON with more than one token,
// as formatters write a short or empty object.
func hasSeveralTokens(line []byte) bool {
	count := 0
	for {
		t, rest := nextToken(line)
		if t.kind == invalid || t.kind == endOfLine {
			return t.kind == endOfLine && count > 1
		}
		line = rest
		count++
	}
}

// continueName joins a line to the unfinished token before it. A line that is a
// token by itself shows instead that the unfinished one was cut.
func (r *reader) continueName(line, trimmed []byte, alone token) {
	r.unfinished = append(append(r.unfinished, '\n'), line...)
	joined := lineToken(bytes.TrimSpace(r.unfinished))
	switch {
	case alone.kind != invalid:
	case joined.kind != invalid:
		if r.draft.accept(joined, r.source.Number()) {
			r.unfinished = r.unfinished[:0]
			return
		}
	case !bytes.HasSuffix(trimmed, []byte("{")) && bytes.Count(r.unfinished, []byte("\n")) < maxNameLines:
		return
	}
	r.restart(trimmed, alone)
}

// restart gives up the draft, and reads the current line afresh: it may start the next record.
func (r *reader) restart(trimmed []byte, t token) {
	number := r.source.Number()
	if t.kind == opening && r.brace > r.draft.line {
		r.abandon(r.brace-1, fmt.Sprintf("breaks off at line %d", r.brace))
		r.begin(r.brace, []byte("{"), true)
		r.draft.ownLayout = true
		r.draft.accept(t, number)
		r.draft.indents[inGraph] = ownGraphIndent
		return
	}
	r.abandon(number-1, fmt.Sprintf("breaks off at line %d", number))
	r.search(trimmed, true)
}
