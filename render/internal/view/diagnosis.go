package view

import (
	"github.com/pulsereport/pulsereport/model/diagnosis"
)

// Diagnosis is that of the revision which the headline is about, or nil.
func (r *Report) Diagnosis() *diagnosis.Diagnosis {
	if c := r.Latest(); c != nil {
		return r.Diagnoses.Of(c.New)
	}
	return r.Diagnoses.Of(r.Baseline)
}
