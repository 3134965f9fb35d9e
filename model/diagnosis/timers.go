package diagnosis

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/model/causes"
	"github.com/pulsereport/pulsereport/model/measures"
	"github.com/pulsereport/pulsereport/model/memory"
	"github.com/pulsereport/pulsereport/model/profile"
	"github.com/pulsereport/pulsereport/model/signals"
)

// timed diagnoses a revision that has timers of graphs but no events in time, as a TornadoVM profile has.
type timed struct {
	*profile.Revision
	log *memory.Revision
	// arguments is the result of [argumentTimes].
	arguments map[string]float64
}

const overlapsOtherWork = " Some of this time overlaps other work, so the real gain is smaller."

// ofTimers is nil unless both the step and its kernels are timed. The bytecode log may be nil.
func ofTimers(revision *profile.Revision, log *memory.Revision) *Diagnosis {
	step, kernels := revision.Steady(measures.Total), revision.Steady(measures.Kernel)
	// What is left of a trace without its events tells neither what overlapped nor why the device idled.
	if !(step > 0 && kernels > 0) || revision.Traced || model.Measured(revision.Steady(measures.Idle)) {
		return nil
	}
	t := timed{revision, log, argumentTimes(revision)}
	d := &Diagnosis{Revision: revision}
	d.Causes = slices.Concat(t.uploads(), []model.Cause{t.downloads(), t.launches(0), t.host(), t.compilation()})
	d.Places = t.places()
	// Commands can wait and run at the same time, and their timers then add up to more than the step.
	sum := 0.0
	for _, c := range d.Causes {
		sum += c.GainNS
	}
	overlapping := map[string]bool{}
	for i := range d.Causes {
		c, timer := &d.Causes[i], model.Nanoseconds.Format(d.Causes[i].GainNS)
		if c.GainNS *= min(1, max(0, step-kernels)/sum); model.Nanoseconds.Format(c.GainNS) != timer {
			c.Evidence, overlapping[c.Kind] = c.Evidence+overlapsOtherWork, true
		}
	}
	d.Causes = slices.DeleteFunc(d.Causes, func(c model.Cause) bool { return !(c.GainNS >= smallestShare*step) })
	plain := t.takeProfiler(d, step, overlapping[causes.LaunchOverhead])
	sortByGain(d.Causes)
	d.conclude(plain, kernels)
	return d
}

func (t *timed) remedy(kind, special string) string { return causes.Remedy(kind, t.Framework, special) }

func known(value float64) float64 { return max(0, model.Add(value, 0)) }

// timers are the parts of a graph's or a step's time that are no kernels.
type timers struct{ upload, uploadQueue, download, downloadQueue, launch, arguments, host, compile float64 }

// timersOf shares the dispatch of transfers out by their time, since no timer tells the two directions apart.
func timersOf(f model.Figures) timers {
	t := timers{upload: known(f(measures.CopyIn)), download: known(f(measures.CopyOut) - known(f(measures.OnDemand))),
		host: known(f(measures.Host)), compile: known(f(measures.Compile))}
	queue := known(f(measures.TransferDispatch))
	if t.launch = known(f(measures.Dispatch) - queue); t.upload+t.download > 0 {
		t.uploadQueue = queue * t.upload / (t.upload + t.download)
		t.downloadQueue = queue - t.uploadQueue
	}
	return t
}

func amount(bytes float64) string {
	if bytes > 0 {
		return " of " + model.Bytes.Format(bytes)
	}
	return ""
}

// parts words the time of some copies with the dispatch that goes with them.
func parts(copying, queue float64) string {
	if queue <= 0 {
		return model.Nanoseconds.Format(copying) + " per step"
	}
	return fmt.Sprintf("%s per step: %s of copying and %s of dispatch", model.Nanoseconds.Format(copying+queue),
		model.Nanoseconds.Format(copying), model.Nanoseconds.Format(queue))
}

