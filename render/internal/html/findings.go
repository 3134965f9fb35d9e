package html

import (
	"cmp"
	"strings"

	"github.com/pulsereport/pulsereport/model/findings"
)

// findingCards names the card that shows each kind of finding.
var findingCards = map[string]string{
	"transfer-bound": "graphs", "tiny-launches": "distributions", "unexplained-time": "coverage",
	"repeated-upload": "memory-transfers", "round-trip": "memory-flow", "reallocation": "memory-timeline",
	"memory-growth": "memory-use",
}

func cardOf(f findings.Finding) string {
	if strings.HasPrefix(f.Kind, "signal-") {
		return "leads"
	}
	//nolint:staticcheck // Another program's own findings can only name their card in this way.
	return cmp.Or(findingCards[f.Kind], f.View, "steps")
}
