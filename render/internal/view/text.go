package view

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/model/flame"
	"github.com/pulsereport/pulsereport/model/profile"
)

// Printable spells out control characters, so that a name cannot move a cursor,
// start a new line or reverse the text around it.
func Printable(text string) string {
	var out strings.Builder
	for _, r := range text {
		if unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// Width is the number of character cells that text takes.
func Width(text string) int { return ansi.StringWidth(text) }

// TaskLabel is how charts and short tables name a task.
func TaskLabel(task *profile.Task) string {
	return model.TaskLabel(task.Graph, task.Name, task.Operator)
}

var commitHash = regexp.MustCompile(`[0-9a-f]{32,64}`)

// ShortHashes abbreviates the commit hashes in a revision's label, as git does.
func ShortHashes(label string) string {
	const digits = 8
	return commitHash.ReplaceAllStringFunc(label, func(hash string) string { return hash[:digits] })
}

// Clip cuts text to a number of bytes, and marks the cut.
func Clip(text string, most int) string {
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most], "") + "…"
}

// FrameName is how a timeline or a flame graph displays a name of some kind.
func FrameName(kind, name string) string {
	const longest = 120
	switch kind {
	case model.KernelEvent.String():
		return model.ShortName(name)
	case model.FunctionEvent.String():
		name = builtIn.ReplaceAllString(name, "$1 (built-in)")
	case flame.Method:
		name = javaPackage.ReplaceAllString(name, "$1")
	}
	return Clip(name, longest)
}

var (
	javaPackage = regexp.MustCompile(`^(?:[a-z]\w*\.)+([A-Z][\w$]*\.)`)
	builtIn     = regexp.MustCompile(`^<built-in (?:function|method) (\w+).*>$`)
)

// IsLibrary reports whether a frame is a function of Python or of a framework, which views leave out at first.
func IsLibrary(kind, name string) bool {
	return kind == model.FunctionEvent.String() && !model.IsOwnFunction(name)
}
