package chrometrace

import (
	"sort"
	"strings"

	"github.com/pulsereport/pulsereport/model"
)

// A flow leads from the start of a forward operator to that of its backward one.
type flow struct {
	threads [2]*track
	times   [2]int64
}

func (r *reader) takeFlow(e *event) {
	if category := string(e.fields[category]); category != "fwdbwd" && category != "forward_backward" {
		return
	}
	time, err := e.nanoseconds(timestamp, "ts")
	if err != nil {
		return
	}
	f := r.flows[string(e.fields[identity])]
	if f == nil {
		f = &flow{}
		r.flows[string(e.fields[identity])] = f
	}
	side := 0
	if e.fields[phase][0] == 'f' {
		side = 1
	}
	f.threads[side], f.times[side] = r.trackOf(e), time
}

// linkBackward ties each backward operator to its forward one.
func (r *reader) linkBackward(trace *model.Trace) {
	for _, f := range r.flows {
		forward, backward := r.operatorAt(trace, f.threads[0], f.times[0]), r.operatorAt(trace, f.threads[1], f.times[1])
		if forward == model.None || backward == model.None || forward >= backward {
			continue
		}
		// The engine also adds up the gradients, outside the operator itself.
		outer := trace.Events[backward].Parent
		if outer != model.None && strings.HasPrefix(trace.Names[trace.Events[outer].Name],
			"autograd::engine::evaluate_function") {
			backward = outer
		}
		if link := &trace.Events[backward].Link; forward < backward {
			*link = max(*link, forward)
		}
	}
}

// operatorAt finds the outermost operator that starts on a thread at a time.
func (r *reader) operatorAt(trace *model.Trace, thread *track, time int64) int32 {
	if thread == nil || thread.lanes[0] == 0 {
		return model.None
	}
	const searched = 256
	lane := r.trace.SettledLane(thread.lanes[0] - 1)
	first := sort.Search(len(trace.Events), func(i int) bool { return trace.Events[i].Start >= time })
	for i := first; i < min(len(trace.Events), first+searched) && trace.Events[i].Start == time; i++ {
		if e := &trace.Events[i]; e.Lane == lane && e.Kind == model.OperatorEvent {
			return int32(i)
		}
	}
	return model.None
}
