package summaryjson

import (
	"bytes"
	"encoding/json"
	"io"
	"strings"

	"github.com/pulsereport/pulsereport/render/internal/view"
)

// Write writes the summary. It alone of the outputs has overlong names whole, so that they are not lost.
func Write(w io.Writer, report *view.Report) error {
	var pairs []string
	for _, revision := range report.Revisions {
		for _, run := range revision.Runs {
			for short, whole := range run.Data.WholeNames {
				pairs = append(pairs, escaped(short), escaped(whole))
			}
		}
	}
	if pairs == nil {
		return write(w, report)
	}
	var summary strings.Builder
	if err := write(&summary, report); err != nil {
		return err
	}
	_, err := strings.NewReplacer(pairs...).WriteString(w, summary.String())
	return err
}

// escaped gives text as it stands between the quotes in the summary.
func escaped(text string) string {
	var quoted bytes.Buffer
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always encodes
	return string(quoted.Bytes()[1 : quoted.Len()-len("\"\n")])
}
