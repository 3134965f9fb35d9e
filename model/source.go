package model

import "strings"

// A Source is the kind of tool that measured a run. Runs of different sources do not measure quite the same things.
type Source struct {
	Name string
	// Framework is that of the program, in whose words advice is given.
	Framework Framework
	// Traced is set if the source places single launches in time.
	Traced bool
	// WholeCommand is set if its one step is the whole command. That step is not cold, as none can follow it.
	WholeCommand bool
	// TorchProfiler is set for traces of PyTorch's own profiler, which costs the host far more than other tools do.
	TorchProfiler bool
	// HIP is set for traces of AMD's runtime.
	HIP bool
}

// A Framework is what a program is written with. It is empty for plain CUDA, HIP or OpenCL, and where it is unknown.
type Framework string

// The frameworks.
const (
	TornadoVM Framework = "TornadoVM"
	PyTorch   Framework = "PyTorch"
	JAX       Framework = "JAX"
	// OwnWorkload is that of the built-in workloads and of kernel files.
	OwnWorkload Framework = "workload"
)

// The sources of which their names tell more. The reader of a trace says itself what it has.
var (
	TornadoProfiler = Source{Name: "TornadoVM", Framework: TornadoVM}
	TornadoSummary  = Source{Name: "TornadoVMPulse summary CSV", Framework: TornadoVM}
	WallClock       = Source{Name: "wall clock", WholeCommand: true}
)

// SourceNamed gives what is known of a source by its name alone, which is all that stored files keep.
func SourceNamed(name string) Source {
	for _, source := range []Source{TornadoProfiler, TornadoSummary, WallClock} {
		if source.Name == name {
			return source
		}
	}
	return Source{Name: name}
}

// Words are a source's own terms for what the model calls tasks, graphs and host time.
type Words struct {
	// Task and Graph are nouns in lower case, and Graphs is the plural of the latter.
	Task, Graph, Graphs string
	// Host titles the part of a step that is neither kernels nor copies.
	Host string
}

// The words of the sources.
var (
	// TaskGraphWords are TornadoVM's, which the built-in workloads share.
	TaskGraphWords = Words{Task: "task", Graph: "graph", Graphs: "graphs", Host: "Host and other"}
	// TraceWords are for a trace, whose two graphs are its steps and its set-up.
	TraceWords = Words{Task: "kernel", Graph: "part of the run", Graphs: "parts of the run", Host: "GPU idle"}
	// KernelWords are for tables of kernels, which do not show when the GPU was idle.
	KernelWords = Words{Task: "kernel", Graph: "part of the run", Graphs: "parts of the run", Host: "Other time"}
)

// Words gives the terms in which a source's figures are reported.
func (s Source) Words() Words {
	switch {
	case s.Traced:
		return TraceWords
	case s.Framework == TornadoVM || s.Framework == OwnWorkload:
		return TaskGraphWords
	}
	return KernelWords
}

// Say fills {task}, {graph} and their plurals and capitals into a text of ours, which must hold no user's names.
func (w Words) Say(text string) string {
	for key, word := range map[string]string{"task": w.Task, "tasks": w.Task + "s", "graph": w.Graph, "graphs": w.Graphs} {
		text = strings.ReplaceAll(strings.ReplaceAll(text, "{"+key+"}", word), "{"+Capital(key)+"}", Capital(word))
	}
	return text
}
