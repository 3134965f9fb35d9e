package bench

import (
	"bytes"
	"io"
	"regexp"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/parse/internal/text"
)

// jsonLines gives the JSON of a console capture, with its lines in place: it blanks the text around the documents,
// and turns the NaN and Infinity that C++ and Python print into null.
type jsonLines struct {
	source  *text.Source
	file    *File
	pending bytes.Buffer
	depth   int
	// lineRecord matches the start of a record that may stand outside any list, and loose is set inside one that does.
	lineRecord *regexp.Regexp
	loose      bool
}

var (
	opensJSON = regexp.MustCompile(`^\s*(?:\[\s*)*(?:\[\s*$|\{\s*(?:"|$))`)
	notFinite = regexp.MustCompile(`^(?i:nan(?:\(ind\))?|inf(?:inity)?)\b`)
	// hasKey tells the remains of a record from other text.
	hasKey = regexp.MustCompile(`"\w+"\s*:.*[,}]`)
)

func (j *jsonLines) Read(p []byte) (int, error) {
	for j.pending.Len() == 0 {
		if !j.source.Next() {
			if err := j.source.Err(); err != nil {
				return 0, err
			}
			return 0, io.EOF
		}
		line, number := j.source.Line(), j.source.Number()
		starts := j.lineRecord != nil && j.lineRecord.Match(line[:min(len(line), 256)])
		if j.depth == 0 || starts && j.loose {
			// The record before this one may have lost its end.
			j.depth, j.loose = 0, starts && line[0] == '{'
		}
		switch {
		case j.depth > 0 || opensJSON.Match(line[:min(len(line), 256)]):
			j.mend(line)
		case hasKey.Match(line[:min(len(line), 4096)]):
			j.file.Run.Warn(model.DamagedRecord, number, "this JSON belongs to no record; it is left out")
			j.file.Skip("damaged results", number, number, line)
		case len(bytes.TrimSpace(line)) > 0:
			j.file.Skip("other output", number, number, line)
		}
		j.pending.WriteByte('\n')
	}
	return j.pending.Read(p)
}

func (j *jsonLines) mend(line []byte) {
	quoted, written := false, 0
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case c == '"':
			quoted = !quoted
		case quoted && c == '\\':
			i++
		case quoted:
		case c == '{' || c == '[':
			j.depth++
		case c == '}' || c == ']':
			j.depth = max(j.depth-1, 0)
		case c|' ' == 'n' || c|' ' == 'i':
			if word := notFinite.Find(line[i:min(len(line), i+len("infinity,"))]); word != nil {
				j.pending.Write(bytes.TrimSuffix(line[written:i], []byte("-")))
				j.pending.WriteString("null")
				written = i + len(word)
				i = written - 1
			}
		}
	}
	j.pending.Write(line[written:])
}
