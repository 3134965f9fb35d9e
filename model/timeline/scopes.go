package timeline

import (
	"slices"

	"github.com/pulsereport/pulsereport/model"
)

// A Scope is an operator, range, module or function, wherever it occurs.
type Scope struct {
	Kind model.EventKind
	Name string
}

// Scopes lists the scopes that launched work, and for each frame those that its launches count under: the
// innermost operator, and each other name once.
func (t *Timeline) Scopes() (scopes []Scope, ofFrame [][]int32) {
	index := map[Scope]int32{}
	ofFrame = make([][]int32, len(t.Frames))
	for _, launch := range t.Launches {
		if launch.Frame == model.None || ofFrame[launch.Frame] != nil {
			continue
		}
		var under []int32
		hasOperator := false
		for at := launch.Frame; at != model.None; at = t.Frames[at].Parent {
			scope := Scope{t.Frames[at].Kind, t.Frames[at].Name}
			if scope.Kind == model.OperatorEvent && hasOperator {
				continue
			}
			hasOperator = hasOperator || scope.Kind == model.OperatorEvent
			if _, known := index[scope]; !known {
				index[scope], scopes = int32(len(scopes)), append(scopes, scope)
			}
			under = append(under, index[scope])
		}
		slices.Sort(under)
		ofFrame[launch.Frame] = slices.Compact(under)
	}
	return scopes, ofFrame
}