// uploads tells those that a bytecode log shows to be needless from the rest.
func (t *timed) uploads() (found []model.Cause) {
	s, bytes := t.ofStep(), t.Steady(measures.CopyInBytes)
	ofGraph := t.inGraph(func(s timers) float64 { return s.upload + s.uploadQueue })
	needless := func(*profile.Graph) float64 { return 0 }
	rest := model.Cause{Kind: causes.RepeatedUpload, Advice: t.remedy(causes.RepeatedUpload, "")}
	subject, share := "Uploads", 1.0
	if !slices.ContainsFunc(t.Runs, func(run *profile.Run) bool { return len(run.Steps) != 1 }) || bytes < largeCopy {
		// One step cannot show that anything repeats, and a few bytes are mostly the step's own input.
		rest.Kind = causes.SerialCopy
	}
	if t.log != nil && s.upload > 0 {
		if waste := t.log.Run.RepeatedUploads(); waste.NS > 0 {
			wasted := min(1, waste.NS/s.upload)
			needless = t.shareOfUploads(waste.Buffers)
			found = append(found, t.placed(model.Cause{
				Kind: causes.RepeatedUpload, Bytes: waste.Bytes, GainNS: wasted * (s.upload + s.uploadQueue),
				Evidence: fmt.Sprintf("%s is uploaded in every step and never downloaded, which takes %s. %s",
					model.Bytes.Format(waste.Bytes), parts(wasted*s.upload, wasted*s.uploadQueue),
					listBuffers(waste.Buffers)),
				Advice: t.remedy(causes.RepeatedUpload, causes.Logged),
			}, func(g *profile.Graph) float64 { return needless(g) * ofGraph(g) }))
			subject, share, bytes, rest.Kind = "Other uploads", 1-wasted, t.Steady(measures.Uploaded)-waste.Bytes, causes.SerialCopy
		}
	}
	rest.GainNS = share * (s.upload + s.uploadQueue)
	rest.Title = causes.CaseTitle(rest.Kind, causes.Upload)
	rest.Evidence = fmt.Sprintf("%s%s take %s.", subject, amount(bytes), parts(share*s.upload, share*s.uploadQueue))
	return append(found, t.placed(rest, func(g *profile.Graph) float64 { return (1 - needless(g)) * ofGraph(g) }))
}

// shareOfUploads gives the part of a family's upload time that goes to some buffers, which are never downloaded.
func (t *timed) shareOfUploads(buffers []*memory.Buffer) func(*profile.Graph) float64 {
	chosen, byGraph := map[*memory.Buffer]bool{}, map[string]float64{}
	for _, b := range buffers {
		chosen[b] = true
	}
	for _, x := range t.log.Run.Transfers {
		if chosen[x.Buffer] {
			byGraph[x.Graph.Name] += known(x.StepTime)
		}
	}
	return func(family *profile.Graph) float64 {
		ns := 0.0
		for _, member := range family.Members {
			ns += byGraph[member]
		}
		return min(1, ns/max(1, known(family.Steady(measures.CopyIn))))
	}
}

func (t *timed) downloads() model.Cause {
	s := t.ofStep()
	return t.placed(model.Cause{
		Kind: causes.SerialCopy, Title: causes.CaseTitle(causes.SerialCopy, causes.Download), GainNS: s.download + s.downloadQueue,
		Evidence: fmt.Sprintf("Downloads%s take %s.", amount(t.Steady(measures.CopyOutBytes)),
			parts(s.download, s.downloadQueue)),
		Advice: t.remedy(causes.SerialCopy, ""),
	}, t.inGraph(func(s timers) float64 { return s.download + s.downloadQueue }))
}

// hostPerLaunch is as much untimed host time as a runtime's own handling of one launch can account for.
const hostPerLaunch = 100_000

// hostIsLaunching takes untimed host time for the cost of launching, where launches are many and there is little for each.
func (t *timed) hostIsLaunching() bool {
	const manyLaunches = 8
	launches := t.Steady(measures.Launches)
	return launches >= manyLaunches && t.ofStep().host <= hostPerLaunch*launches
}

