package assemble

import "github.com/pulsereport/pulsereport/model"

// CommandMeasures are what a command that was timed whole has beside its wall time.
func CommandMeasures() (cpu, peak model.Measure) {
	return model.Measure{Name: "cpu_ns", Title: "CPU time", Unit: model.Nanoseconds},
		model.Measure{Name: "peak_resident_bytes", Title: "Peak memory", Unit: model.Bytes, Combine: model.Highest}
}
