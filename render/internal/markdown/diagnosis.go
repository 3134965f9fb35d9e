package markdown

import (
	"fmt"
	"strings"

	"github.com/pulsereport/pulsereport/render/internal/view"
)

func writeDiagnosis(out *strings.Builder, r *view.Report) {
	const shown = 3
	d := r.Diagnosis()
	if d == nil {
		return
	}
	fmt.Fprintf(out, "%s\n\n", escape(r.BoundText(d)))
	if len(d.Causes) > 0 {
		fmt.Fprintf(out, "### %s\n\n", view.CausesTitle)
		for i := range d.Causes[:min(len(d.Causes), shown)] {
			c := &d.Causes[i]
			fmt.Fprintf(out, "%d. **%s** %s. %s\n", i+1, view.Gain(c), escape(view.CauseTitle(c)), escape(c.Text()))
		}
		if more := len(d.Causes) - shown; more > 0 {
			fmt.Fprintf(out, "\n%d more in the report.\n", more)
		}
		out.WriteString("\n")
	}
	if d.Caveat != "" {
		fmt.Fprintf(out, "%s\n\n", escape(d.Caveat))
	}
}