// launches words the overhead that is left without the given cost of the profiler.
func (t *timed) launches(profilerNS float64) model.Cause {
	withHost := t.hostIsLaunching()
	part := func(s timers) float64 {
		if withHost {
			return s.launch + s.arguments + s.host
		}
		return s.launch + s.arguments
	}
	s, ns := t.ofStep(), model.Nanoseconds.Format
	if !withHost {
		s.host = 0
	}
	// The profiler's cost lies in these, in the order in which ProfilerParts takes it.
	for _, timer := range []*float64{&s.host, &s.launch, &s.arguments} {
		taken := min(*timer, profilerNS)
		*timer, profilerNS = *timer-taken, profilerNS-taken
	}
	var details []string
	for _, timer := range []struct {
		ns    float64
		words string
	}{{s.arguments, " to upload kernel arguments"}, {s.launch, " of dispatch"}, {s.host, " of “host and other” time"}} {
		if timer.ns > 0 {
			details = append(details, ns(timer.ns)+timer.words)
		}
	}
	if len(details) > 1 {
		details[0] = ns(part(s)) + ": " + details[0]
	}
	subject, remedy := "On top of its kernel, the step's one launch costs", causes.OnlyLaunch
	if launches := known(t.Steady(measures.Launches)); launches > 1 {
		remedy = ""
		subject = fmt.Sprintf("Each of the step's %s launches costs about %s on top of its kernel. In total that is",
			model.Count.Format(launches), ns(part(s)/launches))
	}
	return t.placed(model.Cause{
		Kind: causes.LaunchOverhead, GainNS: part(s), Advice: t.remedy(causes.LaunchOverhead, remedy),
		Evidence: fmt.Sprintf("%s %s.", subject, strings.Join(details, " and ")),
	}, t.inGraph(part))
}

func (t *timed) host() model.Cause {
	if t.hostIsLaunching() {
		return model.Cause{}
	}
	ns := t.ofStep().host
	return t.placed(model.Cause{
		Kind: causes.HostWork, Title: causes.CaseTitle(causes.HostWork, causes.Untimed), GainNS: ns,
		Advice: t.remedy(causes.HostWork, ""),
		Evidence: fmt.Sprintf("%s per step is “host and other” time, which the profiler does not break down: it is spent on "+
			"the host, or in copies and waits that are not timed.",
			model.Nanoseconds.Format(ns)),
	}, t.inGraph(func(s timers) float64 { return s.host }))
}

// compilation is part of a step's figures only where a run has no steady step.
func (t *timed) compilation() model.Cause {
	ns := t.ofStep().compile
	return t.placed(model.Cause{
		Kind: causes.Compilation, GainNS: ns, Advice: t.remedy(causes.Compilation, ""),
		Evidence: fmt.Sprintf("Compiling takes %s per step, because the run has only warm-up steps.",
			model.Nanoseconds.Format(ns)),
	}, t.inGraph(func(s timers) float64 { return s.compile }))
}

// places take a graph for a range, and a task for an operator.
func (t *timed) places() (places []model.Place) {
	for _, graph := range t.AllGraphs {
		add := func(operator, activity string, ns, launches float64) {
			if ns > 0 {
				places = append(places, model.Place{
					Outer: []string{graph.Name}, Operator: operator, Activity: activity, NS: ns, Launches: launches,
				})
			}
		}
		for _, task := range graph.Tasks {
			add(task.Name, causes.Computing, task.Steady(measures.Kernel), task.Steady(measures.Launches))
		}
		s := timersOf(graph.Steady)
		add("", causes.Copying, s.upload+s.uploadQueue+s.download+s.downloadQueue, 0)
		add("", causes.LaunchOverhead, s.launch, 0)
		add("", causes.HostWork, s.host, 0)
	}
	return places
}

// idleWithoutEvents speaks for the records of a trace that come back from metrics.csv.
func idleWithoutEvents(d *Diagnosis, _ *signals.Revision) []model.Cause {
	if ns, _ := d.unexplainedTime(nil); d.Bound == "" && ns > 0 && model.Measured(d.Revision.Steady(measures.Idle)) {
		return []model.Cause{{Kind: causes.UnexplainedTime, GainNS: ns, Evidence: fmt.Sprintf(
			"No kernel or copy runs in %s of the step.", model.Share.Format(ns/d.step()))}}
	}
	return nil
}
