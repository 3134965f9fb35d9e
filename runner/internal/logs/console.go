package logs

import (
	"bytes"
	"slices"

	"github.com/charmbracelet/x/ansi"
)

// mostConsoleBytes bounds a line, and what follows a brace that is never closed.
const mostConsoleBytes = 16 << 20

// A Sieve picks the profiler's records out of everything that a program printed.
type Sieve struct {
	line     []byte
	splitter Splitter
}

// Split gives the records that the data completes, and those that it shows to be cut.
func (s *Sieve) Split(data []byte) (pieces [][]byte) {
	for part := range bytes.Lines(data) {
		if len(s.line) > mostConsoleBytes || s.splitter.Pending() > mostConsoleBytes {
			*s = Sieve{}
		}
		if s.line = append(s.line, part...); bytes.HasSuffix(part, []byte("\n")) {
			pieces = append(pieces, s.takeLine(s.line)...)
			s.line = s.line[:0]
		}
	}
	return withProfilerKeys(pieces)
}

// Rest gives what is left at the end of the output.
func (s *Sieve) Rest() [][]byte {
	return append(s.Split([]byte("\n")), withProfilerKeys(s.splitter.Rest())...)
}

func (s *Sieve) takeLine(line []byte) [][]byte {
	if bytes.IndexByte(line, '\x1b') >= 0 {
		line = []byte(ansi.Strip(string(line)))
	}
	// A print without a line ending stands before the brace that opens a record.
	if text := bytes.TrimSpace(line); bytes.HasSuffix(text, []byte("{")) && !bytes.HasSuffix(text, []byte(`": {`)) {
		line = []byte("{\n")
	}
	if s.splitter.Pending() == 0 && !bytes.HasPrefix(line, []byte("{")) {
		return nil
	}
	return s.splitter.Split(line)
}

// withProfilerKeys drops the program's own JSON.
func withProfilerKeys(pieces [][]byte) [][]byte {
	return slices.DeleteFunc(pieces, func(piece []byte) bool {
		for text := range bytes.SplitSeq(piece, []byte(`"`)) {
			if isProfilerKey(string(text)) {
				return false
			}
		}
		return true
	})
}
