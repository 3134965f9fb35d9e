package parse

import (
	"cmp"
	"slices"
	"time"

	"github.com/pulsereport/pulsereport/model"
)

// orderInputs orders the revisions within each input. The order of the inputs is the user's.
func orderInputs(all []*pending) {
	for len(all) > 0 {
		end := 1
		for end < len(all) && all[end].input == all[0].input {
			end++
		}
		orderByCommit(all[:end])
		all = all[end:]
	}
}

// orderByCommit puts the revisions of one input into the order of their history, if all have a commit: by ancestry
// where all know their depth, and by date. Those of one commit, and those of a single file, keep their order.
func orderByCommit(revisions []*pending) {
	origins, ofRevision, files := map[string]model.Origin{}, map[*pending]string{}, map[string]bool{}
	deep, dated := true, true
	for _, p := range revisions {
		origin, _ := model.OriginOf(slices.Concat(p.whole, p.parts))
		if origin.Commit == "" {
			return
		}
		if known, seen := origins[origin.Commit]; !seen || origin.Date.Before(known.Date) {
			origins[origin.Commit] = origin
		}
		ofRevision[p], files[slices.Concat(p.whole, p.parts)[0].Name] = origin.Commit, true
		deep, dated = deep && origin.Depth > 0, dated && !origin.Date.IsZero()
	}
	if len(files) < 2 || tookTurns(revisions) {
		return
	}
	slices.SortStableFunc(revisions, func(a, b *pending) (order int) {
		x, y := origins[ofRevision[a]], origins[ofRevision[b]]
		if deep {
			order = cmp.Compare(x.Depth, y.Depth)
		}
		if dated {
			order = cmp.Or(order, x.Date.Compare(y.Date))
		}
		return order
	})
}

// tookTurns reports whether the revisions were recorded interleaved, and begun in the order that they have. They are
// then the sides of one comparison, whose base may well be ahead of a branch; turned round, a regression would pass.
func tookTurns(revisions []*pending) bool {
	var lastBegun, firstEnded time.Time
	for i, p := range revisions {
		var starts []time.Time
		for _, run := range slices.Concat(p.whole, p.parts) {
			if run.Recording == nil || run.Recording.Start.IsZero() {
				return false
			}
			starts = append(starts, run.Recording.Start)
		}
		first, last := slices.MinFunc(starts, time.Time.Compare), slices.MaxFunc(starts, time.Time.Compare)
		if !first.After(lastBegun) {
			return false
		}
		if lastBegun = first; i == 0 || last.Before(firstEnded) {
			firstEnded = last
		}
	}
	return lastBegun.Before(firstEnded)
}
