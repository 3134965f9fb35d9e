package summaryjson

import (
	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/model/profile"
	"github.com/pulsereport/pulsereport/model/store"
)

func timelinesOf(r *profile.Revision) (rows []store.Timeline) {
	if len(r.StepRules) > 0 {
		rows = []store.Timeline{}
	}
	for i, run := range r.Runs {
		for _, d := range run.Timelines() {
			row := store.Timeline{
				Run: i + 1, Device: orNull(d.Device),
				SpanNS: number(d.Span), BusyNS: number(d.Busy), ExposedCommunicationNS: number(d.ExposedCommunication),
			}
			if d.Rank != model.None {
				row.Rank = &d.Rank
			}
			rows = append(rows, row)
		}
	}
	return rows
}

func scopesOf(r *profile.Revision) []store.Scope {
	if len(r.StepRules) == 0 {
		return nil
	}
	return each(r.Scopes, func(s *profile.Scope) store.Scope {
		return store.Scope{Kind: s.Kind.String(), Name: s.Name, Figures: figuresOf(&s.Summary, scopeKeys, scopeKeys)}
	})
}
