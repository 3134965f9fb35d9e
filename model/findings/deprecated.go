package findings

import "strings"

// firstViews holds what [Finding.View] was in the first release. Later kinds have none.
var firstViews = map[string]string{
	"transfer-bound": "graphs", "tiny-launches": "distributions", "unexplained-time": "coverage",
	"late-compilation": "steps", "drift": "steps", "outlier-steps": "steps", "noisy-machine": "steps",
	"repeated-upload": "memory-transfers", "round-trip": "memory-flow", "reallocation": "memory-timeline",
	"memory-growth": "memory-use",
}

func withFirstViews(found []Finding) []Finding {
	for i := range found {
		if found[i].View = firstViews[found[i].Kind]; strings.HasPrefix(found[i].Kind, "signal-") {
			found[i].View = "leads"
		}
	}
	return found
}
