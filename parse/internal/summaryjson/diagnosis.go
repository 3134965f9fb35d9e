package summaryjson

import (
	"errors"
	"strings"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/model/store"
)

// dealDiagnosis gives the first run the revision's diagnosis, and the operators of its kernels.
func (d *dealer) dealDiagnosis(stored *store.Revision) {
	first := d.digests[0]
	first.Operators = map[string]string{}
	for _, graph := range stored.Graphs {
		for _, task := range graph.Tasks {
			if task.Operator != "" {
				first.Operators[task.Name] = task.Operator
			}
		}
	}
	kept := stored.Diagnosis
	if kept == nil {
		return
	}
	amount := func(value store.Number) float64 {
		if !(value >= 0 && value <= 1<<62) {
			d.err = errors.New("its diagnosis has a missing, negative or absurd value")
		}
		return float64(value)
	}
	first.Diagnosis = &model.Diagnosis{Bound: kept.Bound, Text: kept.Text, Caveat: orEmpty(kept.Caveat)}
	for _, c := range kept.Causes {
		first.Diagnosis.Causes = append(first.Diagnosis.Causes, model.Cause{
			Kind: c.Kind, Where: c.Where, Source: orEmpty(c.Source), GainNS: amount(c.GainNS),
			Evidence: strings.TrimSuffix(c.Text, " "+c.Advice), Advice: c.Advice,
		})
	}
	for _, p := range kept.Places {
		first.Diagnosis.Places = append(first.Diagnosis.Places, model.Place{
			Outer: scopesIn(p.Outer), Inner: scopesIn(p.Inner), InCode: p.InCode,
			Operator: p.Operator, Type: p.Type, Activity: p.Activity, NS: amount(p.NS), Launches: amount(p.Launches),
		})
	}
}

func scopesIn(path string) []string {
	if path == "" {
		return nil
	}
	return strings.Split(path, model.PathSeparator)
}
