package tracepack

import (
	"fmt"
	"math"
	"slices"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/model/vertical"
	"github.com/pulsereport/pulsereport/render/internal/page"
	"github.com/pulsereport/pulsereport/render/internal/view"
)

// A signal is a track on the trace's clock.
type signal struct {
	Name  string      `json:"name"`
	Layer model.Layer `json:"layer"`
	Unit  model.Unit  `json:"unit"`
	// Marks has the start, the end and the level of each sample.
	Marks [][3]any `json:"marks"`
}

// addSignals takes the tracks that lie on the trace's clock and have samples during it.
func (p *packer) addSignals(tracks []*vertical.Track) {
	const mostTracks, mostMarks, longest = 12, 600, 200
	left := 0
	for _, track := range tracks {
		if len(track.Times) == 0 || track.Placement.Method == vertical.Apart {
			continue
		}
		covers := func(i int) (from, to float64) {
			from, to = track.Covers(i)
			return math.Round(max(from-float64(p.origin), 0)), math.Round(min(to-float64(p.origin), float64(p.Length)))
		}
		var during []page.Point
		for i, level := range track.Levels() {
			if from, to := covers(i); from <= to && model.Measured(level) {
				during = append(during, page.Point{X: float64(i), Y: level})
			}
		}
		if len(during) == 0 {
			continue
		}
		if len(p.Signals) == mostTracks {
			left++
			continue
		}
		s := signal{Name: view.Clip(track.Key().Label(), longest), Layer: track.Layer, Unit: track.Key().LevelUnit()}
		if track.Kind == model.Event {
			s.Unit = track.Unit
		}
		for _, point := range slices.Compact(page.Thin(during, mostMarks)) {
			from, to := covers(int(point.X))
			// A level that stands for the samples that were thinned out lasts until the next.
			if last := len(s.Marks) - 1; last >= 0 && len(during) > mostMarks && track.Kind != model.Event {
				s.Marks[last][1] = from
			}
			s.Marks = append(s.Marks, [3]any{from, to, page.Value(point.Y)})
		}
		if len(during) > mostMarks {
			s.Name += " (thinned)"
		}
		p.Signals = append(p.Signals, s)
	}
	if left > 0 {
		p.Note += fmt.Sprintf(" The timeline of signals has %s more.", view.Plural(left, "signal"))
	}
}
