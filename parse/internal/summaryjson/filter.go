package summaryjson

import (
	"fmt"
	"slices"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/model/store"
)

// makeWhole puts back the tasks that the file's views left out. A file of the first release does not have
// them, and gets a warning for each revision that lacks some.
func (s *summary) makeWhole() {
	isFilter := func(w store.Warning) bool { return w.Kind == model.TasksLeftOut }
	filtered := slices.ContainsFunc(s.Warnings, isFilter)
	s.Warnings = slices.DeleteFunc(s.Warnings, isFilter)
	for i := range s.Revisions {
		switch revision := &s.Revisions[i]; {
		case revision.Filter != nil:
			putBack(revision)
		case filtered && lacksLaunches(revision):
			s.Warnings = append(s.Warnings,
				store.Warning{Kind: model.TasksNotStored, Revision: &revision.Label, Text: fmt.Sprintf(
					"%s was stored without the tasks that -include or -exclude left out, so they look added or removed; build it again from its logs",
					revision.Label)})
		}
	}
}

func putBack(revision *store.Revision) {
	shown := map[string]int{}
	for i, graph := range revision.Graphs {
		shown[graph.Name] = i
	}
	for _, graph := range revision.Filter.LeftOut {
		if at, isShown := shown[graph.Name]; isShown {
			revision.Graphs[at].Tasks = append(revision.Graphs[at].Tasks, graph.Tasks...)
		} else {
			revision.Graphs = append(revision.Graphs, graph)
		}
	}
}

func lacksLaunches(revision *store.Revision) bool {
	launches := 0
	for _, graph := range revision.Graphs {
		for _, task := range graph.Tasks {
			launches += task.Launches
		}
	}
	return launches < revision.Launches
}
