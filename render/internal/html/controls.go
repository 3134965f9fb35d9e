package html

import (
	"github.com/pulsereport/pulsereport/render/internal/page"
	"github.com/pulsereport/pulsereport/render/internal/view"
)

// sharedControls stand on each card that they change, where they also say what its figures are.
func sharedControls(r *view.Report) []page.Control {
	return []page.Control{
		{Key: "scope", Label: "Steps", Quiet: true, Options: []page.Option{
			{Value: string(view.Steady), Label: "Median " + r.TypicalSteps() + " step"},
			{Value: string(view.All), Label: "Mean of all steps"},
		}},
		{Key: "fold", Label: "Families of graphs", Quiet: true, Options: []page.Option{
			{Value: string(view.Folded), Label: "Families folded"},
			{Value: string(view.Open), Label: "Families open"},
		}},
	}
}

// readingsControl words the page's choice of steps for a card that shows single readings, and no median step.
func readingsControl(r *view.Report) page.Control {
	return page.Control{Key: "scope", Label: "Steps", Quiet: true, Options: []page.Option{
		{Value: string(view.Steady), Label: "In " + r.TypicalSteps() + " steps"},
		{Value: string(view.All), Label: "In all executions"},
	}}
}

// ifTornado is for words that would puzzle the reader of any other source.
func ifTornado(r *view.Report, words string) string {
	if r.FromTornado() {
		return words
	}
	return ""
}
