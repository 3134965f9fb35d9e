package efficiency

import (
	"cmp"
	"strings"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/model/devices"
	"github.com/pulsereport/pulsereport/model/timeline"
	"github.com/pulsereport/pulsereport/model/work"
)

// A Call is the kernels that one call of an operator launched, or a single kernel that has no operator.
type Call struct {
	// Operator is empty for such a kernel, and for those of a replayed graph.
	Operator string
	Class    model.Class
	*work.Work
	// Traits are those of all its kernels.
	Traits work.Traits
	// NS is the time of its kernels, of which TransposeNS and PaddingNS are parts.
	NS, TransposeNS, PaddingNS float64
	// Kernels index the trace's events. Frame, Step and Lane are those of the first.
	Kernels           []int32
	Frame, Step, Lane int32
	Context
}

// Context is what the scopes around a call tell.
type Context struct {
	// Optimizer is the class of the one whose step the call is a part of, such as "AdamW".
	Optimizer string
	Backward  bool
	// AttentionFallback is set where scaled_dot_product_attention found no fused kernel for its inputs.
	AttentionFallback bool
}

// Arithmetic is empty where the type is unknown. Float32 products use TF32 if their kernels' names say so, or if
// they are faster than the device could otherwise be. Without tensor cores for bfloat16, it is widened to float32.
func (c *Call) Arithmetic(device devices.Device) devices.Arithmetic {
	switch {
	case c.Type.Name == "bfloat16" && c.Class.Multiplies() && device.LacksBfloat16():
		return devices.Float32
	case c.Type.Arithmetic == devices.Float32 && c.Class.Multiplies():
		if c.Traits.Has(work.TensorCores) || !c.Traits.Has(work.PlainFloat32) && device.Peak.Compute[devices.TF32] > 0 &&
			device.Peak.ComputeNS(c.FLOPs, devices.Float32) > c.NS {
			return devices.TF32
		}
	case c.Type.Name == "" && c.Traits.Has(work.TF32):
		return devices.TF32
	case c.Type.Name == "" && c.Traits.Has(work.PlainFloat32):
		return devices.Float32
	}
	return c.Type.Arithmetic
}

// A caller gathers the calls of one trace, and looks at each name and each set of shapes once.
type caller struct {
	*model.Trace
	kernels map[int32]work.Kernel
	counted map[[2]int32]*work.Work
}

// Calls lists those of a trace's steps, by process and in the order in which they start on the device.
func Calls(line *timeline.Timeline) (calls []*Call) {
	c := &caller{line.Trace, map[int32]work.Kernel{}, map[[2]int32]*work.Work{}}
	type key struct {
		operator, step int32
		class          model.Class
	}
	open, contexts, uncounted := map[key]*Call{}, contextsOf(line.Frames), work.Count("", "")
	for _, launch := range line.Launches {
		e := &c.Events[launch.Event]
		if e.Kind != model.KernelEvent || e.Step == model.None {
			continue
		}
		kernel, operator := c.kernel(e), c.operatorOf(e)
		id := key{operator, e.Step, kernel.Class}
		if operator != model.None && kernel.Class != model.Communication {
			id.class = cmp.Or(work.ClassOfOperator(c.Names[c.Events[operator].Name]), kernel.Class)
		}
		call := open[id]
		if call == nil {
			call = &Call{Class: id.class, Work: uncounted, Frame: launch.Frame, Step: e.Step, Lane: e.Lane}
			if calls = append(calls, call); launch.Frame != model.None {
				call.Context = contexts[launch.Frame]
			}
			if operator != model.None {
				open[id], call.Operator, call.Work = call, c.Names[c.Events[operator].Name], c.count(&c.Events[operator])
			}
			// JAX and TensorFlow write the operator on the kernel.
			if e.Detail != model.None && launch.Frame != model.None {
				call.Operator = line.Frames[launch.Frame].Name
				call.Class = work.ClassInGraph(call.Operator, call.Class)
			}
			if kernel.ElementBytes > 0 && call.Operator == "aten::cat" {
				call.Work = call.Concatenating(kernel.ElementBytes)
			}
		}
		call.add(launch.Event, float64(e.Length), kernel.Traits)
	}
	classifyOptimizer(calls)
	return calls
}

func (c *Call) add(kernel int32, ns float64, traits work.Traits) {
	c.Kernels, c.NS, c.Traits = append(c.Kernels, kernel), c.NS+ns, c.Traits|traits
	if traits.Has(work.Transposes) {
		c.TransposeNS += ns
	} else if traits.Has(work.Pads) {
		c.PaddingNS += ns
	}
}

func (c *caller) kernel(e *model.TraceEvent) work.Kernel {
	kernel, known := c.kernels[e.Name]
	if !known {
		if kernel = work.KernelNamed(c.Names[e.Name]); e.IsCommunication() {
			kernel.Class = model.Communication
		}
		c.kernels[e.Name] = kernel
	}
	return kernel
}

// operatorOf gives the innermost operator around a kernel's launch. That around the replay of a graph says nothing
// of the kernels in it.
func (c *caller) operatorOf(kernel *model.TraceEvent) int32 {
	at := kernel.Link
	if at != model.None && strings.Contains(c.Names[c.Events[at].Name], "GraphLaunch") {
		return model.None
	}
	for at != model.None && c.Events[at].Kind != model.OperatorEvent {
		at = c.Events[at].Parent
	}
	return at
}

func (c *caller) count(operator *model.TraceEvent) *work.Work {
	key := [2]int32{operator.Name, operator.Detail}
	if c.counted[key] == nil {
		detail := ""
		if operator.Detail != model.None {
			detail = c.Names[operator.Detail]
		}
		c.counted[key] = work.Count(c.Names[operator.Name], detail)
	}
	return c.counted[key]
}

func contextsOf(frames []timeline.Frame) []Context {
	contexts := make([]Context, len(frames))
	for i, frame := range frames {
		own := &contexts[i]
		if frame.Parent != model.None {
			*own = contexts[frame.Parent]
		}
		if name, is := strings.CutPrefix(frame.Name, timeline.OptimizerStep); is {
			own.Optimizer = strings.TrimSuffix(name, ".step")
		}
		own.Backward = own.Backward || strings.HasPrefix(frame.Name, timeline.BackwardOperator)
		own.AttentionFallback = own.AttentionFallback || frame.Name == "aten::_scaled_dot_product_attention_math"
	}
	return contexts
}

// classifyOptimizer gives that class to the update of the weights.
func classifyOptimizer(calls []*Call) {
	for _, call := range calls {
		if call.Optimizer != "" && call.Class != model.Communication && !call.Class.Multiplies() {
			call.Class = model.Optimizer
		}
	}
}
