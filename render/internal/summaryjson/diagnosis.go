package summaryjson

import (
	"strings"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/model/compare"
	"github.com/pulsereport/pulsereport/model/diagnosis"
	"github.com/pulsereport/pulsereport/model/store"
)

func diagnosisOf(d *diagnosis.Diagnosis) *store.Diagnosis {
	if d == nil {
		return nil
	}
	// Without a trace, the places follow from the figures of graphs and tasks.
	places := d.Places
	if len(d.Revision.StepRules) == 0 {
		places = nil
	}
	return &store.Diagnosis{
		Bound: d.Bound, Text: d.Text, Caveat: orNull(d.Caveat),
		Causes: each(d.Causes, func(c model.Cause) store.Cause {
			return store.Cause{
				Kind: c.Kind, Where: c.Where, Source: orNull(c.Source), GainNS: number(c.GainNS), Text: c.Text(),
				Advice: c.Advice,
			}
		}),
		Places: each(places, func(p model.Place) store.Place {
			return store.Place{
				Outer: strings.Join(p.Outer, model.PathSeparator), Inner: strings.Join(p.Inner, model.PathSeparator),
				InCode:   p.InCode,
				Operator: p.Operator, Type: p.Type, Activity: p.Activity, NS: number(p.NS), Launches: number(p.Launches),
			}
		}),
	}
}

func culpritOf(c *compare.Culprit) *store.Culprit {
	if c == nil {
		return nil
	}
	return &store.Culprit{Where: c.Where, DeltaNS: number(c.DeltaNS), Text: c.Text}
}

func scopeChangesOf(c *compare.Comparison) []store.ScopeChange {
	if len(c.Base.StepRules) == 0 || len(c.New.StepRules) == 0 {
		return nil
	}
	return each(c.Scopes, func(s *compare.ScopeChange) store.ScopeChange {
		return store.ScopeChange{
			Kind: s.Kind.String(), Name: s.Name, Status: string(s.Status), DeltaNS: number(s.Delta()),
			Change: changeOf(&s.Change), Split: splitOf(s.Split()),
		}
	})
}

func splitOf(s compare.Split) store.Split {
	byLaunches, byTime := s.Parts()
	return store.Split{
		BaseLaunches: number(s.BaseLaunches), NewLaunches: number(s.NewLaunches), ByLaunchesNS: number(byLaunches),
		ByTimeNS: number(byTime),
	}
}

func mappingOf(m compare.Mapping) store.Mapping { return store.Mapping(m) }
