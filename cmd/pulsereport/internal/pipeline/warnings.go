package pipeline

import (
	"slices"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/render"
)

// gatherWarnings puts first what most limits a comparison: unlike devices, then damage.
func gatherWarnings(results *render.Results) []model.Warning {
	var ofComparisons, damage, others []model.Warning
	for _, comparison := range slices.Backward(results.Comparisons) {
		ofComparisons = append(ofComparisons, comparison.Warnings...)
	}
	for _, revision := range results.Revisions {
		for _, warning := range revision.Warnings {
			if warning.Damage() {
				damage = append(damage, warning)
			} else {
				others = append(others, warning)
			}
		}
	}
	seen := map[model.Warning]bool{}
	return slices.DeleteFunc(slices.Concat(ofComparisons, damage, others), func(w model.Warning) bool {
		repeated := seen[w]
		seen[w] = true
		return repeated
	})
}
