package findings

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/model/profile"
)

// OfProfile finds what costs a revision time, from its profile alone.
func OfProfile(revision *profile.Revision) (found []Finding) {
	if revision.Failure() != "" {
		return nil
	}
	step := revision.Steady[profile.Total]
	if !model.Measured(step) {
		step = model.Add(revision.Steady[profile.Kernel], revision.Steady[profile.Copy])
	}
	runs := steadyRuns(revision)
	for _, finding := range slices.Concat(
		transferBound(revision), tinyLaunches(revision), unexplainedTime(revision), lateCompilation(revision),
		drift(runs), outlierSteps(revision, runs), noisyMachine(revision, runs),
	) {
		if matters(finding.NS, step) {
			finding.Revision = revision.Label
			found = append(found, finding)
		}
	}
	return withFirstViews(found)
}

// transferBound takes all such graphs together, since they mostly have one cause.
func transferBound(revision *profile.Revision) []Finding {
	var names []string
	copying, queue, kernels, bytes := 0.0, 0.0, 0.0, model.Missing()
	for _, family := range revision.Families {
		f := &family.Steady
		// Waiting alone does not make a graph transfer-bound: the copies themselves must be a fair part.
		if f[profile.Copy]+model.Add(f[profile.TransferDispatch], 0) > f[profile.Kernel] &&
			f[profile.Copy] > f[profile.Kernel]/2 {
			names, copying, queue = append(names, family.Name), copying+f[profile.Copy],
				model.Add(queue, f[profile.TransferDispatch])
			kernels, bytes = kernels+f[profile.Kernel],
				model.Add(bytes, model.Add(f[profile.CopyInBytes], f[profile.CopyOutBytes]))
		}
	}
	if names == nil {
		return nil
	}
	subject, amount, parts, ns := "Graph "+names[0]+" spends", "", "", model.Nanoseconds.Format
	if len(names) > 1 {
		subject = "Graphs " + someGraphs(names) + " spend"
	}
	if bytes > 0 {
		amount = " " + model.Bytes.Format(bytes)
	}
	if queue > 0 {
		parts = fmt.Sprintf(" (%s in the copies and %s in their dispatch)", ns(copying), ns(queue))
	}
	return []Finding{{
		Kind: "transfer-bound", NS: copying + queue, Bytes: bytes,
		Evidence: fmt.Sprintf("%s %s a step copying%s%s, against %s in kernels.", subject, ns(copying+queue), amount,
			parts, ns(kernels)),
		Advice: "Upload data that does not change only once (in TornadoVM, FIRST_EXECUTION), keep intermediate results on the device, " +
			"and download only what the host reads.",
	}}
}

const (
	// tinyKernel is in nanoseconds: a few times what launching a kernel costs a driver.
	tinyKernel = 25_000
	manyTiny   = 8
)

func tinyLaunches(revision *profile.Revision) []Finding {
	f := &revision.Steady
	overhead := model.Add(f[profile.Dispatch]-model.Add(f[profile.TransferDispatch], 0), f[profile.Host]) / f[profile.Launches]
	count := 0.0
	var names []string
	for _, task := range profile.Tasks(revision.Families) {
		launches := task.Steady[profile.Launches]
		if each := task.Steady[profile.Kernel] / launches; each > 0 && each < min(tinyKernel, 2*overhead) {
			if count += launches; len(names) < 3 {
				names = append(names, fmt.Sprintf("%.40s", task.Name))
			}
		}
	}
	if count < manyTiny || count < f[profile.Launches]/4 {
		return nil
	}
	return []Finding{{
		Kind: "tiny-launches", NS: count * overhead, Bytes: model.Missing(),
		Evidence: fmt.Sprintf("%s of the %s launches a step run for under %s, while dispatch and host time come to %s a launch. Among them are %s.",
			model.Count.Format(count), model.Count.Format(f[profile.Launches]), model.Nanoseconds.Format(tinyKernel), model.Nanoseconds.Format(overhead), strings.Join(names, ", ")),
		Advice: "Fusing them with their neighbours, or replaying the graph from a capture, saves up to that overhead.",
	}}
}

func unexplainedTime(revision *profile.Revision) []Finding {
	// Every runtime has some overhead; this much is worth a search.
	const notable = 0.15
	host, step := revision.Steady[profile.Host], revision.Steady[profile.Total]
	// Where a trace lacks the kernels of graph launches, its warning says what fills the step.
	unseen := len(revision.StepRules) > 0 && !model.Measured(revision.Steady[profile.Idle])
	if !(host >= notable*step) || !model.Measured(model.Add(revision.Steady[profile.Kernel],
		revision.Steady[profile.Idle])) || unseen {
		return nil
	}
	finding := Finding{
		Kind: "unexplained-time", NS: host, Bytes: model.Missing(),
		Evidence: fmt.Sprintf("The timers do not explain %s of a step: it is spent on the host, or in copies and waits that are not timed.", model.Share.Format(host/step)),
		Advice:   "Profiling and printing logs cost host time themselves. Use fewer, larger graphs, and record with “pulsereport run -jfr” to see what the host does.",
	}
	if model.Measured(revision.Steady[profile.Idle]) {
		finding.Evidence = fmt.Sprintf("No kernel or copy runs in %s of a step: the device waits for the host.", model.Share.Format(host/step))
		finding.Advice = "Queue work without waiting for each result, launch fewer and larger kernels, and look at the gaps in the timeline."
	}
	return []Finding{finding}
}
