package jfr

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/parse/internal/series"
)

// An event holds the fields that some handler reads, by their paths, as in "method.type.name".
type event struct {
	fields map[string]string
	// time is nanoseconds from the reader's origin.
	time float64
	line int
	// top is the method of the innermost frame, and methods those of all frames that the JVM does not hide.
	top     string
	methods []string
}

const (
	frameMethod = "stackTrace.frames.method"
	compilation = "jit.compilation"
)

// wanted are those fields, and the objects on the way to them.
var wanted = func() map[string]bool {
	paths := map[string]bool{}
	for path := range strings.FieldsSeq(`startTime duration name cause gcId sumOfPauses when heapUsed operation safepoint safepointId
		totalTimeSpent size jvmUser jvmSystem machineTotal user system jvmStartTime eventThread.javaName eventThread.osName
		method.name method.type.name stackTrace.frames.method.name stackTrace.frames.method.type.name compileId
		stackTrace.frames.method.hidden stackTrace.truncated sampledThread.javaName sampledThread.osName`) {
		for ; path != ""; path = path[:max(strings.LastIndexByte(path, '.'), 0)] {
			paths[path] = true
		}
	}
	return paths
}()

var handlers = map[string]func(*reader, *event){
	"jdk.GCPhasePause": func(r *reader, e *event) {
		r.pauses = append(r.pauses, e.interval("gcId", "duration", e.fields["name"]))
	},
	"jdk.GarbageCollection":  (*reader).takeCollection,
	"jdk.GCHeapSummary":      (*reader).takeHeap,
	"jdk.SafepointBegin":     (*reader).takeSafepoint,
	"jdk.SafepointEnd":       (*reader).takeSafepoint,
	"jdk.ExecuteVMOperation": (*reader).takeSafepoint,
	"jdk.Compilation": func(r *reader, e *event) {
		r.compilations = append(r.compilations, e.interval("compileId", "duration", e.method("method")))
		r.addEvent(compilation, r.compilations[len(r.compilations)-1])
	},
	"jdk.ZAllocationStall":   func(r *reader, e *event) { r.addEvent("gc.stall", e.interval("", "duration", e.thread())) },
	"jdk.CompilerStatistics": func(r *reader, e *event) { r.compiling = append(r.compiling, e.interval("", "totalTimeSpent", "")) },
	javaSample:               (*reader).takeSample,
	nativeSample:             (*reader).takeSample,
	"jdk.CPULoad":            (*reader).takeLoad,
	"jdk.ThreadCPULoad":      (*reader).takeThreadLoad,
	"jdk.ResidentSetSize": func(r *reader, e *event) {
		r.addGauge(e, series.Key{Name: "jvm.rss", Layer: model.OperatingSystem, Unit: model.Bytes}, e.number("size"))
	},
	"jdk.JVMInformation": (*reader).takeStart,
}

// An interval is an event with a duration. ID ties it to a collection or a safepoint.
type interval struct {
	series.Sample
	id string
}

func (e *event) interval(idField, durationField, label string) interval {
	return interval{series.Sample{Time: e.time, Value: e.duration(durationField), Label: label, Line: e.line}, e.fields[idField]}
}

func (e *event) number(field string) float64 {
	number, err := strconv.ParseFloat(e.fields[field], 64)
	if err != nil {
		return model.Missing()
	}
	return number
}

// duration reads Java's form, such as "PT1M2.5S".
func (e *event) duration(field string) float64 {
	written, found := strings.CutPrefix(e.fields[field], "PT")
	total := 0.0
	for i, letter := range []string{"H", "M", "S"} {
		if part, rest, has := strings.Cut(written, letter); has {
			number, err := strconv.ParseFloat(part, 64)
			found = found && err == nil
			total, written = total+number*[...]float64{3600e9, 60e9, 1e9}[i], rest
		}
	}
	if !found || written != "" {
		return model.Missing()
	}
	return math.Round(total)
}

func (e *event) method(path string) string {
	if e.fields[path+".name"] == "" {
		return ""
	}
	return strings.ReplaceAll(e.fields[path+".type.name"], "/", ".") + "." + e.fields[path+".name"]
}

func (e *event) thread() string {
	return cmp.Or(e.fields["eventThread.javaName"], e.fields["eventThread.osName"])
}

func (r *reader) addEvent(name string, i interval) {
	if !model.Measured(i.Value) {
		r.builder.Run.Warn(model.DamagedRecord, i.Line, "an event of %s has no readable duration; it is left out", name)
		return
	}
	r.signals.Add(series.Key{Name: name, Layer: model.JVM, Unit: model.Nanoseconds, Kind: model.Event}, i.Sample)
}

func (r *reader) addGauge(e *event, key series.Key, value float64) {
	key.Kind = model.Gauge
	r.signals.Add(key, series.Sample{Time: e.time, Value: value, Line: e.line})
}

func (r *reader) takeCollection(e *event) {
	r.collections = append(r.collections, e.interval("gcId", "sumOfPauses", e.fields["name"]+" ("+e.fields["cause"]+")"))
}

func (r *reader) takeHeap(e *event) {
	if e.fields["when"] == "After GC" {
		r.addGauge(e, series.Key{Name: series.HeapAfterGC, Layer: model.JVM, Unit: model.Bytes}, e.number("heapUsed"))
	}
}

// takeSafepoint widens a safepoint to cover one of its parts: reaching it, its operation, and leaving it.
func (r *reader) takeSafepoint(e *event) {
	part := e.interval("safepointId", "duration", e.fields["operation"])
	if e.fields["safepoint"] == "false" {
		return
	}
	at, known := r.safepointAt[part.id]
	if !known || part.id == "" {
		r.safepointAt[part.id], r.safepoints = len(r.safepoints), append(r.safepoints, part)
		return
	}
	whole := &r.safepoints[at]
	end := max(whole.Time+whole.Value, part.Time+part.Value)
	whole.Time = min(whole.Time, part.Time)
	whole.Value, whole.Label = end-whole.Time, cmp.Or(whole.Label, part.Label)
}

func (r *reader) takeSample(e *event) {
	if e.top != "" {
		r.methods[e.top]++
	}
	r.stacks.add(&stack{
		thread: cmp.Or(e.fields["sampledThread.javaName"], e.fields["sampledThread.osName"]), methods: e.methods,
		truncated: e.fields["stackTrace.truncated"] == "true", native: r.kind == nativeSample,
	})
}

func (r *reader) takeLoad(e *event) {
	r.addGauge(e, series.Key{Name: "jvm.cpu.load", Layer: model.CPU, Unit: series.Percent}, 100*(e.number("jvmUser")+e.number("jvmSystem")))
	r.addGauge(e, series.Key{Name: "machine.cpu.load", Layer: model.CPU, Unit: series.Percent}, 100*e.number("machineTotal"))
}

func (r *reader) takeThreadLoad(e *event) {
	r.addGauge(e, series.Key{Name: "thread.cpu.load", Thread: e.thread(), Layer: model.CPU, Unit: series.Percent}, 100*(e.number("user")+e.number("system")))
}

func (r *reader) takeStart(e *event) {
	start, err := series.ParseMoment(e.fields["jvmStartTime"], series.UnknownOrder)
	switch {
	case err != nil:
	case r.jvmStart == 0:
		r.jvmStart = start.NS
	case r.jvmStart != start.NS && !r.several:
		r.several = true
		r.builder.Run.Warn(series.SeveralProcesses, e.line, "the recordings of several JVMs are joined in this file, so its signals mix them")
	}
}
