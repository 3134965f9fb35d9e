package flame

import "github.com/pulsereport/pulsereport/model"

// The kinds of frame in a graph of memory.
const (
	// Holder is a module, function, range or task graph. Stored summaries do not tell those apart.
	Holder = "holder"
	// Buffers are those of one type in a bytecode log.
	Buffers = "buffers"
)

// ofPeak has the bytes that are alive at the peak, under the scopes and the operator that allocated them. The
// footprint may be nil.
func ofPeak(f *model.Footprint) Graph {
	if f == nil {
		return nil
	}
	var b builder
	for _, h := range f.AtPeak {
		at := int32(model.None)
		for _, name := range h.Path {
			at = b.child(at, Holder, name)
		}
		switch {
		case h.Role == "":
			at = b.child(at, Buffers, h.Operator)
		case h.Operator != "":
			at = b.child(at, model.OperatorEvent.String(), h.Operator)
		case at == model.None:
			at = b.child(at, Remark, "("+h.Scopes()[0]+")")
		}
		b.add(at, h.Bytes)
	}
	return b.graph
}
