package summaryjson

import (
	"slices"
	"time"

	"github.com/pulsereport/pulsereport/model/profile"
	"github.com/pulsereport/pulsereport/model/store"
)

func dateOf(r *profile.Revision) *string {
	if r.Date.IsZero() {
		return nil
	}
	return new(r.Date.UTC().Format(time.RFC3339))
}

// filterOf keeps what the views leave out, since a later gate must set the whole against the whole.
func filterOf(r *profile.Revision) *store.Filter {
	if len(r.Include)+len(r.Exclude) == 0 {
		return nil
	}
	filter := &store.Filter{
		Include: each(r.Include, profile.Pattern.String), Exclude: each(r.Exclude, profile.Pattern.String),
		LeftOut: []store.Graph{},
	}
	shown := map[*profile.Task]bool{}
	for _, task := range profile.Tasks(r.Graphs) {
		shown[task] = true
	}
	for _, whole := range r.AllGraphs {
		hidden := slices.DeleteFunc(slices.Clone(whole.Tasks), func(task *profile.Task) bool { return shown[task] })
		if len(hidden) > 0 || len(whole.Tasks) == 0 {
			stored := tasklessGraphOf(whole)
			stored.Tasks = each(hidden, taskOf)
			filter.LeftOut = append(filter.LeftOut, stored)
		}
	}
	return filter
}
