package profiler

import (
	"bytes"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/parse/internal/text"
)

// IsBailout reports whether TornadoVM says on this line that it runs a graph as plain Java.
func IsBailout(line []byte) bool {
	// The program's own output may stand before the notice, but in quotes it is part of a record.
	if before, after, found := bytes.Cut(line, []byte("[Bailout]")); found {
		return bytes.Count(before, []byte(`"`))%2 == 0 || !bytes.Contains(after, []byte(`"`))
	}
	// With --debug it prints a stack instead, whose frames lack the "at" of an exception's.
	before, _, found := bytes.Cut(line, []byte(".TornadoTaskGraph.scheduleInner("))
	return found && bytes.HasPrefix(before, []byte("\t")) && !bytes.Contains(before, []byte(" "))
}

// BailoutWarning is the warning for the source's current line.
func BailoutWarning(source *text.Source) model.Warning {
	return model.Warning{
		Kind: model.Bailout, File: source.Name, Line: source.Number(),
		Text: "bailout: TornadoVM ran a graph as plain Java and wrote no record of it, so the times here lack that work; " +
			"tornado --debug shows the reason",
	}
}

// noteBailout warns of the first notice in a console capture.
func (r *reader) noteBailout() {
	if !r.bailedOut && IsBailout(r.source.Line()) {
		r.bailedOut, r.builder.Run.Warnings = true, append(r.builder.Run.Warnings, BailoutWarning(r.source))
	}
}
