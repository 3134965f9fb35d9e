package view

import (
	"slices"
	"strings"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/model/findings"
	"github.com/pulsereport/pulsereport/model/profile"
)

// FindingsOf keeps the findings about the given revisions, in their rank. It leaves out those that
// a cause of the diagnosis tells.
func (r *Report) FindingsOf(revisions ...*profile.Revision) []findings.Finding {
	return slices.DeleteFunc(slices.Clone(r.Findings), func(f findings.Finding) bool {
		return f.Cause != "" || !slices.ContainsFunc(revisions, func(revision *profile.Revision) bool {
			return revision.Label == f.Revision
		})
	})
}

// LeadingFindings are those of the revision that the headline is about, then those that only its base has.
func (r *Report) LeadingFindings() []findings.Finding {
	if c := r.Latest(); c != nil {
		latest := r.FindingsOf(c.New)
		return append(latest, slices.DeleteFunc(r.FindingsOf(c.Base), func(f findings.Finding) bool {
			return slices.ContainsFunc(latest, func(other findings.Finding) bool { return other.Kind == f.Kind })
		})...)
	}
	return r.FindingsOf(r.Baseline)
}

// Cost is what a finding costs a step, in time if that is known.
func Cost(f findings.Finding) string {
	switch {
	case model.Measured(f.NS):
		return model.Nanoseconds.Format(f.NS)
	case model.Measured(f.Bytes):
		return model.Bytes.Format(f.Bytes)
	}
	return ""
}

// Attributed puts a finding's revision before its text, where the report has several.
func (r *Report) Attributed(f findings.Finding, text string) string {
	if len(r.Revisions) == 1 {
		return text
	}
	return f.Revision + ": " + text
}

// Gist is the first sentence of a finding.
func Gist(f findings.Finding) string {
	first, _, _ := strings.Cut(f.Evidence, ". ")
	return strings.TrimSuffix(first, ".") + "."
}
