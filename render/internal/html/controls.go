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
