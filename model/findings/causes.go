package findings

import (
	"fmt"
	"slices"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/model/diagnosis"
	"github.com/pulsereport/pulsereport/model/profile"
)

// toldBy lists, for a kind of finding, the kinds of cause that say the same with a place and a gain.
var toldBy = map[string][]string{
	"repeated-upload":  {diagnosis.RepeatedUpload},
	"transfer-bound":   {diagnosis.RepeatedUpload, diagnosis.PageableCopy, diagnosis.SerialCopy},
	"late-compilation": {diagnosis.Compilation},
	"tiny-launches":    {diagnosis.LaunchOverhead},
	"unexplained-time": {
		diagnosis.HostWork, diagnosis.LaunchOverhead, diagnosis.Synchronisation, diagnosis.Allocation, diagnosis.StreamWait,
		diagnosis.PageableCopy,
	},
}

// Reconcile takes the findings of one revision, and leaves one for each cause. It marks those that the diagnosis
// tells too, and drops those that it refutes. The diagnosis may be nil.
func Reconcile(found []Finding, revision *profile.Revision, d *diagnosis.Diagnosis) (kept []Finding) {
	found = withOneForUploads(slices.Clone(found), revision)
	for _, f := range found {
		if d == nil || toldBy[f.Kind] == nil {
			kept = append(kept, f)
			continue
		}
		at := slices.IndexFunc(d.Causes, func(c model.Cause) bool { return slices.Contains(toldBy[f.Kind], c.Kind) })
		traced := len(revision.StepRules) > 0
		switch {
		case at < 0 && traced:
			// The sums suggest it, but the trace shows the time to be hidden, or to have another cause.
			continue
		case at < 0:
		case f.Kind == "tiny-launches" || traced && f.Kind == "transfer-bound":
			cause := &d.Causes[at]
			f.NS, f.Evidence, f.Advice, f.Cause = cause.GainNS, cause.Evidence, cause.Advice, cause.Kind
		default:
			f.Cause = d.Causes[at].Kind
		}
		kept = append(kept, f)
	}
	return kept
}

// withOneForUploads gives repeated uploads their dispatch, and drops the finding that copies bound a graph if those
// uploads are why.
func withOneForUploads(found []Finding, revision *profile.Revision) []Finding {
	at := slices.IndexFunc(found, func(f Finding) bool { return f.Kind == "repeated-upload" && f.NS > 0 })
	if at < 0 {
		return found
	}
	uploads, f := &found[at], &revision.Steady
	share := min(1, uploads.NS/(f[profile.Copy]-model.Add(f[profile.OnDemand], 0)))
	if queue := share * f[profile.TransferDispatch]; queue > 0 {
		uploads.Evidence += fmt.Sprintf(" Their dispatch takes %s more, which makes %s.",
			model.Nanoseconds.Format(queue), model.Nanoseconds.Format(uploads.NS+queue))
	}
	return slices.DeleteFunc(found, func(f Finding) bool { return f.Kind == "transfer-bound" && share > 0.5 })
}
