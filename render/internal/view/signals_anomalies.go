package view

import (
	"fmt"
	"slices"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/model/profile"
	"github.com/pulsereport/pulsereport/model/signals"
	"github.com/pulsereport/pulsereport/render/internal/col"
)

var _ = declare(
	&Listing{Rank: 630, Sheet: "Anomalies", Rows: ofRevisions((*Report).Anomalies)},
	&Listing{Rank: 640, Sheet: "Correlations", Note: "A correlation is a hint, and no proof of a cause.", Rows: ofRevisions(allLeads)},
	&Listing{
		Rank: 680, Sheet: "Samples", Frozen: 4, Rows: samples,
		Note: "Values are in the unit of their row. Times are on the run's clock, after alignment.",
	},
)

func allLeads(r *Report, revisions []*profile.Revision) *Table {
	t := &Table{}
	for _, revision := range revisions {
		for _, a := range r.Signals.Of(revision).Anomalies {
			leads := Leads(a)
			t.Columns = append([]Column{RevisionName(), Name("In"), Name("Pattern")}, leads.Columns...)
			for _, row := range leads.Rows {
				t.Add(append([]any{revision.Label, a.Subject(), string(a.Pattern)}, row...)...)
			}
		}
	}
	return t
}

func samples(r *Report, o Output) *Table {
	t := &Table{Columns: []Column{
		RevisionName(), Number("Run", model.Ordinal).As(col.Run), Name("Signal"), Name("Device or thread").As(col.Part),
		Time("Time"), Number("Value", model.AsLogged).As(col.Value), Name("Unit"), Name("Label").As(col.Label),
	}}
	for _, revision := range o.Revisions {
		for number, run := range r.Signals.Of(revision).Runs {
			for _, track := range slices.DeleteFunc(slices.Clone(run.Tracks), func(t *signals.Track) bool { return t.Summed }) {
				fitting, part := min(len(track.Values), o.Rows-len(t.Rows)), track.Key().Part()
				t.Omitted += len(track.Values) - fitting
				for i, value := range track.Recorded()[:fitting] {
					var at, label any
					if track.Times != nil {
						at = track.Times[i]
					}
					if i < len(track.Labels) {
						label = track.Labels[i]
					}
					t.Add(revision.Label, number+1, track.Name, part, at, value, string(track.Unit), label)
				}
			}
		}
	}
	return t
}

// Anomalies has a row for everything that stands out in the revisions.
func (r *Report) Anomalies(revisions []*profile.Revision) *Table {
	const unaligned = "no signal could be lined up with it"
	t := &Table{Columns: []Column{RevisionName(), Name("In"), Name("Pattern"), Name("What"), Name("Correlates with").As(col.Note)}}
	for _, revision := range revisions {
		analysed := r.Signals.Of(revision)
		for _, a := range analysed.Anomalies {
			what, lead := describeAnomaly(a), "nothing beyond chance"
			if len(analysed.Runs) > 1 && a.Pattern != signals.Spikes && a.Pattern != signals.Variation {
				what += fmt.Sprintf(", in run %d", slices.Index(analysed.Runs, a.Run)+1)
			}
			if best := a.Best(); best != nil {
				lead = best.Signal.Label()
			} else if len(a.Leads) == 0 {
				lead = unaligned
			}
			t.Add(revision.Label, a.Subject(), string(a.Pattern), what, lead)
		}
	}
	if len(t.Rows) == 0 {
		return t
	}
	return t.withoutIfAll(col.Note, unaligned)
}

func describeAnomaly(a *signals.Anomaly) string {
	change := a.Unit.FromTo(a.Usual, a.Unusual)
	switch a.Pattern {
	case signals.Spikes:
		return fmt.Sprintf("%s of %s, typically %s", model.Count.Format(float64(a.Count)), model.Counted(a.Samples, a.SampleName()), change)
	case signals.LevelShift:
		if model.Measured(a.Step) {
			return change + " at step " + model.Ordinal.Format(a.Step)
		}
		return change + " at " + model.Nanoseconds.Format(a.Time)
	case signals.Periodic:
		return change + " every " + model.Counted(a.Period, a.SampleName())
	case signals.Trend:
		return change + " over " + model.Counted(a.Samples, a.SampleName())
	}
	return change + " from the median to the 95th percentile"
}

// Leads ranks the signals that move with an anomaly.
func Leads(a *signals.Anomaly) *Table {
	t := &Table{Columns: slices.Concat([]Column{Number("Rank", model.Ordinal)}, keyColumns(),
		[]Column{{Title: "Correlation", Unit: model.AsLogged, Signed: true}, Name("Timing of the signal"), Name("Assessment")})}
	for i, lead := range a.Leads {
		t.Add(slices.Concat([]any{i + 1}, keyCells(lead.Signal), []any{float64(int(lead.R*1000)) / 1000, a.Timing(lead), reading(lead)})...)
	}
	return t
}

func reading(lead *signals.Lead) string {
	switch {
	case lead.Warped:
		return "from a separate run: not tested"
	case !lead.Significant:
		return "weak, or could be chance"
	case lead.Role.Symptom:
		return "correlates, but is often a consequence"
	}
	return "correlates"
}
